"""X's steps in the claim protocol."""

import re
from collections.abc import Callable, Sequence
from dataclasses import replace
from datetime import datetime, timedelta
from itertools import islice

from onetake.model.errors import InputError, TransientError
from onetake.model.publishing import (
    Payload,
    Publisher,
    Receipt,
    RecentPost,
    Refused,
    Sighting,
    Ticket,
)
from onetake.model.tokens import Tokens, TokenStore
from onetake.publishing.platforms.uploading import Uploading
from onetake.publishing.platforms.video import examine
from onetake.publishing.platforms.x.api import XApi
from onetake.publishing.platforms.x.credentials import Credentials
from onetake.publishing.platforms.x.errors import OLD_KEYS_END, MediaGone
from onetake.publishing.platforms.x.settings import XSection
from onetake.publishing.platforms.x.text import compose
from onetake.publishing.platforms.x.upload import MAX_UPLOADS, VIDEO, Progress, Upload, Uploader

_CLOCK_MARGIN = timedelta(minutes=10)
_MOST_LISTED = 300
"""X charges for each post that it lists."""
_ID_OR_ADDRESS = re.compile(
    r"(?:(?:https?://)?(?:\w+\.)?(?:x|twitter)\.com/[\w/]+/status/)?([0-9]{1,19})(?:[/?#].*)?",
    re.IGNORECASE,
)


class XPublisher(Publisher):
    can_delete = True

    def __init__(self, section: XSection, store: TokenStore) -> None:
        self._section = section
        self._store = store
        self._credentials = Credentials(section, store)
        self._old_keys_account: str | None = None
        self._for_commit: Tokens | None = None

    def account(self) -> str:
        return f"x:{self._own_id()}"

    def recent_posts(self, since: datetime) -> Sequence[RecentPost]:
        with self._api() as api:
            posts = islice(api.timeline(self._own_id(), since), _MOST_LISTED)
            return [
                RecentPost(
                    remote_id=post.id,
                    url=_receipt(post.id).url,
                    posted_at=post.created_at,
                    text=post.text,
                )
                for post in posts
            ]

    def wording(self, payload: Payload) -> str:
        return compose(payload.metadata, links=self._section.links, hashtags=self._section.hashtags)

    def check(self, payload: Payload) -> None:
        examine(payload.video, VIDEO)

    def prepare(
        self, payload: Payload, ticket: Ticket | None, keep: Callable[[Ticket], None]
    ) -> Ticket:
        account_id, earlier = self._own_id(), Progress.model_validate(ticket or {})
        progress = earlier if earlier.account_id == account_id else Progress(account_id=account_id)
        progress = progress.model_copy(update={"text": self.wording(payload)})
        rules = replace(VIDEO, max_resolution=self._section.max_resolution)
        work = Uploading(progress, keep, self._section, rules)
        with self._api() as api:
            ready = Uploader(api, work).ready(payload.video)
        # A claim has a deadline, so `commit` waits for neither the ledger nor a refresh.
        self._for_commit = self._credentials.current()
        if self._own_id() != account_id:
            raise TransientError("Another account was signed in during the upload.")
        return ready

    def commit(self, payload: Payload, ticket: Ticket) -> Receipt:
        progress, upload = _ready(ticket)
        made_with_ai = bool(payload.metadata.synthetic_media)
        try:
            with XApi(self._section, self._credentials, self._for_commit, repeatable=False) as api:
                post = api.post(progress.text, upload.media_id, made_with_ai=made_with_ai)
        except MediaGone as error:
            if progress.uploads >= MAX_UPLOADS and upload.offers == 1:
                raise Refused(f"{error} New uploads did not help. Export it again.") from None
            raise
        return _receipt(post.id)

    def look_up(self, payload: Payload, ticket: Ticket, since: datetime) -> Receipt | Sighting:
        progress, upload = _ready(ticket)
        wanted = _without_prefix(upload.media_key)
        with self._api() as api:
            for post in api.timeline(progress.account_id, since - _CLOCK_MARGIN):
                if wanted in map(_without_prefix, post.attachments.media_keys):
                    return _receipt(post.id)
        return Sighting.NOT_SEEN

    def identify(self, remote_id: str) -> Receipt:
        match = _ID_OR_ADDRESS.fullmatch(remote_id.strip())
        if not match:
            raise InputError(
                "That is not a post on X. Give its address, or the number after /status/ in it."
            )
        return _receipt(match[1])

    def confirm(self, receipt: Receipt, ticket: Ticket | None) -> Receipt | None:
        with self._api() as api:
            return receipt if api.author_of(receipt.remote_id) == self._own_id() else None

    def diagnose(self) -> str:
        with self._api() as api:
            found = f"posts as @{api.account().username}"
        return found if api.tokens else f"{found}, with the old four keys. {OLD_KEYS_END}"

    def delete(self, receipt: Receipt) -> None:
        with self._api() as api:
            api.delete(receipt.remote_id)

    def _api(self) -> XApi:
        return XApi(self._section, self._credentials, self._credentials.current(), repeatable=True)

    def _own_id(self) -> str:
        """X charges for this call, so it is made once."""
        grant = self._store.read()
        if known := grant.account if grant else self._old_keys_account:
            return known
        with self._api() as api:
            account_id = api.account().id
        if api.tokens:
            self._store.identify(api.tokens, account_id)
        else:
            self._old_keys_account = account_id
        return account_id


def _receipt(post_id: str) -> Receipt:
    return Receipt(remote_id=post_id, url=f"https://x.com/i/status/{post_id}")


def _ready(ticket: Ticket) -> tuple[Progress, Upload]:
    return Progress.model_validate(ticket), Upload.model_validate(ticket["upload"])


def _without_prefix(media_key: str) -> str:
    """One video's key can have one prefix on upload and another in a timeline."""
    return media_key.rpartition("_")[2]
