"""Finds the words that belong to each number of a message, and how firmly they name what it counts."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import pairwise, takewhile
from typing import NamedTuple

from gradeloop.checks.numbers.naming_index import MEASURES, PERIODS, Index, Term, Terms
from gradeloop.checks.numbers.naming_tokens import Passage, Token, has
from gradeloop.checks.numbers.naming_words import Role

_NONE: Terms = frozenset()
_CLAUSE_ENDS = (Role.AND, Role.BREAK, Role.VERSUS, Role.STOP)
_PREPOSITIONS = (Role.PREPOSITION, Role.TO, Role.OF, Role.FROM)
_LEADS = (Role.LABEL, Role.TO)
# How many tokens from a number a word can stand and still speak of it.
_REACH = 14


class Phrase(NamedTuple):
    """What the words around one number say of it."""

    # All that may describe it, with what it takes over from earlier words: "9 bookings, up from 7".
    terms: Terms
    # The terms that stand where the name of its count would stand.
    head: Terms
    # Other words may make it a part of what the head names: "5 calls went unanswered".
    narrowed: bool
    # A wish, a rate or a difference.
    unsure: bool
    # Names in its heading, and in its sentence's clauses that have no number.
    context: Terms
    # The numeral that it is the whole of: the 6, for the 9 of "6 of the 9 booked".
    part: int | None


@dataclass(slots=True)
class _Slot:
    """A number with the words of its clause on either side; or, with no number, a whole clause."""

    opener: Token
    before: list[Token] = field(default_factory=list)
    number: Token | None = None
    after: list[Token] = field(default_factory=list)
    vague: bool = False
    part: int | None = None


def phrases(passages: Iterable[Passage], index: Index) -> Iterator[tuple[int, Phrase]]:
    """Each counted numeral's place among the numerals, with its phrase."""
    heading = _NONE
    for tokens, vague in passages:
        if not has(tokens, Role.NUMBER):
            heading = _terms(tokens[-_REACH:])
            continue
        for sentence in _sentences(tokens):
            _pair_lists(sentence)
            _mark_joint_names(sentence)
            yield from _read(sentence, heading, index, vague=vague)


def _sentences(tokens: Sequence[Token]) -> Iterator[list[_Slot]]:
    slots = [_Slot(Token(Role.STOP))]
    for token in tokens:
        slot = slots[-1]
        if token.role is Role.STOP:
            yield slots
            slots = [_Slot(token)]
        elif token.role in _CLAUSE_ENDS:
            if slot.number or slot.before:
                slots.append(_Slot(token))
            else:
                slot.opener = token
        elif token.role is not Role.NUMBER:
            (slot.after if slot.number else slot.before).append(token)
        elif slot.number:
            slots.append(_split(slot, token))
        else:
            slot.number = token
    yield slots


def _follows_name(slot: _Slot) -> bool:
    return has(slot.before, Role.NAME)


def _split(slot: _Slot, number: Token) -> _Slot:
    """Shares out the words between two numbers of one clause, and gives the second its slot."""
    assert slot.number
    gap = slot.after
    following = _Slot(number, number=number)
    roles = [token.role for token in gap if token.role is not Role.PLAIN]
    if roles == [Role.OF]:
        following.part = slot.number.numeral
        slot.after = []
    elif _follows_name(slot) and roles[-1:] in ([Role.NAME], [Role.LABEL]):
        # "Calls 41 booked 9" and "we missed 5 calls 9 booked" look alike, so both numbers get the words.
        following.before = list(gap)
        if roles[-1] is Role.LABEL:
            slot.after = []
    else:
        cut = next(
            (at for at, token in enumerate(gap) if token.role in (*_PREPOSITIONS, Role.LABEL)), len(gap)
        )
        slot.after, following.before = gap[:cut], gap[cut:]
        if has(slot.after, Role.NAME) and following.before:
            # "9 calls led to 3 sales" may speak of only some of the calls.
            slot.after.append(Token(Role.UNKNOWN))
    return following


def _pair_lists(slots: list[_Slot]) -> None:
    """Hands out the names in "calls and bookings were 41 and 9", and in "bookings (9)"."""
    named = 0
    for at, slot in enumerate(slots):
        if not slot.number:
            named = named + 1 if _follows_name(slot) else 0
            continue
        if named and not slot.before and slot.opener.stem == "(":
            slot.before = [token for token in slots[at - 1].before if token.role not in _PREPOSITIONS]
            slot.before.append(Token(Role.LABEL))
            slots[at - 1].before = []
        elif named and _follows_name(slot) and not slot.after:
            run = list(
                takewhile(lambda other: other.number and not other.before, slots[at + 1 : at + 1 + named])
            )
            if run and run[-1].opener.role is Role.AND:
                names = [other.before for other in slots[at - len(run) : at + 1]]
                for other in slots[at - len(run) : at]:
                    other.before = []
                for other, name in zip([slot, *run], names, strict=True):
                    other.before, other.after = [*name, Token(Role.LABEL)], run[-1].after
        named = 0


def _mark_joint_names(slots: list[_Slot]) -> None:
    """A number for two names at once, as in "50 calls and bookings", is the count of neither."""
    for first, second in pairwise(slots):
        if second.opener.role is Role.AND and has(second.before[:2], Role.NAME):
            if not first.number:
                second.vague = has(first.before[-1:], Role.NAME)
            elif not second.number:
                first.vague = has(first.after[-1:], Role.NAME)


def _read(slots: list[_Slot], heading: Terms, index: Index, *, vague: bool) -> Iterator[tuple[int, Phrase]]:
    clauses = [slot.before for slot in slots if not slot.number][:_REACH]
    context = heading.union(*(_terms(clause[:_REACH]) for clause in clauses)) - PERIODS - MEASURES
    things, owners, period = (
        heading & index.things,
        heading - index.things - PERIODS - MEASURES,
        heading & PERIODS,
    )
    wished = False
    for slot, following in zip(slots, [*slots[1:], None], strict=True):
        before, after = slot.before[-_REACH:], slot.after[:_REACH]
        if following and following.part is not None:
            # In "6 of the 9 booked showed up", the last name is the part's.
            names = [token for token in following.after[:_REACH] if token.role is Role.NAME]
            after = [Token(Role.OF), *names[-1:]] if names[1:] or has_verb(names) else []
        stated = _terms(before + after)
        things = stated & index.things or things
        owners = stated - index.things - PERIODS - MEASURES or owners
        wished = wished or has(before, Role.UNSURE)
        if not slot.number:
            period = stated & PERIODS or period
            continue
        if slot.number.numeral is None:
            continue
        compared = slot.opener.role is Role.VERSUS or _looks_back(slot, before, after)
        when = stated & PERIODS or ({Role.EARLIER} if compared else period) or {Role.NOW}
        head = _NONE if vague or slot.vague else _head(before, after) | stated & {Role.NOW}
        yield (
            slot.number.numeral,
            Phrase(
                terms=things | owners | when | stated,
                head=head,
                narrowed=_narrowed(before, after),
                unsure=wished or has(after, Role.UNSURE),
                context=context,
                part=slot.part,
            ),
        )


def has_verb(tokens: Sequence[Token]) -> bool:
    return any(token.participle and token.role is Role.NAME for token in tokens)


def _looks_back(slot: _Slot, before: list[Token], after: list[Token]) -> bool:
    """Whether the number is the 7 of "up from 7" or of "9 (was 7)"."""
    if has(after[:1], Role.NAME):
        return False
    return has(before[-1:], Role.FROM) or (slot.opener.stem == "(" and not has(before, Role.NAME))


def _terms(tokens: Iterable[Token]) -> Terms:
    terms: set[Term] = set()
    for token in tokens:
        if token.role is Role.NAME:
            terms.add(token.stem)
        elif token.role in PERIODS or token.role in MEASURES:
            terms.add(token.role)
    return frozenset(terms)


def _narrowed(before: list[Token], after: list[Token]) -> bool:
    words = before + after
    if has(after[:1], Role.OF) or has(words, Role.UNKNOWN, Role.NOT):
        return True
    return has(words, Role.UNIT) and not has_verb(words)


def _head(before: list[Token], after: list[Token]) -> Terms:
    """The names that stand where that of the number's own count would."""
    after = after[1:] if has(after[:1], Role.OF) else after
    close = list(takewhile(lambda token: token.role not in _PREPOSITIONS, after))
    if has(close, Role.NAME):
        return _terms(before + close) - PERIODS if _names_after(close) else _NONE
    return _terms(before) - PERIODS if _names_before(before, close) else _NONE


def _names_after(close: list[Token]) -> bool:
    """True of "9 new bookings" and "9 were booked"; not of "12 agents took calls" or "90 call notes"."""
    if has_verb(close):
        return True
    first = next(at for at, token in enumerate(close) if token.role is Role.NAME)
    return (
        first <= 1
        and not _is_compound(close[first:])
        and not (first and close[0].plural and close[0].role is not Role.PLAIN)
    )


def _names_before(before: list[Token], close: list[Token]) -> bool:
    """True of "bookings rose to 9" and "booked 9 slots"; not of "income from calls: 9" or "table for 2"."""
    places = [at for at, token in enumerate(before) if token.role is Role.NAME]
    if not places:
        return False
    lead, name, link = before[: places[0]], before[places[-1]], before[places[-1] + 1 :]
    if has(close[:1], Role.UNKNOWN, Role.UNIT):
        return name.participle and all(token.role is Role.PLAIN for token in link)
    if _is_compound([name, *link]) or (has(lead[-2:], *_PREPOSITIONS) and has(lead, Role.UNKNOWN)):
        return False
    return has(link[-1:], *_LEADS) or not has(link, Role.UNKNOWN, *_PREPOSITIONS)


def _is_compound(tokens: list[Token]) -> bool:
    """Whether the first word, a name, only describes a second one: "call notes"."""
    name = tokens[0]
    return not (name.plural or name.participle) and has(tokens[1:2], Role.UNKNOWN, Role.UNIT)
