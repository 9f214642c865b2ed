"""Writes to the terminal. Recorded text stays text: it is never markup and never an escape code."""

import json
import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from time import monotonic
from typing import TYPE_CHECKING

from gradeloop.core.errors import RefusalError
from gradeloop.display.hidden_characters import HIDDEN

if TYPE_CHECKING:
    from rich.console import Console

    from gradeloop.records.model_calls import Usage
    from gradeloop.reporting.alerts import Alert

# A stretch of text, alone or with a rich style.
Styled = str | tuple[str, str]

_WIDTH_OF_A_PIPE = 1000
_SECONDS_BETWEEN_DRAWINGS = 0.1


def _visible(text: str) -> str:
    """Characters with no shape, as their escapes, so that none can hide text or redraw the screen."""
    if text.isascii() and text.isprintable():
        return text
    return HIDDEN.sub(lambda match: ascii(match[0])[1:-1], text.replace("\r\n", "\n"))


def say(*pieces: Styled) -> None:
    """One line of data, on standard output."""
    if sys.stdout.isatty():
        from rich.text import Text

        _console().print(Text.assemble(*map(_text_and_style, pieces)), soft_wrap=True)
    else:
        print(plain(*pieces))


def plain(*pieces: Styled) -> str:
    """Returns the line as `say` writes it to a file."""
    return "".join([_visible(piece if isinstance(piece, str) else piece[0]) for piece in pieces])


def say_json(value: object) -> None:
    print(json.dumps(value))


def say_table(header: Sequence[str], rows: Iterable[Sequence[Styled]], *, indent: int = 0) -> None:
    from rich.padding import Padding
    from rich.table import Column, Table
    from rich.text import Text

    table = Table(*(Column(name, overflow="fold") for name in header), box=None, pad_edge=False)
    for row in rows:
        table.add_row(*(Text(*_text_and_style(cell)) for cell in row))
    console = _console()
    with console.capture() as captured:
        console.print(Padding(table, (0, 0, 0, indent), expand=False))
    for line in captured.get().splitlines():
        print(line.rstrip())


def notice(text: str) -> None:
    """Progress or trouble, on standard error."""
    sys.stdout.flush()
    print(_visible(text), file=sys.stderr)


def warn(assistant: str, alerts: Iterable["Alert"]) -> None:
    for alert in alerts:
        notice(f"{alert.label} {assistant}: {alert}")


def notice_spent(spent: "Usage") -> None:
    if spent.calls:
        notice(f"Spent: {spent}.")


def ask(question: str) -> str | None:
    """The answer in lower case; None where nobody is there to give one."""
    sys.stdout.flush()
    print(f"{_visible(question)} ", end="", file=sys.stderr, flush=True)
    if answer := sys.stdin.readline() if sys.stdin else "":
        return answer.strip().lower()
    print(file=sys.stderr)
    return None


def confirm(question: str) -> None:
    answer = ask(f"{question} [y/N]")
    if answer is None:
        raise RefusalError(
            "Nobody confirmed it. Pass --yes to go ahead without the question. Nothing was changed."
        )
    if answer not in ("y", "yes"):
        raise RefusalError("Nothing was changed.")


def barred(text: str) -> str:
    """Every new line of a message stands behind a bar, so that none can pass for gradeloop's own."""
    return text.replace("\n", "\n  | ")


@contextmanager
def progress(what: str, total: int | None = None) -> Iterator[Callable[[], None]]:
    """A bar on a terminal, and nothing elsewhere. Yields the function that advances it."""
    if total == 0 or not sys.stderr.isatty():
        yield lambda: None
        return
    from rich.console import Console
    from rich.progress import MofNCompleteColumn, Progress

    columns = (*Progress.get_default_columns(), MofNCompleteColumn())
    # With rich's thread to redraw it, worker processes could not be forked.
    with Progress(
        *columns, console=Console(stderr=True), auto_refresh=False, transient=True, redirect_stdout=False
    ) as bar:
        task, done, drawn_at = bar.add_task(what, total=total), 0, 0.0

        def advance() -> None:
            nonlocal done, drawn_at
            done += 1
            if done == total or monotonic() - drawn_at > _SECONDS_BETWEEN_DRAWINGS:
                bar.update(task, completed=done, refresh=True)
                drawn_at = monotonic()

        try:
            yield advance
        finally:
            bar.update(task, completed=done)


def _text_and_style(piece: Styled) -> tuple[str, str]:
    text, style = (piece, "") if isinstance(piece, str) else piece
    return _visible(text), style


def _console() -> "Console":
    from rich.console import Console

    return Console(highlight=False, width=None if sys.stdout.isatty() else _WIDTH_OF_A_PIPE)
