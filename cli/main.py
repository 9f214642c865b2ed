"""The `gradeloop` command. Each subcommand is loaded only when it is called, so that `check` starts fast."""

import errno
import gc
import inspect
import os
import sys
from collections.abc import Sequence
from datetime import UTC, datetime
from importlib.metadata import version
from io import TextIOWrapper

from cyclopts import App, CycloptsError, Group, Parameter

from gradeloop.cli.invocation import GIVEN_AT
from gradeloop.cli.terminal import notice
from gradeloop.core.errors import InputError, RefusalError

_GRADE, _READ, _REVIEW, _JUDGE, _KEEP, _SET_UP = (
    Group.create_ordered(name) for name in ("Grade", "Read", "Review", "Judge", "Keep", "Set up")
)
COMMANDS = (
    (_GRADE, "check", "check:check", "Run capture, rules and numbers on files. No store, no model."),
    (_GRADE, "import", "grading:import_files", "Record runs."),
    (_GRADE, "grade", "grading:grade", "Grade what is pending."),
    (_GRADE, "draft", "drafting:draft", "Draft better instructions where the gate allows."),
    (_GRADE, "nightly", "nightly:nightly", "Import, grade, draft and report, as one Prefect flow."),
    (_GRADE, "schedule", "schedule:schedule", "Run the nightly flow on a cron line."),
    (_GRADE, "deploy", "schedule:deploy", "Run nights on the workers of a Prefect work pool."),
    (_GRADE, "repair", "repair:repair", "Mend errors in an assistant's code, on a branch."),
    (_READ, "runs", "runs:runs", "List runs with their verdicts."),
    (_READ, "show", "runs:show", "Explain one run."),
    (_READ, "report", "report:report", "Show the funnel and the trend."),
    (_READ, "doctor", "doctor:doctor", "Say whether the loop is looking, and how to mend it."),
    (_READ, "notices", "notices:app", "List the latest notices, or send a test."),
    (_REVIEW, "false-alarm", "false_alarm:false_alarm", "Mark a finding as wrong, or list the marks."),
    (_REVIEW, "instructions", "instructions:app", "Set, show and trace an assistant's instructions."),
    (_REVIEW, "propose", "propose:propose", "Put your own draft through the guards."),
    (_REVIEW, "candidates", "review:candidates", "List candidates."),
    (_REVIEW, "diff", "review:diff", "Show a candidate's changes and the failures behind them."),
    (_REVIEW, "trial", "trial:trial", "Try a candidate against the active instructions, on recorded runs."),
    (_REVIEW, "promote", "review:promote", "Make a candidate the active instructions."),
    (_REVIEW, "reject", "review:reject", "Turn a candidate down."),
    (_REVIEW, "rollback", "review:rollback", "Restore the version that the active one replaced."),
    (_REVIEW, "repairs", "repair:repairs", "List repairs, or show one's diff and evidence."),
    (_JUDGE, "judge", "judge:app", "Pin the judge, measure it, and see its calls."),
    (_JUDGE, "label", "label:label", "Give your own verdict on messages, to measure the judge by."),
    (_KEEP, "export", "keeping:export", "Write the whole store as JSON Lines."),
    (_KEEP, "restore", "keeping:restore", "Load an export into an empty store."),
    (_KEEP, "prune", "keeping:prune", "Erase old runs' text, and keep the counts."),
    (_KEEP, "forget", "keeping:forget", "Erase one recipient's text everywhere."),
    (_SET_UP, "init", "init:init", "Write first settings."),
    (_SET_UP, "serve", "serve:serve", "Serve the review app, and take runs and traces over HTTP."),
    (_SET_UP, "token", "token:app", "Make, list and revoke tokens for the server."),
    (_SET_UP, "suites", "suites:suites", "Test the checks and guards against cases."),
)
_SUMMARIES = {name: summary for _, name, _, summary in COMMANDS}

app = App(
    name="gradeloop",
    help="A quality loop for AI assistants that send messages to real people.",
    version=lambda: version("gradeloop"),
    default_parameter=Parameter(negative=(), show_default=False),
    suppress_keyboard_interrupt=False,
)
for _place, (_group, _name, _target, _summary) in enumerate(COMMANDS):
    app.command(f"gradeloop.cli.{_target}", name=_name, help=_summary, group=_group, sort_key=_place)


def load(name: str) -> App:
    """A command, with its docstring below its summary. Cyclopts would show the summary alone."""
    command = app[name]
    details = inspect.getdoc(command.default_command) if command.default_command else None
    command.help = f"{_SUMMARIES[name]}\n\n{details or ''}".strip()
    return command


def main(arguments: Sequence[str] | None = None) -> int:
    """Exit status: 0 done; 1 a refusal, or a failure found; 2 bad input or usage."""
    # At Python's default of 700, each batch of runs sets off searches for cycles, and there are none.
    gc.set_threshold(50_000)
    GIVEN_AT.set(datetime.now(UTC))
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")
    tokens = _config_last(list(sys.argv[1:] if arguments is None else arguments))
    if tokens[:1] in (["check"], ["import"], ["export"], ["restore"]):
        # Cyclopts takes a lone hyphen for an option. As a path, "./-" is "-" again.
        tokens = ["./-" if token == "-" else token for token in tokens]
    try:
        if tokens and tokens[0] in _SUMMARIES:
            load(tokens[0])
        status: int = app(tokens, exit_on_error=False, result_action="return_int_as_exit_code_else_zero")
        sys.stdout.flush()
    except CycloptsError:
        return 2
    except (InputError, RefusalError) as error:
        notice(str(error))
        return 2 if isinstance(error, InputError) else 1
    except KeyboardInterrupt:
        notice("Stopped. What was finished is stored.")
        return 130
    except BrokenPipeError:
        # The reader, such as `head`, has gone.
        _drop_output()
        return 141
    except OSError as error:
        if error.errno not in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG):
            raise
        _drop_output()
        place = error.filename or "The output"
        notice(f"{place}: cannot be written ({error.strerror}). What was stored is safe: make room.")
        return 2
    return status


def _drop_output() -> None:
    """What cannot be written, Python would try again on the way out, and complain."""
    try:
        sys.stdout.flush()
    except OSError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())


def _config_last(tokens: list[str]) -> list[str]:
    """Lets `--config` stand before the command too."""
    if tokens and tokens[0].partition("=")[0] == "--config":
        length = 1 if "=" in tokens[0] else 2
        return tokens[length:] + tokens[:length]
    return tokens
