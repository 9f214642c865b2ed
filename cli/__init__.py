"""The commands. Each reads its arguments, calls one function of a lower folder, and prints."""
