"""Takes posts through the claim protocol without Temporal, which is quick."""

import shutil
from contextlib import suppress
from functools import partial

from onetake.config.adapters import build_sender
from onetake.model.errors import TransientError
from onetake.model.post import Stage


def deliver(rig, run_id, *names, rounds=8):
    """Every step that needs no wait, in the order of `names`. Returns the posts' states."""
    config = rig.channel.config
    senders = [build_sender(rig.channel, name) for name in names or config.destinations]
    for _ in range(rounds):
        for sender in senders:
            if sender.destination not in rig.ledger.runs.outline(run_id).due:
                continue
            turn = sender.take_turn(run_id)
            step = {
                Stage.UNSENT: sender.send,
                Stage.IN_DOUBT: sender.look,
                Stage.UPLOADED: sender.release,
                Stage.SIDE_STEPS: partial(sender.follow_up, name=turn.side_step),
            }.get(turn.stage)
            if step and turn.wait is None:
                with suppress(TransientError):
                    step(run_id)
    return {name: post.state for name, post in rig.run(run_id).posts.items()}


def restart(rig):
    """The next use of the rig opens the configuration and the ledger afresh."""
    if channel := vars(rig).pop("channel", None):
        channel.ledger.close()


def lose_data(rig):
    restart(rig)
    shutil.rmtree(rig.folder / "data")


def copy_data(rig, name):
    restart(rig)
    shutil.copytree(rig.folder / "data", rig.folder / name)


def use_data(rig, name):
    restart(rig)
    rig.settings["data_dir"] = name


def alert_kinds(rig):
    return sorted(alert.kind for alert in rig.alerts())
