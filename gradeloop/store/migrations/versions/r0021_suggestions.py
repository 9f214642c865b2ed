"""What `tune` and `judge align` last proposed."""

from alembic import op
from sqlalchemy import Column, DateTime, Text
from sqlmodel import AutoString

revision = "0021"
down_revision = "0020"


def upgrade() -> None:
    op.create_table(
        "suggestions",
        Column("assistant", Text, primary_key=True),
        Column("topic", AutoString, primary_key=True),
        Column("at", DateTime, nullable=False),
        Column("content", Text, nullable=False),
    )
