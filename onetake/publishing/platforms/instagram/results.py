"""Views and likes, one request for each Reel."""

from collections.abc import Sequence
from datetime import date

from onetake.model.publishing import Refused
from onetake.model.results import Results
from onetake.model.tokens import TokenStore
from onetake.publishing.platforms.instagram.api import InstagramApi
from onetake.publishing.platforms.instagram.errors import NotFound
from onetake.publishing.platforms.instagram.settings import InstagramSection


class InstagramResults:
    def __init__(self, section: InstagramSection, store: TokenStore) -> None:
        self._api = InstagramApi(section, store)

    def collect(self, video_ids: Sequence[str], since: date) -> dict[str, Results]:
        return {each: self._results(each) if each.isdecimal() else Results() for each in video_ids}

    def _results(self, media_id: str) -> Results:
        try:
            metrics = self._api.get(f"{media_id}/insights", metric="views,likes")["data"]
        except (NotFound, Refused):
            # It was deleted, or is known only by its container's ID.
            return Results()
        figures = {each["name"]: each["values"][0]["value"] for each in metrics if each["values"]}
        return Results(views=figures.get("views"), likes=figures.get("likes"))
