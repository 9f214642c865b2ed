"""What an assistant imports: its instructions, a record of each run, and a guard before each send."""

from gradeloop.client.assistant import Assistant
from gradeloop.client.errors import BlockedError, Finding, SetupError
from gradeloop.client.run import Run
from gradeloop.core.filling import InstructionsError
from gradeloop.core.trial_mode import in_trial

__all__ = ["Assistant", "BlockedError", "Finding", "InstructionsError", "Run", "SetupError", "in_trial"]
