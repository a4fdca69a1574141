"""No timer polls, so whatever ends a wait early must leave a wake-up."""

from datetime import timedelta

from onetake.config.adapters import build_sender
from onetake.server.changes import Changes
from tests.publishing.steps import deliver, restart
from tests.standins.youtube import YouTubeStandIn


def woken_by(rig, action):
    journal = rig.ledger.journal
    journal.clear_wakeups(journal.wakeups())
    action()
    return set(journal.wakeups().values())


def test_a_post_that_makes_way_wakes_the_next_in_the_backlog(embedded_rig):
    rig = embedded_rig
    rig.settings["destinations"]["out"]["daily_cap"] = 1
    first, second, third = runs = [rig.publish("out", seed=seed) for seed in range(3)]
    sender = build_sender(rig.channel, "out")
    waits = [sender.take_turn(run_id).wait for run_id in runs]
    assert waits[0] is None
    assert min(waits[1:]) > timedelta(hours=23)

    assert woken_by(rig, lambda: rig.ledger.runs.cancel(first, "")) == {first, second}
    assert sender.take_turn(second).wait is None
    assert woken_by(rig, lambda: sender.send(second)) == {third}


def test_a_paused_post_has_no_timer_and_a_new_process_wakes_it(embedded_rig):
    rig = embedded_rig
    rig.ledger.destinations.pause(None)
    run_id = rig.publish("out")
    assert build_sender(rig.channel, "out").take_turn(run_id).wait == "until woken"
    assert woken_by(rig, Changes(rig.channel, resident=True).take_up) == {run_id}


def test_a_new_process_wakes_a_side_step_that_a_broken_file_had_stopped(embedded_rig):
    rig = embedded_rig
    rig.add_destination("youtube", YouTubeStandIn())
    deliver(rig, rig.publish("out"), "out")
    run_id = rig.approved("youtube")
    assert deliver(rig, run_id, rounds=2) == {"youtube": "published"}
    rig.config_file.write_text("broken =")
    assert build_sender(rig.channel.current(), "youtube").take_turn(run_id).wait == "until woken"

    # The process ended before it could raise the alert, and the file is mended.
    restart(rig)
    assert woken_by(rig, Changes(rig.channel, resident=True).take_up) == {run_id}
