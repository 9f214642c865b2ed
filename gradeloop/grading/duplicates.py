"""Finds a message that another run had sent to the same recipient shortly before.

It runs in the transaction that stores a batch's results. Writers take turns, so of two runs that are graded
apart, in either order, the second to be stored sees the first. The one that started later gets the finding.
"""

from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from datetime import timedelta
from itertools import pairwise

from sqlmodel import Session

from gradeloop.capture.delivery import capture
from gradeloop.capture.tool_results import apply_tool_result_settings
from gradeloop.checks.rules.duplicate import repeats_run
from gradeloop.grading.examine import with_false_alarms
from gradeloop.records.results import Capture, Check, Finding, FindingCode, Result
from gradeloop.records.runs import Run
from gradeloop.settings.checks import Level
from gradeloop.settings.schema import AssistantSettings, SettingsFile
from gradeloop.store.runs.copies import Sending, neighbours, sent_by_others
from gradeloop.store.runs.facets import fingerprints_of
from gradeloop.store.runs.false_alarms import marked_in
from gradeloop.store.runs.records import StoredRun, runs_by_key

# A run, the hash of the settings that graded it, and its result.
Graded = tuple[StoredRun, str, Result]

_DETAIL = "another run had sent the same message to this recipient shortly before"


def with_duplicates(
    session: Session, settings: SettingsFile, batch: Sequence[Graded], is_up_next: Callable[[StoredRun], bool]
) -> list[Graded]:
    """Returns the batch with its duplicates marked, and then any stored run that it makes a duplicate.

    A run that `is_up_next` for grading is left to its own batch, whose result a change now would void.
    """
    graded = {stored.key: (stored, basis, result) for stored, basis, result in batch}
    pairs = set(_close_pairs(session, settings, graded))
    if not pairs:
        return list(batch)
    others = runs_by_key(session, {key for pair in pairs for key in pair} - graded.keys())
    runs = {stored.key: stored for stored in (*others, *(stored for stored, _, _ in batch))}
    repeating = {
        later
        for earlier, later in pairs
        if (later in graded or not is_up_next(runs[later])) and _repeats(runs[later], runs[earlier], settings)
    }
    marked = marked_in(session, repeating)
    for key in sorted(repeating):
        stored, basis, result = graded.get(key) or (runs[key], runs[key].basis or "", runs[key].result)
        if result and not any(finding.code is FindingCode.SENT_BEFORE for finding in result.findings):
            is_warning = settings.of(stored.run.assistant).checks.get(Check.DUPLICATE) is Level.WARN
            # It names no message, since no wording of the instructions could have prevented it.
            finding = Finding(Check.DUPLICATE, _DETAIL, warning=is_warning, code=FindingCode.SENT_BEFORE)
            result = replace(result, findings=(*result.findings, finding))
            graded[key] = stored, basis, with_false_alarms(stored.run, result, settings, marked.get(key, ()))
    return list(graded.values())


def _close_pairs(
    session: Session, settings: SettingsFile, graded: Mapping[int, Graded]
) -> Iterator[tuple[int, int]]:
    """Yields the keys of an earlier and a later run that share a fingerprint, one being in the batch."""
    sendings: defaultdict[tuple[str, str], set[Sending]] = defaultdict(set)
    for stored, _, result in graded.values():
        if _has_own_time(stored) and _window(settings.assistants.get(stored.run.assistant)):
            for fingerprint in fingerprints_of(result):
                sendings[stored.run.assistant, fingerprint].add(Sending(stored.started_at, stored.key))
    if not sendings:
        return
    known = sent_by_others(
        session,
        {fingerprint for _, fingerprint in sendings},
        [Sending(stored.started_at, key) for key, (stored, _, _) in graded.items()],
        max(map(_window, settings.assistants.values())),
    )
    for (assistant, fingerprint), runs in sendings.items():
        window = _window(settings.assistants[assistant])
        if fingerprint in known:
            runs |= {
                near for run in runs for near in neighbours(session, assistant, fingerprint, run, window)
            }
        for earlier, later in pairwise(sorted(runs)):
            if later.started_at - earlier.started_at < window and (
                earlier.key in graded or later.key in graded
            ):
                yield earlier.key, later.key


def _window(settings: AssistantSettings | None) -> timedelta:
    """Zero where runs are not compared."""
    if (
        settings is None
        or settings.checks.get(Check.DUPLICATE) is Level.OFF
        or Check.DUPLICATE in settings.rules
    ):
        return timedelta()
    return timedelta(minutes=settings.duplicate_minutes)


def _has_own_time(stored: StoredRun) -> bool:
    """A run with no time, or one dated ahead, stands at its import, beside runs that may be weeks apart."""
    return stored.run.started_at == stored.started_at


def _repeats(later: StoredRun, earlier: StoredRun, settings: SettingsFile) -> bool:
    if not (_has_own_time(later) and _has_own_time(earlier)):
        return False
    assistant = settings.of(later.run.assistant)
    is_same_task = later.run.input == earlier.run.input
    return repeats_run(
        _sent(later.run, assistant), _sent(earlier.run, assistant), assistant, is_same_task=is_same_task
    )


def _sent(run: Run, settings: AssistantSettings) -> Capture:
    return capture(apply_tool_result_settings(run, settings), settings)
