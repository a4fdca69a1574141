"""Bluesky's steps in the claim protocol.

A run's post has one key, and a key holds one record, so a repeated write makes no second post.
But a deleted post looks like one that never arrived. So a write is repeated only within an hour.
"""

import re
from collections.abc import Callable, Sequence
from contextlib import suppress
from datetime import UTC, datetime, timedelta

from onetake.model.errors import InputError, TransientError
from onetake.model.publishing import (
    OutcomeUnknown,
    Payload,
    Publisher,
    Receipt,
    RecentPost,
    Refused,
    Sighting,
    Ticket,
)
from onetake.publishing.platforms.bluesky.api import BlueskyApi
from onetake.publishing.platforms.bluesky.record import (
    POSTS,
    compose,
    post_record,
    record_key,
    same_post,
)
from onetake.publishing.platforms.bluesky.settings import BlueskySection
from onetake.publishing.platforms.bluesky.upload import VIDEO, Progress, Uploader, require_room
from onetake.publishing.platforms.http import Json
from onetake.publishing.platforms.uploading import Uploading
from onetake.publishing.platforms.video import examine

REPEAT_WITHIN = timedelta(hours=1)

_PAGE_SIZE, _MAX_PAGES = 100, 3
_ADDRESS = re.compile(
    r"(?:at://|(?:https?://)?bsky\.app/profile/)([\w.:%-]+)/(?:app\.bsky\.feed\.)?post/"
    r"([2-7a-z]{13})(?:[/?#].*)?"
)


class BlueskyPublisher(Publisher):
    can_delete = True

    def __init__(self, section: BlueskySection) -> None:
        self._section = section
        self._api = BlueskyApi(section)

    def account(self) -> str:
        return f"bluesky:{self._api.session().did}"

    def recent_posts(self, since: datetime) -> Sequence[RecentPost]:
        """Records come by key, so ours come after newer posts. Their keys protect them anyway."""
        session, found = self._api.session(), []
        query: Json = {"repo": session.did, "collection": POSTS, "limit": _PAGE_SIZE}
        for _ in range(_MAX_PAGES):
            page = self._api.call(session.server, "com.atproto.repo.listRecords", params=query)
            for each in page["records"]:
                post, receipt = each["value"], _receipt(session.did, _key_of(each["uri"]))
                # Any app can write a record, and the server may not have checked it.
                with suppress(KeyError, TypeError, ValueError):
                    if (posted_at := datetime.fromisoformat(post["createdAt"])) >= since:
                        names = receipt.model_dump(include={"remote_id", "url"})
                        found.append(RecentPost(**names, posted_at=posted_at, text=post["text"]))
            if len(page["records"]) < _PAGE_SIZE or "cursor" not in page:
                break
            query["cursor"] = page["cursor"]
        return found

    def wording(self, payload: Payload) -> str:
        return compose(payload.metadata, hashtags=self._section.hashtags)

    def check(self, payload: Payload) -> None:
        examine(payload.video, VIDEO)

    def prepare(
        self, payload: Payload, ticket: Ticket | None, keep: Callable[[Ticket], None]
    ) -> Ticket:
        session, earlier = self._api.session(), Progress.model_validate(ticket or {})
        progress = earlier if earlier.did == session.did else Progress()
        work = Uploading(progress, keep, self._section, VIDEO)
        work.update(did=session.did, server=session.server, key=record_key(payload.marker))
        blob, job = Uploader(self._api, self._section, work).processed(payload.video)
        record = post_record(payload.metadata, blob, job.size, hashtags=self._section.hashtags)
        return work.update(record=record, offers=work.progress.offers + 1)

    def commit(self, payload: Payload, ticket: Ticket) -> Receipt:
        progress = Progress.model_validate(ticket)
        # A pause or a rate limit can come between the look that allowed a repeat and this call.
        if not _may_write(progress):
            raise TransientError("The post was prepared over an hour ago, so it was not sent.")
        write = {
            "repo": progress.did,
            "collection": POSTS,
            "rkey": progress.key,
            "record": progress.record,
            # "Only if the key is free." Without it, the write replaces what is there.
            "swapRecord": None,
        }
        body = self._api.as_owner(
            "com.atproto.repo.putRecord",
            json=write,
            repeatable=False,
            allow=("InvalidSwap", "BlobNotFound"),
        )
        if body.get("error") == "BlobNotFound":
            raise TransientError("Bluesky no longer has the uploaded video.")
        if "uri" not in body:
            raise OutcomeUnknown("Bluesky may already have a post for this run.")
        return _receipt(progress.did, progress.key)

    def look_up(self, payload: Payload, ticket: Ticket, since: datetime) -> Receipt | Sighting:
        progress = Progress.model_validate(ticket)
        receipt = _receipt(progress.did, progress.key)
        found = self._read(progress.server, progress.did, progress.key)
        if found is None:
            return Sighting.RESUMABLE if _may_write(progress) else Sighting.NOT_SEEN
        if progress.record and same_post(found, progress.record):
            # Another time means that another ticket wrote it, as before a ledger was lost.
            return receipt.model_copy(update={"earlier": found != progress.record})
        raise Refused(
            f"{receipt.url} has this run's key, but other text or another video. Resolve this post "
            "with that address, or delete that one first."
        )

    def identify(self, remote_id: str) -> Receipt:
        match = _ADDRESS.fullmatch(remote_id.strip())
        if not match:
            raise InputError("That is not a post on Bluesky. Use Copy link to post, and give that.")
        return _receipt(match[1], match[2])

    def confirm(self, receipt: Receipt, ticket: Ticket | None) -> Receipt | None:
        session, key = self._api.session(), _key_of(receipt.remote_id)
        own = receipt.remote_id.split("/")[2].lower() in (session.did, session.handle)
        found = own and self._read(session.server, session.did, key)
        return _receipt(session.did, key) if found else None

    def delete(self, receipt: Receipt) -> None:
        key = _key_of(receipt.remote_id)
        record = {"repo": self._api.session().did, "collection": POSTS, "rkey": key}
        # The reply is empty if the record is gone already.
        self._api.as_owner("com.atproto.repo.deleteRecord", json=record, allow=(200,))

    def diagnose(self) -> str:
        require_room(self._api, self._section)
        return f"posts as @{self._api.session().handle}"

    def _read(self, server: str, did: str, key: str) -> Json | None:
        """Records are public, so this needs no session."""
        body = self._api.call(
            server,
            "com.atproto.repo.getRecord",
            params={"repo": did, "collection": POSTS, "rkey": key},
            allow=("RecordNotFound",),
        )
        return None if "error" in body else dict(body["value"])


def _may_write(progress: Progress) -> bool:
    """A record is dated just before its first claim, and stays as it is while that is in doubt."""
    assert progress.record
    return datetime.now(UTC) - datetime.fromisoformat(progress.record["createdAt"]) < REPEAT_WITHIN


def _key_of(uri: str) -> str:
    return uri.rpartition("/")[2]


def _receipt(account: str, key: str) -> Receipt:
    url = f"https://bsky.app/profile/{account}/post/{key}"
    return Receipt(remote_id=f"at://{account}/{POSTS}/{key}", url=url)
