"""Runs the assistant on the input of one run: python replay.py RUN.json"""

import json
import sys
from pathlib import Path

from review import send_review

send_review(json.loads(Path(sys.argv[1]).read_text())["input"])
