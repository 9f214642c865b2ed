"""Gathers the numbers that a run was given, from the places that its settings allow."""

from collections.abc import Iterator
from decimal import Decimal

from gradeloop.checks.context import RunContext, Source
from gradeloop.checks.numbers.facts import facts_in
from gradeloop.checks.numbers.formulas.declared import with_settings
from gradeloop.checks.numbers.non_quantities.find import non_quantities
from gradeloop.checks.numbers.parsing.locales import Locale
from gradeloop.checks.numbers.parsing.numerals import blanked, numerals
from gradeloop.checks.numbers.types import Fact, Origin
from gradeloop.records.results import Part
from gradeloop.settings.schema import NumberSource

_NOTHING: tuple[object, ...] = (None, "", [], {})


def has_sources(context: RunContext) -> bool:
    """Tells whether a run's numbers can be checked.

    If a tool should have counted and gave nothing, they can: none is counted.
    """
    run, settings = context.run, context.settings
    if run.facts not in _NOTHING or (settings.facts_from and not run.content_missing):
        return True
    counting = {Source.RESULT, Source.INPUT} if settings.numbers is NumberSource.TOOLS else set()
    if settings.numbers_in_instructions:
        counting.add(Source.INSTRUCTIONS)
    return bool(counting) and any(
        node.source in counting and node.value not in _NOTHING for node in context.given
    )


def gather_facts(context: RunContext, locale: Locale) -> list[Fact]:
    """Returns every number that the run was given, with the aliases and derived facts of its settings."""
    facts = given_facts(context, locale)
    return with_settings(facts, context) if context.settings.facts else facts


def given_facts(context: RunContext, locale: Locale) -> list[Fact]:
    """Returns every number that the run was given."""
    settings, echoes = context.settings, dict(_echoes(context, locale))
    in_any_sense = [Source.FACTS, Source.RESULT]
    if settings.numbers is NumberSource.TOOLS:
        in_any_sense.append(Source.INPUT)
    if settings.numbers_in_instructions:
        in_any_sense.append(Source.INSTRUCTIONS)
    # What a failed call gave may be partial. Its error may say why it failed, with a figure.
    failed = tuple(
        f"calls[{index}].result" for index, call in enumerate(context.run.calls) if call.error is not None
    )
    facts: list[Fact] = []
    for node in context.given:
        if failed and node.source is Source.RESULT and node.path.startswith(failed):
            continue
        found = facts_in(node, locale, is_standing=node.source not in in_any_sense)
        if echoes and node.source is Source.RESULT and (sent := echoes.get(node.path.partition(".")[0])):
            found = [
                fact for fact in found if fact.origin is not Origin.IN_TEXT or abs(fact.value) not in sent
            ]
        facts += found
    return facts


def _echoes(context: RunContext, locale: Locale) -> Iterator[tuple[str, frozenset[Decimal]]]:
    """Yields each call after a send with the numbers sent so far, which a read of the inbox would echo."""
    calls = context.run.calls
    last_lookup = max((index for index, call in enumerate(calls) if not context.delivers(call)), default=-1)
    tools = {call.tool for call in calls if context.delivers(call)}
    deliveries = (message for message in context.messages if message.tool in tools)
    sent: frozenset[Decimal] = frozenset()
    for index, call in enumerate(calls[: last_lookup + 1]):
        if not context.delivers(call):
            yield f"calls[{index}]", sent
        elif call.error is None and (message := next(deliveries, None)) and not message.blocked:
            for part in Part:
                prose = context.view(message.part(part)).prose
                spans = [(aside.start, aside.end) for aside in non_quantities(prose, locale.language)]
                sent |= {numeral.value for numeral in numerals(blanked(prose, spans), locale)}
