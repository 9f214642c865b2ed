"""Runs one command with no shell, within a time limit, and leaves none of its processes behind."""

import os
import selectors
import signal
import subprocess
import sys
import time
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

MAX_OUTPUT_BYTES = 200_000
CANNOT_START = 127

_SECONDS_BETWEEN_LOOKS = 0.05
_SECONDS_TO_DRAIN = 1
# It leads the command's process group, and ends the group if gradeloop dies, even by SIGKILL.
_WATCHDOG = "import os; os.read(0, 1); os.killpg(0, 9)"


@dataclass(frozen=True, slots=True)
class Ended:
    # None where it ran out of time.
    status: int | None
    seconds: float
    # The end of both streams, together.
    output: str


def run_command(words: Sequence[str], folder: Path, environment: Mapping[str, str], seconds: float) -> Ended:
    started = time.monotonic()
    watching = [sys.executable, "-I", "-S", "-c", _WATCHDOG]
    with subprocess.Popen(watching, stdin=subprocess.PIPE, env=environment, process_group=0) as watchdog:
        try:
            process = subprocess.Popen(
                words,
                cwd=folder,
                env=environment,
                stdin=subprocess.DEVNULL,
                stdout=subprocess.PIPE,
                stderr=subprocess.STDOUT,
                process_group=watchdog.pid,
            )
        except OSError as error:
            return Ended(CANNOT_START, 0, f"{words[0]}: {error.strerror}")
        with process:
            try:
                output = _read(process, started + seconds)
                status = process.poll()
            finally:
                _end_group(watchdog.pid)
                if process.poll() is None:
                    # It may have made a group of its own, as `timeout` does.
                    _end_group(process.pid)
                    process.kill()
    return Ended(status, round(time.monotonic() - started, 2), output.decode(errors="replace"))


def _read(process: "subprocess.Popen[bytes]", deadline: float) -> bytearray:
    """Until the command ends, which may be before or after its output does."""
    assert process.stdout
    output = bytearray()
    with selectors.DefaultSelector() as selector:
        selector.register(process.stdout, selectors.EVENT_READ)
        while time.monotonic() < deadline:
            if has_ended := process.poll() is not None:
                deadline = min(deadline, time.monotonic() + _SECONDS_TO_DRAIN)
            if not selector.select(0 if has_ended else _SECONDS_BETWEEN_LOOKS):
                if has_ended:
                    break
            elif piece := os.read(process.stdout.fileno(), 65_536):
                output += piece
                del output[:-MAX_OUTPUT_BYTES]
            else:
                selector.unregister(process.stdout)
    return output


def _end_group(leader: int) -> None:
    with suppress(ProcessLookupError, PermissionError):
        os.killpg(leader, signal.SIGKILL)
