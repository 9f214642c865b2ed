"""Tells what a draft's messages no longer say. An empty message has no blank in it, and must not win."""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass

from gradeloop.candidates.drafting.evidence import Example
from gradeloop.candidates.drafting.signatures import signature_in
from gradeloop.candidates.failures import faults_in
from gradeloop.candidates.trials.pairs import Side
from gradeloop.candidates.trials.replay.protocol import RecordedRun
from gradeloop.checks.numbers.dates.mentions import find_mentions
from gradeloop.core.text import normalize, shorten

_SIGNATURE = "their signature"
# What the active instructions say in this share of their messages is meant to be said.
_HABITUAL = 0.6
_LEAST_SHARE_OF_LENGTH = 1 / 3
_LONGEST_VALUE = 60
_MOST_VALUES = 200
_NUMBER = re.compile(r"\d++(?:[.,]\d++)*+")
# A word to reply with, such as YES or STOP.
_KEYWORD = re.compile(r"\b[A-Z]{3,20}\b")
_NO_CENTS = re.compile(r"[.,]00?$|(?<=[.,]\d)0$")


@dataclass(frozen=True)
class Screened:
    """What one text made of one run."""

    failed: bool
    examples: tuple[Example, ...] = ()
    # What its messages state, in words such as 'the fact "calls"', and the part of it that is not at fault.
    stated: frozenset[str] = frozenset()
    sound: frozenset[str] = frozenset()
    # In characters. Zero where nothing was sent.
    length: int = 0


def screened(recorded: RecordedRun, side: Side, *, must_sign: bool) -> Screened:
    """Reads a replay. `must_sign` says that the instructions ask for a signature, blank or not."""
    if side.result is None or side.outcome.replayed is None:
        return Screened(failed=True)
    faults = faults_in(side.result)
    text = "\n".join(f"{message.subject or ''}\n{message.text}" for message in side.messages)
    said, at_fault = _Words(text), _Words("\n".join(fault.quote for fault in faults))
    values = [(label, value) for label, value in _values(recorded) if value in said]
    keywords = set(_KEYWORD.findall(recorded.run.instructions or "")).intersection(_KEYWORD.findall(text))
    values += ((f'"{keyword}"', keyword) for keyword in keywords)
    stated = {label for label, _ in values}
    sound = {label for label, value in values if value not in at_fault}
    if signature := next(filter(None, (signature_in(message.text) for message in side.messages)), None):
        stated.add(_SIGNATURE)
        if must_sign or not any(fault.quote.strip() and fault.quote in signature for fault in faults):
            sound.add(_SIGNATURE)
    examples = tuple(Example(side.outcome.replayed, fault) for fault in {f.cause: f for f in faults}.values())
    return Screened(not side.is_clean, examples, frozenset(stated), frozenset(sound), side.length)


def what_is_lost(baseline: Mapping[str, Screened], draft: Mapping[str, Screened]) -> str | None:
    """Returns, in words, what the active instructions usually say and the draft mostly does not."""
    sent = {run: active for run, active in baseline.items() if active.length}
    compared = {run for run in sent if run in draft and draft[run].length}
    # One message may differ by chance.
    least = min(2, len(sent))
    runs_stating: defaultdict[str, set[str]] = defaultdict(set)
    for run, active in sent.items():
        for label in active.sound:
            runs_stating[label].add(run)
    lost = []
    for label, runs in sorted(runs_stating.items()):
        owed = runs & compared
        kept = sum(label in draft[run].stated for run in owed)
        if len(runs) >= _HABITUAL * len(sent) and len(owed) >= least and 2 * kept < len(owed):
            lost.append(label)
    # A failing message may be at fault for its very length.
    clean = [run for run in compared if not sent[run].failed]
    before, after = (sum(arm[run].length for run in clean) for arm in (sent, draft))
    if after < _LEAST_SHARE_OF_LENGTH * before:
        lost.append("most of their words")
    return shorten(", ".join(lost), 200) or None


class _Words:
    """Finds values in a text, as whole words and whichever way it groups a number's digits."""

    def __init__(self, text: str) -> None:
        self._words = _spaced(text)
        self._numbers = set(map(_digits, _NUMBER.findall(text)))

    def __contains__(self, value: str) -> bool:
        return _digits(value) in self._numbers if _NUMBER.fullmatch(value) else _spaced(value) in self._words


def _spaced(text: str) -> str:
    words = re.findall(r"\w+", normalize(text))
    return f" {' '.join(words)} "


def _digits(number: str) -> str:
    return re.sub(r"\D", "", _NO_CENTS.sub("", number))


def _values(recorded: RecordedRun) -> Iterator[tuple[str, str]]:
    """Yields a label and a value for each thing that the run's message could state."""
    run = recorded.run
    for detail in recorded.settings.fixed:
        yield f'"{detail}"', detail
    data = [run.facts, run.variables, run.input if isinstance(run.input, dict) else None]
    leaves = _leaves([*data, *(call.result for call in recorded.lookups)], "")
    for _, (name, value) in zip(range(_MOST_VALUES), leaves, strict=False):
        yield f'the fact "{name}"' if name else "a looked-up fact", value
    yield from ((f'"{word}"', word) for word in _days_and_figures(recorded))
    if not run.facts:
        for place, number in enumerate(_NUMBER.findall(run.task)[:_MOST_VALUES], start=1):
            yield f"figure {place} of the input", number


def _days_and_figures(recorded: RecordedRun) -> list[str]:
    """Returns the facts that stand in the instructions: words such as "tomorrow", and figures."""
    text = recorded.run.instructions or ""
    mentions = find_mentions(text, (), recorded.run.locale or recorded.settings.locale)
    days = (word for mention in mentions for word in (mention.relative, mention.weekday) if word)
    words = [*(text[word.start : word.end].lower() for word in days), *_NUMBER.findall(text)]
    return list(dict.fromkeys(words))[:_MOST_VALUES]


def _leaves(value: object, name: str) -> Iterator[tuple[str, str]]:
    if isinstance(value, dict):
        for key, member in value.items():
            yield from _leaves(member, str(key))
    elif isinstance(value, list | tuple):
        for member in value:
            yield from _leaves(member, name)
    elif isinstance(value, int | float) and not isinstance(value, bool):
        yield name, str(abs(value))
    elif isinstance(value, str) and len(value) <= _LONGEST_VALUE and _spaced(value).strip():
        yield name, value
