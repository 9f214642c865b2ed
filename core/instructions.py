"""Versions of an assistant's instructions, the changes between them, and candidates for the next."""

import re
from dataclasses import dataclass
from datetime import datetime
from enum import StrEnum


class Action(StrEnum):
    SET = "set"
    PROMOTE = "promote"
    ROLLBACK = "rollback"


class CandidateStatus(StrEnum):
    PENDING = "pending"
    PROMOTED = "promoted"
    REJECTED = "rejected"
    REFUSED = "refused"
    STALE = "stale"


class Source(StrEnum):
    """Who wrote a draft."""

    STOCK = "stock"
    MODEL = "model"
    PERSON = "person"


@dataclass(frozen=True, slots=True)
class Version:
    assistant: str
    number: int
    text: str
    # The version that was active when this one was promoted, and that a rollback restores.
    replaced: int | None

    @property
    def name(self) -> str:
        return version_name(self.number)


@dataclass(frozen=True, slots=True)
class Change:
    """One entry of the audit trail."""

    assistant: str
    action: Action
    before: int | None
    after: int
    by: str
    at: datetime
    reason: str | None = None
    candidate: int | None = None


@dataclass(frozen=True, slots=True)
class Objection:
    """Why a guard refused a draft."""

    guard: str
    detail: str


@dataclass(frozen=True, slots=True)
class Draft:
    """New instructions, as their author wrote them."""

    text: str
    source: Source
    author: str
    # The author's reason for each edit.
    notes: tuple[str, ...] = ()
    objections: tuple[Objection, ...] = ()
    # The ids of the runs whose text its author was shown. A trial leaves them out.
    seen: tuple[str, ...] = ()


@dataclass(frozen=True, slots=True)
class Candidate:
    """A draft that has been through the guards and is on record."""

    number: int
    assistant: str
    base: int
    draft: Draft
    status: CandidateStatus
    created_at: datetime
    decided_by: str | None = None
    reason: str | None = None

    @property
    def id(self) -> str:
        return candidate_id(self.number)


def version_name(number: int) -> str:
    return f"v{number}"


def candidate_id(number: int) -> str:
    return f"c{number}"


def number_in(name: str, prefix: str) -> int | None:
    """The number of a version ("v2" or "2") or of a candidate ("c7" or "7")."""
    match = re.fullmatch(rf"{prefix}?([0-9]{{1,9}})", name.strip(), re.IGNORECASE)
    return int(match[1]) if match else None
