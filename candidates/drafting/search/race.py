"""Races edits against each other on a few runs, and spends most replays on the most promising.

With 8 failing and 3 clean runs, and 60 replays to spend:

    the active instructions    fail 7 of 11                                      11 replays
    round 1, the heat          stock: 3 of 3 fail   A: 1 of 3   B: 3 of 3         9
             the rest          stock and B are out. A fails 2 of 11, and leads    8
    round 2, the heat          the drafter sees A's two failures, and edits A
                               C: 0 of 3   D: 2 of 3, so it cannot beat A         6
             the rest          C fails none, so there is nothing left to gain     8

So few runs prove nothing. They only pick the candidate, whose trial then uses other runs.
"""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace
from math import ceil
from typing import Protocol

from gradeloop.candidates.drafting.drafters.protocol import Drafter
from gradeloop.candidates.drafting.evidence import Example
from gradeloop.candidates.drafting.search.attempts import Attempts, Entrant
from gradeloop.candidates.drafting.search.content import Screened, what_is_lost
from gradeloop.candidates.failures import cause_names
from gradeloop.core.text import normalize, pluralize
from gradeloop.records.instructions import AttemptOutcome

_DRAFTS_IN_A_ROUND = 3
_RUNS_IN_A_STEP = 3
_MOST_EDITS = 3
# Rounds in a row that bring no new edit.
_MOST_BARREN_ROUNDS = 2
# An attempt must take away this share of the active instructions' failures.
_LEAST_GAIN = 0.25


class CannotScreenError(Exception):
    """Replays cannot tell the drafts apart, until a person changes something."""


class Screen(Protocol):
    # The ids of the runs to screen on.
    runs: Sequence[str]

    def baseline(self) -> Mapping[str, Screened]:
        """Replays the active instructions. A run that cannot be replayed is left out."""

    def replay(self, text: str, runs: Sequence[str]) -> Mapping[str, Screened]: ...


class Race:
    """Decides from its inputs alone, so a search that is run again takes the same path."""

    def __init__(self, attempts: Attempts, drafters: Sequence[Drafter], screen: Screen) -> None:
        self._attempts, self._drafters, self._screen = attempts, drafters, screen
        self._limits = attempts.request.settings.drafting
        self.baseline = screen.baseline()
        self.replays = len(screen.runs)
        self.active_failures = sum(screened.failed for screened in self.baseline.values())
        self._results: dict[Entrant, dict[str, Screened]] = {}
        self._leader: Entrant | None = None

    def run(self) -> Entrant | None:
        """Returns the winner, or None if no attempt helped."""
        if not self._examples_of(None):
            raise CannotScreenError("replays of the active instructions did not repeat the failures")
        # Stock remedies that contradict the instructions. They are a last resort.
        held_back: list[Entrant] = []
        barren_rounds = 0
        while self._has_more_to_gain() and barren_rounds < _MOST_BARREN_ROUNDS:
            new = self._draft_round()
            barren_rounds = 0 if new else barren_rounds + 1
            cleared = [entrant for entrant in new if entrant.outcome is None]
            held_back += (entrant for entrant in cleared if entrant.contradictions)
            self._screen_round([entrant for entrant in cleared if not entrant.contradictions])
        if self._leader is None:
            self._screen_round(held_back)
        for entrant in held_back:
            if not entrant.failed:
                entrant.drop(AttemptOutcome.CONTRADICTS, " ".join(map(str, entrant.contradictions or ())))
        if self._leader:
            self._leader.outcome = AttemptOutcome.CHOSEN
        return self._leader

    def _has_more_to_gain(self) -> bool:
        return self._most_failures() >= 0

    def _most_failures(self) -> int:
        """Returns how many runs an attempt may fail, and still take the lead."""
        if self._leader:
            return self._leader.failures - 1
        return self.active_failures - ceil(self.active_failures * _LEAST_GAIN)

    def _has_room(self, heats_before: int) -> bool:
        """Returns whether one more attempt could be screened to the end, after so many others' heats."""
        return self.replays + heats_before * len(self._heat()) + len(self.baseline) <= self._limits.replays

    def _draft_round(self) -> list[Entrant]:
        """Returns the round's attempts that are well formed and new, after the guards."""
        attempts = self._attempts
        with_feedback = attempts.with_feedback(attempts.request)
        new: list[Entrant] = []
        for drafter, slot in self._slots():
            if drafter in attempts.withdrawn or not self._has_room(sum(not other.outcome for other in new)):
                continue
            # A strong model learns from failed attempts, and a weak one copies them, so one slot sees them.
            request = with_feedback if slot == _DRAFTS_IN_A_ROUND - 1 else attempts.request
            parent = self._parent_for(slot)
            text = parent.proposal.text if parent else request.text
            entrant = attempts.ask(
                drafter, replace(request, text=text, examples=self._examples_of(parent)), parent
            )
            if entrant is None or entrant.outcome:
                continue
            if twin := self._twin_of(entrant):
                entrant.drop(AttemptOutcome.REPEAT, f"It is the same as attempt {twin.number}.")
            else:
                attempts.vet(entrant)
                new.append(entrant)
        return new

    def _slots(self) -> list[tuple[Drafter, int]]:
        """Returns each drafter once for each attempt that it makes in this round, slot by slot."""
        slots = []
        for drafter in self._drafters:
            turns = 1 if drafter.source.is_deterministic else self._limits.drafts
            left = turns - self._attempts.turns_of(drafter)
            slots += [(drafter, slot) for slot in range(min(left, _DRAFTS_IN_A_ROUND))]
        return sorted(slots, key=lambda pair: pair[1])

    def _parent_for(self, slot: int) -> Entrant | None:
        """Returns the attempt to build on. One slot starts afresh, in case the leader is a dead end."""
        leader = self._leader
        can_grow = leader and len(leader.edits) < _MOST_EDITS and self._examples_of(leader)
        return leader if can_grow and slot != 1 else None

    def _examples_of(self, entrant: Entrant | None) -> list[Example]:
        """Returns what an attempt gets wrong, or else the active instructions, for the causes at hand."""
        if entrant:
            return [example for screened in self._results[entrant].values() for example in screened.examples]
        causes = cause_names(self._attempts.request.failures)
        examples = (example for screened in self.baseline.values() for example in screened.examples)
        return [example for example in examples if example.fault.cause.name in causes]

    def _twin_of(self, entrant: Entrant) -> Entrant | None:
        """Returns an earlier attempt with the same edits, wherever it put them."""
        earlier = (other for other in self._attempts.entrants[:-1] if other.proposal.edits)
        return next((other for other in earlier if _wording(other) == _wording(entrant)), None)

    def _screen_round(self, entrants: Sequence[Entrant]) -> None:
        heat = self._heat()
        for entrant in entrants:
            if self._has_room(0):
                self._step(entrant, heat)
            if entrant.outcome is None and entrant.failures == len(heat):
                entrant.drop(AttemptOutcome.WEAK, f"It fixed none of {pluralize(len(heat), 'failing run')}.")
        survivors = [entrant for entrant in entrants if entrant.outcome is None and entrant.failed]
        # Of two that are as good, the smaller goes first, and the other cannot beat it.
        for entrant in sorted(survivors, key=lambda entrant: (entrant.failures, _size(entrant))):
            self._finish(entrant)

    def _finish(self, entrant: Entrant) -> None:
        self._drop_if_behind(entrant)
        rest = [run for run in self._hardest_first() if run not in entrant.failed]
        if self.replays + len(rest) > self._limits.replays and entrant.outcome is None:
            entrant.drop(AttemptOutcome.UNSCREENED, "The replays ran out.")
        while rest and entrant.outcome is None:
            self._step(entrant, rest[:_RUNS_IN_A_STEP])
            del rest[:_RUNS_IN_A_STEP]
            self._drop_if_behind(entrant)
        if entrant.outcome is None:
            if self._leader:
                self._leader.drop(AttemptOutcome.BEATEN, f"Attempt {entrant.number} failed less.")
            self._leader = entrant

    def _step(self, entrant: Entrant, runs: Sequence[str]) -> None:
        results = self._results.setdefault(entrant, {})
        results |= self._screen.replay(entrant.proposal.text, runs)
        self.replays += len(runs)
        entrant.failed = {run: screened.failed for run, screened in results.items()}
        if lost := what_is_lost(self.baseline, results):
            entrant.drop(AttemptOutcome.SAYS_LESS, f"Its messages lose {lost}.")

    def _drop_if_behind(self, entrant: Entrant) -> None:
        if entrant.outcome or entrant.failures <= self._most_failures():
            return
        if self._leader:
            entrant.drop(AttemptOutcome.BEATEN, f"It could not beat attempt {self._leader.number}.")
        else:
            entrant.drop(
                AttemptOutcome.WEAK, "It failed nearly as often as the active instructions, or more."
            )

    def _heat(self) -> list[str]:
        """Returns the first runs that every attempt of a round is replayed on."""
        return [run for run in self._hardest_first() if self._difficulty(run)][:_RUNS_IN_A_STEP]

    def _hardest_first(self) -> list[str]:
        return sorted(self.baseline, key=self._difficulty, reverse=True)

    def _difficulty(self, run: str) -> int:
        return 2 * bool(self._leader and self._leader.failed[run]) + self.baseline[run].failed


def _wording(entrant: Entrant) -> Collection[tuple[str, str]]:
    return {(normalize(edit.find), normalize(edit.replace)) for edit in entrant.edits}


def _size(entrant: Entrant) -> int:
    return sum(len(edit.find) + len(edit.replace) for edit in entrant.edits)
