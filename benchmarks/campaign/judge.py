"""Compares what the platforms hold with what the ledger says."""

import hashlib
import re
from collections import Counter, defaultdict
from dataclasses import dataclass, field
from datetime import UTC, datetime, timedelta

from sqlalchemy import select

from onetake.ledger.tables import PostRow, SendRow

DESTINATIONS = ("youtube", "x", "discord")
CAPPED = ("youtube", "x")
PIPELINE = "daily"
_RUN_ID = re.compile(PIPELINE + r"-\d{4}-\d\d-\d\d")
_LONG = timedelta(seconds=45)
_NEVER = datetime.max.replace(tzinfo=UTC)


@dataclass
class Ban:
    """A time in which a pause or a cancellation allowed no claim."""

    why: str
    run_id: str | None = None
    destination: str | None = None
    since: datetime = field(default_factory=lambda: datetime.now(UTC))
    until: datetime = _NEVER

    def covers(self, send):
        subject = self.run_id in (None, send.run_id) and self.destination in (
            None,
            send.destination,
        )
        return subject and self.since < send.claimed_at < self.until


@dataclass
class Verdict:
    slots: int = 0
    violations: list = field(default_factory=list)
    faults: Counter = field(default_factory=Counter)
    posts: Counter = field(default_factory=Counter)
    sent: Counter = field(default_factory=Counter)
    held: Counter = field(default_factory=Counter)
    notes: Counter = field(default_factory=Counter)

    def add(self, other):
        for name, value in vars(other).items():
            setattr(self, name, getattr(self, name) + value)


def posts_by_run(stand_in):
    found = defaultdict(list)
    with stand_in.lock:
        for post in stand_in.posts:
            found[_RUN_ID.search(post.title)[0]].append(post)
    return found


def waits_on_cap(post):
    return post.state == "deferred" and "cap of" in post.reason


def waits_for_later(post):
    return post.state == "published" and all(
        each.state != "pending" or (each.until and each.until > datetime.now(UTC) + _LONG)
        for each in post.follow_ups.values()
    )


def is_busy(post):
    return post.due and not (post.state == "held" or waits_on_cap(post) or waits_for_later(post))


class Judge:
    def __init__(self, ledger, stand_ins, cap):
        self._ledger = ledger
        self._stand_ins = stand_ins
        self._cap = cap

    def busy_runs(self):
        with self._ledger._database.read() as tx:
            due = tx.scalars(select(PostRow).filter_by(due=True))
            return {post.run_id for post in due if is_busy(post)}

    def over_the_cap(self, name):
        return name in CAPPED and len(self._stand_ins[name].posts) > self._cap

    def unrest(self, runs):
        """What should still change by itself."""
        found = {name: posts_by_run(stand_in) for name, stand_in in self._stand_ins.items()}
        for run in runs:
            for name, post in run.posts.items():
                subject = f"{run.id} on {name} is {post.state} ({post.reason})"
                if is_busy(post):
                    yield "lost", f"{subject}, and does not come to rest"
                elif post.state == "held" and self._a_look_could_settle(post, found[name][run.id]):
                    yield "needlessly held", subject

    def verdict(self, runs, bans, resolved):
        verdict = Verdict(slots=len(runs), violations=list(self.unrest(runs)))
        alerts = {(a.run_id, a.destination, a.kind) for a in self._ledger.journal.open_alerts()}
        for name, stand_in in self._stand_ins.items():
            found = posts_by_run(stand_in)
            for run in runs:
                post, real = run.posts[name], found[run.id]
                alerted = (run.id, name, post.state) in alerts
                verdict.violations += [
                    (kind, f"{run.id} on {name} {text} ({post.state}: {post.reason})")
                    for kind, text in _wrongs(run, post, real, alerted=alerted)
                ]
                verdict.posts[f"{name}: {_resting_place(post)}"] += 1
                verdict.sent[name] += bool(post.last_send or real)
                # One that a person settled needed a person no less.
                existed = resolved.get((run.id, name), bool(real) if post.state == "held" else None)
                if existed is not None:
                    verdict.held[f"{name}: {'posted' if existed else 'not posted'}"] += 1
            if self.over_the_cap(name):
                text = f"{name} has {len(stand_in.posts)} posts under a cap of {self._cap}"
                verdict.violations.append(("over the cap", text))
            verdict.violations += [("broken contract", text) for text in stand_in.violations]
            stand_in.violations.clear()
        with self._ledger._database.read() as tx:
            verdict.violations += [
                (f"sent while {ban.why}", f"{send.run_id} on {send.destination}")
                for send in tx.scalars(select(SendRow))
                for ban in bans
                if ban.covers(send)
            ]
        verdict.notes += self._repeated_side_steps()
        return verdict

    def _a_look_could_settle(self, post, real):
        if post.destination == "youtube":
            # A session says what it has, unless it has expired or ended in a refusal.
            videos = self._stand_ins["youtube"].videos
            sessions = [v for v in videos if v.title == post.run_id and v.content]
            answers = any(not v.expired_status and not v.final_reply for v in sessions[-1:])
            return answers or any(
                v.upload_status == "processed" or not v.expired_status for v in real
            )
        # On X absence proves nothing, and a Discord webhook cannot look at all.
        return post.destination == "x" and bool(real)

    def _repeated_side_steps(self):
        youtube = self._stand_ins["youtube"]
        listed = youtube.playlists[youtube.playlist_id]["videos"]
        return Counter(
            {
                "youtube: a video twice in its playlist": len(listed) - len(set(listed)),
                "youtube: captions sent twice": sum(len(v.captions) > 1 for v in youtube.posts),
            }
        )


def _wrongs(run, post, real, *, alerted):
    if len(real) > 1:
        yield "duplicate", f"has {len(real)} posts"
    if post.receipt and post.receipt.remote_id not in [each.id for each in real]:
        yield "lost", "is recorded, but does not exist"
    if real and not post.receipt and post.state != "held":
        yield "lost", "exists, but is neither recorded nor held"
    if post.state == "published" and not any(each.visible for each in real):
        yield "lost", "is called published, but cannot be seen"
    if post.state == "cancelled" and any(each.visible for each in real):
        yield "lost", "is called cancelled, but is public"
    if post.state in ("held", "failed", "expired") and not alerted:
        yield "lost", "has no alert"
    if post.state != "published" and not post.reason and not _waits_for_news(run, post):
        yield "lost", "has no reason"
    for content in filter(None, (each.content for each in real)):
        if hashlib.sha256(content).hexdigest() != run.video.file.sha256:
            yield "wrong video", "is not the approved bytes"


def _waits_for_news(run, post):
    return post.announcement and post.state == "queued" and not run.links and not run.state.ended


def _resting_place(post):
    if waits_on_cap(post):
        return "waits for the cap"
    return "has nothing to announce yet" if post.state == "queued" and not post.due else post.state
