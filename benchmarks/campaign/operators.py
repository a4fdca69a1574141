"""What people do unasked while the channel runs. Each action takes a slot's number."""

import json
import time
import uuid
from datetime import timedelta

from temporalio.api.common.v1 import WorkflowExecution
from temporalio.api.workflowservice.v1 import ResetWorkflowExecutionRequest

from campaign.accounts import kind_of
from campaign.installation import NO_CAP
from campaign.stories import CLIP, EDITED, OWN, day_of, story
from campaign.wishes import Ban
from onetake.model.errors import InputError
from onetake.model.names import CORE_QUEUE, Slot
from onetake.workflows.daily_video import DailyVideo
from tests.samples import remux, tiny_video

_RPC = {"rpc_timeout": timedelta(seconds=5)}
_EDIT_SECONDS = (4, 12)
"""How long a changed setting stays."""
_NOTICED_SECONDS = 15
"""How long a video is public before anyone hides it."""


class Operators:
    def __init__(self, world):
        self._world = world
        self._dice = world.storm.dice("operators")
        self._slots = {}
        self._files = []
        self._renames = 1

    @property
    def _home(self):
        return self._world.home

    def meddlings(self):
        """By how many slots go by for each."""
        return {
            self.start: 8,
            self.reset: 6,
            self.terminate: 8,
            self.retry: 8,
            self.cancel: 16,
            self.cancel_in_temporal: 16,
            self.pause: 33,
            self.hide_a_video: 16,
            self.publish_a_file: 33,
            self.publish_a_remux: 33,
            self.edit_privacy: 50,
            self.edit_approval: 50,
            self.edit_a_cap: 50,
            self.rename_a_destination: 50,
            self.rename_the_pipeline: 100,
        }

    def meddle(self, action, number, tries=4):
        storm = self._world.storm
        if self._world.act(action, number):
            storm.count(f"operator: {action.__name__.replace('_', ' ')}")
        elif tries > 1:
            # Most often the workflow that they chose had not begun.
            storm.later(self._dice.uniform(2, 8), self.meddle, action, number, tries - 1)

    def add(self, number):
        self._slots[number] = slot = Slot(pipeline=self._home.pipeline, date=day_of(number))
        self._world.wishes.offered[story(OWN, number)].add(slot.pipeline)
        return self._home.ledger.slots.request(slot).id

    def repeat_the_latest(self, count):
        """As a schedule and a watched folder do to a ledger that has forgotten."""
        edited = {each.story for each in self._world.accounts.uploads if EDITED in each.title}
        latest = [number for number in [*self._slots][-20:] if story(OWN, number) not in edited]
        for number in self._dice.sample(latest, min(count, len(latest))):
            self.add(number)
        for file in self._files[-1:]:
            self._publish(file)

    def start(self, number):
        slot, start = self._slots[number], self._home.rig.client.start_workflow
        self._home.rig.call(start(DailyVideo.run, slot, id=slot.id, task_queue=CORE_QUEUE, **_RPC))

    def reset(self, number):
        rig, handle = self._home.rig, self._any_workflow(number)
        events = rig.call(handle.fetch_history(**_RPC)).events
        done = [
            each for each in events if each.HasField("workflow_task_completed_event_attributes")
        ]
        if not done:
            raise InputError("There is nothing to go back to yet.")
        request = ResetWorkflowExecutionRequest(
            namespace=rig.client.namespace,
            workflow_execution=WorkflowExecution(workflow_id=handle.id),
            workflow_task_finish_event_id=self._dice.choice(done).event_id,
            request_id=str(uuid.uuid4()),
        )
        reset = rig.client.workflow_service.reset_workflow_execution
        rig.call(reset(request, timeout=_RPC["rpc_timeout"]))

    def terminate(self, number):
        self._home.rig.call(self._any_workflow(number).terminate(**_RPC))

    def retry(self, number):
        self._world.owner.retry(self._slots[number].id)

    def cancel(self, number):
        self._world.owner.cancel(self._slots[number].id)
        self._perhaps_think_again(number)

    def cancel_in_temporal(self, number):
        self._home.rig.call(self._any_workflow(number).cancel(**_RPC))
        self._perhaps_think_again(number)

    def pause(self, number, kind=None, seconds=None):
        kind = kind or self._dice.choice((None, *self._home.names))
        self._home.ledger.destinations.pause(self._home.names.get(kind))
        self._home.bans.append(Ban("paused", kind=kind))
        self._world.owner.paused_until = time.time() + (seconds or self._dice.uniform(1, 6))

    def hide_a_video(self, number):
        noticed, runs = time.time() - _NOTICED_SECONDS, self._home.ledger.runs
        unfinished = map(runs.outline, self._home.busy_runs())
        waiting = {run.metadata.title for run in unfinished if run.metadata}
        public = [
            each
            for each in self._world.accounts.uploads
            if each.kind == "youtube" and each.post.visible and each.shown[0] < noticed
            # A stated limit: 0.1.0 left no sign of a release that it was killed before recording.
            if not (each.title in waiting and each.shown[0] < self._world.upgraded_at)
        ]
        if not public:
            raise InputError("Nothing has been public for long enough.")
        self.hide(public[-1])

    def hide(self, upload):
        with self._world.accounts.youtube.lock:
            upload.post.status["privacyStatus"] = "private"
            self._world.wishes.hidden[upload] = time.time()

    def publish_a_file(self, number, private=None):
        name = story(CLIP, number)
        file = tiny_video(self._world.folder / name / f"{name}.mp4", seed=name, seconds=4)
        if private or (private is None and self._world.storm.lot(name) < 0.3):
            file.with_suffix(".json").write_text(json.dumps({"privacyStatus": "private"}))
            self._world.wishes.private.add(name)
        self._world.wishes.offered[name].add(None)
        self._publish(file)
        self._files.append(file)

    def publish_a_remux(self, number, suffix=""):
        """It has the first one's title, unless a suffix is given."""
        if not self._files:
            raise InputError("No file has been published.")
        file = self._files[-1]
        self._publish(remux(file, file.with_name(f"{file.stem}{suffix}.mkv"), "-y"))

    def edit_privacy(self, number, seconds=None):
        self._change(lambda: self._home.section("youtube"), "privacy", "private", "public", seconds)

    def edit_approval(self, number, seconds=None):
        def pipeline():
            return self._home.settings["pipelines"][self._home.pipeline]

        self._change(pipeline, "approval", True, False, seconds)

    def edit_a_cap(self, number):
        """The owner raises it again on its alert."""
        kind = self._dice.choice(list(self._home.names))
        sent = self._home.ledger.destinations.condition(self._home.names[kind]).sent_in_a_day
        self._home.section(kind)["daily_cap"] = min(sent + 3, NO_CAP)
        self._home.save()

    def rename_a_destination(self, number):
        settings, old = self._home.settings, self._dice.choice(list(self._home.names.values()))
        settings["destinations"][self._new_name(old)] = settings["destinations"].pop(old)
        settings["pipelines"][self._home.pipeline]["publish"] = list(settings["destinations"])
        self._home.save()

    def rename_the_pipeline(self, number):
        """The new name has no history, so it tells the latest stories again."""
        pipelines, old = self._home.settings["pipelines"], self._home.pipeline
        pipelines[self._new_name(old)] = pipelines.pop(old)
        self._home.save()
        self.repeat_the_latest(2)

    def _new_name(self, old):
        self._renames += 1
        return f"{kind_of(old)}{self._renames}"

    def _change(self, section, key, value, usual, seconds):
        def set_to(new):
            section()[key] = new
            self._home.save()

        set_to(value)
        seconds = seconds or self._dice.uniform(*_EDIT_SECONDS)
        self._world.storm.later(seconds, self._world.act, set_to, usual)

    def _publish(self, file):
        self._home.channel.intake(list(self._home.names.values())).accept(file)

    def _perhaps_think_again(self, number):
        if self._dice.random() < 0.7:
            self._world.storm.later(self._dice.uniform(0, 6), self.meddle, self.retry, number)

    def _any_workflow(self, number):
        suffix = self._dice.choice(("", "", *(f":{name}" for name in self._home.names.values())))
        return self._home.rig.client.get_workflow_handle(self._slots[number].id + suffix)
