"""Holds what the platforms have against what the owner asked for, and against the ledgers."""

import math
import re
from collections import Counter, defaultdict
from dataclasses import dataclass, field

from campaign.accounts import kind_of
from campaign.installation import is_moving
from campaign.stories import CLIP, EDITED, TRIAL


@dataclass
class Verdict:
    slots: int = 0
    violations: list = field(default_factory=list)
    faults: Counter = field(default_factory=Counter)
    posts: Counter = field(default_factory=Counter)
    sent: Counter = field(default_factory=Counter)
    held: Counter = field(default_factory=Counter)
    held_by_crashes: Counter = field(default_factory=Counter)
    alerts: Counter = field(default_factory=Counter)

    def add(self, other):
        for name, value in vars(other).items():
            setattr(self, name, getattr(self, name) + value)


class Judge:
    def __init__(self, accounts, wishes, studio, upsets):
        self._accounts = accounts
        self._wishes = wishes
        self._studio = studio
        self._upsets = upsets
        self._forgiven = set()

    def forgive_side_steps(self):
        """Those repeated so far, by a release that made no promise about them."""
        self._forgiven = set(self._repeated_side_steps())

    def unrest(self, record):
        """What should still change by itself."""
        for run in record.runs:
            if run.has_work and not run.posts:
                yield "lost", f"{run.id} is {run.state}, and does not come to rest"
        recorded = self._recorded(record)
        for story, kind, post in record.posts():
            if post.due and is_moving(post):
                yield "lost", f"{_shown(post)}, and does not come to rest"
            elif _held_for_a_fault(post):
                real = [each for each in self._accounts.of(kind, story) if each not in recorded]
                if self._a_look_could_settle(kind, post, real):
                    yield "needlessly held", _shown(post)

    def verdict(self, last, earlier):
        """`last` is the record of the ledger in use, and `earlier` has those of all others."""
        records = [*earlier, last]
        verdict, claims = Verdict(), _claims(records)
        verdict.violations += [
            *self._duplicates(records),
            *self._unrecorded(records),
            *self._misreported(last, earlier),
            *self.unrest(last),
            *(each for upload in self._accounts.uploads for each in self._unwanted(upload, claims)),
            *(each for record in records for each in self._ungated(record, claims)),
            *self._token_races(),
            *(
                ("repeated side step", text)
                for text in self._repeated_side_steps()
                if text not in self._forgiven
            ),
            *(
                ("broken contract", text)
                for stand_in in self._accounts.stand_ins.values()
                for text in stand_in.violations
            ),
            *(
                ("unforeseen error", kind)
                for kind in {alert.kind for record in records for alert in record.alerts}
                if kind.startswith("stuck:")
            ),
        ]
        self._count(verdict, records)
        return verdict

    def _count(self, verdict, records):
        sent = {(each.story, each.kind) for each in self._accounts.uploads}
        held = {}
        for record in records:
            held |= record.resolved
            verdict.alerts.update(alert.kind.partition(":")[0] for alert in record.alerts)
            for story, kind, post in record.posts():
                if post.last_send and (post.ticket or post.state == "failed"):
                    sent.add((story, kind))
        for _, kind, post in records[-1].posts():
            verdict.posts[f"{kind}: {post.state}"] += 1
        for record in records:
            for story, kind, post in record.posts():
                # With a lost ledger, a look that was still to come never did.
                real = self._accounts.of(kind, story)
                if _held_for_a_fault(post) and not self._a_look_could_settle(kind, post, real):
                    held[post.run_id, kind] = bool(real)
        verdict.sent.update(kind for _, kind in sent)
        unclear = set().union(*(record.unclear for record in records))
        for (run_id, kind), existed in held.items():
            counts = verdict.held if (run_id, kind) in unclear else verdict.held_by_crashes
            counts[f"{kind}: {'posted' if existed else 'not posted'}"] += 1

    def _duplicates(self, records):
        for kind, story in dict.fromkeys(
            (each.kind, each.story) for each in self._accounts.uploads
        ):
            real = self._accounts.of(kind, story)
            if kind == "discord":
                # Two pipelines may each announce a story's posts, but never the same post.
                links = [link for each in real for link in re.findall(r"http\S+", each.post.title)]
                twice = len(real) > len(self._wishes.offered[story]) or len({*links}) < len(links)
            else:
                # Only a ledger that has forgotten a failed upload may make another.
                twice = sum(not each.dead for each in real) > 1 or any(
                    len({*real} & self._made_by(record)) > 1 for record in records
                )
            if twice:
                yield "duplicate", f"{story} has {len(real)} posts on {kind}"

    def _unrecorded(self, records):
        recorded = set().union(*map(self._recorded, records))
        in_doubt = {
            (story, kind)
            for record in records
            for story, kind, post in record.posts()
            if post.in_doubt_since and (post.state == "held" or record is not records[-1])
        }
        for upload in self._accounts.uploads:
            if upload not in recorded and (upload.story, upload.kind) not in in_doubt:
                yield "lost", f"{upload.story} is on {upload.kind}, but neither recorded nor held"

    def _misreported(self, record, others):
        alerts = {(each.run_id, each.destination, each.kind) for each in record.open_alerts}
        published = {
            post.receipt.remote_id
            for other in others
            for *_, post in other.posts()
            if post.state == "published"
        }
        for run in record.runs:
            if run.state in ("failed", "skipped", "rejected") and not run.reason:
                yield "lost", f"{run.id} is {run.state}, with no reason"
        for story, kind, post in record.posts():
            own = self._named_by(story, kind, post)
            visible = own and own.post.visible
            wrongs = {
                "does not exist": post.receipt and not own,
                "cannot be seen": post.live
                and own
                and not (visible or post.receipt.earlier or own in self._wishes.hidden),
                "is public": post.state == "cancelled" and visible and own.id not in published,
                "has no alert": post.state in ("held", "failed", "expired")
                and (post.run_id, post.destination, post.state) not in alerts,
                "has no reason": post.state != "published"
                and not post.reason
                and not (post.announcement and post.state == "queued" and not post.due),
                "should wait for a sign-in": post.state.abandoned and "onetake auth" in post.reason,
            }
            yield from (("lost", f"{_shown(post)}, but {text}") for text in wrongs if wrongs[text])

    def _unwanted(self, upload, claims):
        wishes, story, subject = self._wishes, upload.story, f"{upload.title} on {upload.kind}"
        pipelines = wishes.offered.get(story)
        if not pipelines:
            yield "unasked", f"{subject} was never asked of its channel"
        prepared = upload.content and not story.startswith(CLIP)
        if prepared and not self._studio.is_video_of(upload.title, upload.content):
            yield "wrong video", f"{subject} has other bytes"
        if not upload.shown:
            return
        if story in wishes.private or (story.startswith(TRIAL) and upload.kind == "youtube"):
            yield "made public", f"{subject} was to be private"
        if upload.shown[-1] > wishes.hidden.get(upload, math.inf):
            yield "made public", f"{subject} was hidden, and was shown again"
        if story.startswith(TRIAL) or upload.kind == "discord":
            return
        # A step that begins after a save must follow it. One that had begun cannot.
        shown, staged = upload.shown[0], upload.kind == "youtube"
        settings = wishes.in_force(upload.landed if staged else _begun(upload, claims), shown)
        if staged and all(each.private for each in settings):
            yield "replaced settings", f"{subject} went public under privacy = private"
        asked = EDITED in upload.title or all(pipelines == each.needs_approval for each in settings)
        if asked and shown < wishes.approved.get(upload.title, math.inf):
            yield "unapproved", f"{subject} went out before anyone approved it"

    def _ungated(self, record, claims):
        """Sends that a pause, a cancellation or a cap should have stopped."""
        for ban in record.bans:
            for send in record.sends:
                if ban.covers(send.run_id, kind_of(send.destination), send.claimed_at.timestamp()):
                    yield f"sent while {ban.why}", f"{send.run_id} on {send.destination}"
        known = {
            upload
            for story, kind, post in record.posts()
            if (upload := self._named_by(story, kind, post)) and not post.receipt.earlier
        }
        counts = Counter()
        for upload in self._accounts.uploads:
            counts[upload.kind] += upload in known
            if upload not in known or upload.begun < record.since or upload.story.startswith(TRIAL):
                continue
            subject = f"{upload.story} on {upload.kind}"
            span = _begun(upload, claims), upload.landed
            cap = max(each.caps.get(upload.kind, math.inf) for each in self._wishes.in_force(*span))
            # An announcement's first request is its send, which may have left before the change.
            if upload.kind == "discord":
                continue
            if counts[upload.kind] > cap:
                yield "over the cap", f"{subject} is post {counts[upload.kind]} of {cap}"
            for ban in record.bans:
                if all(ban.covers(None, upload.kind, at) for at in span):
                    yield f"sent while {ban.why}", f"{subject}, by the platform's record"

    def _token_races(self):
        """A spent token came again, though no fault, crash or other channel came between."""
        spent = {}
        for each in self._accounts.refreshes:
            if each.granted:
                spent[each.token] = each.at
            elif (first := spent.pop(each.token, None)) and not any(
                since < each.at and until > first for since, until in self._upsets
            ):
                yield "token race", f"X's token came again after {each.at - first:.1f} s"

    def _repeated_side_steps(self):
        youtube = self._accounts.youtube
        listed = Counter(youtube.playlists[youtube.playlist_id]["videos"])
        for video in youtube.posts:
            if listed[video.id] > 1:
                yield f"{video.title} is in its playlist {listed[video.id]} times"
            if len(video.captions) > 1:
                yield f"{video.title} has {len(video.captions)} caption tracks"

    def _recorded(self, record):
        return {self._named_by(*each) for each in record.posts()} - {None}

    def _made_by(self, record):
        return {
            each for each in self._recorded(record) if record.since < each.landed < record.until
        }

    def _named_by(self, story, kind, post):
        """The story's upload that the post's receipt names."""
        if not post.receipt:
            return None
        real, remote_id = self._accounts.of(kind, story), post.receipt.remote_id
        # Where Instagram's listing failed, the container's ID stands in for the post's.
        if (
            container := self._accounts.instagram.containers.get(remote_id)
        ) and container.published:
            return next((each for each in real if each.content is container.video), None)
        return next((each for each in real if each.id == remote_id), None)

    def _a_look_could_settle(self, kind, post, real):
        if kind == "youtube":
            # A session says what it has, unless it has expired or ended in a refusal.
            label = post.ticket["label"]
            sessions = [
                v for v in self._accounts.youtube.videos if label in v.file_name and v.content
            ]
            return any(not v.expired_status and not v.final_reply for v in sessions[-1:]) or any(
                v.complete and (v.upload_status == "processed" or not v.expired_status)
                for v in sessions
            )
        if kind == "instagram":
            return True
        # Absence proves nothing on X, and on the others only for a while.
        return bool(real)


def _claims(records):
    """When each send was claimed, by story and platform."""
    claims = defaultdict(list)
    for record in records:
        stories = {post.run_id: story for story, _, post in record.posts()}
        for send in record.sends:
            subject = stories.get(send.run_id), kind_of(send.destination)
            claims[subject].append(send.claimed_at.timestamp())
    return claims


def _begun(upload, claims):
    """Nothing can stop a request between its claim and its arrival."""
    earlier = (at for at in claims[upload.story, upload.kind] if at < upload.landed)
    return min(upload.begun, max(earlier, default=math.inf))


def _held_for_a_fault(post):
    """A send got no clear reply. Other holds come of a restore, or of a post that was found."""
    return post.state == "held" and post.in_doubt_since and post.ticket


def _shown(post):
    return f"{post.run_id} on {post.destination} is {post.state} ({post.reason})"
