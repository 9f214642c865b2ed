"""Grades the runs that are pending, and stores their results."""

from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import ExitStack
from dataclasses import dataclass, field
from datetime import UTC, datetime
from functools import partial
from typing import Self

from gradeloop.checks.runner import CHECKS_VERSION
from gradeloop.core.text import digest, pluralize
from gradeloop.core.workers import Workers
from gradeloop.grading.custom_rules import Answers, rules_hash
from gradeloop.grading.duplicates import Graded, with_duplicates
from gradeloop.grading.examine import CheckedRun, as_checked, examine_all, function_answers
from gradeloop.grading.judging import start_judging
from gradeloop.judge.context import inputs_of
from gradeloop.judge.judge import Judge
from gradeloop.judge.pinning.pin import Pin
from gradeloop.judge.pool import JudgePool, open_judges
from gradeloop.llm.budget import Budget
from gradeloop.records.labels import JudgeInput
from gradeloop.records.results import FailureReason, JudgeAnswer, ModelFailure, Result, Verdict
from gradeloop.records.runs import Run
from gradeloop.settings.schema import Settings
from gradeloop.store.db.bulk import batches
from gradeloop.store.db.engine import Store
from gradeloop.store.runs import gradings
from gradeloop.store.runs.false_alarms import marked_in
from gradeloop.store.runs.records import StoredRun, runs_by_key
from gradeloop.store.tables import AWAITS_JUDGE

RUNS_PER_TRANSACTION = 200
_RUNS_A_TASK = 40
_NO_BEARING_ON_VERDICTS = {
    "not_delivering",
    "on_unchecked",
    "sources",
    "columns",
    "fixed",
    "instructions_file",
    "recent_days",
    "failures_to_draft",
    "false_alarm_every",
    "judge",
    "drafter",
    "canaries",
    "drafting",
    "trial",
    "repair",
}
_SAMPLED_OUT = ModelFailure(FailureReason.SAMPLED_OUT, "the run is not in the judge's sample")


@dataclass
class GradingSummary:
    """What one pass over the pending runs came to."""

    verdicts: Counter[Verdict] = field(default_factory=Counter)
    unjudged: Counter[ModelFailure] = field(default_factory=Counter)
    # Runs that the judge could not read anew, and that keep its earlier verdict meanwhile.
    kept: int = 0
    # The pins that were made on the way, by assistant.
    pinned: dict[str, Pin] = field(default_factory=dict)

    @property
    def judge_was_refused(self) -> bool:
        return any(why.reason is FailureReason.MOVING_ALIAS for why in self.unjudged)


@dataclass(frozen=True, slots=True)
class _Started:
    """A run that code has checked, and that the judge may still be reading."""

    stored: StoredRun
    # Waits for the judge, if need be.
    result: Callable[[], Result]


class Grader:
    """Grades pending runs. Use it in a `with`, which holds the judges open.

    With `again`, it also takes the recent runs that an earlier pin judged, and those that were given up on.
    `log` is called before slow work begins.
    """

    def __init__(
        self,
        settings: Settings,
        store: Store,
        *,
        live: bool,
        again: bool = False,
        budget: Budget | None = None,
        log: Callable[[str], None] = lambda _: None,
    ) -> None:
        self._log = log
        self._announced: set[str] = set()
        self.graded = GradingSummary()
        self.budget, self.again = budget or Budget(settings.budget), again
        # Where shards check runs ahead of this grader, the key of the last grading before theirs.
        self.interim_after: int | None = None
        self._settings, self._store, self._live = settings, store, live
        self._settings_hashes = {name: settings_hash_of(settings, name) for name in settings.assistants}
        self._pool: JudgePool = {}
        self._unfinished: set[int] = set()
        self._opened = ExitStack()
        self._workers = self._opened.enter_context(Workers())
        self._examine_all = partial(examine_all, settings)

    def __enter__(self) -> Self:
        self._pool = self._opened.enter_context(
            open_judges(self._settings, self._store, self.budget, live=self._live)
        )
        return self

    def __exit__(self, *_: object) -> None:
        self._opened.close()

    @property
    def judges(self) -> list[Judge]:
        return [judge for judge in self._pool.values() if isinstance(judge, Judge)]

    @property
    def without_judge(self) -> list[ModelFailure]:
        """The reason for each assistant that cannot be judged."""
        return [why for why in self._pool.values() if isinstance(why, ModelFailure)]

    def pending(self, *, as_if_live: bool = False) -> list[int]:
        """Returns the runs never graded, recent ones whose settings or checks changed, and those to judge."""
        now = datetime.now(UTC)
        with self._store.reading() as session:
            keys = set(gradings.never_graded(session))
            for name, judge in self._pool.items():
                recent = self._settings.assistants[name].recent_since(now)
                keys.update(gradings.graded_otherwise(session, name, self._settings_hashes[name], recent))
                if isinstance(judge, Judge) and (self._live or as_if_live):
                    keys.update(gradings.awaiting_judge(session, name, again=self.again))
                    if self.again:
                        keys.update(gradings.judged_otherwise(session, name, judge.pin_id, recent))
        return sorted(keys)

    def grade(self, keys: Sequence[int], after_each: Callable[[], None] = lambda: None) -> None:
        """Grades these runs. The next batch starts before this one is awaited, so the judge is never idle."""
        self._unfinished = set(keys)
        under_way: list[_Started] = []
        for batch in self._batches(keys):
            started = [self._start(stored, examined) for stored, examined in batch]
            self._finish(under_way, after_each)
            under_way = started
        self._finish(under_way, after_each)

    def questions(self, keys: Sequence[int]) -> Iterator[tuple[Judge, JudgeInput]]:
        """Yields each message that grading these runs would put to a judge. Nothing is asked or stored."""
        for batch in self._batches(keys):
            for stored, examined in batch:
                if isinstance(judge := self._judge_for(stored.run, examined), Judge):
                    inputs = inputs_of(stored.run, examined.messages, examined.settings)
                    yield from ((judge, shown) for shown in inputs)

    def _batches(self, keys: Sequence[int]) -> Iterator[list[tuple[StoredRun, CheckedRun]]]:
        return batches(self._examined(keys), RUNS_PER_TRANSACTION)

    def _examined(self, keys: Sequence[int]) -> Iterator[tuple[StoredRun, CheckedRun]]:
        """Yields each run with what the checks find, on several cores if there are many."""
        for (runs, marked), found in self._workers.map(self._examine_all, self._tasks(keys)):
            found.reverse()
            for stored in runs:
                if stored.result and self._is_checked(stored):
                    examined = as_checked(stored.run, stored.result, self._settings)
                else:
                    messages, checked, due, unreached = found.pop()
                    assistant = self._settings.of(stored.run.assistant)
                    examined = CheckedRun(messages, checked, due, assistant, unreached=unreached)
                yield stored, examined.marking(marked[stored.key]) if marked.get(stored.key) else examined

    def _tasks(
        self, keys: Sequence[int]
    ) -> Iterator[tuple[tuple[list[StoredRun], Mapping[int, set[str]]], list[tuple[Run, Answers | None]]]]:
        """Yields some runs and their false alarms, and those of them that need the checks."""
        for some in batches(keys, RUNS_PER_TRANSACTION):
            with self._store.reading() as session:
                batch = [stored for stored in runs_by_key(session, some) if not stored.erased_at]
                # A later false alarm adds a grading, and `add_gradings` then leaves the run alone.
                marked = marked_in(session, {stored.key for stored in batch})
            for runs in batches(batch, _RUNS_A_TASK):
                unchecked = (stored.run for stored in runs if not self._is_checked(stored))
                yield (runs, marked), [(run, function_answers(run, self._settings)) for run in unchecked]

    def _is_checked(self, stored: StoredRun) -> bool:
        """Tells whether its stored result has the findings of today's checks and settings."""
        return stored.result is not None and stored.basis == self._settings_hashes.get(stored.run.assistant)

    def _is_up_next(self, stored: StoredRun) -> bool:
        """Tells whether this pass has yet to check the run, which stays pending if the pass is stopped."""
        return stored.key in self._unfinished and not self._is_checked(stored)

    def _start(self, stored: StoredRun, examined: CheckedRun) -> _Started:
        judge = self._judge_for(stored.run, examined)
        if not isinstance(judge, Judge):
            return _Started(stored, partial(examined.result, [JudgeAnswer(fault=judge)] if judge else ()))
        had_pin = judge.pin is not None
        if self._live and not had_pin and judge.assistant not in self._announced:
            self._announce_pinning(judge)
        result = start_judging(judge, stored.run, examined, again=self.again)
        if judge.pin and not had_pin:
            self.graded.pinned[judge.assistant] = judge.pin
        return _Started(stored, result)

    def _announce_pinning(self, judge: Judge) -> None:
        self._announced.add(judge.assistant)
        if not judge.config_error:
            calls = pluralize(len(judge.canary_prompts()), "call")
            self._log(f"Pinning the judge of {judge.assistant} first, with {calls} on test messages.")

    def _judge_for(self, run: Run, examined: CheckedRun) -> Judge | ModelFailure | None:
        """Returns the run's judge, or why it has none. Returns None if code has already decided."""
        if not examined.awaits_judge:
            return None
        judge = self._pool[run.assistant]
        if isinstance(judge, Judge) and not _sampled(run, examined.settings.sample):
            return _SAMPLED_OUT
        return judge

    def _finish(self, batch: Sequence[_Started], after_each: Callable[[], None]) -> None:
        results = []
        for started in batch:
            results.append(
                (
                    started.stored,
                    self._settings_hashes.get(started.stored.run.assistant, ""),
                    started.result(),
                )
            )
            after_each()
            self._unfinished.discard(started.stored.key)
        if results:
            with self._store.writing() as session:
                compared = with_duplicates(session, self._settings, results, self._is_up_next)
                counted = [self._count(*graded) for graded in compared[: len(results)]]
                gradings.add_gradings(session, [*counted, *compared[len(results) :]], datetime.now(UTC))
                if self.interim_after is not None:
                    gradings.drop_interim(session, [stored for stored, _, _ in counted], self.interim_after)

    def _count(self, stored: StoredRun, basis: str, result: Result) -> Graded:
        """Adds a result to the summary, and returns what to store."""
        if isinstance(result.reason, FailureReason) and result.reason is not FailureReason.FALSE_ALARM:
            self.graded.unjudged[ModelFailure(result.reason, result.detail or "")] += 1
            if stored.result and _was_judged(stored.result, result):
                self.graded.kept += 1
                # It counts as checked anew, or the new checks' rate would be over their failures alone.
                return stored, basis if basis == stored.basis else basis + AWAITS_JUDGE, stored.result
        self.graded.verdicts[result.verdict] += 1
        return stored, basis, result


def _was_judged(earlier: Result, now: Result) -> bool:
    """Returns whether the same messages already have the judge's verdict, which an error must not undo."""
    if earlier.messages != now.messages:
        return False
    return earlier.verdict in (Verdict.PASS, Verdict.FAIL) or earlier.reason is FailureReason.FALSE_ALARM


def _sampled(run: Run, share: float) -> bool:
    """Returns whether a run is in the judge's sample.

    It goes by a hash of the id: as good as random, the same every night, and a larger share keeps the
    smaller.
    """
    return share == 1 or int(digest(run.id)[:8], 16) < share * 16**8


def settings_hash_of(settings: Settings, name: str) -> str:
    """Returns a hash that changes when grading a run again could give another result."""
    assistant = settings.assistants[name]
    set_by_user = assistant.model_dump(mode="json", exclude=_NO_BEARING_ON_VERDICTS, exclude_defaults=True)
    return digest(
        [CHECKS_VERSION, set_by_user, rules_hash(settings, name), settings.judge_of(name) is not None]
    )
