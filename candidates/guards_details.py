"""Guards on exact details: none may go, and no link or address may come."""

import unicodedata
from collections.abc import Iterator

from gradeloop.candidates.details import Kind, details_missing
from gradeloop.candidates.diff import TOKEN
from gradeloop.candidates.guards_revision import Revision
from gradeloop.core.templates import squeeze
from gradeloop.core.text import shorten

_DESTINATIONS = (Kind.LINK, Kind.EMAIL, Kind.POSTAL, Kind.PHONE)


def dropped_detail(revision: Revision) -> Iterator[str]:
    base, draft = _spaced(revision.base), _spaced(revision.draft)
    for declared in dict.fromkeys(revision.fixed):
        wanted = _spaced(unicodedata.normalize("NFC", declared))
        # Case counts ("STOP" is not "stop"), unless the settings and the base already differ in it.
        fold = str if wanted in base else str.casefold
        if wanted.strip() and fold(wanted) in fold(base) and fold(wanted) not in fold(draft):
            yield (
                f'The draft drops the fixed detail "{shorten(declared, 200)}". '
                "Put it back word for word, or take it out of `fixed` in the settings."
            )
    for detail in details_missing(revision.base, revision.draft):
        yield f'The draft drops the {detail.kind} "{shorten(detail.text, 200)}". Put it back as it was.'


def new_link(revision: Revision) -> Iterator[str]:
    for detail in revision.new_details:
        if detail.kind in _DESTINATIONS:
            yield (
                f'The draft adds the {detail.kind} "{shorten(detail.text, 200)}", '
                "where readers could be sent. Take it out."
            )


def _spaced(text: str) -> str:
    """One space around each word and mark, so that a search finds whole words across any whitespace."""
    return f" {' '.join(filter(squeeze, TOKEN.findall(text)))} "
