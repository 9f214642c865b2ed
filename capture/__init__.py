"""From records in files to runs, and from runs to the messages that they delivered."""
