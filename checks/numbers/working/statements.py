"""Follows which operands a message states, and where."""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Sequence
from operator import itemgetter

from gradeloop.checks.numbers.types import Numeral
from gradeloop.checks.numbers.units import Kind
from gradeloop.checks.numbers.wording import Stems
from gradeloop.checks.numbers.working.operands import Operand, Role

# A calculation draws on no more than this many of the figures around it, which keeps a long message linear.
_MAX_RECENT = 40
_SENTENCES_AHEAD = 6


class Statements:
    def __init__(self) -> None:
        # The stems of the words beside the message's numbers.
        self.stems: Stems = frozenset()
        # What the run's messages have worked out so far.
        self.worked_out: list[Operand] = []
        self._written: list[tuple[float, float]] = []
        self._stated: list[tuple[int, Operand]] = []

    def start_message(self, stems: Stems, numerals: Sequence[Numeral]) -> None:
        self.stems = stems
        self._written = sorted((float(numeral.value), float(numeral.step)) for numeral in numerals)
        for _, operand in self._stated:
            operand.stated.clear()
            operand.written_in.clear()
        self._stated.clear()

    def add(self, operand: Operand, sentence: int, kind: Kind | None) -> None:
        """Records that this sentence states the operand, as a number of this kind."""
        if kind:
            operand.written_in.add(kind)
        if sentence not in operand.stated:
            operand.stated.append(sentence)
            del operand.stated[:-_MAX_RECENT]
        self._stated.insert(bisect_right(self._stated, sentence, key=itemgetter(0)), (sentence, operand))
        if operand.role is Role.WORKED_OUT and operand not in self.worked_out:
            self.worked_out = [*self.worked_out[-_MAX_RECENT:], operand]

    def writes(self, value: float) -> bool:
        """Tells whether some number of the message is this one, rounded."""
        place = bisect_right(self._written, value, key=itemgetter(0))
        for written, step in self._written[max(place - 1, 0) : place + 1]:
            if abs(value - written) <= step / 2:
                return True
        return False

    def around(self, sentence: int) -> list[Operand]:
        """Returns what the message states around a sentence, in order."""
        end = max(bisect_right(self._stated, sentence + _SENTENCES_AHEAD, key=itemgetter(0)), _MAX_RECENT)
        return list(dict.fromkeys(operand for _, operand in self._stated[end - _MAX_RECENT : end]))

    def listed_before(self, sentence: int, kind: Kind) -> list[Operand]:
        """Returns the figures of the lines just above a sentence, if each states one of this kind."""
        lines: dict[int, list[Operand]] = defaultdict(list)
        for place, operand in self._stated[-_MAX_RECENT:]:
            if place < sentence and kind in operand.written_in:
                lines[place].append(operand)
        places = sorted(lines)
        # A blank line may stand between the list and its total.
        is_a_list = places and places[-1] - places[0] == len(places) - 1 and sentence - places[-1] <= 2
        is_plain = all(len({operand.value for operand in line}) == 1 for line in lines.values())
        return [lines[place][0] for place in places] if is_a_list and is_plain else []
