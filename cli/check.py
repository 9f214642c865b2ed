"""`check`: capture, rules and numbers on files."""

from collections import Counter
from collections.abc import Iterable, Iterator
from json import JSONEncoder

from gradeloop.capture.files import BadRecord, Located, Notice
from gradeloop.capture.traces import whole_runs
from gradeloop.cli.inputs import read_inputs
from gradeloop.cli.options import Column, Config, Files, FormatName, Json, Supplied
from gradeloop.cli.results import describe, result_json, result_line
from gradeloop.cli.terminal import notice, say, warn
from gradeloop.core.results import Result, Verdict
from gradeloop.core.runs import Run
from gradeloop.core.settings import Settings
from gradeloop.core.settings_file import load_settings
from gradeloop.core.text import counted
from gradeloop.grading.doctor_capture import Sight
from gradeloop.grading.examine import examine

_CLEAR = (Verdict.NOT_JUDGED, Verdict.SILENT)
_BATCH_BYTES = 50_000
_JSON = JSONEncoder(check_circular=False)


def check(
    *files: Files,
    assistant: Supplied = None,
    format: FormatName = None,
    column: Column = (),
    json: Json = False,
    config: Config = None,
) -> int:
    """Exits with 1 if a run fails a check or its message cannot be seen, and with 2 if a line is bad."""
    settings = load_settings(config)
    seen = _Seen(settings)
    bad = 0
    for batch in _batches(whole_runs(read_inputs(settings, files, assistant, format, column))):
        if not isinstance(batch, list):
            bad += isinstance(batch, BadRecord)
            notice(str(batch))
            continue
        examined = [examine(record.run, settings) for record in batch]
        results = list(zip(batch, [one.result() for one in examined], strict=True))
        for record, result in results:
            seen.add(record.run, result)
        (_print_json if json else _print_faults)(results)
    for name, sight in seen.sights.items():
        warn(name, sight.alerts())
    notice(str(seen) + (f" {counted(bad, 'record')} could not be read." if bad else ""))
    return 2 if bad else int(any(verdict not in _CLEAR for verdict in seen.verdicts))


def _batches(records: Iterable[Located | BadRecord | Notice]) -> Iterator[list[Located] | BadRecord | Notice]:
    """Runs in lists, in order with what comes between. Taking a list through each step in turn is quicker."""
    batch: list[Located] = []
    size = 0
    for record in records:
        if isinstance(record, Located):
            batch.append(record)
            size += record.size
        if batch and (size > _BATCH_BYTES or not isinstance(record, Located)):
            yield batch
            batch, size = [], 0
        if not isinstance(record, Located):
            yield record
    if batch:
        yield batch


def _print_json(results: list[tuple[Located, Result]]) -> None:
    values = [result_json(record.run, result) for record, result in results]
    print("\n".join(map(_JSON.encode, values)))


def _print_faults(results: list[tuple[Located, Result]]) -> None:
    for record, result in results:
        if result.findings or result.verdict not in _CLEAR:
            say(*result_line(record.run, result)[:3], (f"  {record.place}", "dim"))
            for line in (*map(describe, result.findings), *filter(None, [_blindness(result)])):
                say(f"    {line}")


def _blindness(result: Result) -> str | None:
    return result.detail if result.verdict is Verdict.HARNESS_BROKEN else None


class _Seen:
    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self.verdicts: Counter[Verdict] = Counter()
        self.sights: dict[str, Sight] = {}
        self.captured = self.messages = self.unchecked = 0

    def add(self, run: Run, result: Result) -> None:
        self.verdicts[result.verdict] += 1
        if run.assistant not in self.sights:
            self.sights[run.assistant] = Sight(self._settings.assistants.get(run.assistant))
        self.sights[run.assistant].add(run, result.blind_spots)
        self.captured += bool(result.messages)
        self.messages += len(result.messages)
        self.unchecked += result.numbers_unchecked

    def __str__(self) -> str:
        verdicts = ", ".join(f"{self.verdicts[one]:,} {one}" for one in Verdict if self.verdicts[one])
        summary = (
            f"Read {counted(self.verdicts.total(), 'run')}; captured {counted(self.messages, 'message')} "
            f"from {self.captured:,} of them; judged none."
        )
        unchecked = (
            f" In {counted(self.unchecked, 'run')} the numbers are unchecked." if self.unchecked else ""
        )
        return summary + (f" Verdicts: {verdicts}." if verdicts else "") + unchecked
