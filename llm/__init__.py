"""Model clients over httpx. Every way that a call can fail is a value."""
