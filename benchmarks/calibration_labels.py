"""Sets up a project that calibrates a judge on the shortest of the public labelled responses.

python benchmarks/calibration_labels.py DATA/judge/tulu.jsonl PROJECT BASE_URL MODEL
cd PROJECT && gradeloop label writer --from labels.jsonl && gradeloop judge calibrate --live --all
"""

import json
import sys
from pathlib import Path

SHORTEST = 80


def main(source: str, project: str, base_url: str, model: str) -> None:
    rows = [json.loads(line) for line in Path(source).read_text(encoding="utf-8").splitlines()]
    shortest = sorted(rows, key=lambda row: (len(row["task"]) + len(row["message"]), row["id"]))[:SHORTEST]
    folder = Path(project)
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "labels.jsonl").write_text("".join(json.dumps(row) + "\n" for row in shortest))
    (folder / "gradeloop.toml").write_text(
        "[assistants.writer]\n"
        f"criteria.acceptable = {{ must = {json.dumps(rows[0]['criterion'])}, task = true }}\n\n"
        f"[judge]\nbase_url = {json.dumps(base_url)}\nmodel = {json.dumps(model)}\n"
        "max_tokens = 200\nconcurrency = 1\ntimeout_seconds = 900\n"
    )


if __name__ == "__main__":
    main(*sys.argv[1:])
