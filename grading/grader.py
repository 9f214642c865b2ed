"""Grades the runs that are pending, and stores their results."""

from collections import Counter
from collections.abc import Callable, Sequence
from contextlib import ExitStack, closing
from dataclasses import dataclass, field
from datetime import UTC, datetime, timedelta
from typing import Self

from gradeloop.checks.run import CHECKS_VERSION
from gradeloop.core.results import Answer, NoAnswer, Result, Unanswered, Verdict
from gradeloop.core.runs import Run
from gradeloop.core.settings import Settings
from gradeloop.core.text import digest
from gradeloop.grading.examine import examine
from gradeloop.judge.judge import Judge
from gradeloop.judge.pin import Lock
from gradeloop.llm.client import Model
from gradeloop.store import gradings
from gradeloop.store.database import Store
from gradeloop.store.runs import runs_by_key

RUNS_PER_TRANSACTION = 200
_NO_BEARING_ON_VERDICTS = {"sources", "fixed", "recent_days", "failures_to_draft"}


@dataclass
class Graded:
    """What one pass over the pending runs came to."""

    verdicts: Counter[Verdict] = field(default_factory=Counter)
    # Why runs stayed `not_judged`, in words.
    unjudged: Counter[str] = field(default_factory=Counter)


class Grader(ExitStack):
    """Holds a night's judges open."""

    def __init__(self, settings: Settings, store: Store, *, live: bool) -> None:
        super().__init__()
        self.graded = Graded()
        self._settings, self._store, self._live = settings, store, live
        self._bases = {name: self._basis(name) for name in settings.assistants}
        self._judges: dict[str, Judge] = {}

    def __enter__(self) -> Self:
        if self._settings.judge:
            model = self.enter_context(closing(Model(self._settings.judge, live=self._live)))
            lock = Lock(self._settings.folder)
            self._judges = {
                name: Judge(name, assistant.criteria, model, lock, self._store)
                for name, assistant in self._settings.assistants.items()
                if assistant.criteria
            }
        return self

    def pending(self) -> list[int]:
        """Runs never graded, recent runs whose settings or checks changed, and those that await the judge."""
        now = datetime.now(UTC)
        with self._store.reading() as session:
            keys = set(gradings.never_graded(session))
            for name, assistant in self._settings.assistants.items():
                recent = now - timedelta(days=assistant.recent_days)
                keys.update(gradings.graded_otherwise(session, name, self._bases[name], recent))
                if self._live and name in self._judges:
                    keys.update(gradings.awaiting_judge(session, name))
        return sorted(keys)

    def grade(self, keys: Sequence[int], after_each: Callable[[], None] = lambda: None) -> None:
        for start in range(0, len(keys), RUNS_PER_TRANSACTION):
            with self._store.reading() as session:
                runs = runs_by_key(session, keys[start : start + RUNS_PER_TRANSACTION])
            results = []
            for stored in runs:
                results.append((stored, self._bases.get(stored.run.assistant, ""), self._result(stored.run)))
                after_each()
            with self._store.writing() as session:
                gradings.add_gradings(session, results, datetime.now(UTC))
            for _, _, result in results:
                self.graded.verdicts[result.verdict] += 1
                if result.verdict is Verdict.NOT_JUDGED and result.detail:
                    self.graded.unjudged[result.detail] += 1

    def _result(self, run: Run) -> Result:
        examined = examine(run, self._settings)
        result = examined.result()
        if result.verdict is Verdict.NOT_JUDGED:
            if judge := self._judges.get(run.assistant):
                answers = [judge.read(message, message.answers or run.task) for message in examined.messages]
                result = examined.result(answers, judge.pin_id)
            else:
                result = examined.result([Answer(fault=self._why_no_judge())])
        return result

    def _why_no_judge(self) -> Unanswered:
        if self._settings.judge:
            return Unanswered(NoAnswer.NO_CRITERIA, "the assistant has no criteria in the settings")
        return Unanswered(NoAnswer.NO_JUDGE, "the settings have no [judge]")

    def _basis(self, name: str) -> str:
        """Changes when grading a run again could give another result."""
        assistant = self._settings.assistants[name]
        set_by_user = assistant.model_dump(
            mode="json", exclude=_NO_BEARING_ON_VERDICTS, exclude_defaults=True
        )
        return digest([CHECKS_VERSION, set_by_user, self._settings.judge is not None])
