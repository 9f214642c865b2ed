"""Finds what holds text from the runs of an erasure: labels, replays, model calls, drafts and the like."""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from dataclasses import dataclass
from datetime import datetime

from sqlmodel import Session

from gradeloop.judge.context import with_context
from gradeloop.judge.prompt import examples_in
from gradeloop.judge.sentences import without_numbers
from gradeloop.llm.prompts import as_fenced, fenced_in
from gradeloop.records.labels import Context, JudgeInput
from gradeloop.records.model_calls import Purpose
from gradeloop.records.results import Result
from gradeloop.records.runs import Run
from gradeloop.retention.scope import ErasureScope, messages_in
from gradeloop.settings.schema import Settings
from gradeloop.store.db.bulk import batches
from gradeloop.store.instructions.trials import replays_in
from gradeloop.store.judging.fits import unerased_fits
from gradeloop.store.retention import scans
from gradeloop.store.retention.erase import erased_draft, erased_outcome, erased_repair, gradings_of
from gradeloop.store.retention.text_columns import Cell, ColumnText, cells_naming
from gradeloop.store.runs.records import keys_of, runs_by_key, stored_runs
from gradeloop.store.tables import (
    CandidateRow,
    ExchangeRow,
)

_JUDGE_PURPOSES = (Purpose.JUDGE, Purpose.CALIBRATION, Purpose.ALIGNMENT, Purpose.TRIAL, Purpose.CANARY)
_BEYOND_THE_TASK = {kind.value for kind in Context if kind is not Context.TASK}


@dataclass(frozen=True)
class DependentRows:
    """The keys of the rows that an erasure changes beside its runs."""

    replays: list[tuple[int, int]]
    labels: list[tuple[str, str]]
    fits: list[tuple[str, str]]
    exchanges: list[int]
    drafts: list[int]
    diagnoses: list[int]
    repairs: list[int]
    notes: list[Cell]
    # Feedback that goes although its run stays, or never came.
    feedback: list[int]
    # These go with their runs.
    feedback_on_runs: int
    false_alarms: int
    traces: int


def find_dependents(
    session: Session, settings: Settings, scope: ErasureScope, after_each: Callable[[], None]
) -> DependentRows:
    search = _Search(session, settings, scope)
    search.read_runs(after_each)
    # Replays and labels add messages that a judge has read, so they come before the model calls.
    replays, labels = list(search.replays()), list(search.labels())
    exchanges, drafts = search.exchanges(), search.drafts()
    feedback = list(search.feedback())
    return DependentRows(
        replays,
        labels,
        list(search.fits(set(labels))),
        exchanges,
        drafts=[row.number for row in drafts if erased_draft(row, scope.unmistakable) != row.draft],
        diagnoses=list(search.diagnoses({row.number for row in drafts})),
        repairs=list(search.repairs()),
        notes=cells_naming(session, ColumnText.NOTES, scope.unmistakable),
        feedback=[key for key, run in feedback if run not in scope.runs],
        feedback_on_runs=sum(run in scope.runs for _, run in feedback),
        false_alarms=sum(run in scope.runs for run in scans.run_of_each_false_alarm(session)),
        traces=len(scope.traces) + sum(run in scope.runs for run in scans.run_of_each_trace(session)),
    )


class _Search:
    """Follows the text of an erasure's runs. It holds texts as hashes, since there may be millions."""

    def __init__(self, session: Session, settings: Settings, scope: ErasureScope) -> None:
        self._session, self._settings, self._scope = session, settings, scope
        self._names_recipient = scope.unmistakable.are_in
        self._messages: set[int] = set()
        # Those of the messages whose labels go. A prompt may show them as examples.
        self._labelled: set[int] = set()
        # The messages of all the replays that are stored.
        self._replayed: set[int] = set()
        # The questions about labels that stay.
        self._needed: set[int] = set()
        # By message, the labels that stay, each with its run.
        self._staying: dict[int, list[tuple[JudgeInput, int | None]]] = defaultdict(list)
        # The same, with the context that each has now, for the messages that were asked about.
        self._in_context: dict[int, list[JudgeInput]] = {}
        # By assistant, when the first of the runs was imported.
        self._first: dict[str, datetime] = {}

    def read_runs(self, after_each: Callable[[], None]) -> None:
        for batch in batches(sorted(self._scope.runs)):
            gradings = gradings_of(self._session, batch)
            for stored in runs_by_key(self._session, batch):
                if not stored.erased_at:
                    self._note_messages(stored.run, gradings[stored.key].values())
                after_each()
            for assistant, at in scans.import_times(self._session, batch):
                self._first[assistant] = min(at, self._first.get(assistant, at))

    def replays(self) -> Iterator[tuple[int, int]]:
        for trial in scans.all_trials(self._session):
            replays = replays_in(self._session, trial.key)
            results = filter(None, (replay.outcome.result for replay in replays))
            self._replayed.update(
                _message(trial.assistant, message.text) for result in results for message in result.messages
            )
            runs = {
                replay.run
                for replay in replays
                if replay.run in self._scope.runs or self._names_recipient(replay.outcome)
            }
            changed = set() if trial.finished_at else runs
            for replay in (replay for replay in replays if replay.run in runs):
                outcome = replay.outcome
                if erased_outcome(outcome) != outcome:
                    changed.add(replay.run)
                    if outcome.replayed:
                        self._note_messages(outcome.replayed, filter(None, [outcome.result]))
            yield from ((trial.key, run) for run in sorted(changed))

    def labels(self) -> Iterator[tuple[str, str]]:
        for row in scans.unerased_labels(self._session):
            judge_input = JudgeInput(**row.content)
            message = _message(row.assistant, judge_input.text)
            from_a_file = row.run is None and (
                message in self._messages or self._is_old(row.assistant, row.at)
            )
            is_tied = row.run in self._scope.runs or from_a_file or self._names_recipient(row.content)
            if is_tied and self._scope.takes_labels:
                self._messages.add(message)
                self._labelled.add(message)
                yield row.assistant, row.hash
            else:
                self._needed.update(_questions(row.assistant, judge_input))
                self._staying[message].append((judge_input, row.run))

    def fits(self, labels: set[tuple[str, str]]) -> Iterator[tuple[str, str]]:
        """Yields the fits that may hold the text of one of these labels, or of one of the runs."""
        for row in unerased_fits(self._session):
            examples = [example["evidence"] for example in row.content.get("examples", [])]
            if (
                any((row.assistant, label) in labels for label in row.labels)
                or self._names_recipient(examples)
                or any(self._has_erased_context(row.assistant, example) for example in examples)
            ):
                yield row.assistant, row.hash

    def exchanges(self) -> list[int]:
        """Returns the model calls to erase.

        A judge's call stays if a run or a label that is not erased has the very same text, unless it also
        shows the facts, tools or conversation of one run.
        """
        erased, doubtful = [], {}
        for row in scans.unerased_model_calls(self._session):
            if self._names_recipient([row.prompt["user"], row.reply, row.detail]):
                erased.append(row.key)
            elif row.purpose not in _JUDGE_PURPOSES:
                if self._was_shown(row):
                    erased.append(row.key)
            elif self._shows_erased_example(row):
                erased.append(row.key)
            elif row.purpose != Purpose.CANARY:
                shown = fenced_in(row.prompt["user"])
                text, subject, task = (shown.get(name, "") for name in ("message", "subject", "task"))
                if self._may_be_about_the_runs(row, _message(row.assistant, text)):
                    if _BEYOND_THE_TASK.isdisjoint(shown):
                        doubtful[row.key] = hash((row.assistant, _as_shown(text), _as_shown(subject), task))
                    else:
                        erased.append(row.key)
        if asked := set(doubtful.values()) - self._needed:
            self._needed.update(question for question in self._questions_of_other_runs() if question in asked)
        return erased + [key for key, question in doubtful.items() if question not in self._needed]

    def drafts(self) -> list[CandidateRow]:
        """Returns the candidates whose author saw one of the runs, or that name the recipient."""
        rows = scans.all_candidates(self._session)
        return [
            row
            for row in rows
            if self._takes_any(row.draft.get("seen", ())) or self._names_recipient(row.draft)
        ]

    def diagnoses(self, drafts: set[int]) -> Iterator[int]:
        tied = self._linked_to_scope(scans.diagnosed_runs(self._session))
        for row in scans.unerased_diagnoses(self._session):
            if row.number in tied or drafts.intersection(row.refused) or self._names_recipient(row.why):
                yield row.number

    def repairs(self) -> Iterator[int]:
        tied = self._linked_to_scope(scans.repaired_runs(self._session))
        for row in scans.all_repairs(self._session):
            if (row.number in tied or self._names_recipient(row.record)) and erased_repair(
                row.record
            ) != row.record:
                yield row.number

    def feedback(self) -> Iterator[tuple[int, int | None]]:
        """Yields the key of each feedback to erase, with that of its run."""
        for row, run in scans.unerased_feedback(self._session):
            is_old = run is None and self._is_old(row.assistant, row.at)
            if is_old or run in self._scope.runs or self._scope.is_named_in(row.run_id, row.content):
                yield row.key, run

    def _note_messages(self, run: Run, results: Iterable[Result]) -> None:
        """Notes a run's messages, graded or not: a judge may have read one whose grading was never stored."""
        messages = [
            *messages_in(run, self._settings),
            *(message for result in results for message in result.messages),
        ]
        self._messages.update(_message(run.assistant, message.text) for message in messages)

    def _questions_of_other_runs(self) -> Iterator[int]:
        others = [key for key in scans.judged_runs(self._session) if key not in self._scope.runs]
        for stored in stored_runs(self._session, others):
            for message in stored.result.messages if stored.result else ():
                yield from _questions(stored.run.assistant, JudgeInput.of(message, stored.run))

    def _may_be_about_the_runs(self, row: ExchangeRow, message: int) -> bool:
        """Returns whether a judge's call may have read a message of the runs, or a replay of one.

        A search's replays are deleted when it ends, and nothing then tells which runs they were of.
        """
        if message in self._messages or self._is_old(row.assistant, row.at):
            return True
        return row.purpose == Purpose.TRIAL and message not in self._replayed and self._was_shown(row)

    def _shows_erased_example(self, row: ExchangeRow) -> bool:
        if self._scope.unmistakable and self._names_recipient(fenced_in(row.prompt["system"])):
            return True
        return any(
            _message(row.assistant, example.get("message", "")) in self._labelled
            or self._has_erased_context(row.assistant, example)
            for example in examples_in(row.prompt["system"] + row.prompt["user"])
        )

    def _has_erased_context(self, assistant: str, example: Mapping[str, str]) -> bool:
        """Returns whether an example may show the facts, tools or conversation of one of the runs.

        It keeps them when its label moves to another run that sent the same message. So it goes with any run
        that sent its message, unless a label that stays has that very context.
        """
        message, kinds = _message(assistant, example.get("message", "")), example.keys() & _BEYOND_THE_TASK
        if not kinds or message not in self._messages:
            return False
        if message not in self._in_context:
            self._in_context[message] = [
                with_context(self._session, shown, run, self._settings.of(assistant))
                for shown, run in self._staying[message]
            ]
        return not any(
            all(as_fenced(shown.context(Context(kind))) == as_fenced(example[kind]) for kind in kinds)
            for shown in self._in_context[message]
        )

    def _was_shown(self, row: ExchangeRow) -> bool:
        """Returns whether a call showed one of the runs.

        One that does not say may have shown any stored then.
        """
        if row.shown is None:
            return row.assistant in self._first and row.at >= self._first[row.assistant]
        return self._takes_any(row.shown)

    def _is_old(self, assistant: str | None, at: datetime) -> bool:
        request = self._scope.request
        return request.before is not None and at < request.before and request.assistant in (None, assistant)

    def _takes_any(self, ids: Collection[str]) -> bool:
        return not self._scope.runs.isdisjoint(keys_of(self._session, ids).values())

    def _linked_to_scope(self, links: Iterable[tuple[int, int]]) -> set[int]:
        return {number for number, run in links if run in self._scope.runs}


def _message(assistant: str, text: str) -> int:
    return hash((assistant, _as_shown(text)))


def _as_shown(text: str) -> str:
    """Returns the same for a message and for its copy in a judge's prompt."""
    return without_numbers(as_fenced(text))


def _questions(assistant: str, judge_input: JudgeInput) -> list[int]:
    """Returns the hashes of a message with and without its task, since a judge may have seen either."""
    shown = assistant, _as_shown(judge_input.text), _as_shown(judge_input.subject or "")
    return [hash((*shown, task)) for task in ("", as_fenced(judge_input.task))]
