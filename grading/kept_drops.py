"""Looks at an assistant's alarms once a day, and again only when a verdict or a version has changed."""

from contextlib import suppress
from datetime import UTC, datetime

from pydantic import TypeAdapter, ValidationError

from gradeloop.core.settings import Settings
from gradeloop.core.text import digest
from gradeloop.grading.drops import Watch, config_flag, look
from gradeloop.judge.lock import read_pins
from gradeloop.store.alarms import remember_alarm
from gradeloop.store.database import Store
from gradeloop.store.kept_drops import KeptDropsRow, state_of_verdicts
from gradeloop.store.versions import changes

_WATCH = TypeAdapter(Watch)


def watch_of(store: Store, settings: Settings, assistant: str) -> Watch:
    if (own := settings.assistants.get(assistant)) is None:
        return Watch()
    now, pin = datetime.now(UTC), read_pins(settings.folder).get(assistant) if own.criteria else None
    pin_id = pin.id if pin else None
    with store.reading() as session:
        stored = state_of_verdicts(session, assistant), len(changes(session, assistant))
        grounds = digest([stored, pin_id, own.false_alarm_every, config_flag(settings), str(now.date())])
        last, row = Watch(), session.get(KeptDropsRow, assistant)
        # Another release may have kept it in another shape.
        with suppress(ValidationError):
            if row:
                last = _WATCH.validate_python(row.drops)
                if row.grounds == grounds:
                    return last
        watch, sightings = look(session, settings, assistant, pin_id, last, now)
    if watch.tracks or row:
        with store.writing() as session:
            for sighting in sightings:
                remember_alarm(session, assistant, sighting)
            drops = _WATCH.dump_python(watch, mode="json")
            session.merge(KeptDropsRow(assistant=assistant, grounds=grounds, drops=drops))
    return watch
