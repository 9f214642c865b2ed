"""The flag that says that nothing may reach a person: set in trials, and for the commands of a repair."""

import os

# In the environment, so that it holds in every thread and in every process that the assistant starts.
TRIAL_VARIABLE = "GRADELOOP_TRIAL"
# Set beside it, or an assistant that exports traces would record its replays as real runs.
NO_TRACES = {"OTEL_SDK_DISABLED": "true"}


def in_trial() -> bool:
    """Whether this process is part of a trial, in which nothing may reach a person."""
    return bool(os.environ.get(TRIAL_VARIABLE))
