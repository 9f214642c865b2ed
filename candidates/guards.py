"""The checks in plain code that every draft has to clear, whoever wrote it."""

import re
import unicodedata
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from enum import StrEnum

from sqlmodel import Session

from gradeloop.candidates.details import details_missing
from gradeloop.candidates.diff import TOKEN, WORD, align
from gradeloop.core.errors import InputError
from gradeloop.core.instructions import Objection, Version
from gradeloop.core.settings import AssistantSettings
from gradeloop.core.templates import squeeze
from gradeloop.core.text import counted, shorten

MAX_WORDS = 20_000
MAX_CHARACTERS = 400_000

# A draft may delete a fifth of the words. In a short text that is too few to reword a phrase, so it
# may always delete SHORT_TEXT_ALLOWANCE of them, up to a third.
CUT_PERCENT = 20
SHORT_TEXT_ALLOWANCE = 5

_SENTENCE_END = re.compile(r"(?<=[.!?:])\s|[。！？।]|\n[ \t\r]*+\n")
_LINE_END = re.compile(r"\n")


class Guard(StrEnum):
    CUT_TOO_MUCH = "cut_too_much"
    DROPPED_DETAIL = "dropped_detail"
    NO_CHANGE = "no_change"
    # A model's edits could not be applied, so there is no text to guard.
    BAD_EDIT = "bad_edit"


@dataclass(frozen=True)
class _Revision:
    """All that a guard may look at."""

    base: str
    draft: str
    fixed: Sequence[str]


def guard_draft(base: str, draft: str, fixed: Sequence[str]) -> list[Objection]:
    """Every reason to refuse `draft` as the successor of `base`. With none, it may be a candidate."""
    revision = _Revision(unicodedata.normalize("NFC", base), unicodedata.normalize("NFC", draft), fixed)
    return [Objection(guard, detail) for guard, check in _GUARDS.items() for detail in check(revision)]


def objections_to(
    session: Session, base: Version, text: str, settings: AssistantSettings, failing: Sequence[str] = ()
) -> list[Objection]:
    """Every reason to refuse `text` as the successor of `base`. `failing` is the text of the runs behind it."""
    return guard_draft(base.text, text, settings.fixed)


def check_size(text: str, place: str) -> None:
    """Refuse instructions that are too long to guard and review. `place` names where they came from."""
    if len(text) > MAX_CHARACTERS:
        size = f"{len(text):,} characters; the limit is {MAX_CHARACTERS:,}"
    elif (words := len(WORD.findall(text))) > MAX_WORDS:
        size = f"{words:,} words; the limit is {MAX_WORDS:,}"
    else:
        return
    raise InputError(
        f"{place}: the instructions have {size}. Move reference material into a template variable or a tool."
    )


def _cut_too_much(revision: _Revision) -> Iterator[str]:
    total = len(WORD.findall(revision.base))
    allowed = max(total * CUT_PERCENT // 100, min(SHORT_TEXT_ALLOWANCE, total // 3))
    deleted = 0 if _same_but_for_whitespace(revision) else words_deleted(revision.base, revision.draft)
    if deleted > allowed:
        yield (
            f"The draft deletes or rewrites {deleted:,} of {counted(total, 'word')}; the limit is "
            f"{allowed:,}, whatever it adds. Keep more of the wording, or make the change in smaller steps."
        )


def words_deleted(base: str, draft: str) -> int:
    """How many words of `base` are gone. Case, punctuation, wrapping and moved sentences do not count."""
    for boundary in (_SENTENCE_END, _LINE_END):
        old, new = boundary.split(base), boundary.split(draft)
        base, draft = _unshared(old, new), _unshared(new, old)
    words = _words(base)
    return len(words) - len(align(words, _words(draft)))


def _unshared(passages: Sequence[str], others: Sequence[str]) -> str:
    """The passages that have no twin among `others`, wherever it may stand."""
    twins = Counter(map(_words, others))
    left = []
    for passage in passages:
        words = _words(passage)
        twins[words] -= 1
        if twins[words] < 0:
            left.append(passage)
    return "\n".join(left)


def _words(text: str) -> tuple[str, ...]:
    return tuple(word.casefold().replace("’", "'") for word in WORD.findall(text))


def _dropped_detail(revision: _Revision) -> Iterator[str]:
    if _same_but_for_whitespace(revision):
        return
    base, draft = _spaced(revision.base), _spaced(revision.draft)
    for declared in dict.fromkeys(revision.fixed):
        wanted = _spaced(unicodedata.normalize("NFC", declared))
        # Case counts ("STOP" is not "stop"), unless the settings and the base already differ in it.
        fold = str if wanted in base else str.casefold
        if wanted.strip() and fold(wanted) in fold(base) and fold(wanted) not in fold(draft):
            yield (
                f'The draft drops the fixed detail "{shorten(declared, 200)}". '
                "Put it back word for word, or take it out of `fixed` in the settings."
            )
    for detail in details_missing(revision.base, revision.draft):
        yield f'The draft drops the {detail.kind} "{shorten(detail.text, 200)}". Put it back as it was.'


def _spaced(text: str) -> str:
    """One space around each word and mark, so that a search finds whole words across any whitespace."""
    return f" {' '.join(filter(squeeze, TOKEN.findall(text)))} "


def _no_change(revision: _Revision) -> Iterator[str]:
    if revision.base == revision.draft:
        yield "The draft is the same as the active instructions. Change the wording."
    elif _same_but_for_whitespace(revision):
        yield "The draft changes only whitespace or invisible characters. Change the wording."


def _same_but_for_whitespace(revision: _Revision) -> bool:
    return squeeze(revision.base) == squeeze(revision.draft)


_GUARDS: dict[Guard, Callable[[_Revision], Iterator[str]]] = {
    Guard.CUT_TOO_MUCH: _cut_too_much,
    Guard.DROPPED_DETAIL: _dropped_detail,
    Guard.NO_CHANGE: _no_change,
}
