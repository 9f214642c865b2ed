"""What a trial came to for one candidate: the counts, the conclusion, and the sentences that say them."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from sqlmodel import Session

from gradeloop.candidates.trials.pairs import MOST_ERRORS, Pair, pairs_of, tally_of
from gradeloop.candidates.trials.replay.protocol import TRIES
from gradeloop.candidates.trials.replay.stubs import may_have_sent
from gradeloop.core.text import pluralize, shorten
from gradeloop.records.instructions import candidate_id, version_name
from gradeloop.records.model_calls import Usage
from gradeloop.records.results import SETUP_ERRORS
from gradeloop.records.trials import (
    LARGE_DROP_IN_LENGTH,
    SIGNIFICANCE,
    Bar,
    Conclusion,
    ReplayFailure,
    TrialTally,
    conclude,
    fewest_to_conclude,
    runs_to_settle,
)
from gradeloop.store.instructions.trials import Trial, replays_in, trials_of

_ERRORS_SHOWN = 3


@dataclass(frozen=True)
class TrialResult:
    trial: Trial
    candidate: int
    tally: TrialTally
    pairs: Sequence[Pair]
    # On all the trial's replays, without the judge.
    spent: Usage

    @property
    def finished(self) -> bool:
        return self.trial.finished_at is not None

    @property
    def bar(self) -> Bar:
        return self.trial.bars[self.candidate]

    @property
    def conclusion(self) -> Conclusion | None:
        return conclusion_of(self.trial, self.candidate)

    @property
    def runs_to_settle(self) -> int | None:
        """Returns the fresh runs that a further trial would need, at its stricter level."""
        if self.conclusion is not Conclusion.INCONCLUSIVE:
            return None
        significance = self.bar.significance
        return runs_to_settle(self.tally.paired, significance / 2 if self.bar.can_be_met else significance)

    @property
    def errors(self) -> Counter[str]:
        return Counter(pair.error for pair in self.pairs if pair.error)

    @property
    def may_have_sent(self) -> bool:
        return may_have_sent([side.outcome for pair in self.pairs for side in (pair.active, pair.candidate)])

    @property
    def obstacle(self) -> str | None:
        """Returns the error that keeps the trial from finishing, if resuming alone cannot get past it."""
        outcomes = [(pair.run, side.outcome) for pair in self.pairs for side in (pair.active, pair.candidate)]
        errors = [(run, outcome) for run, outcome in outcomes if outcome.error and not outcome.settled]
        given_up = {run: outcome.error for run, outcome in errors if outcome.tries >= TRIES}
        if len(given_up) > MOST_ERRORS * len(self.pairs):
            return Counter(given_up.values()).most_common(1)[0][0]
        lasting = (
            outcome for _, outcome in errors if outcome.reason in SETUP_ERRORS and outcome.tries < TRIES
        )
        return next((outcome.error for outcome in lasting), None)

    @property
    def error_sentences(self) -> list[str]:
        tally = self.tally
        if not tally.errors:
            return ["Errors: none."]
        said = [f"Errors: {tally.errors:,} of {pluralize(self.bar.runs, 'run')}, left out of both arms."]
        commonest = self.errors.most_common(_ERRORS_SHOWN)
        return said + [
            f"{pluralize(runs, 'run')}: {shorten(why, 300).rstrip('.')}." for why, runs in commonest
        ]

    @property
    def count_sentence(self) -> str:
        tally, name = self.tally, candidate_id(self.candidate)
        compared = pluralize(tally.paired.total, "run")
        return f"{name} fixed {tally.fixed:,} and broke {tally.broken:,} of {compared}."

    @property
    def difference(self) -> str:
        lead = self.tally.paired.difference
        return f"{lead.value * 100:+.1f} points ({lead.low * 100:+.1f} to {lead.high * 100:+.1f})"

    @property
    def p(self) -> str:
        return self.tally.paired.p_in_words

    @property
    def warnings(self) -> list[str]:
        return [*self._on_saying_less(), *self.trial.plan.notes]

    @property
    def headline(self) -> str:
        tally, (name, base) = self.tally, self._names
        if not self.finished:
            done = f"{tally.paired.total:,} of {pluralize(self.bar.runs, 'run')} compared"
            return f"The trial of {name} is not finished ({done}), so it has no conclusion."
        level = f"the bar was p < {self.bar.significance:g}"
        if self.bar.significance < SIGNIFICANCE:
            level += ", because it had been tried before"
        if self.conclusion is not Conclusion.INCONCLUSIVE:
            return f"{name} is {self.conclusion} than {base} ({self.p}; {level})."
        return f"The trial of {name} is inconclusive ({self.p}; {level}). {self._outlook()}"

    @property
    def _names(self) -> tuple[str, str]:
        return candidate_id(self.candidate), version_name(self.trial.base)

    def _outlook(self) -> str:
        tally = self.tally
        if conclude(tally.paired, self.bar.significance) is Conclusion.BETTER:
            return f"Its lead would not hold if it broke the {pluralize(tally.doubtful, 'run')} with errors."
        if needed := self.runs_to_settle:
            return f"If this difference is real, about {needed:,} more runs would settle it."
        if not tally.active.all.count:
            return "Neither version failed on these runs, so there was nothing to fix."
        return "Neither version leads, so more runs are unlikely to settle it."

    def _on_saying_less(self) -> Iterator[str]:
        tally, (name, base) = self.tally, self._names
        if tally.candidate.missing or tally.active.missing:
            missing = f"{pluralize(tally.candidate.missing, 'run')} with {name}, and {tally.active.missing:,}"
            yield f"A message is missing in {missing} with {base}. Each counts as a failure."
        only_spoke = sum(_only_spoke(pair) for pair in self.pairs)
        if only_spoke * 2 > tally.paired.total:
            yield (
                f"With {base} too, most replays gave text and sent nothing. "
                'If your code sends what the model writes, set trial.sent_by = "code".'
            )
        if unfilled := tally.candidate.unfilled:
            yield f"{name} could not be filled in {pluralize(unfilled, 'run')}. Each counts as a failure."
        if (drop := tally.drop_in_length) >= LARGE_DROP_IN_LENGTH:
            yield f"The messages of {name} are {drop:.0%} shorter. Check that they still say enough."
        if not self.bar.can_be_met:
            yield f"No trial can conclude on fewer than {fewest_to_conclude(self.bar.significance)} runs."


def conclusion_of(trial: Trial, candidate: int) -> Conclusion | None:
    """Returns the conclusion, or None until the trial is finished.

    A test that is looked at twice is no longer at its level.
    """
    if not (tally := trial.tallies.get(candidate)):
        return None
    return conclude(tally.paired, trial.bars[candidate].significance, tally.doubtful)


def latest_trial(session: Session, candidate: int) -> TrialResult | None:
    """Returns the last trial that finished, or else the one that is under way."""
    trials = trials_of(session, candidate)
    finished = [trial for trial in trials if trial.finished_at]
    return results_of(session, (finished or trials)[-1])[candidate] if trials else None


def results_of(session: Session, trial: Trial) -> dict[int, TrialResult]:
    """Returns the trial's result for each candidate."""
    replays = replays_in(session, trial.key)
    spent = sum((replay.outcome.spent for replay in replays), Usage())
    results = {}
    for candidate in trial.bars:
        pairs = pairs_of(replays, candidate)
        results[candidate] = TrialResult(
            trial, candidate, trial.tallies.get(candidate) or tally_of(pairs), pairs, spent
        )
    return results


def _only_spoke(pair: Pair) -> bool:
    replayed = pair.active.outcome.replayed
    return pair.active.failure is ReplayFailure.MISSING and bool(
        replayed and replayed.reply and not pair.active.messages
    )
