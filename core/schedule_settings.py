"""Settings for when nights run, and how a deployed one is split."""

from datetime import datetime
from typing import Annotated
from zoneinfo import ZoneInfo, available_timezones

from cronsim import CronSim, CronSimError
from pydantic import AfterValidator, Field

from gradeloop.core.errors import nearest
from gradeloop.core.setting_types import Section

_SHORTHANDS = {
    "@hourly": "0 * * * *",
    "@daily": "0 0 * * *",
    "@midnight": "0 0 * * *",
    "@weekly": "0 0 * * 0",
    "@monthly": "0 0 1 * *",
}
_FORM = 'write minute, hour, day, month and weekday, such as "0 3 * * *" for 03:00 every day'
_LONGEST = 500


def _cron(written: str) -> str:
    line = " ".join(written.lower().split())
    line = _SHORTHANDS.get(line, line)
    if len(line.split()) != 5 or len(line) > _LONGEST:
        raise ValueError(f"is not a cron line of five fields; {_FORM}")
    try:
        next(CronSim(line, datetime.now(ZoneInfo("UTC"))))
    except CronSimError as error:
        raise ValueError(f"has a {str(error).lower()}; {_FORM}") from None
    except StopIteration:
        raise ValueError(f"names a day that never comes; {_FORM}") from None
    return line


def _timezone(written: str) -> str:
    # These two are whatever the machine says, and machines differ.
    zones = sorted(available_timezones() - {"localtime", "Factory"})
    name = written.strip().replace(" ", "_")[:_LONGEST]
    if exact := nearest(name, zones, cutoff=1):
        return exact
    by_city = {zone.rpartition("/")[2]: zone for zone in zones}
    like = by_city.get(nearest(name, by_city, cutoff=0.8) or "") or nearest(name, zones, cutoff=0.8)
    raise ValueError(f'is not a time zone; write one such as "{like or "Europe/Berlin"}"')


class ScheduleSettings(Section):
    cron: Annotated[str, AfterValidator(_cron)] = "0 3 * * *"
    timezone: Annotated[str, AfterValidator(_timezone)] = "UTC"
    # The most parts that a deployed night splits its pending runs into.
    shards: int = Field(default=4, ge=1, le=64)

    def next_after(self, moment: datetime) -> datetime:
        """When a night is next due, in the schedule's own zone."""
        return next(CronSim(self.cron, moment.astimezone(ZoneInfo(self.timezone))))

    def last_before(self, moment: datetime) -> datetime:
        return next(CronSim(self.cron, moment.astimezone(ZoneInfo(self.timezone)), reverse=True))
