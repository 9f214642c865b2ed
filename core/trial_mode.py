"""The flag that says that nothing may reach a person: set in trials, and for the commands of a repair."""

import os

# In the environment, so that it holds in every thread and in every process that the assistant starts.
TRIAL_VARIABLE = "GRADELOOP_TRIAL"


def in_trial() -> bool:
    return bool(os.environ.get(TRIAL_VARIABLE))
