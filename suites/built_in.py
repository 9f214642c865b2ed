"""The suites that come with gradeloop."""

from collections.abc import Sequence
from pathlib import Path

from gradeloop.core.errors import InputError, did_you_mean
from gradeloop.core.settings_file import DEFAULT_PATH, load_settings
from gradeloop.suites import table_cases
from gradeloop.suites.case import Assistant, Case
from gradeloop.suites.case_file import read_cases
from gradeloop.suites.draft_cases import DraftCase
from gradeloop.suites.judge_cases import JudgeCase
from gradeloop.suites.promotion_cases import PromotionCase
from gradeloop.suites.run_cases import RunCase
from gradeloop.suites.runner import Filed, Suite, for_no_cases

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
    files = _files()
    return [_suite(name, files[name], assistant) for name in wanted]


def _files() -> dict[str, list[Path]]:
    """The suite `rules` is `rules.toml` and every `rules-*.toml`."""
    files: dict[str, list[Path]] = {name: [] for name in KINDS}
    for path in sorted(FOLDER.glob("*.toml"), key=lambda path: path.stem):
        if (name := path.stem.partition("-")[0]) in files:
            files[name].append(path)
        elif path.name != DEFAULT_PATH.name:
            hint = did_you_mean(name, KINDS)
            raise InputError(f"{path}: belongs to no suite. Name it SUITE.toml or SUITE-TOPIC.toml.{hint}")
    return files


def _suite(name: str, paths: Sequence[Path], assistant: Assistant) -> Suite:
    cases: list[Filed] = []
    for path in paths or [FOLDER / f"{name}.toml"]:
        cases += [Filed(path, assistant, case) for case in read_cases(path, KINDS[name])] or [
            for_no_cases(path)
        ]
    if name == "verdicts":
        cases += [Filed(Path(table_cases.__file__), assistant, case) for case in table_cases.TABLE_CASES]
    return Suite(name, cases)
