"""Stores what `tune` and `judge align` last proposed, so that a page need not work it out again.

It may quote runs and labels. Hold the shared `JUDGING` lock from reading those until it is stored, or an
erasure could come between.
"""

from dataclasses import dataclass
from datetime import datetime
from enum import StrEnum
from typing import Generic, TypeVar

from pydantic import TypeAdapter, ValidationError
from sqlalchemy import delete
from sqlmodel import Session

from gradeloop.store.tables import SuggestionRow

Content = TypeVar("Content")


class Topic(StrEnum):
    TUNING = "tuning"
    ALIGNMENT = "alignment"


@dataclass(frozen=True)
class Suggestions(Generic[Content]):
    content: Content
    at: datetime


def put_suggestions(
    session: Session, assistant: str, topic: Topic, form: TypeAdapter[Content], made: Suggestions[Content]
) -> None:
    content = form.dump_python(made.content)
    session.merge(SuggestionRow(assistant=assistant, topic=topic, at=made.at, content=content))


def latest_suggestions(
    session: Session, assistant: str, topic: Topic, form: TypeAdapter[Content]
) -> Suggestions[Content] | None:
    """Returns None if there are none, or if another release stored them in another form."""
    row = session.get(SuggestionRow, (assistant, topic))
    try:
        return Suggestions(form.validate_python(row.content), row.at) if row else None
    except ValidationError:
        return None


def drop_suggestions(session: Session) -> None:
    session.exec(delete(SuggestionRow))
