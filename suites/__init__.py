"""The guards' cases, and the runner that puts them through the real guards."""
