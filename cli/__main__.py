"""Lets `python -m gradeloop.cli` stand for `gradeloop`."""

import sys

from gradeloop.cli.main import main

sys.exit(main())
