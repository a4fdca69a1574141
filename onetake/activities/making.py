from collections.abc import Callable
from typing import TYPE_CHECKING

from temporalio import activity

from onetake.activities.heartbeat import heartbeats
from onetake.model.names import AttemptRef, Slot
from onetake.model.verdict import Verdict

if TYPE_CHECKING:
    from onetake.activities.maker import Maker


class MakingActivities:
    def __init__(self, maker: Callable[[], "Maker"]) -> None:
        # Built on first use: its libraries take longer to import than a publish takes to run.
        self._maker = maker

    @activity.defn(no_thread_cancel_exception=True)
    def gather_facts(self, slot: Slot) -> None:
        with heartbeats():
            self._maker().gather_facts(slot)

    @activity.defn(no_thread_cancel_exception=True)
    def write_script(self, slot: Slot) -> AttemptRef:
        with heartbeats():
            return self._maker().write_script(slot)

    @activity.defn(no_thread_cancel_exception=True)
    def check_script(self, attempt: AttemptRef) -> list[str]:
        with heartbeats():
            return list(self._maker().check_script(attempt))

    @activity.defn(no_thread_cancel_exception=True)
    def render_video(self, attempt: AttemptRef) -> None:
        with heartbeats() as checkpoint:
            self._maker().render_video(attempt, checkpoint)

    @activity.defn(no_thread_cancel_exception=True)
    def review_video(self, attempt: AttemptRef) -> Verdict:
        with heartbeats() as checkpoint:
            return self._maker().review_video(attempt, checkpoint)
