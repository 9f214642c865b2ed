"""Tells people, once, what a night found that needs them."""
