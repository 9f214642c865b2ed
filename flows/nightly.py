"""The whole loop, once: import, grade, draft, report."""

from dataclasses import dataclass
from functools import partial
from pathlib import Path

from prefect import flow

from gradeloop.candidates.drafting import Withheld, draft_all
from gradeloop.core.exchanges import Usage
from gradeloop.core.instructions import Candidate
from gradeloop.core.settings_file import load_settings
from gradeloop.flows.steps import WATCHER, private_errors, step
from gradeloop.grading.grader import Graded, Grader
from gradeloop.grading.intake import Imported, record
from gradeloop.grading.report import Report, build_report
from gradeloop.grading.sources import read_sources
from gradeloop.store.database import open_store

# A task costs Prefect some 20 ms, so each is a batch of runs.
RUNS_PER_TASK = 5000


@dataclass(frozen=True)
class Night:
    imported: Imported
    graded: Graded
    drafts: list[Candidate | Withheld]
    report: Report
    spent: Usage


@flow(name="gradeloop-nightly", persist_result=False)
def nightly(config: str, live: bool = False) -> Night:
    """Imports the set sources, grades what is pending, drafts where the gate allows, and reports."""
    watcher = WATCHER.get()
    with private_errors("nightly"):
        settings = load_settings(Path(config))
        with open_store(settings.folder) as store:
            imported = step("import", lambda: record(settings, store, read_sources(settings), watcher.notice))
            with Grader(settings, store, live=live) as grader:
                pending = grader.pending()
                with watcher.progress("Grading", len(pending)) as advance:
                    for start in range(0, len(pending), RUNS_PER_TASK):
                        step("grade", partial(grader.grade, pending[start : start + RUNS_PER_TASK], advance))
            drafts = step("draft", lambda: draft_all(settings, store, live=live, budget=grader.budget))
            report = step("report", lambda: build_report(settings, store))
    return Night(imported, grader.graded, drafts, report, grader.budget.spent)
