"""A role for each token, and people's sign-ins. Tokens that exist stay assistants' tokens."""

from alembic import op
from sqlalchemy import Column, DateTime, ForeignKey, Text

revision = "0008"
down_revision = "0007"


def upgrade() -> None:
    op.add_column("tokens", Column("role", Text, nullable=False, server_default="assistant"))
    op.create_table(
        "sign_ins",
        Column("hash", Text, primary_key=True),
        Column("token", Text, ForeignKey("tokens.hash")),
        Column("name", Text, nullable=False),
        Column("expires_at", DateTime, nullable=False),
    )
