"""Likes. Bluesky counts no views."""

from collections.abc import Sequence
from datetime import date

from onetake.model.results import Results
from onetake.publishing.platforms.bluesky.api import BlueskyApi
from onetake.publishing.platforms.bluesky.record import POSTS
from onetake.publishing.platforms.bluesky.settings import BlueskySection

_PAGE_SIZE = 25


class BlueskyResults:
    def __init__(self, section: BlueskySection) -> None:
        self._api = BlueskyApi(section)

    def collect(self, video_ids: Sequence[str], since: date) -> dict[str, Results]:
        # An ID that a person gave may name the account by its handle, which this call refuses.
        did = self._api.session().did
        uris = {each: f"at://{did}/{POSTS}/{each.rpartition('/')[2]}" for each in video_ids}
        wanted, likes = list(uris.values()), {}
        for start in range(0, len(wanted), _PAGE_SIZE):
            query = {"uris": wanted[start : start + _PAGE_SIZE]}
            for post in self._api.as_owner("app.bsky.feed.getPosts", params=query)["posts"]:
                likes[post["uri"]] = post.get("likeCount")
        return {each: Results(likes=likes.get(uri)) for each, uri in uris.items()}
