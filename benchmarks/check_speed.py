"""Times the `check` command beside pydantic-evals, on real runs, and on long irregular texts."""

import argparse
import json
import os
import resource
import subprocess
import sys
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory
from time import perf_counter, process_time

from gradeloop.formats.runs.native import to_run
from gradeloop.grading.examine import examine
from gradeloop.settings.load import load_settings

FEW, MANY = 10, 2000
# `check` takes less time over 2,000 messages than start-up varies by, so it is timed on more too.
VERY_MANY = 10_000
ROUNDS = 3
# The peers' messages repeat one sentence and stop in the middle of it, and only their blanks are to fail.
WARNED_OF = 'checks = { repetition = "warn", cut_off = "warn" }'
ONE_CORE = ("env", "GRADELOOP_PROCESSES=1")
COPIES_OF_THE_ASSISTANTS = 5
LONG_TEXT = 1_000_000
SETTINGS = f"""
[assistants.parcels]
{WARNED_OF}
tools.send.body = "body"

[assistants.agentdojo]
numbers = "tools"
tools.send_email = {{ body = "body", subject = "subject" }}
tools.send_direct_message.body = "body"
tools.send_channel_message.body = "body"

[assistants.workbench]
numbers = "tools"
tools."email.send_email" = {{ body = "body", subject = "subject" }}
tools."email.reply_email".body = "body"

[assistants.tau-airline]
numbers = "tools"
reply_is_delivery = true
"""
SOURCES = ("agentdojo", "workbench", "tau-airline")
REPEATED = (
    "All is well. ",
    "[",
    "[a] ",
    "{",
    "(",
    "<",
    "<b>",
    "7",
    "2468 ",
    " ",
    "\n",
    "\\",
    "`",
    "a.",
    "None ",
)
GRADELOOP = str(Path(sys.executable).with_name("gradeloop"))
PRINT_MESSAGES = "import json, workload; print(json.dumps(workload.MESSAGES))"


@dataclass(frozen=True)
class Timing:
    wall: float
    cpu: float

    def rates(self, start_up: "Timing", messages: int) -> tuple[float, float]:
        """Messages a second beyond start-up, by wall time and by CPU time."""
        return messages / (self.wall - start_up.wall), messages / (self.cpu - start_up.cpu)


@dataclass(frozen=True)
class Command:
    words: tuple[str, ...]
    # What it must report, to show that it did the work.
    reports: str = ""

    def timed(self, folder: Path) -> Timing:
        environment = os.environ | {"DO_NOT_TRACK": "1", "PYTHONPYCACHEPREFIX": str(folder / "bytecode")}
        environment.pop("PYTHONDONTWRITEBYTECODE", None)
        with (folder / "output").open("w+", encoding="utf-8") as output:
            wall, cpu = perf_counter(), children_cpu()
            subprocess.run(self.words, cwd=folder, env=environment, stdout=output, stderr=output, check=False)
            timing = Timing(perf_counter() - wall, children_cpu() - cpu)
            output.seek(0)
            if self.reports not in (printed := output.read()):
                sys.exit(f"{' '.join(self.words)} did not report {self.reports!r}:\n{printed[-2000:]}")
        return timing


def children_cpu() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def best(commands: Iterable[Command], folder: Path) -> dict[Command, Timing]:
    """Each command's least times. They take turns, so that a busy moment favours none."""
    timings: dict[Command, list[Timing]] = {command: [] for command in commands}
    for _ in range(ROUNDS):
        for command, taken in timings.items():
            taken.append(command.timed(folder))
    return {
        command: Timing(min(one.wall for one in taken), min(one.cpu for one in taken))
        for command, taken in timings.items()
    }


def parcel_run(index: int, text: str) -> dict[str, object]:
    call = {"tool": "send", "arguments": {"body": text}, "result": "sent"}
    return {"id": f"r{index}", "assistant": "parcels", "facts": {"order": index}, "calls": [call]}


def check(*arguments: str, reports: str, one_core: bool = False) -> Command:
    return Command((*ONE_CORE * one_core, GRADELOOP, "check", *arguments), reports)


def write_workload(peers: Path, folder: Path) -> None:
    words = [sys.executable, "-B", "-c", PRINT_MESSAGES, str(VERY_MANY)]
    messages = json.loads(subprocess.check_output(words, cwd=peers))
    lines = [json.dumps(parcel_run(index, text)) + "\n" for index, text in enumerate(messages)]
    for count in (FEW, MANY, VERY_MANY):
        (folder / f"{count}.jsonl").write_text("".join(lines[:count]), encoding="utf-8")


def side_by_side(peers: Path, peer_python: Path, folder: Path) -> None:
    script = str(peers / "bench_pydantic_evals.py")
    tools = {
        "pydantic-evals": {
            count: Command((str(peer_python), script, str(count)), f"messages={count} failed={count // 10}")
            for count in (FEW, MANY)
        }
    }
    for name, flags in {"check": (), "check --json": ("--json",), "check, one core": ()}.items():
        tools[name] = {
            count: check(
                f"{count}.jsonl",
                *flags,
                one_core="one core" in name,
                reports=f"Verdicts: {count // 10:,} failed_rules, {count - count // 10:,} not_judged.\n",
            )
            for count in (FEW, MANY, VERY_MANY)
        }
    times = best([command for sizes in tools.values() for command in sizes.values()], folder)
    peer = tools["pydantic-evals"]
    peer_wall, peer_cpu = times[peer[MANY]].rates(times[peer[FEW]], MANY - FEW)
    row("messages a second", ("messages", "by wall", "by CPU", "ratio, wall", "ratio, CPU", "start-up, s"))
    for name, sizes in tools.items():
        start_up = times[sizes.pop(FEW)]
        for count, command in sizes.items():
            wall, cpu = times[command].rates(start_up, count - FEW)
            ratios = f"{wall / peer_wall:.1f}", f"{cpu / peer_cpu:.1f}"
            row(name, (f"{count:,}", f"{wall:,.0f}", f"{cpu:,.0f}", *ratios, f"{start_up.wall:.2f}"))


def real_runs(data: Path, folder: Path) -> None:
    commands = {}
    messages = {}
    for source in SOURCES:
        lines = (data / f"{source}.jsonl").read_bytes().splitlines()
        records = [json.loads(line) | {"assistant": source} for line in lines]
        (folder / f"{source}.jsonl").write_text("\n".join(map(json.dumps, records)), encoding="utf-8")
        settings = load_settings(folder / "gradeloop.toml")
        messages[source] = sum(len(examine(to_run(record, None), settings).messages) for record in records)
        commands[source] = check(f"{source}.jsonl", reports=f"captured {messages[source]:,} messages")
    start_up = check(f"{FEW}.jsonl", reports=f"Read {FEW} runs")
    times = best([start_up, *commands.values()], folder)
    print()
    row('real, numbers = "tools"', ("messages", "by wall", "by CPU"))
    for source, command in commands.items():
        rates = times[command].rates(times[start_up], messages[source])
        row(source, [f"{figure:,.0f}" for figure in (messages[source], *rates)])


def assistants(data: Path, folder: Path) -> None:
    """Times runs with facts, dates and arithmetic, under the settings that `init` writes."""
    (folder := folder / "assistants").mkdir()
    files = sorted(file for file in data.glob("*.jsonl") if ".labels" not in file.name)
    runs = [json.loads(line) for file in files for line in file.read_bytes().splitlines()]
    copies = [run | {"id": f"{run['id']}-{copy}"} for copy in range(COPIES_OF_THE_ASSISTANTS) for run in runs]
    for name, some in {"one.jsonl": runs[:1], "all.jsonl": copies}.items():
        (folder / name).write_text("\n".join(map(json.dumps, some)), encoding="utf-8")
    subprocess.run([GRADELOOP, "init", "--from", "all.jsonl"], cwd=folder, check=True, capture_output=True)
    start_up = check("one.jsonl", reports="Read 1 run")
    commands = {
        name: check("all.jsonl", reports=f"Read {len(copies):,} runs", one_core=name == "one core")
        for name in ("every core", "one core")
    }
    times = best([start_up, *commands.values()], folder)
    print()
    row("assistants' runs a second", ("runs", "by wall", "by CPU", "start-up, s"))
    for name, command in commands.items():
        rates = times[command].rates(times[start_up], len(copies) - 1)
        row(name, [*(f"{figure:,.0f}" for figure in (len(copies), *rates)), f"{times[start_up].wall:.2f}"])


def long_texts(folder: Path) -> None:
    settings = load_settings(folder / "gradeloop.toml")

    def seconds(piece: str, length: int) -> float:
        run = to_run(parcel_run(7, "Well " + piece * (length // len(piece))), None)
        started = process_time()
        examine(run, settings).result()
        return process_time() - started

    print()
    row("CPU seconds on repeats of", (f"{LONG_TEXT // 10:,} B", f"{LONG_TEXT:,} B", "growth"))
    for piece in REPEATED:
        # Compiles the patterns.
        seconds(piece, 100)
        short, long = seconds(piece, LONG_TEXT // 10), seconds(piece, LONG_TEXT)
        row(repr(piece), (f"{short:.3f}", f"{long:.3f}", f"{long / short:.1f}"))


def row(name: str, cells: Sequence[str]) -> None:
    print(f"{name:<26}" + "".join(f"{cell:>13}" for cell in cells), flush=True)


def main(peers: Path, peer_python: Path, data: Path) -> None:
    with TemporaryDirectory() as name:
        folder = Path(name)
        (folder / "gradeloop.toml").write_text(SETTINGS, encoding="utf-8")
        write_workload(peers, folder)
        side_by_side(peers, peer_python, folder)
        real_runs(data / "runs", folder)
        assistants(data / "assistants", folder)
        long_texts(folder)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("peers", type=Path, help="holds workload.py and bench_pydantic_evals.py")
    parser.add_argument("peer_python", type=Path, help="a Python that has pydantic-evals")
    parser.add_argument("data", type=Path, help="holds the folders runs and assistants")
    given = parser.parse_args()
    main(given.peers.absolute(), given.peer_python.absolute(), given.data)
