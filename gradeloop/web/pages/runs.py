"""Serves the list of runs."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from datetime import UTC, datetime, time, timedelta
from functools import partial

from fastapi import Request, Response
from sqlmodel import Session

from gradeloop.candidates.failures import FAILING
from gradeloop.core.errors import InputError, StoreError
from gradeloop.display import labels
from gradeloop.records.instructions import version_name
from gradeloop.records.results import Check
from gradeloop.reporting.filters import ANY_FEEDBACK, PENDING
from gradeloop.reporting.funnel import CHECK_FAILURES, CHECKED, JUDGED
from gradeloop.settings.schema import Settings
from gradeloop.store.instructions.versions import changes
from gradeloop.store.runs.feedback import count_runs_with_kinds
from gradeloop.store.runs.records import StoredRun, assistants_with_runs
from gradeloop.store.runs.search import Count, RunFilter, count_runs, page_of_runs
from gradeloop.store.runs.tallies import Tally, tallies_of
from gradeloop.web.context import Context
from gradeloop.web.pages.run_filters import TheTypedFilter, TypedFilter
from gradeloop.web.security.access import Reader, assistants_for, page_router
from gradeloop.web.views.render import page
from gradeloop.web.views.run_rows import row_of

RUNS_A_PAGE = 50
_FEW_RUNS = 2000
_PRESETS = {"Today": (0, None), "Yesterday": (1, 1), "7 days": (6, None), "30 days": (29, None)}
_GROUPS_OF_VERDICTS = {
    "Any failure": set(FAILING),
    "Failed the checks": CHECK_FAILURES,
    "Any that was checked": CHECKED,
    "Any that was judged": JUDGED,
}

router = page_router()


@dataclass(frozen=True)
class Listing:
    """A page of runs, newest first, with the keys from which the pages beside it go on."""

    runs: list[StoredRun]
    newer: int | None
    older: int | None
    # Set where the search stopped before the page was full.
    looked_back_to: datetime | None = None


@router.get("/runs")
def runs(request: Request, context: Context, person: Reader, asked: TheTypedFilter) -> Response:
    """Lists the runs. A filter that cannot be used leaves the form as it was typed, with the reason."""
    settings = context.settings
    with context.store.reading() as session:
        names = assistants_for(session, context, person)
        choices = _choices(session, settings, names, asked)
        has_runs = any(map(person.covers, assistants_with_runs(session)))
    with_form = partial(
        page,
        request,
        "runs.html",
        asked=asked,
        choices=choices,
        verdict=_chosen_verdict(asked, choices["verdict"]),
        presets=list(_presets(asked)),
        chips=list(_chips(asked, settings, names)),
    )
    try:
        wanted = asked.run_filter(context, person)
        before, after = _key(request, "before"), _key(request, "after")
    except StoreError:
        raise
    except InputError as error:
        return with_form(status=400, refusal=str(error))
    with context.store.reading() as session:
        listing, total = _search(session, wanted, before, after)
        ungraded = _ungraded(session, wanted)
    rows = [row_of(stored, settings.of(stored.run.assistant), wanted) for stored in listing.runs]
    return with_form(
        refusal=None, listing=listing, rows=rows, total=total, ungraded=ungraded, has_runs=has_runs
    )


def _key(request: Request, name: str) -> int | None:
    written = request.query_params.get(name, "")
    if written and not (written.isdecimal() and len(written) < 19):
        raise InputError(f'The address has a wrong "{name}". Search again to start from the newest run.')
    return int(written) if written else None


def _search(
    session: Session, wanted: RunFilter, before: int | None, after: int | None
) -> tuple[Listing, Count]:
    """Returns a page of the runs that fit, and how many do."""
    if wanted.text or wanted.tags or wanted.addressee or wanted.feedback:
        listing = _listing(session, wanted, before, after)
        return listing, _count(session, wanted, listing)
    tallies = _tallies(session, wanted)
    listing = (
        _listing(session, _narrowed(wanted, tallies), before, after) if tallies else Listing([], None, None)
    )
    total = sum(tally.runs for tally in tallies)
    if len(listing.runs) == total:
        # There is nothing more to look for.
        listing = Listing(listing.runs, None, None)
    return listing, Count(total, is_exact=True)


def _narrowed(wanted: RunFilter, tallies: list[Tally]) -> RunFilter:
    """Adds what the counts know of the runs that fit, so that a few among very many are found at once."""
    if sum(tally.runs for tally in tallies) > _FEW_RUNS:
        return wanted
    first = datetime.combine(min(tally.day for tally in tallies), time.min, UTC)
    verdicts = tuple({tally.verdict for tally in tallies})
    return replace(wanted, verdicts=verdicts, since=max(first, wanted.since or first))


def _listing(session: Session, wanted: RunFilter, before: int | None, after: int | None) -> Listing:
    if after is not None:
        found = page_of_runs(session, wanted, after, RUNS_A_PAGE, towards_newer=True)
        # With no newer page, this one is the first, which is listed from the top.
        if found.next:
            return Listing(found.runs[::-1], found.next, found.runs[0].key if found.runs else found.next)
        before = None
    found = page_of_runs(session, wanted, before, RUNS_A_PAGE)
    newer = before and (found.runs[0].key if found.runs else before)
    return Listing(found.runs, newer, found.next, found.looked_back_to)


def _count(session: Session, wanted: RunFilter, listing: Listing) -> Count:
    if not (listing.newer or listing.older):
        return Count(len(listing.runs), is_exact=True)
    if not (wanted.text or wanted.tags or wanted.addressee):
        conditions = replace(wanted, feedback=()).conditions(one_by_one=True)
        return Count(count_runs_with_kinds(session, wanted.feedback, conditions), is_exact=True)
    if listing.looked_back_to:
        return Count(len(listing.runs), is_exact=False)
    counted = count_runs(session, wanted)
    return counted._replace(runs=max(counted.runs, len(listing.runs)))


def _tallies(session: Session, wanted: RunFilter) -> list[Tally]:
    # One at a time, because the indexes begin with the assistant.
    names = [wanted.assistant] if wanted.assistant else assistants_with_runs(session)
    counted = (tallies_of(session, replace(wanted, assistant=name), days_apart=0) for name in names)
    return [tally for tallies in counted for tally in tallies]


def _ungraded(session: Session, wanted: RunFilter) -> int:
    """Counts the runs that might fit too: only grading finds messages, recipients and findings."""
    if not (wanted.text or wanted.check or wanted.addressee):
        return 0
    return sum(tally.runs for tally in _tallies(session, wanted.ungraded()))


def _choices(
    session: Session, settings: Settings, names: list[str], asked: TypedFilter
) -> dict[str, dict[str, str]]:
    """Returns the values of each list of the form, with their words."""
    in_view = [asked.assistant] if asked.assistant in names else names
    rules = {rule for name in in_view for rule in settings.of(name).rules}
    versions = {change.after for name in in_view for change in changes(session, name)}
    groups = {",".join(sorted(verdicts)): words for words, verdicts in _GROUPS_OF_VERDICTS.items()}
    verdicts = {str(verdict or PENDING): badge.words for verdict, badge in labels.VERDICTS.items()}
    return {
        "assistant": {name: name for name in names},
        "verdict": groups | verdicts,
        "check": {name: labels.check(name) for name in sorted({*Check, *rules}, key=labels.check)},
        "feedback": {ANY_FEEDBACK: "Of any kind"}
        | {kind: badge.words for kind, badge in labels.FEEDBACK.items()},
        "version": {name: name for name in map(version_name, sorted(versions, reverse=True))},
    }


def _chosen_verdict(asked: TypedFilter, choices: dict[str, str]) -> tuple[str, str]:
    """Returns the value that the list of verdicts shows, and its words."""
    names = sorted({name for written in asked.given.get("verdict", ()) for name in written.split(",")})
    value = ",".join(names)
    return value, choices.get(value) or " or ".join(choices.get(name, name) for name in names)


def _presets(asked: TypedFilter) -> Iterator[tuple[str, str, bool]]:
    """Yields the address and the words of each period, and whether it is the chosen one."""
    today, chosen = datetime.now(UTC).date(), (asked.since.strip(), asked.until.strip())
    yield asked.address(since=None, until=None), "Any time", chosen == ("", "")
    for words, days_back in _PRESETS.items():
        since, until = ("" if days is None else str(today - timedelta(days=days)) for days in days_back)
        yield (
            asked.address(since=since, until=until),
            words,
            chosen in ((since, until), (since, until or str(today))),
        )


def _chips(asked: TypedFilter, settings: Settings, names: list[str]) -> Iterator[tuple[str, str]]:
    """Yields the name and the words of each filter that a link set, and that the form has no field for."""
    if asked.fault:
        in_view = [asked.assistant] if asked.assistant in names else names
        criteria = {key: found for name in in_view for key, found in settings.of(name).criteria.items()}
        words, is_unmet = labels.fault(asked.fault, criteria)
        yield "fault", f"Not met: {words}" if is_unmet else words
    if asked.reason:
        yield "reason", "; ".join(map(labels.reason, asked.reason.split(",")))
    if asked.captured:
        yield "captured", "With a message" if asked.captured == "yes" else "With no message"
    if asked.pin:
        yield "pin", "Read by the same judge"
    if asked.basis:
        yield "basis", "Graded by the same checks"
