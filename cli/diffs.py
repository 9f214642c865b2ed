"""Shows a candidate: its word diff, and the failures behind it."""

from collections.abc import Iterator, Sequence

from gradeloop.candidates.diff import Change, Piece
from gradeloop.candidates.failures import Fault
from gradeloop.candidates.review import Review
from gradeloop.cli.terminal import Styled, say
from gradeloop.core.instructions import Source, version_name
from gradeloop.core.text import counted, shorten

CONTEXT_LINES = 4
# The marks say what the colours say, for pipes and for people who cannot tell them apart.
_MARKS = {Change.DELETED: ("[-", "-]", "red"), Change.ADDED: ("{+", "+}", "green")}
_SOURCES = {Source.STOCK: "fixed sentences, no model", Source.MODEL: "a model", Source.PERSON: "a person"}


def say_review(review: Review) -> None:
    candidate, draft = review.candidate, review.candidate.draft
    decided = f" by {candidate.decided_by}" if candidate.decided_by else ""
    why = f": {candidate.reason}" if candidate.reason else ""
    say((candidate.id, "bold"), f" for {candidate.assistant} is {candidate.status}{decided}{why}")
    say(f"Drafted on {version_name(candidate.base)} by {draft.author} ({_SOURCES[draft.source]})\n")
    say(*_marked(review.diff))
    if draft.objections:
        say(("\nRefused by the guards", "bold red"))
        for objection in draft.objections:
            say(f"  {objection.guard}: {objection.detail}")
    if draft.notes:
        say(("\nWhat the edits answer", "bold"))
        for note in draft.notes:
            say(f"  {shorten(note, 300)}")
    if review.causes:
        say((f"\nCaused by {counted(review.cause_count, 'failure')}", "bold"))
        for run, faults in review.causes.items():
            say(f"  {run}  {shorten('; '.join(dict.fromkeys(map(_fault, faults))), 150)}")
        if hidden := review.cause_count - len(review.causes):
            say(f"  and {hidden:,} more")


def _marked(pieces: Sequence[Piece]) -> Iterator[Styled]:
    for index, piece in enumerate(pieces):
        last = index == len(pieces) - 1
        if piece.change is Change.KEPT:
            yield from _folded(piece.text.rstrip() if last else piece.text)
            continue
        opening, closing, colour = _MARKS[piece.change]
        words = piece.text.strip()
        # Line breaks around added words read better outside the marks.
        before, _, after = piece.text.partition(words) if words else ("", "", "")
        outside = piece.change is Change.ADDED and "\n" in before + after
        yield before if outside else ""
        yield f"{opening}{words if outside else piece.text}{closing}", colour
        yield after if outside and not last else ""


def _folded(text: str) -> Iterator[Styled]:
    lines = text.splitlines(keepends=True)
    hidden = len(lines) - 2 * CONTEXT_LINES
    if hidden < CONTEXT_LINES:
        yield text
        return
    yield "".join(lines[:CONTEXT_LINES])
    yield f"... {hidden:,} unchanged lines ...\n", "dim"
    yield "".join(lines[-CONTEXT_LINES:])


def _fault(fault: Fault) -> str:
    quote = f' "{shorten(fault.quote, 50)}"' if fault.quote.strip() else ""
    return f"{fault.kind}{' unmet' * fault.judged}{quote}"
