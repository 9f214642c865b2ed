"""Replays a search's attempts with a trial's machinery, and stores each replay, so that it is made once."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import closing, contextmanager
from dataclasses import dataclass

from gradeloop.candidates.drafting.edits import Outline
from gradeloop.candidates.drafting.search.attempts import SearchInterruptedError
from gradeloop.candidates.drafting.search.content import Screened, screened
from gradeloop.candidates.drafting.search.race import CannotScreenError
from gradeloop.candidates.drafting.signatures import signing_sentence
from gradeloop.candidates.trials.pairs import pairs_of
from gradeloop.candidates.trials.replay.protocol import TRIES, RecordedRun, Replayer
from gradeloop.candidates.trials.runner import TrialRunner
from gradeloop.candidates.trials.sample import recorded_runs
from gradeloop.candidates.trials.start import judge_for_replays
from gradeloop.core.errors import InputError, RefusalError, StoreError
from gradeloop.core.progress import Progress
from gradeloop.core.text import digest
from gradeloop.llm.budget import Budget
from gradeloop.records.instructions import Version
from gradeloop.records.results import SETUP_ERRORS
from gradeloop.settings.schema import Settings
from gradeloop.store.db.engine import Store
from gradeloop.store.instructions.searches import OpenSearch
from gradeloop.store.instructions.trials import ACTIVE, Replay, add_replays, replays_in
from gradeloop.store.runs.records import keys_of


@contextmanager
def open_screen(
    settings: Settings, store: Store, budget: Budget, progress: Progress, base: Version, search: OpenSearch
) -> Iterator["ReplayScreen"]:
    assert search.trial is not None
    with store.reading() as session:
        keys = keys_of(session, search.runs)
        runs = dict(recorded_runs(session, [keys[run] for run in search.runs], settings.of(base.assistant)))
    try:
        with judge_for_replays(settings, store, budget, base.assistant) as judge:
            runner = TrialRunner(settings, store, budget, judge, progress, base.assistant)
            with closing(runner.open_replayer(list(runs.values()))) as replayer:
                yield ReplayScreen(runner, replayer, base, search.trial, runs)
    except StoreError:
        # A busy store or a lost lock says nothing about replays, and the search can go on later.
        raise
    except (InputError, RefusalError) as error:
        raise CannotScreenError(str(error).rstrip(".")) from None


@dataclass
class ReplayScreen:
    runner: TrialRunner
    replayer: Replayer
    base: Version
    trial: int
    # By key.
    recorded: Mapping[int, RecordedRun]

    def __post_init__(self) -> None:
        self._keys = {recorded.run.id: key for key, recorded in self.recorded.items()}
        self.runs: Sequence[str] = list(self._keys)
        self._must_sign = signing_sentence(Outline(self.base.text)) is not None

    def baseline(self) -> dict[str, Screened]:
        replays = self._make(ACTIVE, self.base.text, self.runs)
        settled = [replay for replay in replays if replay.outcome.settled]
        if 2 * len(settled) <= len(replays):
            error = next(replay.outcome.error for replay in replays if not replay.outcome.settled)
            raise CannotScreenError(f"its runs could not be replayed: {error}")
        return self._read(ACTIVE, [replay.run_id for replay in settled])

    def replay(self, text: str, runs: Sequence[str]) -> dict[str, Screened]:
        # Named by its text, so that a resumed search finds it again. It fits a 32-bit column.
        arm = int(digest(text)[:7], 16) + 1
        self._make(arm, text, runs)
        return self._read(arm, runs)

    def _make(self, arm: int, text: str, runs: Sequence[str]) -> list[Replay]:
        """Makes and grades those of an arm's replays that are missing, and returns them all."""
        keys = [self._keys[run] for run in runs]
        with self.runner.store.writing() as session:
            known = {replay.run for replay in replays_in(session, self.trial) if replay.arm == arm}
            owed = {key: self.recorded[key].owed for key in keys}
            add_replays(session, self.trial, [(key, arm) for key in keys if key not in known], owed)

        def wanted() -> list[Replay]:
            return [replay for replay in self._replays() if replay.arm == arm and replay.run in keys]

        self.runner.replay_all(self.replayer, wanted(), self.recorded, {arm: text})
        self.runner.grade_all(wanted())
        replays = wanted()
        self._require_done([replay for replay in replays if not replay.outcome.settled])
        return replays

    def _require_done(self, unsettled: Sequence[Replay]) -> None:
        """Raises unless each of these replays has been given up on."""
        outcomes = [replay.outcome for replay in unsettled if replay.outcome.error]
        if self.replayer.has_halted:
            raise CannotScreenError(outcomes[0].error)
        for outcome in outcomes:
            if outcome.tries < TRIES and outcome.reason in SETUP_ERRORS:
                raise CannotScreenError(outcome.error)
        for outcome in outcomes:
            if outcome.tries < TRIES:
                raise SearchInterruptedError(f"in screening, {outcome.error}")

    def _read(self, arm: int, runs: Sequence[str]) -> dict[str, Screened]:
        sides = {pair.run: pair.candidate for pair in pairs_of(self._replays(), arm)}
        return {
            run: screened(self.recorded[self._keys[run]], sides[run], must_sign=self._must_sign)
            for run in runs
        }

    def _replays(self) -> list[Replay]:
        with self.runner.store.reading() as session:
            return replays_in(session, self.trial)
