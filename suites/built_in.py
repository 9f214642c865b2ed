"""The suites that come with gradeloop."""

from collections.abc import Sequence
from pathlib import Path

from gradeloop.core.errors import InputError, did_you_mean
from gradeloop.core.settings_file import DEFAULT_PATH, load_settings
from gradeloop.suites.case import Assistant, Case
from gradeloop.suites.case_file import read_cases
from gradeloop.suites.draft_cases import DraftCase
from gradeloop.suites.judge_cases import JudgeCase
from gradeloop.suites.promotion_cases import PromotionCase
from gradeloop.suites.run_cases import RunCase
from gradeloop.suites.runner import Suite
from gradeloop.suites.table_cases import TABLE_CASES

FOLDER = Path(__file__).parent / "cases"
KINDS: dict[str, type[Case]] = {
    "rules": RunCase,
    "numbers": RunCase,
    "capture": RunCase,
    "verdicts": RunCase,
    "judge": JudgeCase,
    "drafts": DraftCase,
    "promotion": PromotionCase,
}


def built_in_suites(names: Sequence[str] = ()) -> list[Suite]:
    """The named suites, or all of them."""
    wanted = dict.fromkeys(name.lower() for name in names or KINDS)
    for name in wanted:
        if name not in KINDS:
            raise InputError(f'There is no suite "{name}".{did_you_mean(name, KINDS)}')
    [(name, settings)] = load_settings(FOLDER / DEFAULT_PATH).assistants.items()
    assistant = Assistant(name, settings)
    return [_suite(name, assistant) for name in wanted]


def _suite(name: str, assistant: Assistant) -> Suite:
    path = FOLDER / f"{name}.toml"
    cases = read_cases(path, KINDS[name])
    # Not added to an empty file, which has to fail.
    if name == "verdicts" and cases:
        cases += TABLE_CASES
    return Suite(name, path, assistant, cases)
