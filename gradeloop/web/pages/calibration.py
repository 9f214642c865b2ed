"""Serves the pages that say how far each assistant's judge can be trusted, and how it could do better."""

from typing import NamedTuple

from fastapi import Request, Response
from sqlmodel import Session

from gradeloop.core.page_urls import assistant_address
from gradeloop.display.labels import Badge
from gradeloop.grading.alignment_summary import last_alignment
from gradeloop.grading.calibrate import scorecard_of
from gradeloop.judge.calibration.scorecard import Scorecard
from gradeloop.judge.pinning.lock_file import read_pins
from gradeloop.records.labels import Calibration, Split
from gradeloop.reporting.judge_health import judge_alerts, judge_health
from gradeloop.store.judging.labels import LabelCount, calibrations_of, count_labels
from gradeloop.store.runs.search import RunFilter
from gradeloop.store.runs.tallies import tallies
from gradeloop.web.context import Context
from gradeloop.web.security.access import Assistant, Reader, page_router, require_settings
from gradeloop.web.views.labelling import agreement_of, conclusion_of, progress_of
from gradeloop.web.views.needs import Need, alert_in_words, judge_outage
from gradeloop.web.views.render import go_to, page
from gradeloop.web.views.selection import Period, Selection
from gradeloop.web.views.standing import MONTH

router = page_router()


class Measurement(NamedTuple):
    calibration: Calibration
    card: Scorecard | None
    conclusion: Badge


@router.get("/judge")
def judges(request: Request, context: Context, person: Reader) -> Response:
    names, pins = (
        sorted(filter(person.covers, context.settings.assistants)),
        read_pins(context.settings.folder),
    )
    if len(names) == 1:
        return go_to(assistant_address(names[0], "judge"))
    rows = []
    with context.store.reading() as session:
        for name in names:
            count, pin = count_labels(session, name), pins.get(name)
            made = calibrations_of(session, name, pin.id) if pin else []
            fair = [calibration for calibration in made if calibration.conclusion and not calibration.spent]
            latest = _measurement(session, fair[-1], count) if fair else None
            rows.append((name, progress_of(count), latest, _outage(name, _runs(session, name)), pin))
    return page(request, "judges.html", rows=rows)


@router.get("/assistants/{name:any}/judge")
def judge(request: Request, context: Context, assistant: Assistant) -> Response:
    settings, pin = require_settings(context, assistant), read_pins(context.settings.folder).get(assistant)
    with context.store.reading() as session:
        health = judge_health(session, assistant, settings, pin) if pin else None
        count, runs = count_labels(session, assistant), _runs(session, assistant)
        calibrations = sorted(health.calibrations if health else (), key=lambda made: (made.spent, -made.key))
        return page(
            request,
            "judge.html",
            assistant=assistant,
            criteria=settings.criteria,
            health=health,
            outage=_outage(assistant, runs),
            warnings=[(alert_in_words(alert), alert) for alert in judge_alerts(pin, runs.tallies)],
            has_judge=context.settings.judge_of(assistant) is not None,
            count=count,
            progress=progress_of(count),
            for_the_test=progress_of(count, Split.HELD_OUT),
            agreement=agreement_of(session, assistant, settings, pin) if pin else None,
            measurements=[_measurement(session, calibration, count) for calibration in calibrations],
        )


@router.get("/assistants/{name:any}/alignment")
def alignment(request: Request, context: Context, assistant: Assistant) -> Response:
    """Shows what `judge align` last proposed."""
    criteria = require_settings(context, assistant).criteria
    pin = read_pins(context.settings.folder).get(assistant)
    with context.store.reading() as session:
        last, count = last_alignment(session, assistant), count_labels(session, assistant)
        new_labels = count_labels(session, assistant, since=last.at).total if last else 0
    return page(
        request,
        "alignment.html",
        assistant=assistant,
        criteria=criteria,
        last=last,
        pin_id=pin and pin.id,
        new_labels=new_labels,
        progress=progress_of(count),
    )


def _runs(session: Session, assistant: str) -> Selection:
    return Selection(RunFilter(assistant), tallies(session, assistant, days_apart=MONTH))


def _outage(assistant: str, runs: Selection) -> Need | None:
    return (
        judge_outage(assistant, runs.during(Period.ending(runs.last_day, MONTH))) if runs.last_day else None
    )


def _measurement(session: Session, calibration: Calibration, count: LabelCount) -> Measurement:
    card = scorecard_of(session, calibration)
    return Measurement(calibration, card, conclusion_of(calibration, card, count))
