"""Reads tables of messages with the notes that the date check should give them.

A message stands on a line of its own, with its notes indented under it. One with none should get none.
A long note goes on at a deeper indent.
Unless a table says otherwise, its run began on Monday 2027-03-08 at 10:00 in the reader's New York.
"""

from textwrap import dedent
from typing import NamedTuple

import pytest

from gradeloop.checks.context import RunContext
from gradeloop.checks.numbers.dates.check import check_dates
from gradeloop.records.results import Message, NumberStatus
from gradeloop.records.runs import Run
from gradeloop.settings.schema import AssistantSettings

_RUN = {"id": "r", "assistant": "a", "started_at": "2027-03-08T15:00Z", "timezone": "America/New_York"}
_STATUSES = {
    NumberStatus.COUNTED: "right",
    NumberStatus.NOT_COUNTED: "wrong",
    NumberStatus.UNCHECKED: "unchecked",
}


class Example(NamedTuple):
    text: str
    fields: dict
    expected: list

    def notes(self):
        fields = {**_RUN, **self.fields}
        kinds = {path: {"kind": kind} for path, kind in fields.pop("kinds", {}).items()}
        settings = AssistantSettings(facts=kinds, derive=fields.pop("derive", True))
        message = Message("send", (), self.text, subject=fields.pop("subject", None))
        notes = check_dates(RunContext(Run(**fields), [message], settings))
        return [f"{_STATUSES[note.status]} {note.quote}: {note.detail}" for note in notes]


def given(facts, table, **fields):
    """Returns a table's examples. `fields` are the run's, or `kinds`, `derive` and `subject`."""
    rows = []
    for line in dedent(table).strip().splitlines():
        if line.startswith(" " * 8):
            rows[-1].expected[-1] += f" {line.strip()}"
        elif line.startswith(" "):
            rows[-1].expected.append(line.strip())
        else:
            rows.append(Example(line, {"facts": facts, **fields}, []))
    return rows


def examples(*tables):
    rows = [row for table in tables for row in table]
    return pytest.mark.parametrize("example", rows, ids=[row.text for row in rows])
