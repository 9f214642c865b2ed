"""Times `grade --live` on 2,000 distinct messages against a scripted server that takes 200 ms.

python benchmarks/judge_throughput.py
"""

import subprocess
import sys
import tempfile
import time
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[1] / "tests" / "support"))

from projects import SETTINGS, Project, varied
from scripted_model import ScriptedModel, approves

MESSAGES, SECONDS, CONCURRENCY = 2000, 0.2, 32


def slowly(request):
    time.sleep(SECONDS)
    return approves(request)


def timed_grade(project: Project) -> float:
    started = time.perf_counter()
    command = [sys.executable, "-m", "gradeloop.cli", "grade", "--live"]
    subprocess.run(command, cwd=project.folder, check=True, capture_output=True)
    return time.perf_counter() - started


def main() -> None:
    with tempfile.TemporaryDirectory() as folder, ScriptedModel(slowly) as server:
        project = Project(Path(folder))
        project.settings(SETTINGS, server.section("judge", f"concurrency = {CONCURRENCY}"))
        project.ok("judge", "pin", "--live")
        start_up = min(timed_grade(project) for _ in range(3))
        project.ok("import", project.runs_file(*varied(MESSAGES)))
        seconds = timed_grade(project) - start_up
        passed = sum(row["verdict"] == "pass" for row in project.results().values())
    ideal = MESSAGES * SECONDS / CONCURRENCY
    print(f"{passed:,} of {MESSAGES:,} messages judged and stored, canaries included")
    print(f"{seconds:.2f} s, {seconds / ideal:.3f} times the ideal {ideal} s; start-up {start_up:.2f} s more")


if __name__ == "__main__":
    main()
