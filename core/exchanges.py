"""What is said to a model, and what comes back."""

from dataclasses import dataclass
from enum import StrEnum
from typing import Any

from gradeloop.core.results import Unanswered
from gradeloop.core.text import digest


class Purpose(StrEnum):
    JUDGE = "judge"
    DRAFT = "draft"


@dataclass(frozen=True, slots=True)
class Prompt:
    """The fixed part comes first, in `system`, so that servers can cache it."""

    system: str
    user: str
    # The JSON schema that binds the reply.
    schema: dict[str, Any]

    @property
    def hash(self) -> str:
        return digest([self.system, self.user, self.schema])


@dataclass(frozen=True, slots=True)
class Exchange:
    """One question to a model. With a fault, whatever reply there is must not be used."""

    prompt: Prompt
    model: str
    served: str | None = None
    reply: str | None = None
    fault: Unanswered | None = None
    # False where the question never left the machine.
    sent: bool = True
