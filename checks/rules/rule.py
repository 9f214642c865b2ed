"""What a rule is, and what it is given to look at."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import NamedTuple

from gradeloop.checks.context import RunContext
from gradeloop.checks.text.patterns import Span
from gradeloop.checks.text.view import View
from gradeloop.records.results import REPLY, Part
from gradeloop.records.runs import Channel


class Target:
    """One subject or body under check, with the message and the run that it belongs to."""

    def __init__(self, view: View, part: Part, index: int, context: RunContext) -> None:
        self.view = view
        self.part = part
        # The message's place in `context.messages`.
        self.index = index
        self.context = context
        self.message = context.messages[index]
        self.channel = context.channel(index)
        # Whether it is the assistant's own turn, and went through no tool.
        self.is_reply = index >= len(context.sends) and self.message.tool == REPLY
        # What the message's reader said to the assistant. Empty where the user is someone else.
        self.question = context.asked if self.is_reply or self.channel is Channel.CHAT else ""


class Hit(NamedTuple):
    """A fault with a description of its own. A rule with one description yields bare spans."""

    # A place in the view's source. None for a fault of the whole message, such as its recipient.
    span: Span | None
    detail: str
    # A blemish that misleads nobody is only warned of.
    is_slight: bool = False


@dataclass(frozen=True, slots=True, kw_only=True)
class Rule:
    """A check of one message by plain code, and the words that everything else uses for it."""

    # As settings and findings name it.
    name: str
    find: Callable[[Target], Iterable[Span | Hit]]
    # What a finding says, unless `find` gives a `Hit`. A drafter reads it, so it holds no recorded text.
    detail: str
    # A heading for pages and reports.
    label: str
    # A sentence to add to the instructions. None where no wording could fix the fault.
    remedy: str | None = None
    parts: tuple[Part, ...] = (Part.SUBJECT, Part.BODY)
    # Short strings, of which every text with the fault holds one in some letter case, as written or as
    # seen. `find` is called only for such a text. With none, it is called for every text.
    clues: frozenset[str] = frozenset()
