"""Holds the checks to their findings and workings on the assistants that they are fitted to, right or wrong.

A change to one check's words or points moves results in other trades, and the labels would not show a right
verdict that has come to rest on a wrong working. After a change that is meant, write the file again, and
read its diff:

    python tests/checks/test_fitted_assistants.py
"""

import io
import json
import re
import tempfile
from contextlib import redirect_stdout
from dataclasses import replace
from functools import cache
from pathlib import Path

import pytest

from gradeloop.checks.runner import check_run
from gradeloop.cli.main import main
from gradeloop.formats.runs.native import to_run
from gradeloop.grading.examine import examine
from gradeloop.records.results import Capture, NumberStatus, Part
from gradeloop.settings.load import load_settings

FITTED = Path(__file__).resolve().parents[2] / "benchmarks" / "data" / "fitted"
ASSISTANTS = sorted(path.name.partition(".")[0] for path in FITTED.glob("*.labels.jsonl"))
EXPECTED = Path(__file__).with_name("fitted_assistants.json")
LAST_DIGIT = re.compile(r"\d(?!\d)")


@cache
def first_settings(assistant):
    with tempfile.TemporaryDirectory() as folder, redirect_stdout(io.StringIO()):
        path = Path(folder) / "gradeloop.toml"
        assert main(["init", "--from", str(FITTED / f"{assistant}.jsonl"), "--config", str(path)]) == 0
        return load_settings(path)


@cache
def expected():
    return json.loads(EXPECTED.read_text(encoding="utf-8"))


def with_a_digit_changed(run, examined, turn):
    """Returns what is said of one of the run's figures, dates or times, once its first number is one off."""
    notes = [
        note
        for note in examined.checked.numbers
        if note.status is NumberStatus.COUNTED and note.part is Part.BODY and LAST_DIGIT.search(note.quote)
    ]
    if not notes:
        return []
    note, messages = notes[turn % len(notes)], list(examined.messages)
    wrong = LAST_DIGIT.sub(lambda digit: "1234567898"[int(digit[0])], note.quote, count=1)
    text = messages[note.message].text
    messages[note.message] = replace(
        messages[note.message], text=text[: note.start] + wrong + text[note.end :]
    )
    notes = check_run(run, Capture(tuple(messages)), examined.settings).numbers
    place = note.message, note.start
    return [f"as [{wrong}] {new.status} {new.detail}" for new in notes if (new.message, new.start) == place]


def said_of(assistant):
    said = []
    for turn, line in enumerate((FITTED / f"{assistant}.jsonl").read_text(encoding="utf-8").splitlines()):
        run = to_run(json.loads(line), assistant)
        examined = examine(run, first_settings(assistant))
        result = examined.result()
        assert result.blind_spots == (), run.id
        remarks = [f"{finding.check} [{finding.quote}] {finding.detail}" for finding in result.findings]
        remarks += [note.detail for note in result.numbers if " = " in note.detail]
        if not result.findings:
            remarks += with_a_digit_changed(run, examined, turn)
        said += [f"{run.id.removeprefix(f'{assistant}-')}: {remark}" for remark in remarks]
    return said


@pytest.mark.parametrize("assistant", ASSISTANTS)
def test_no_check_crashes_and_each_finding_and_working_is_the_one_on_record(assistant):
    assert said_of(assistant) == expected()[assistant]


if __name__ == "__main__":
    everything = {assistant: said_of(assistant) for assistant in ASSISTANTS}
    EXPECTED.write_text(json.dumps(everything, indent=0, ensure_ascii=False) + "\n", encoding="utf-8")
