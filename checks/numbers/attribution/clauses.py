"""Cuts a line into sentences and clauses, and hands each number the words that are its own."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import pairwise, takewhile

from gradeloop.checks.numbers.attribution.lexicon import Token, WordRole
from gradeloop.checks.numbers.attribution.tokens import has

PREPOSITIONS = (WordRole.PREPOSITION, WordRole.TO, WordRole.OF, WordRole.FROM)
_CLAUSE_ENDS = (WordRole.AND, WordRole.BREAK, WordRole.VERSUS)
_STRUCTURE = frozenset({*_CLAUSE_ENDS, WordRole.STOP, WordRole.NUMBER, WordRole.TREND})
_UNKNOWN = Token(WordRole.UNKNOWN)


@dataclass(slots=True)
class Clause:
    """A number with the words of its clause on either side; or, with no number, a whole clause."""

    # The word or mark that ended the clause before, such as "and" or ",".
    opener: Token
    before: list[Token] = field(default_factory=list)
    number: Token | None = None
    after: list[Token] = field(default_factory=list)
    # Its names may be shared with a neighbour.
    vague: bool = False
    # A neighbour may make its number a part of what it names.
    narrowed: bool = False
    # The numeral that its number is the whole of.
    part: int | None = None


def sentences(tokens: Sequence[Token]) -> Iterator[list[Clause]]:
    """Yields the clauses of each sentence that has a number."""
    for clauses in _cut(tokens):
        if not any(clause.number for clause in clauses):
            continue
        if len(clauses) > 1:
            _pair_lists(clauses)
            _mark_joint_names(clauses)
            _mark_narrowed(clauses)
        yield clauses


def _cut(tokens: Sequence[Token]) -> Iterator[list[Clause]]:
    clauses = [Clause(Token(WordRole.STOP))]
    for token in tokens:
        clause = clauses[-1]
        if token.role not in _STRUCTURE:
            (clause.after if clause.number else clause.before).append(token)
        elif token.role is WordRole.STOP:
            yield clauses
            clauses = [Clause(token)]
        elif token.role in _CLAUSE_ENDS:
            if clause.number or clause.before:
                clauses.append(Clause(token))
            elif clause.opener.role is not WordRole.VERSUS:
                clause.opener = token
        elif not clause.number:
            if token.role is WordRole.NUMBER:
                clause.number = token
                clause.part = _numerator(clauses)
            else:
                clause.before.append(token)
        elif token.role is WordRole.NUMBER:
            clauses.append(_split(clause, clause.number, token))
        else:
            # A trend after its number: "2 bookings fell through".
            clause.after.append(_UNKNOWN)
    yield clauses


def _numerator(clauses: list[Clause]) -> int | None:
    """Returns the 6 of "6/9 showed", where the last clause holds the 9."""
    if clauses[-1].opener.stem != "/" or clauses[-1].before or len(clauses) < 2:
        return None
    above = clauses[-2]
    return above.number.numeral if above.number and not (above.after or _follows_name(above)) else None


def _follows_name(clause: Clause) -> bool:
    return has(clause.before, WordRole.NAME)


def _split(clause: Clause, first: Token, second: Token) -> Clause:
    """Shares out the words between two numbers of one clause, and gives the second its clause."""
    gap = clause.after
    following = Clause(second, number=second)
    roles = [token.role for token in gap if token.role is not WordRole.PLAIN]
    if roles == [WordRole.OF]:
        following.part = first.numeral
        clause.after = []
    elif _follows_name(clause) and roles[-1:] in ([WordRole.NAME], [WordRole.LABEL]):
        # "Calls 41 booked 9" and "we missed 5 calls 9 booked" look alike, so both numbers get the words.
        following.before = list(gap)
        if roles[-1] is WordRole.LABEL:
            clause.after = []
    else:
        cut = next(
            (at for at, token in enumerate(gap) if token.role in (*PREPOSITIONS, WordRole.LABEL)), len(gap)
        )
        clause.after, following.before = gap[:cut], gap[cut:]
        if has(clause.after, WordRole.NAME) and following.before:
            # "9 calls led to 3 sales" may speak of only some of the calls.
            clause.after.append(_UNKNOWN)
    return following


def _pair_lists(clauses: list[Clause]) -> None:
    """Hands out the names in "calls and bookings were 41 and 9", and in "bookings (9)"."""
    named = 0
    for at, clause in enumerate(clauses):
        if not clause.number:
            named = named + 1 if _follows_name(clause) else 0
            continue
        if named and not clause.before and clause.opener.stem == "(":
            clause.before = [token for token in clauses[at - 1].before if token.role not in PREPOSITIONS]
            clause.before.append(Token(WordRole.LABEL))
            clauses[at - 1].before = []
        elif named and _follows_name(clause) and not clause.after:
            run = list(
                takewhile(lambda other: other.number and not other.before, clauses[at + 1 : at + 1 + named])
            )
            if run and run[-1].opener.role is WordRole.AND:
                names = [other.before for other in clauses[at - len(run) : at + 1]]
                for other in clauses[at - len(run) : at]:
                    other.before = []
                for other, name in zip([clause, *run], names, strict=True):
                    other.before, other.after = [*name, Token(WordRole.LABEL)], run[-1].after
        named = 0


def _mark_joint_names(clauses: list[Clause]) -> None:
    """Marks a number for two names at once, as in "50 calls and bookings": it is the count of neither."""
    for first, second in pairwise(clauses):
        if second.opener.role is WordRole.AND and has(second.before[:2], WordRole.NAME):
            if not first.number:
                second.vague = has(first.before[-1:], WordRole.NAME)
            elif not second.number:
                first.vague = has(first.after[-1:], WordRole.NAME)


def _mark_narrowed(clauses: list[Clause]) -> None:
    """Marks a clause that a neighbour with no number narrows: "on Monday, 5 calls", "6 booked and came"."""
    for first, second in pairwise(clauses):
        if not first.number and has(first.before[:1], *PREPOSITIONS) and has(first.before, WordRole.UNKNOWN):
            second.narrowed = True
        joined = second.opener.role is WordRole.AND or second.opener.stem == "but"
        if joined and not second.number and has_verb(first.after):
            first.narrowed = True


def has_verb(tokens: Sequence[Token]) -> bool:
    return any(token.participle and token.role is WordRole.NAME for token in tokens)
