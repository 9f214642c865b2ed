"""Reads a TOML file of `[[case]]` tables, and names every case that is malformed."""

from pathlib import Path
from typing import Any

from pydantic import Field, ValidationError, field_validator

from gradeloop.core.errors import InputError
from gradeloop.core.setting_types import Section
from gradeloop.core.settings_file import read_toml
from gradeloop.core.text import flatten, shorten
from gradeloop.core.validation import explain
from gradeloop.suites.case import Case


class _CaseFile(Section):
    case: list[dict[str, Any]] = Field(default_factory=list)

    @field_validator("case", mode="before")
    @classmethod
    def _is_a_list(cls, value: object) -> object:
        if not isinstance(value, list):
            raise ValueError("is not a list; open each case with [[case]], in double brackets")
        return value


def read_cases(path: Path, kind: type[Case]) -> tuple[Case, ...]:
    cases: list[Case] = []
    faults: list[str] = []
    numbers: dict[str, int] = {}
    for number, table in enumerate(_tables(path), start=1):
        place = f"{path}: case {number}"
        if isinstance(name := table.get("name"), str) and name.strip():
            place += f' ("{shorten(name, 80)}")'
            if (first := numbers.setdefault(flatten(name), number)) != number:
                faults.append(f"{place}: has the same name as case {first}. Give each its own.")
        try:
            cases.append(kind.model_validate(table))
        except ValidationError as error:
            faults += [f"{place}: {line}" for line in explain(error, kind)]
    if faults:
        raise InputError("\n".join(faults))
    return tuple(cases)


def _tables(path: Path) -> list[dict[str, Any]]:
    try:
        return _CaseFile.model_validate(read_toml(path)).case
    except ValidationError as error:
        raise InputError("\n".join(f"{path}: {line}" for line in explain(error, _CaseFile))) from None
