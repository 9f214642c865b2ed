"""From failures to new instructions: when to draft, drafting, guards, diff and promotion."""
