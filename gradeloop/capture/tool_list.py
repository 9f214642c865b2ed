"""Checks the list of delivery tools against the tools and arguments that runs really have."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator

from gradeloop.capture.arguments import find
from gradeloop.core.errors import nearest
from gradeloop.core.text import shorten
from gradeloop.records.runs import Run
from gradeloop.settings.schema import AssistantSettings


def unmatched_tools(settings: AssistantSettings, seen: Collection[str]) -> list[tuple[str, str | None]]:
    """Returns each listed tool that is not among `seen`, with the nearest real name that is not listed."""
    unlisted = sorted(name for name in seen if name not in settings.tools)
    return [(name, _nearest_tool(name, unlisted)) for name in settings.tools if name not in seen]


def unmatched_fact_tools(settings: AssistantSettings, seen: Collection[str]) -> list[tuple[str, str | None]]:
    """Returns each tool of `facts_from` that is not among `seen`, with the nearest real name."""
    unlisted = sorted(name for name in seen if name not in (*settings.tools, *settings.facts_from))
    return [(name, _nearest_tool(name, unlisted)) for name in settings.facts_from if name not in seen]


def _nearest_tool(name: str, real: list[str]) -> str | None:
    # A server's long prefix outweighs the name when letters are compared, so look for the whole name first.
    letters = _letters(name)
    prefixed = [tool for tool in real if _letters(tool).endswith(letters)]
    return nearest(name, prefixed or real, cutoff=0)


def _letters(name: str) -> str:
    return re.sub(r"[\W_]", "", name.casefold())


def idle_paths(settings: AssistantSettings, runs: Iterable[Run]) -> Iterator[str]:
    """Yields a warning for each `subject` or `to` path that finds nothing in any call."""
    arguments = defaultdict(list)
    for call in (call for run in runs for call in run.calls if call.tool in settings.tools):
        if isinstance(call.arguments, dict) and not call.sent:
            arguments[call.tool].append(call.arguments)
    for name, calls in arguments.items():
        tool = settings.tools[name]
        spare = {key for call in calls for key in call} - {tool.body, tool.subject, tool.to}
        for role, path in (("subject", tool.subject), ("to", tool.to)):
            if path and spare and all(find(path, call) in (None, []) for call in calls):
                meant = shorten(nearest(path, sorted(spare), cutoff=0) or "", 100)
                yield f'The {role} path "{path}" of {name} finds nothing. The nearest argument is "{meant}".'
