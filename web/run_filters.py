"""Reads a filter of runs from a page's address, within what the person may see."""

import re
from typing import Annotated

from fastapi import Depends, Query
from pydantic import BaseModel

from gradeloop.core.errors import InputError
from gradeloop.grading.selection import run_filter
from gradeloop.store.search import RunFilter
from gradeloop.store.sign_ins import Person
from gradeloop.web.access import Reader, known_assistant
from gradeloop.web.site import Site, TheSite

_SUGGESTION = re.compile(r' (?:Did you mean "|Choose from: ).*', re.DOTALL)


def _chosen(site: TheSite, person: Reader, assistant: str = "") -> str | None:
    return known_assistant(assistant, site, person) if assistant else person.assistant


# The assistant that the address names, or else the one that the token is for. None for all.
Chosen = Annotated[str | None, Depends(_chosen)]


class Asked(BaseModel):
    """The form's fields, as they were typed. They are named as the options of `gradeloop runs`."""

    assistant: str = ""
    verdict: list[str] = []
    check: str = ""
    version: str = ""
    tag: list[str] = []
    recipient: str = ""
    since: str = ""
    until: str = ""
    text: str = ""

    @property
    def given(self) -> dict[str, str | list[str]]:
        """A form also sends the fields that were left empty."""
        tidied = {
            name: value.strip() if isinstance(value, str) else [one for one in value if one.strip()]
            for name, value in self
        }
        return {name: value for name, value in (tidied | {"assistant": self.assistant}).items() if value}

    def run_filter(self, site: Site, person: Person) -> RunFilter:
        try:
            return run_filter(
                site.settings,
                site.store,
                assistant=_chosen(site, person, self.assistant),
                verdicts=self.given.get("verdict", ()),
                check=self.check.strip() or None,
                version=self.version.strip() or None,
                tags=self.given.get("tag", ()),
                recipient=self.recipient.strip() or None,
                since=self.since.strip() or None,
                until=self.until.strip() or None,
                text=self.text,
            )
        except InputError as error:
            if person.assistant is None:
                raise
            # The names that it suggests may be another assistant's.
            raise InputError(_SUGGESTION.sub("", str(error))) from error.__context__


TheAsked = Annotated[Asked, Query()]
