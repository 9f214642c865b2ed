"""Plain records, settings, the decision-table engine and statistics. No I/O but reading settings."""
