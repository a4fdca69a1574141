"""Instagram's steps in the claim protocol.

Meta does not say what publishing a container twice does, so a publish in doubt is never repeated.
The container's status settles it: PUBLISHED at once, or EXPIRED a day later.
"""

import re
from collections.abc import Callable, Sequence
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from itertools import islice

from onetake.model.errors import InputError, OnetakeError, TransientError
from onetake.model.publishing import (
    OutcomeUnknown,
    Payload,
    Publisher,
    Receipt,
    RecentPost,
    Sighting,
    Ticket,
)
from onetake.model.results import RECENT
from onetake.model.tokens import TokenStore
from onetake.publishing.platforms.instagram.api import InstagramApi, Media
from onetake.publishing.platforms.instagram.caption import compose
from onetake.publishing.platforms.instagram.errors import NotFound
from onetake.publishing.platforms.instagram.settings import InstagramSection
from onetake.publishing.platforms.instagram.upload import VIDEO, Container, Progress, Uploader
from onetake.publishing.platforms.uploading import Uploading
from onetake.publishing.platforms.video import examine

_CLOCK_MARGIN = timedelta(minutes=2)
_LISTING_DELAY = timedelta(minutes=1)
"""How long a published Reel's address is waited for."""
_MOST_LISTED = 300
_ADDRESS = re.compile(
    r"(?:https?://)?(?:www\.)?instagram\.com/(?:[\w.]+/)?(?:reels?|p)/([\w-]+)(?:[/?#].*)?"
)


class InstagramPublisher(Publisher):
    def __init__(self, section: InstagramSection, store: TokenStore) -> None:
        self._section = section
        self._api = InstagramApi(section, store)

    def account(self) -> str:
        return f"instagram:{self._section.account_id}"

    def recent_posts(self, since: datetime) -> Sequence[RecentPost]:
        return [
            RecentPost(remote_id=it.id, url=it.permalink, posted_at=it.timestamp, text=it.caption)
            for it in islice(self._api.media_since(since), _MOST_LISTED)
        ]

    def wording(self, payload: Payload) -> str:
        return compose(payload.metadata, hashtags=self._section.hashtags)

    def check(self, payload: Payload) -> None:
        examine(payload.video, VIDEO)

    def prepare(
        self, payload: Payload, ticket: Ticket | None, keep: Callable[[Ticket], None]
    ) -> Ticket | Receipt:
        work = Uploading(Progress.model_validate(ticket or {}), keep, self._section, VIDEO)
        container, published = Uploader(self._api, self._section, work).processed(payload)
        return self._published(container, container.created_at) if published else work.update()

    def commit(self, payload: Payload, ticket: Ticket) -> Receipt:
        fields = {"creation_id": _container(ticket).id}
        reply = self._api.account("POST", "/media_publish", data=fields, publishing=True)
        if not isinstance(media_id := reply.get("id"), str):
            raise OutcomeUnknown("Instagram gave no ID for the post.")
        # The post is live, so no error may leave from here on.
        with suppress(Exception):
            url = self._api.get(media_id, fields="permalink")["permalink"]
            return Receipt(remote_id=media_id, url=url)
        return Receipt(remote_id=media_id)

    def look_up(self, payload: Payload, ticket: Ticket, since: datetime) -> Receipt | Sighting:
        container = _container(ticket)
        try:
            state = self._api.get(container.id, fields="status_code,status").get("status_code")
        except NotFound:
            return Sighting.NOT_SEEN
        if state == "PUBLISHED":
            return self._published(container, since)
        if state == "EXPIRED" and not self._candidates(container):
            return Sighting.ABSENT
        return Sighting.NOT_SEEN

    def identify(self, remote_id: str) -> Receipt:
        given = remote_id.strip()
        if re.fullmatch(r"[0-9]{1,25}", given):
            return Receipt(remote_id=given)
        if match := _ADDRESS.fullmatch(given):
            url = _address_of(match[1])
            return Receipt(remote_id=url, url=url)
        raise InputError("That is not a Reel. Use Copy link in Instagram, and give that.")

    def confirm(self, receipt: Receipt, ticket: Ticket | None) -> Receipt | None:
        """A link does not hold the post's ID, so the account's posts are searched."""
        for media in self._api.media_since(datetime.now(UTC) - RECENT):
            link = _ADDRESS.fullmatch(media.permalink or "")
            if receipt.remote_id in (media.id, link and _address_of(link[1])):
                return Receipt(remote_id=media.id, url=media.permalink)
        return None

    def diagnose(self) -> str:
        account = self._api.account("GET", params={"fields": "username"})
        # This call needs the permission to publish.
        self._api.has_room()
        return f"posts as @{account.get('username')}"

    def _published(self, container: Container, since: datetime) -> Receipt:
        """A container does not name its post. Unless one post fits, its own ID stands in."""
        found = []
        with suppress(OnetakeError):
            found = self._candidates(container)
        # One with no caption may be anyone's.
        if len(found) == 1 and found[0].caption:
            return Receipt(remote_id=found[0].id, url=found[0].permalink)
        if not found and datetime.now(UTC) - since < _LISTING_DELAY:
            raise TransientError("Instagram has published the Reel, and does not list it yet.")
        return Receipt(remote_id=container.id)

    def _candidates(self, container: Container) -> list[Media]:
        """Posts that could be this container's. Instagram sometimes drops a caption."""
        listed = list(self._api.media_since(container.created_at - _CLOCK_MARGIN))
        same = [each for each in listed if each.caption.split() == container.caption.split()]
        return same or [each for each in listed if not each.caption]


def _address_of(code: str) -> str:
    return f"https://www.instagram.com/reel/{code}/"


def _container(ticket: Ticket) -> Container:
    return Container.model_validate(ticket["container"])
