"""Checks the list of delivery tools against the tools that runs really have."""

import re
from collections.abc import Collection

from gradeloop.core.errors import nearest
from gradeloop.core.runs import Run
from gradeloop.core.settings import AssistantSettings


def tool_names(run: Run) -> set[str]:
    """The tools that a run declares or calls."""
    return {*run.tools, *(call.tool for call in run.calls)}


def unmatched_tools(settings: AssistantSettings, seen: Collection[str]) -> list[tuple[str, str | None]]:
    """Each listed tool that is not among `seen`, with the nearest real name that is not listed."""
    unlisted = sorted(name for name in seen if name not in settings.tools)
    return [(name, _nearest_tool(name, unlisted)) for name in settings.tools if name not in seen]


def _nearest_tool(name: str, real: list[str]) -> str | None:
    # A server's long prefix outweighs the name when letters are compared, so look for the whole name first.
    letters = _letters(name)
    prefixed = [tool for tool in real if _letters(tool).endswith(letters)]
    return nearest(name, prefixed or real, cutoff=0)


def _letters(name: str) -> str:
    return re.sub(r"[\W_]", "", name.casefold())
