"""Works out what each fact is called, from its keys, labels and aliases, and finds facts by those stems."""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from functools import lru_cache
from typing import NamedTuple

from gradeloop.checks.context import Source
from gradeloop.checks.numbers.attribution.lexicon import ID_NAMES, MONEY_NAMES, PARTICLES, WordRole, word
from gradeloop.checks.numbers.matching import CROWD
from gradeloop.checks.numbers.types import Fact, Language, Origin

# A stem, or a role that stands for all of its words.
Term = str | WordRole
Terms = frozenset[Term]

PERIODS: Terms = frozenset({WordRole.NOW, WordRole.EARLIER})
MEASURES: Terms = frozenset({WordRole.SHARE, WordRole.MONEY, WordRole.DURATION})
_MAX_NAME_LENGTH = 80
_MAX_LABELS = 3

_CAMEL_HUMP = re.compile(r"(?<=[a-z])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z]{2})")
_LETTERS = re.compile(r"[^\W\d_]+")
_LABEL = re.compile(r"\D{1,40}")
_UNNAMED = (Origin.IN_TEXT, Origin.IN_KEY)
_NAMING_ROLES = (WordRole.UNKNOWN, WordRole.UNIT, WordRole.UNSURE)


class Spelling(NamedTuple):
    """One way to name a fact: a key, a label or an alias."""

    stems: Terms
    # Those that are enough alone: "opened" in emails_opened.
    verbs: Terms
    # Periods and measures.
    marks: Terms


class Name(NamedTuple):
    spellings: tuple[Spelling, ...]
    # The spellings' stems, and what tells it from its namesakes: outer keys, labels, period, measure.
    terms: Terms
    # The stems of its record's labels.
    record: Terms


class FactNameIndex:
    def __init__(self, facts: Sequence[Fact], language: Language, source: object) -> None:
        """`source` is the run's facts as recorded, for the labels in {"name": "calls", "value": 41}."""
        self.facts = facts
        self.language = language
        self._labels = _labels(source)
        self._bearers: dict[Term, list[Fact]] = defaultdict(list)
        # Stems of what is counted ("calls"), as against whose it is ("north").
        self.things: set[Term] = set()
        for fact in filter(is_named, facts):
            name = self.name(fact)
            for term in name.terms:
                self._bearers[term].append(fact)
            for spelling in name.spellings:
                self.things |= spelling.stems
        self.terms: Terms = frozenset(self._bearers)

    def name(self, fact: Fact) -> Name:
        labels = self._labels.get(fact.path.rpartition(".")[0], ()) if self._labels else ()
        return _name(fact.keys, labels, fact.aliases, fact.is_percent, self.language)

    def bearing(self, stems: Iterable[Term]) -> list[Fact]:
        """Returns the facts that have any of these stems, except for stems too common to be names."""
        groups = [self._bearers[stem] for stem in sorted([stem for stem in stems if isinstance(stem, str)])]
        facts = [fact for group in groups if len(group) < CROWD for fact in group]
        return list(dict.fromkeys(facts))


def is_named(fact: Fact) -> bool:
    """Tells whether its keys say what it counts. A number inside a text or a key may count anything."""
    return fact.origin not in _UNNAMED


def is_in_list(fact: Fact) -> bool:
    # Outside the facts, a path opens with its call's place: "calls[2].result.total".
    return fact.path.count("[") > (0 if fact.source is Source.FACTS else 1)


def _labels(source: object) -> dict[str, tuple[str, ...]]:
    """Returns the short texts that each record of a list holds beside its numbers, by the record's path."""
    labels = {}
    pending = [("", source)]
    for path, value in pending:
        if len(path) > _MAX_NAME_LENGTH:
            continue
        if isinstance(value, dict):
            if path.endswith("]"):
                texts = [text for text in value.values() if isinstance(text, str) and _LABEL.fullmatch(text)]
                labels[path] = tuple(texts[:_MAX_LABELS])
            within = [(key, entry) for key, entry in value.items() if isinstance(entry, dict | list)]
            pending += [(f"{path}.{key}" if path else key, entry) for key, entry in within]
        elif isinstance(value, list):
            pending += [(f"{path}[{place}]", entry) for place, entry in enumerate(value)]
    return labels


@lru_cache(maxsize=4096)
def _name(
    keys: tuple[str, ...],
    labels: tuple[str, ...],
    aliases: tuple[str, ...],
    percent: bool,
    language: Language,
) -> Name:
    # In {"name": "calls", "value": 41} the label is the name; in {"name": "Ana", "calls": 41} the key is.
    path = [_spelling(text, language) for text in (*keys[:-1], *labels, *keys[-1:])]
    others = [_spelling(alias, language) for alias in aliases]
    innermost = [spelling for spelling in path if spelling.stems][-1:]
    terms = set[Term]().union(*(spelling.stems | spelling.marks for spelling in path + others))
    if percent:
        terms.add(WordRole.SHARE)
    if WordRole.EARLIER not in terms:
        terms.add(WordRole.NOW)
    record = frozenset().union(*(_spelling(label, language).stems for label in labels))
    return Name((*innermost, *(alias for alias in others if alias.stems)), frozenset(terms), record)


@lru_cache(maxsize=4096)
def _spelling(text: str, language: Language) -> Spelling:
    parts = _LETTERS.findall(_CAMEL_HUMP.sub(" ", text[:_MAX_NAME_LENGTH]).lower())
    if ID_NAMES.fullmatch(" ".join(parts)):
        parts = [parts[0], "id"]
    stems: list[str] = []
    verbs: set[Term] = set()
    marks: set[Term] = {WordRole.MONEY} if MONEY_NAMES.intersection(parts) else set()
    before = None
    for part in parts:
        token = word(part, language)
        role, stem, participle = token.role, token.stem, token.participle
        if role in PERIODS | MEASURES:
            marks.add(role)
        elif stem in PARTICLES and before in _NAMING_ROLES:
            stems[-1] += stem
        elif role in _NAMING_ROLES or (participle and not verbs):
            stems.append("no" + stem if before is WordRole.NOT else stem)
            if participle and role in _NAMING_ROLES:
                verbs.add(stems[-1])
        before = role
    return Spelling(frozenset(stems), frozenset(verbs), frozenset(marks))
