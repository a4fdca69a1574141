"""Answers alerts as the runbook says, from what `onetake status` and the platforms' pages show."""

import time
from contextlib import suppress

from temporalio.exceptions import WorkflowAlreadyStartedError
from temporalio.service import RPCError

from campaign.accounts import kind_of
from campaign.installation import NO_CAP
from campaign.stories import EDITED, story_in, story_of
from campaign.wishes import Ban
from onetake.activities.editor import open_editor
from onetake.config.adapters import build_resolver
from onetake.model.errors import OnetakeError
from onetake.model.names import Slot
from onetake.model.script import Draft, DraftScene
from onetake.server.wiring import build_watchdog

NOT_NOW = (OnetakeError, RPCError, WorkflowAlreadyStartedError)
"""An outage or a refusal, which sends a person away for a while."""

_SECONDS_TO_ANSWER = {
    "held": 15,
    "side_step": 15,
    "removed": 20,
    "restored": 3,
    "cap": 4,
    "failed": 5,
}
"""Nobody answers at once. The runbook's minutes are seconds here."""
_WATCHDOG_SECONDS = 10
_CLOSED_SECONDS = 6
"""A quota that lasts longer is not waited out."""


class Owner:
    def __init__(self, world, installation):
        self.edits = 0.0
        """The share of waiting scripts that are edited."""
        self.paused_until = 0
        self._world = world
        self._home = installation
        self._lot = world.storm.lot
        self._retried = set()
        self._checked_at = time.time()

    def attend(self):
        home = self._home
        if time.time() > self._checked_at + _WATCHDOG_SECONDS:
            self._checked_at = time.time()
            with suppress(*NOT_NOW):
                home.rig.call(build_watchdog(home.channel, home.rig.client).check())
        alerts = home.rig.alerts()
        for alert in alerts:
            answer = getattr(self, f"_on_{(kind := alert.kind.partition(':')[0])}", None)
            ripe = alert.raised_at.timestamp() + _SECONDS_TO_ANSWER.get(kind, 1)
            if answer and time.time() > ripe:
                with suppress(*NOT_NOW):
                    answer(alert)
        self._resume()

    def retry(self, run_id):
        self._home.lift_bans(lambda ban: ban.run_id == run_id)
        self._home.ledger.runs.retry(run_id)

    def cancel(self, run_id):
        self._home.ledger.runs.cancel(run_id, "Cancelled by a person.")
        self._home.bans.append(Ban("cancelled", run_id=run_id))

    def edit(self, run):
        title = run.metadata.title + EDITED
        draft = Draft(
            title=title, scenes=(DraftScene(narration=f"In my own words, {title}. " * 2),)
        )
        editor = open_editor(self._home.channel, run.id)
        editor.submit(draft, attempt=len(run.attempts), confirmed=editor.check(draft).figures)
        self._world.storm.count("operator: edit a waiting script")

    def sign_in(self, kind):
        if kind == "youtube":
            self._world.accounts.youtube.section(self._world.folder)
        else:
            self._world.accounts.x.sign_in(self._home.channel, self._home.names[kind])

    def _resume(self):
        destinations = self._home.ledger.destinations
        conditions = [destinations.condition(name) for name in self._home.names.values()]
        if time.time() < self.paused_until:
            return
        if any(each.paused for each in conditions):
            if all(alert.kind != "restored" for alert in self._home.rig.alerts()):
                self._resume_everywhere()
            return
        for each in conditions:
            if each.closed_until and each.closed_until.timestamp() > time.time() + _CLOSED_SECONDS:
                self._home.lift_bans(lambda ban: ban.why == "paused")
                destinations.resume(each.name)

    def _resume_everywhere(self):
        self._home.lift_bans(lambda ban: ban.why == "paused")
        self._home.ledger.destinations.resume(None)

    def _on_restored(self, alert):
        for run in self._home.runs():
            if run.has_work and self._is_out_unrecorded(run):
                self.cancel(run.id)
        self._resume_everywhere()

    def _on_held(self, alert):
        home, kind = self._home, kind_of(alert.destination)
        run = home.ledger.runs.outline(alert.run_id)
        post = run.posts.get(alert.destination)
        if not post or post.state != "held":
            return
        # Half of these are left as they are, so that the judge sees any that a look could settle.
        if post.ticket and post.in_doubt_since and self._lot(f"leave {run.id} {kind}") < 0.5:
            return
        resolver = build_resolver(home.channel, home.names[kind])
        if seen := self._seen(kind, run):
            resolver.posted(run.id, seen[0].id)
        else:
            resolver.not_posted(run.id)
        if post.ticket and post.in_doubt_since:
            home.resolved[run.id, kind] = bool(seen)

    def _on_awaiting_approval(self, alert):
        run = self._home.ledger.runs.get(alert.run_id)
        if run.state != "awaiting_approval":
            return
        title, attempt = run.metadata.title, len(run.attempts) or None
        if not run.posts and self._is_out_unrecorded(run):
            self.cancel(run.id)
        elif run.slot and not run.posts and EDITED not in title and self._lot(title) < self.edits:
            self.edit(run)
        else:
            self._world.wishes.approved.setdefault(title, time.time())
            self._home.ledger.runs.approve(run.id, attempt=attempt)

    def _on_failed(self, alert):
        if alert.run_id in self._retried:
            return
        home, run = self._home, self._home.ledger.runs.outline(alert.run_id)
        if run.posts or run.pipeline in (None, home.pipeline):
            self.retry(run.id)
        elif not self._is_out_unrecorded(run):
            # Its pipeline was renamed before it was made.
            self._world.wishes.offered[self._story_of(run)].add(home.pipeline)
            home.ledger.slots.request(Slot(pipeline=home.pipeline, date=run.date))
        self._retried.add(run.id)

    def _on_cancelled(self, alert):
        if not self._is_out_unrecorded(self._home.ledger.runs.outline(alert.run_id)):
            self._on_failed(alert)

    def _on_stranded(self, alert):
        self.retry(alert.run_id)

    def _on_removed(self, alert):
        """A destination was renamed before its account had ever answered."""
        self.cancel(alert.remedy.split()[2])

    def _on_side_step(self, alert):
        """A retry looks again before it inserts."""
        self.retry(alert.run_id)

    def _on_needs_person(self, alert):
        """Other stops end by themselves here, as if the bill had been paid."""
        if alert.remedy.startswith("onetake auth "):
            self.sign_in(kind_of(alert.destination))

    def _on_cap(self, alert):
        section = self._home.section(kind_of(alert.destination))
        if section["daily_cap"] != NO_CAP:
            section["daily_cap"] = NO_CAP
            self._home.save()

    def _is_out_unrecorded(self, run):
        """A platform shows the run's story, and `status` has neither its link nor a send."""
        known = {
            kind_of(name) for name, post in run.posts.items() if post.receipt or post.in_doubt_since
        }
        return any(self._seen(kind, run) for kind in self._home.names if kind not in known)

    def _seen(self, kind, run):
        """YouTube Studio shows private videos too."""
        uploads = self._world.accounts.of(kind, self._story_of(run))
        return [each for each in uploads if each.post.visible or kind == "youtube"]

    def _story_of(self, run):
        label = self._home.settings["pipelines"][self._home.pipeline]["label"]
        return story_in(run.metadata.title) if run.metadata else story_of(label, run.date)
