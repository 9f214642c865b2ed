"""Records runs from several processes that share a spool, while `gradeloop serve` is killed and restarted.

    python benchmarks/kill_server.py [--runs 10000] [--processes 8] [--kills 5]

It exits with 1 unless every run is stored, once.
"""

import argparse
import json
import logging
import multiprocessing
import os
import re
import subprocess
import sys
import tempfile
import time
from collections import Counter
from multiprocessing.sharedctypes import Synchronized
from pathlib import Path

from gradeloop.client import Assistant

GRADELOOP = [sys.executable, "-m", "gradeloop.cli"]
SECONDS_TO_DRAIN = 240


def command(folder: Path, *words: str) -> str:
    return subprocess.run(
        [*GRADELOOP, *words], cwd=folder, check=True, stdout=subprocess.PIPE, text=True
    ).stdout


def serve(folder: Path, port: int) -> tuple[subprocess.Popen[bytes], int]:
    """The server, once it listens, and its port."""
    log = folder / "serve.log"
    with log.open("wb") as file:
        server = subprocess.Popen([*GRADELOOP, "serve", f"--port={port}"], cwd=folder, stderr=file)
    while not (serving := re.search(r"Serving on \S+:(\d+)\.", log.read_text())):
        if server.poll() is not None:
            sys.exit(log.read_text())
        time.sleep(0.05)
    return server, int(serving[1])


def assist(
    ids: list[str], url: str, token: str, spool: Path, done: "Synchronized[int]", allowed: "Synchronized[int]"
) -> None:
    logging.disable(logging.WARNING)
    weekly = Assistant("weekly", url=url, token=token, spool=spool)

    @weekly.delivers(body="body", to="to")
    def send_email(to: str, body: str) -> str:
        return "sent"

    for number, run_id in enumerate(ids, 2):
        while done.value >= allowed.value:
            time.sleep(0.02)
        with weekly.run(id=run_id, facts={"booked": number}):
            send_email("ana@example.com", f"You had {number} bookings.")
        with done.get_lock():
            done.value += 1
    sys.exit(not weekly.flush(SECONDS_TO_DRAIN))


def record_through_kills(folder: Path, ids: list[str], processes: int, kills: int) -> bool:
    """The runs go in equal stretches with the server up and down, however fast the machine is."""
    token = command(folder, "token", "create", "benchmark", "--assistant=weekly").strip()
    spawn = multiprocessing.get_context("spawn")
    done, allowed = spawn.Value("i", 0), spawn.Value("i", 0)
    server, port = serve(folder, 0)
    shared = (f"http://127.0.0.1:{port}", token, folder / "spool", done, allowed)
    workers = [spawn.Process(target=assist, args=(ids[n::processes], *shared)) for n in range(processes)]
    try:
        for worker in workers:
            worker.start()
        stretch = len(ids) // (2 * kills + 1)
        for step in range(1, 2 * kills + 1):
            # The workers may run ahead, so a kill finds them at work.
            allowed.value = step * stretch + stretch // 2
            while done.value < step * stretch and not any(worker.exitcode for worker in workers):
                time.sleep(0.005)
            if step % 2:
                server.kill()
                server.wait()
            else:
                server, _ = serve(folder, port)
        allowed.value = len(ids)
        for worker in workers:
            worker.join()
        return not any(worker.exitcode for worker in workers)
    finally:
        for worker in workers:
            if worker.is_alive():
                worker.kill()
        server.kill()
        server.wait()


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    for name, default in (("runs", 10_000), ("processes", 8), ("kills", 5)):
        parser.add_argument(f"--{name}", type=int, default=default)
    options = parser.parse_args()
    os.environ.pop("GRADELOOP_DATABASE_URL", None)
    ids = [f"r{number}" for number in range(options.runs)]
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        (folder / "gradeloop.toml").write_text("[assistants.weekly]\n")
        started = time.perf_counter()
        drained = record_through_kills(folder, ids, options.processes, options.kills)
        seconds = time.perf_counter() - started
        stored = Counter(json.loads(line)["id"] for line in command(folder, "runs", "--json").splitlines())
        aside = len(list(folder.glob("spool/*/refused/*.jsonl")))
    missing, twice = len(set(ids) - set(stored)), stored.total() - len(stored)
    print(f"{options.runs:,} runs from {options.processes} processes, {options.kills} kills, {seconds:.0f} s")
    print(f"{stored.total():,} stored, {missing} missing, {twice} twice, {aside} set aside")
    return int(not drained or stored != Counter(ids) or aside > 0)


if __name__ == "__main__":
    sys.exit(main())
