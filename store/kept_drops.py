"""Keeps what the last look at an assistant's alarms found, for the pages."""

from typing import Any

from sqlmodel import Field

from gradeloop.store.columns import JsonText, Label
from gradeloop.store.tables import Table


class KeptDropsRow(Table, table=True):
    """It holds no text of any run, and can be made again at any time."""

    __tablename__ = "kept_drops"

    assistant: str = Field(sa_type=Label, primary_key=True)
    # A hash of what the look went by.
    grounds: str
    drops: list[Any] = Field(sa_type=JsonText)
