"""Says, loudly, where the loop is not looking."""

from collections.abc import Collection, Mapping

from gradeloop.capture.tool_list import unmatched_tools
from gradeloop.core.settings import AssistantSettings
from gradeloop.core.text import counted, flatten, shorten

# How many runs with a message are looked at, to see whether the set paths find anything.
RUNS_SAMPLED = 100


def blindness_warnings(
    settings: AssistantSettings | None, seen_tools: Collection[str], blind_spots: Mapping[str, int]
) -> list[str]:
    """For one assistant: listed tools that no run has, then each blind spot with its number of runs."""
    warnings = []
    for name, similar in unmatched_tools(settings, seen_tools) if settings else ():
        hint = f' The nearest real name is "{similar}".' if similar else ""
        warnings.append(f'no run declares or calls the delivery tool "{name}", so it captures nothing.{hint}')
    commonest = sorted(blind_spots.items(), key=lambda spot: -spot[1])
    return warnings + [f"in {counted(runs, 'run')}: {detail}" for detail, runs in commonest]


def absent_details(settings: AssistantSettings | None, instructions: str) -> list[str]:
    """A guard can only keep a detail that the instructions have."""
    return [
        f'the fixed detail "{shorten(detail, 100)}" is not in the active instructions, so it guards nothing'
        for detail in (settings.fixed if settings else ())
        if flatten(detail) not in flatten(instructions)
    ]
