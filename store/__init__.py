"""The database: SQLModel tables, their queries and their migrations."""
