"""For each guard, a small round with no random fault that goes wrong if the guard is off."""

import threading
from contextlib import suppress
from dataclasses import dataclass

from campaign.accidents import delete_data, second_channel, start_a_second_channel
from campaign.owner import Owner
from campaign.stories import OWN, TRIAL, story
from onetake.config.adapters import build_resolver
from onetake.model.errors import InputError
from tests.servers import eventually
from tests.standins.server import Stall, drop_reply, drop_request

_SECONDS = 6
"""For which something must not happen."""


@dataclass(frozen=True)
class Drill:
    violation: str
    platforms: tuple
    steps: object

    def __call__(self, world, operators):
        world.install(world.first_settings())
        world.start(sign_in=True)
        self.steps(world, operators)


def _lose_a_reply(world, operators):
    x = world.accounts.x
    x.inject("post", drop_reply)
    x.timeline_lag_seconds = _SECONDS
    operators.add(0)


def _forget_and_repeat(world, operators):
    _publish(world, operators, 0)
    _forget(world, operators)
    operators.add(0)


def _forget_and_remux(world, operators):
    operators.publish_a_file(0, private=False)
    world.come_to_rest()
    _forget(world, operators)
    operators.publish_a_remux(0, suffix=" again")


def _forget_resume_and_repeat(world, operators):
    _publish(world, operators, 0)
    _forget(world, operators)
    _publish(world, operators, 1)
    operators.add(0)


def _resolve_with_a_trial(world, operators):
    list(start_a_second_channel(world, operators, 0))
    [trial] = world.accounts.of("youtube", story(TRIAL, 0))

    def vanish(effect):
        world.accounts.youtube.expire_sessions()

    world.accounts.youtube.inject("last_chunk", vanish)
    resolver, run_id = _resolve(world, operators, "youtube", trial)
    world.come_to_rest()
    resolver.undo(run_id)


def _resolve_with_another_run_s(world, operators):
    _publish(world, operators, 0)
    world.accounts.x.inject("post", drop_request)
    with suppress(InputError):
        _resolve(world, operators, "x", world.accounts.uploads[0])


def _hide_during_the_release(world, operators):
    def hide(effect):
        effect()
        operators.hide(world.accounts.uploads[0])

    world.accounts.youtube.inject("update", hide)
    operators.add(0)


def _pause_and_rename(world, operators):
    _publish(world, operators, 0)
    operators.pause(0, kind="youtube", seconds=60)
    operators.rename_a_destination(0)
    run_id = operators.add(1)
    world.wait(lambda: any(each.state != "queued" for each in _posts(world, run_id)))
    world.wait(lambda: len(world.accounts.uploads) > 1, _SECONDS)
    world.owner.paused_until = 0


def _rename_the_pipeline(world, operators):
    _publish(world, operators, 0)
    operators.rename_the_pipeline(0)


def _insert_late(world, operators):
    world.accounts.youtube.inject("insert_playlist_item", world.platforms.take_effect_late)
    operators.add(0)


def _remux(world, operators):
    operators.publish_a_file(0, private=False)
    operators.publish_a_remux(0, suffix=" again")


def _publish_a_private_file(world, operators):
    operators.publish_a_file(0, private=True)


def _edit_privacy(world, operators):
    _during(world, operators, "youtube", "last_chunk", lambda: operators.edit_privacy(0, 600))
    world.wait(lambda: world.accounts.uploads and world.accounts.uploads[0].shown, _SECONDS)


def _edit_approval(world, operators):
    _during(world, operators, "x", "initialize", lambda: operators.edit_approval(0, 600))
    world.come_to_rest()


def _edit_a_waiting_script(world, operators):
    """Approval is no longer asked for by the time of the edit."""
    operators.edit_approval(0, 600)
    run_id, runs = operators.add(0), world.home.ledger.runs
    eventually(lambda: runs.state(run_id) == "awaiting_approval")
    world.home.settings["pipelines"]["daily"]["approval"] = False
    world.home.save()
    world.owner.edit(runs.get(run_id))


def _mistype_privacy(world, operators):
    def mistype():
        world.home.section("youtube")["privacy"] = "private"
        world.home.save(typing_error="[destinations")

    _during(world, operators, "youtube", "last_chunk", mistype)
    world.wait(lambda: world.accounts.uploads and world.accounts.uploads[0].shown, _SECONDS)
    world.home.save()


def _share_a_namespace(world, operators):
    _publish(world, operators, 0)
    with world.stopped():
        trial = second_channel(world, {"temporal": world.home.settings["temporal"]})
        operators.add(1)
        operators.start(1)
    worker, owner = world.launch(trial), Owner(world, trial)
    try:
        world.wait(lambda: owner.attend() or not worker.is_alive() or world.accounts.uploads[1:])
    finally:
        worker.kill()
        worker.join()
    world.records.append(world.let_minutes_pass(trial))
    world.start()


def _refresh_at_once(world, operators):
    x = world.accounts.x
    _publish(world, operators, 0)
    uploads = [x.inject("initialize", Stall(after_effect=True)) for _ in range(2)]
    operators.add(1)
    operators.add(2)
    eventually(lambda: all(each.reached.is_set() for each in uploads))
    x.expire_access_token()
    x.inject("token", Stall(after_effect=False, seconds=1.5))
    for each in uploads:
        each.released.set()


def _publish(world, operators, number):
    operators.add(number)
    world.wait(lambda: world.accounts.of(world.plan.platforms[0], story(OWN, number)))
    world.come_to_rest()


def _forget(world, operators):
    list(delete_data(world, operators, 0, repeated=0))


def _during(world, operators, kind, request, change):
    """The change is saved while a slot's request is on its way."""

    def fault(effect):
        change()
        changed.set()
        return effect()

    changed = threading.Event()
    world.accounts.stand_ins[kind].inject(request, fault)
    operators.add(0)
    eventually(changed.is_set)


def _resolve(world, operators, kind, wrong):
    """The owner gives a held post the wrong ID."""
    run_id = operators.add(1)
    world.wait(lambda: any(each.state == "held" for each in _posts(world, run_id)))
    resolver = build_resolver(world.home.channel, kind)
    resolver.posted(run_id, wrong.id)
    return resolver, run_id


def _posts(world, run_id):
    return world.home.ledger.runs.outline(run_id).posts.values()


_YOUTUBE, _X = ("youtube",), ("x",)
DRILLS = {
    "claim": Drill("duplicate", _X, _lose_a_reply),
    "asking": Drill("duplicate", _YOUTUBE, _forget_and_repeat),
    "pause-if-behind": Drill("duplicate", _YOUTUBE, _forget_and_remux),
    "matching": Drill("duplicate", _YOUTUBE, _forget_resume_and_repeat),
    "own-upload": Drill("made public", _YOUTUBE, _resolve_with_a_trial),
    "stays-hidden": Drill("made public", _YOUTUBE, _hide_during_the_release),
    "account": Drill("sent while paused", _YOUTUBE, _pause_and_rename),
    "retelling": Drill("duplicate", _YOUTUBE, _rename_the_pipeline),
    "known-id": Drill("lost", _X, _resolve_with_another_run_s),
    "side-step-claim": Drill("repeated side step", _YOUTUBE, _insert_late),
    "fingerprint": Drill("duplicate", _YOUTUBE, _remux),
    "sidecar": Drill("made public", _YOUTUBE, _publish_a_private_file),
    "reload": Drill("replaced settings", _YOUTUBE, _edit_privacy),
    "reload-each-step": Drill("lost", _YOUTUBE, _edit_privacy),
    "check-before-claim": Drill("unapproved", _X, _edit_approval),
    "broken-file": Drill("replaced settings", _YOUTUBE, _mistype_privacy),
    "late-approval": Drill("unapproved", _X, _edit_approval),
    "edit-approval": Drill("unapproved", _X, _edit_a_waiting_script),
    "namespace": Drill("unasked", _YOUTUBE, _share_a_namespace),
    "token-lock": Drill("token race", _X, _refresh_at_once),
}
