"""Finds the words that belong to each number of a message, and how firmly they name what it counts."""

from collections.abc import Iterable, Iterator
from itertools import takewhile
from typing import NamedTuple

from gradeloop.checks.numbers.attribution.clauses import PREPOSITIONS, Clause, has_verb, sentences
from gradeloop.checks.numbers.attribution.fact_names import MEASURES, PERIODS, FactNameIndex, Term, Terms
from gradeloop.checks.numbers.attribution.lexicon import Token, WordRole, word
from gradeloop.checks.numbers.attribution.tokens import Passage, has
from gradeloop.checks.numbers.types import Language

_NONE: Terms = frozenset()
_NOW: Terms = frozenset({WordRole.NOW})
_EARLIER: Terms = frozenset({WordRole.EARLIER})
_TERM_ROLES = PERIODS | MEASURES | {WordRole.NAME}
# How many tokens from a number a word can stand and still speak of it.
_REACH = 14


class Phrase(NamedTuple):
    """What the words around one number say of it."""

    # All that may describe it, with what it takes over from earlier words: "9 bookings, up from 7".
    terms: Terms
    # The terms that say what it counts: "bookings" in "9 bookings".
    head: Terms
    # Other words may make it a part of what the head names: "5 calls went unanswered".
    narrowed: bool
    # A wish, a rate or a difference.
    unsure: bool
    # Names in its heading, and in its sentence's clauses that have no number.
    context: Terms
    # The numeral that it is the whole of: the 6, for the 9 of "6 of the 9 booked".
    part: int | None


def phrases(passages: Iterable[Passage], index: FactNameIndex) -> Iterator[tuple[int, Phrase]]:
    """Yields each counted numeral's place among the numerals, with its phrase."""
    heading: list[Token] = []
    for tokens, vague in passages:
        if has(tokens, WordRole.NUMBER):
            terms = _terms(heading[-_REACH:])
            for sentence in sentences(tokens):
                yield from _phrases_of_sentence(sentence, terms, index, vague=vague)
        else:
            heading = tokens


def _phrases_of_sentence(
    clauses: list[Clause], heading: Terms, index: FactNameIndex, *, vague: bool
) -> Iterator[tuple[int, Phrase]]:
    numberless = [clause.before[:_REACH] for clause in clauses if not clause.number]
    context = heading.union(*map(_terms, numberless[:_REACH])) - PERIODS - MEASURES
    # What is counted, whose it is and when: each holds until a clause says otherwise.
    things, owners, period = heading & index.things, _owners(heading, index), heading & PERIODS or _NOW
    wished = False
    for clause, following in zip(clauses, [*clauses[1:], None], strict=True):
        before, after = clause.before[-_REACH:], _words_after(clause, following)
        stated = _terms(before + after)
        things = stated & index.things or things
        owners = _owners(stated, index) or owners
        wished = wished or has(before, WordRole.UNSURE)
        # "Last week we had 7" sets the time; "up on last week" and "up from 7 this week" do not.
        sets_time = clause.opener.role is not WordRole.VERSUS and not has(before, *PREPOSITIONS)
        if sets_time:
            period = _terms(before) & PERIODS or period
        if clause.number and clause.number.numeral is not None:
            when = stated & PERIODS or (_EARLIER if _looks_back(clause, following) else period)
            head = _head(before, after) | (stated & _NOW if sets_time else _NONE)
            phrase = Phrase(
                terms=things | owners | when | stated,
                head=_NONE if vague or clause.vague or _is_sum_of_prices(before + after) else head,
                narrowed=clause.narrowed or _narrowed(before, after),
                unsure=wished or has(after, WordRole.UNSURE),
                context=context,
                part=clause.part,
            )
            yield clause.number.numeral, phrase


def _owners(terms: Terms, index: FactNameIndex) -> Terms:
    """Returns the terms that say whose figure it is, such as "north", and not what it counts."""
    return terms - index.things - PERIODS - MEASURES


def _words_after(clause: Clause, following: Clause | None) -> list[Token]:
    if not following or following.part is None:
        return clause.after[:_REACH]
    # In "6 of the 9 booked showed up", the last name is the part's.
    names = [token for token in following.after[:_REACH] if token.role is WordRole.NAME]
    return [Token(WordRole.OF), names[-1]] if names[1:] or has_verb(names) else []


def _looks_back(clause: Clause, following: Clause | None) -> bool:
    """Tells whether the number is the 7 of "9 against 7", "up from 7", "7 → 9" or "9 (was 7)"."""
    if clause.opener.role is WordRole.VERSUS:
        return True
    if has(clause.after[:1], WordRole.NAME):
        return False
    if following and following.opener.role is WordRole.NUMBER and has(following.before[:1], WordRole.TO):
        return True
    return has(clause.before[-1:], WordRole.FROM) or (
        clause.opener.stem == "(" and not has(clause.before, WordRole.NAME)
    )


def _terms(tokens: Iterable[Token]) -> Terms:
    terms: set[Term] = set()
    for token in tokens:
        if token.role in _TERM_ROLES:
            terms.add(token.stem if token.role is WordRole.NAME else token.role)
    return frozenset(terms)


def _narrowed(before: list[Token], after: list[Token]) -> bool:
    words = before + after
    if has(after[:1], WordRole.OF) or has(words, WordRole.UNKNOWN, WordRole.NOT):
        return True
    return has(words, WordRole.UNIT) and not has_verb(words)


def _is_sum_of_prices(words: list[Token]) -> bool:
    """Tells whether the words say "total price", which need not be the fact `price`."""
    stems = {token.stem for token in words}
    return "total" in stems and any(
        word(name, Language.EN).stem in stems for name in ("price", "cost", "fee")
    )


def _head(before: list[Token], after: list[Token]) -> Terms:
    """Returns the terms that say what the number counts: "bookings" in "9 bookings" or "bookings: 9"."""
    after = after[1:] if has(after[:1], WordRole.OF) else after
    close = list(takewhile(lambda token: token.role not in PREPOSITIONS, after))
    if has(close, WordRole.NAME):
        return _terms(before + close) - PERIODS if _names_after(close) else _NONE
    return _terms(before) - PERIODS if _names_before(before, close) else _NONE


def _names_after(close: list[Token]) -> bool:
    """Tells whether the name after a number is what it counts.

    True of "9 new bookings" and "9 were booked"; not of "12 agents took calls" or "90 call notes".
    """
    if has_verb(close):
        return True
    first = next(at for at, token in enumerate(close) if token.role is WordRole.NAME)
    has_subject = first > 1 or any(
        token.plural and token.role is not WordRole.PLAIN for token in close[:first]
    )
    return not has_subject and not _is_compound(close[first:])


def _names_before(before: list[Token], close: list[Token]) -> bool:
    """Tells whether the name before a number is what it counts.

    True of "bookings rose to 9" and "booked 9 slots"; not of "income from calls: 9" or "table for 2".
    """
    places = [at for at, token in enumerate(before) if token.role is WordRole.NAME]
    if not places:
        return False
    lead, name, link = before[: places[0]], before[places[-1]], before[places[-1] + 1 :]
    if has(close[:1], WordRole.UNKNOWN, WordRole.UNIT):
        return name.participle and all(token.role is WordRole.PLAIN for token in link)
    governed = has(lead[-2:], *PREPOSITIONS) and (has(lead, WordRole.UNKNOWN) or lead[0].role in PREPOSITIONS)
    if governed or _is_compound([name, *link]):
        return False
    return has(link[-1:], WordRole.LABEL, WordRole.TO) or not has(link, WordRole.UNKNOWN, *PREPOSITIONS)


def _is_compound(tokens: list[Token]) -> bool:
    """Tells whether the first word, a name, only describes a second one: "call notes"."""
    name = tokens[0]
    return not (name.plural or name.participle) and has(tokens[1:2], WordRole.UNKNOWN, WordRole.UNIT)
