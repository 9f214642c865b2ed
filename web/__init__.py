"""The review app, HTTP ingest for runs and traces, and instructions for assistants. Thin."""
