"""Schedule IDs, and the result of a firing."""

from typing import Literal

from onetake.model.names import Slot
from onetake.model.value import Value

PREFIX = "onetake-"


def schedule_id(pipeline: str) -> str:
    return f"{PREFIX}{pipeline}"


def results_schedule_id(destination: str) -> str:
    # No pipeline's name has a colon.
    return f"{PREFIX}results:{destination}"


class Firing(Value):
    slot: Slot
    outcome: Literal["started", "already started", "skipped"]
