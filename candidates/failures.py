"""Picks out the failures that better instructions could mend."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime

from sqlmodel import Session

from gradeloop.core.instructions import Version
from gradeloop.core.results import Part, Result, Verdict
from gradeloop.core.text import counted, digest, flatten
from gradeloop.store.runs import count_ungraded, find_runs
from gradeloop.store.tallies import tallies

FAILING = (Verdict.FAILED_RULES, Verdict.REJECTED_NUMBERS, Verdict.FAIL)
_CONTEXT = 120


@dataclass(frozen=True, slots=True)
class Fault:
    """One thing wrong with a message: a check's finding, or a criterion that the judge found unmet."""

    # The name of the check or of the criterion.
    kind: str
    judged: bool
    detail: str
    quote: str
    # The quote with the text around it; without a quote, the message's opening.
    excerpt: str
    message: int


@dataclass(frozen=True, slots=True)
class Failure:
    # Failures with the same input and text, but for case and whitespace, have the same hash.
    hash: str
    grading: int
    faults: tuple[Fault, ...]


def faults_in(result: Result) -> list[Fault]:
    """Faults in a message's text. A crash or a failed send is not one: no wording mends it."""

    def excerpt(message: int, part: Part, start: int | None, end: int | None) -> str:
        text = result.messages[message].part(part)
        if start is None or end is None:
            return text[: _CONTEXT * 5]
        return text[max(0, start - _CONTEXT) : min(end, start + _CONTEXT * 3) + _CONTEXT]

    faults = [
        Fault(
            one.check,
            False,
            one.detail,
            one.quote,
            excerpt(one.message, one.part, one.start, one.end),
            one.message,
        )
        for one in result.findings
        if one.message is not None and not one.warning
    ]
    return faults + [
        Fault(
            one.criterion,
            True,
            "unmet",
            one.quote,
            excerpt(one.message, one.part, one.start, one.end),
            one.message,
        )
        for one in result.readings
        if one.met is False
    ]


def not_counting(session: Session, base: Version, since: datetime, counting: int) -> Iterator[str]:
    """The runs that a person might expect to count, in words, by the reason why they do not."""
    ever, recent = (
        [tally for tally in tallies(session, base.assistant, start) if tally.verdict in FAILING]
        for start in (None, since)
    )
    elsewhere = sum(tally.runs for tally in recent if tally.version != base.number)
    failed_recently = sum(tally.runs for tally in recent)
    reasons = {
        "not graded yet (run `gradeloop grade`)": count_ungraded(session, base.assistant),
        f"that failed before {since:%Y-%m-%d}": sum(tally.runs for tally in ever) - failed_recently,
        f"that failed on other instructions than {base.name}": elsewhere,
        "repeating a failure, or with no fault in a message's text": failed_recently - elsewhere - counting,
    }
    return (f"{counted(runs, 'run')} {why}" for why, runs in reasons.items() if runs)


def counting_failures(session: Session, base: Version, since: datetime) -> list[Failure]:
    """Those on this version since then, each once."""
    runs = find_runs(session, assistant=base.assistant, verdicts=FAILING, version=base.number, since=since)
    failures: dict[str, Failure] = {}
    for stored in runs:
        if stored.result and stored.grading and (faults := faults_in(stored.result)):
            faulty = [stored.result.messages[index] for index in {fault.message for fault in faults}]
            texts = sorted({(flatten(message.subject or ""), flatten(message.text)) for message in faulty})
            same = digest([flatten(stored.run.task), texts])
            one_of_each_kind = {(fault.kind, fault.judged): fault for fault in reversed(faults)}
            failures.setdefault(
                same, Failure(same, stored.grading, tuple(reversed(one_of_each_kind.values())))
            )
    return list(failures.values())
