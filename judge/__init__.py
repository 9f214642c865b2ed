"""The pinned judge: its prompt, its evidence and its pin."""
