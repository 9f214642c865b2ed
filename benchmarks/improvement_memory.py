"""Keeps the example assistant's replies on disk, so that the improvement benchmark can resume.

The assistant asks at temperature 0. One question is put to the model once, whoever asks: a live run, an arm
of a trial or the last comparison. This file is copied beside the assistant.
"""

import hashlib
import json
import os
from pathlib import Path

import assistant

_ask = assistant.ask


def ask(instructions, task):
    question = json.dumps([os.environ["MODEL"], instructions, task])
    path = Path(os.environ["REPLIES"]) / f"{hashlib.sha256(question.encode()).hexdigest()}.json"
    if not path.exists():
        partial = path.with_suffix(f".{os.getpid()}")
        partial.write_text(json.dumps(_ask(instructions, task)))
        partial.replace(path)
    return json.loads(path.read_text())


assistant.ask = ask
replay = assistant.replay
