"""A folder with one ledger, from that ledger's first start until it is lost or replaced."""

import copy
import math
import time
from contextlib import nullcontext
from dataclasses import dataclass

import tomli_w
from sqlalchemy import select

from campaign.accounts import kind_of
from campaign.stories import story_in
from onetake.ledger.tables import AlertRow, EventRow, PostRow, RunRow, SendRow
from onetake.model.run import UNMADE
from tests.rig import RATES, Rig

NO_CAP = 10_000
_LONG_SECONDS = 45


@dataclass
class Record:
    """What a ledger said at its end."""

    runs: list
    open_alerts: list
    alerts: list
    sends: list
    unclear: set
    """The run and platform of each send whose worker lived to get an unclear reply, or none."""
    bans: list
    resolved: dict
    since: float
    until: float

    def posts(self):
        for run in self.runs:
            for name, post in run.posts.items():
                yield story_in(run.metadata.title), kind_of(name), post


class Installation:
    def __init__(self, stack, folder, settings, wishes=None):
        """`wishes` is told of each change to the settings."""
        folder.mkdir(exist_ok=True)
        (folder / "rates.csv").write_text(RATES)
        self.folder, self.config_file = folder, folder / "onetake.toml"
        self.rig = stack.enter_context(Rig(folder))
        self.settings = self.rig.settings = copy.deepcopy(settings)
        self.bans = []
        self.resolved = {}
        """Whether the post existed, by run and platform, if a person settled a lost reply."""
        self._wishes = wishes
        self._since = time.time()
        self.save()

    def save(self, typing_error=""):
        (draft := self.folder / "draft").write_text(tomli_w.dumps(self.settings) + typing_error)
        with self._wishes.saving(self.settings) if self._wishes else nullcontext():
            draft.replace(self.config_file)

    @property
    def channel(self):
        return self.rig.channel.current()

    @property
    def ledger(self):
        return self.rig.ledger

    @property
    def names(self):
        """The destinations, by platform."""
        return {kind_of(name): name for name in self.settings["destinations"]}

    @property
    def pipeline(self):
        return next(iter(self.settings["pipelines"]))

    def section(self, kind):
        return self.settings["destinations"][self.names[kind]]

    def lift_bans(self, which=lambda ban: True):
        for ban in filter(which, self.bans):
            ban.until = min(ban.until, time.time())

    def under_way(self):
        """The run, destination and state of each thing that is moving. A run itself has None."""
        due = select(PostRow.run_id, PostRow.destination, PostRow.state, PostRow.follow_ups)
        with self.ledger._database.read() as tx:
            runs = tx.execute(select(RunRow.id, RunRow.state).where(RunRow.state.in_(UNMADE)))
            posts = filter(is_moving, tx.execute(due.filter_by(due=True)))
            return {(run.id, None, run.state) for run in runs} | {post[:3] for post in posts}

    def busy_runs(self):
        return {run_id for run_id, *_ in self.under_way()}

    def runs(self):
        return self.ledger.runs.latest(10_000)

    def record(self):
        with self.ledger._database.read() as tx:
            sends = tx.execute(select(SendRow.run_id, SendRow.destination, SendRow.claimed_at))
            alerts = tx.execute(select(AlertRow.kind, AlertRow.run_id, AlertRow.destination))
            sends, alerts = sends.all(), alerts.all()
            events = tx.scalars(select(EventRow).filter_by(kind="post.unknown"))
            unclear = {(each.run_id, kind_of(each.destination)) for each in events}
        return Record(
            runs=self.runs(),
            open_alerts=self.rig.alerts(),
            alerts=alerts,
            sends=sends,
            unclear=unclear,
            bans=self.bans,
            resolved=self.resolved,
            since=self._since,
            until=time.time(),
        )


def is_moving(due_post):
    """Neither held, nor left with side steps that a quota has put off."""
    if due_post.state != "published":
        return due_post.state != "held"
    pending = (each for each in due_post.follow_ups.values() if each.state == "pending")
    soonest = min(
        (each.until.timestamp() if each.until else 0 for each in pending), default=math.inf
    )
    return soonest < time.time() + _LONG_SECONDS
