"""Settings for trials: how an assistant's runs are replayed, and how many."""

from typing import Self

from pydantic import Field, model_validator

from gradeloop.core.model_settings import ModelSettings
from gradeloop.core.rule_settings import FunctionName
from gradeloop.core.setting_types import Choice, Section

MAX_RUNS = 5000


class Sender(Choice):
    """Who calls the delivery tool."""

    MODEL = "model"
    # The model only writes the text.
    CODE = "code"


class TrialSettings(Section):
    model: ModelSettings | None = None
    function: FunctionName | None = None
    runs: int = Field(default=40, ge=1, le=MAX_RUNS)
    # None: as the runs suggest.
    sent_by: Sender | None = None
    # For one call of the function. A model has its own.
    timeout_seconds: float = Field(default=600, gt=0, le=86_400)
    required: bool = False
    nightly: bool = False

    @model_validator(mode="after")
    def _replays_one_way(self) -> Self:
        if self.model and self.function:
            raise ValueError("has both model and function; keep the one that should replay the runs")
        return self
