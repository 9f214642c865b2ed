"""`judge pin`, `judge calibrate` and `judge calls`."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict
from typing import Annotated

from cyclopts import App, Parameter, validators

from gradeloop.cli.options import Config, Json, Live, Only, command_line
from gradeloop.cli.project import opened, settings_of
from gradeloop.cli.scorecard import say_calibrated
from gradeloop.cli.terminal import notice, progress, say, say_json, say_table
from gradeloop.core.errors import InputError, RefusalError
from gradeloop.core.exchanges import Usage
from gradeloop.core.labels import Bar, Split
from gradeloop.core.results import Unanswered
from gradeloop.core.settings import Settings
from gradeloop.grading.calibrating import calibrate as run_calibration
from gradeloop.judge.judge import Judge
from gradeloop.judge.panel import open_panel
from gradeloop.llm.budget import Budget
from gradeloop.store.database import Store
from gradeloop.store.exchanges import find_exchanges

Which = Annotated[str | None, Parameter(help="Only this assistant. Default: each one that has a judge.")]

app = App(name="judge", help="Pin the judge, measure it, and see its calls.")


@app.command
def pin(assistant: Which = None, /, *, live: Live = False, config: Config = None) -> int:
    """Pin the judge that the settings describe, and show what changed. Without --live, only show."""
    with opened(config, assistant) as (settings, store), _judges(settings, store, assistant, live) as judges:
        pinned = [_pin(judge) if live else _preview(judge) for judge in judges]
    if not live:
        notice("Nothing was changed. Pinning asks the judge about the canaries, so it needs --live.")
    elif any(pinned):
        again = command_line(config, "grade", "--live", "--again")
        notice(f"Earlier verdicts stand, unless their criteria changed. To judge recent runs anew: {again}")
    return 0 if all(pinned) else 1


@app.command
def calibrate(
    assistant: Which = None,
    /,
    *,
    live: Live = False,
    held_out: Annotated[
        bool, Parameter(help="Use the held-out labels. Only the first look for a pin counts.")
    ] = False,
    all_: Annotated[
        bool, Parameter(name="--all", help="Use every label. It is a look at the held-out ones.")
    ] = False,
    repeats: Annotated[
        int,
        Parameter(
            metavar="N",
            help="Times to ask again, to measure flips. Default: 1.",
            validator=validators.Number(gte=0, lte=20),
        ),
    ] = 1,
    margin: Annotated[
        float,
        Parameter(
            metavar="POINTS",
            help="The bar, in points of accuracy. Default: 2.",
            validator=validators.Number(gte=0, lte=100),
        ),
    ] = Bar().margin,
    significance: Annotated[
        float,
        Parameter(metavar="P", help="The bar for p. Default: 0.05.", validator=validators.Number(gt=0, lt=1)),
    ] = Bar().significance,
    config: Config = None,
) -> None:
    """Measure the judge against people's labels, beside always-pass and rules-only."""
    if held_out and all_:
        raise InputError("Give --held-out or --all, not both.")
    split = Split.HELD_OUT if held_out else Split.ALL if all_ else Split.WORKING
    bar = Bar(margin, significance)
    with opened(config, assistant) as (settings, store), _judges(settings, store, assistant, live) as judges:
        if assistant is None and len(judges) > 1:
            raise InputError(f"Name the assistant: {', '.join(judge.assistant for judge in judges)}.")
        [judge] = judges
        say_calibrated(
            judge,
            run_calibration(judge, settings, store, split=split, bar=bar, repeats=repeats, progress=progress),
        )


@app.command
def calls(*, assistant: Only = None, json: Json = False, config: Config = None) -> None:
    """List every call of a model with its tokens, latency and cost. --json adds the prompt and the reply."""
    rows, total = [], Usage()
    with opened(config, assistant) as (_, store), store.reading() as session:
        for at, occasion, exchange in find_exchanges(session, assistant):
            usage, outcome = exchange.usage, exchange.fault.reason if exchange.fault else "answered"
            total += usage
            if json:
                about = {"at": at.isoformat(), "assistant": occasion.assistant, "purpose": occasion.purpose}
                model = {"pin": occasion.pin, "model": exchange.model, "served": exchange.served}
                said = {
                    "fingerprint": exchange.fingerprint,
                    "prompt": asdict(exchange.prompt),
                    "reply": exchange.reply,
                    **({"erased_at": occasion.erased_at.isoformat()} if occasion.erased_at else {}),
                }
                say_json(about | model | {"outcome": outcome} | asdict(usage) | said)
                continue
            cost = "" if usage.money is None else f"{usage.money:.5f}"
            figures = f"{usage.input_tokens:,}+{usage.output_tokens:,}", f"{usage.seconds:.2f}", cost
            rows.append(
                (
                    f"{at:%Y-%m-%d %H:%M}",
                    occasion.assistant,
                    occasion.purpose,
                    outcome + " (text erased)" * bool(occasion.erased_at),
                    *figures,
                )
            )
    if rows:
        say_table(("when (UTC)", "assistant", "purpose", "outcome", "tokens", "seconds", "cost"), rows)
    notice(f"In all: {total}.")


@contextmanager
def _judges(settings: Settings, store: Store, assistant: str | None, live: bool) -> Iterator[list[Judge]]:
    if assistant:
        settings_of(settings, assistant)
    budget = Budget(settings.budget)
    with open_panel(settings, store, budget, live=live) as panel:
        chosen = {name: judge for name, judge in panel.items() if assistant in (None, name)}
        judges = [judge for judge in chosen.values() if isinstance(judge, Judge)]
        if not judges:
            reasons = [
                f"{name}: {why.detail}." for name, why in chosen.items() if isinstance(why, Unanswered)
            ]
            raise RefusalError("\n".join(reasons) or "The settings have no assistant.")
        try:
            yield judges
        finally:
            if budget.spent.calls:
                notice(f"Spent: {budget.spent}.")


def _preview(judge: Judge) -> bool:
    if judge.pin is None:
        say(f"{judge.assistant} has no pin yet.")
        return False
    say(f"{judge.assistant}: pin {judge.pin.id}, {judge.pin.served} ({judge.pin.strength}).")
    for change in judge.pin.changes_to(judge.setup):
        say(f"  would change: {change}")
    if judge.has_new_canaries:
        say("  would change: there are canaries that the pin lacks")
    return False


def _pin(judge: Judge) -> bool:
    before = judge.pin
    if (fault := judge.pin_afresh()) or not judge.pin:
        notice(f"{judge.assistant}: {fault.detail if fault else 'not pinned'}.")
        return False
    was = f", was {before.id}" if before and before.id != judge.pin.id else ""
    say(f"{judge.assistant}: pin {judge.pin.id}{was}, {judge.pin.served} ({judge.pin.strength}).")
    for change in (list(before.changes_to(judge.pin)) or ["nothing changed"]) if before else ():
        say(f"  {change}")
    say(f"  flips on the canaries: {judge.pin.flips}")
    return True
