"""What an assistant imports."""
