"""Spares a page the replay of thousands of runs, for as long as no verdict or version has changed."""

from pydantic import TypeAdapter
from sqlmodel import Session

from gradeloop.core.settings import Settings
from gradeloop.core.text import digest
from gradeloop.grading.drops import Drop, Watch, keep_watch
from gradeloop.judge.lock import read_pins
from gradeloop.store.database import Store
from gradeloop.store.kept_drops import KeptDropsRow
from gradeloop.store.tallies import tallies
from gradeloop.store.versions import changes

_DROPS = TypeAdapter(list[Drop])


def watch_of(store: Store, settings: Settings, assistant: str, *, drops_suffice: bool) -> Watch:
    """Where its drops suffice, and the last look still holds, the watch has nothing else."""
    with store.reading() as session:
        grounds, kept = _grounds(session, settings, assistant), session.get(KeptDropsRow, assistant)
        if drops_suffice and kept and kept.grounds == grounds:
            return Watch(_DROPS.validate_python(kept.drops))
    watch = keep_watch(store, settings, assistant)
    drops = _DROPS.dump_python(list(watch.drops), mode="json")
    if watch.tracks and (kept is None or (kept.grounds, kept.drops) != (grounds, drops)):
        with store.writing() as session:
            session.merge(KeptDropsRow(assistant=assistant, grounds=grounds, drops=drops))
    return watch


def _grounds(session: Session, settings: Settings, assistant: str) -> str:
    own = settings.assistants.get(assistant)
    pin = read_pins(settings.folder).get(assistant) if own and own.criteria else None
    graded = sorted(repr(tally) for tally in tallies(session, assistant, days_apart=0) if tally.verdict)
    return digest([graded, len(changes(session, assistant)), pin and pin.id, own and own.false_alarm_every])
