"""What an assistant imports: its instructions, a record of each run, and a guard before each send."""

from gradeloop.client.assistant import Assistant
from gradeloop.client.errors import BlockedError, Finding, InstructionsError, SetupError
from gradeloop.client.run import Run

__all__ = ["Assistant", "BlockedError", "Finding", "InstructionsError", "Run", "SetupError"]
