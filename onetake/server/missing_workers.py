from onetake.config.channel import Channel
from onetake.model.names import CORE, RENDER
from onetake.model.run import Outline, RunState


def missing_workers(channel: Channel, run: Outline) -> set[str]:
    """The workers that a run needs now and that no resident process provides."""
    config = channel.config
    needed = {CORE, *(name for name in run.due if name in config.destinations)}
    if run.state is RunState.MAKING:
        needed.add(RENDER)
    return needed - channel.running_workers()
