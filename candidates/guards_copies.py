"""The guard against names, addresses and figures that a draft takes from the failing runs."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from gradeloop.candidates.details import Detail, Kind, details_in
from gradeloop.candidates.guards_revision import Revision
from gradeloop.candidates.vocabulary import LENGTH_UNITS, NOT_NAMES, TIME_UNITS, TITLES
from gradeloop.capture.masking_stand_ins import WORD_STAND_IN
from gradeloop.core.text import shorten

# Placeholders, tags, links and mailboxes: their words say nothing about what is a name.
_NOT_PROSE = re.compile(
    r"\[[^\[\]\n]{1,60}\]|\{[^{}\n\"]{1,60}\}|<[^<>\n]{1,60}>|\bJ(?:ohn|ane) Doe\b"
    r"|(?<!\S)(?=[^\s@/]*+[@/])\S++"
)
_TOKEN = re.compile(r"[^\W\d_]++|\d++|[^\s*_]|\n")
_AFTER_A_SUBJECT = re.compile(r"['’]|was|had|[a-z]{2,}[^s]s|is|has")
# German gives every noun a capital.
_GERMAN = re.compile(r"\b(?:und|nicht|eine[nmr]?|für)\b")
_FIGURE_AND_WORD = re.compile(r"(?<![\d.,])(\d[\d.,]*+)(?:(?:[-–]| to | or )(\d++))?[ -]?([^\W\d]*+)")


@dataclass
class _Words:
    """A text's words, in lower case, by how the text writes them."""

    capital: dict[str, str]
    lower: set[str]
    # With a capital that the start of a sentence, a heading or a quotation does not explain.
    inside: set[str]
    # After a greeting or a title.
    addressed: set[str]
    # The whole of a line, as in a signature or a field; or what a sentence is about.
    alone: set[str]


def copied_from_runs(revision: Revision) -> Iterator[str]:
    draft, known = _words_of(revision.draft), _words_of(revision.vouched)
    names = {word for word in draft.capital if word not in known.capital and word not in NOT_NAMES}
    # An ordinary word that opens a sentence needs no look at the runs.
    names -= (known.lower | draft.lower) - draft.inside
    units = _units_in(revision.draft)
    details = {_key(one): one for one in revision.new_details if _could_be_copied(one, units)}
    stand_ins = set(WORD_STAND_IN.findall(revision.draft)) - set(WORD_STAND_IN.findall(revision.base))
    copied = dict.fromkeys(stand_ins, "stand-in")

    seen = _Words({}, known.lower | draft.lower, set(), set(), set())
    for text in revision.past.failing() if names or details else ():
        if details:
            theirs = _units_in(text)
            for key in details.keys() & map(_key, details_in(text)):
                if not _is_common(details[key], units) or units.get(key, set()) & theirs.get(key, set()):
                    copied[details[key].text] = details[key].kind
        if names:
            words = _words_of(text)
            seen.capital |= {name: name for name in words.capital.keys() & names}
            for ours, found in zip(_kinds(seen), _kinds(words), strict=True):
                ours.update(found & names)

    nouns_have_capitals = len(set(_GERMAN.findall(revision.draft))) > 1
    for name in seen.capital:
        addressed = name in draft.addressed or name in seen.addressed
        placed = name in draft.inside or name in seen.inside or name in draft.alone & seen.alone
        if addressed or (placed and name not in seen.lower and not nouns_have_capitals):
            copied[draft.capital[name]] = "name"
    for text, kind in sorted(copied.items()):
        yield (
            f'The draft copies the {kind} "{shorten(text, 200)}" from a failing run, and every later '
            "message would be written with it. State the rule without it."
        )


def _kinds(words: _Words) -> tuple[set[str], ...]:
    return words.lower, words.inside, words.addressed, words.alone


def _words_of(text: str) -> _Words:
    words = _Words({}, set(), set(), set(), set())
    tokens = ["\n", "\n", *_TOKEN.findall(_NOT_PROSE.sub("_ x _", text)), "\n"]
    inside = addressed = opens_line = False
    for earlier, before, token, after in zip(tokens, tokens[1:], tokens[2:], tokens[3:], strict=False):
        word = token.casefold()
        if token.islower():
            words.lower.add(word)
        if not _is_capitalised(token):
            continue
        # The later words of "Maria Lopez" or "Next Steps" stand as the first does.
        if not _is_capitalised(before):
            inside, addressed, opens_line = before.islower() or before in ",&(", False, before == "\n"
        addressed = addressed or (earlier if before == "." else before).casefold() in TITLES
        words.capital.setdefault(word, token)
        if inside or addressed:
            words.inside.add(word)
        if addressed:
            words.addressed.add(word)
        if (opens_line and after == "\n") or _AFTER_A_SUBJECT.fullmatch(after):
            words.alone.add(word)
    return words


def _is_capitalised(token: str) -> bool:
    return token[0].isupper() and not token.isupper()


def _number(written: str) -> str:
    """The same for "$1,250.00" in a message and 1250 in its facts."""
    return re.sub(r"\.0+$", "", re.sub(r"[$€£¥₹,]", "", written).rstrip("."))


def _key(detail: Detail) -> str:
    return _number(detail.key) if detail.kind is Kind.FIGURE else detail.key


def _units_in(text: str) -> dict[str, set[str]]:
    """The words that follow each figure."""
    units: dict[str, set[str]] = {}
    for first, second, word in _FIGURE_AND_WORD.findall(text):
        for figure in filter(None, (first, second)):
            units.setdefault(_number(figure), set()).update([word.casefold().removesuffix("s")] * bool(word))
    return units


def _could_be_copied(detail: Detail, units: dict[str, set[str]]) -> bool:
    """The 120 of "at most 120 words" is about the message, whatever a run happens to hold."""
    counts = units.get(_key(detail))
    return detail.kind is not Kind.VARIABLE and not (counts and counts <= LENGTH_UNITS)


def _is_common(detail: Detail, units: dict[str, set[str]]) -> bool:
    """Any run may hold a 3 or a 24, so such a figure is a copy only if it counts the same thing."""
    key = _key(detail)
    counts = units.get(key)
    return key.isdigit() and (len(key) == 1 or bool(counts and counts <= TIME_UNITS))
