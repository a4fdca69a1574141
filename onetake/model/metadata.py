"""What is said about a video when it is published."""

from datetime import date, datetime
from typing import Literal

from pydantic import AwareDatetime

from onetake.model.value import Value

Privacy = Literal["public", "unlisted", "private"]


class Localization(Value):
    title: str = ""
    description: str = ""


class Metadata(Value):
    """YouTube's vocabulary, which other platforms convert. None leaves it to the destination."""

    title: str
    description: str = ""
    tags: tuple[str, ...] = ()
    category_id: str | None = None
    privacy: Privacy | None = None
    """What the video is once any embargo has passed."""
    publish_at: AwareDatetime | None = None
    """An embargo: the video is seen nowhere before this."""
    language: str | None = None
    license: Literal["youtube", "creativeCommon"] | None = None
    embeddable: bool | None = None
    public_stats_viewable: bool | None = None
    made_for_kids: bool | None = None
    synthetic_media: bool | None = None
    recording_date: date | None = None
    playlist_ids: tuple[str, ...] = ()
    playlist_titles: tuple[str, ...] = ()
    localizations: dict[str, Localization] = {}

    @property
    def restricted(self) -> bool:
        return self.privacy in ("private", "unlisted")

    def embargoed(self, now: datetime) -> bool:
        return self.publish_at is not None and self.publish_at > now


MAX_TITLE_CHARACTERS = 100
MAX_DESCRIPTION_BYTES = 5000
MAX_TAG_CHARACTERS = 500


def limit_violations(title: str, description: str, tags: tuple[str, ...]) -> list[str]:
    """Why YouTube would refuse this text, each naming its field."""
    found = []
    if not title.strip():
        found.append("title is empty")
    if len(title) > MAX_TITLE_CHARACTERS:
        found.append(f"title has {len(title)} characters; the limit is {MAX_TITLE_CHARACTERS}")
    if (size := len(description.encode())) > MAX_DESCRIPTION_BYTES:
        found.append(f"description has {size} bytes; the limit is {MAX_DESCRIPTION_BYTES}")
    # YouTube counts the commas between tags, and quotes around a tag with a space.
    tag_size = len(",".join(f'"{tag}"' if " " in tag else tag for tag in tags))
    if tag_size > MAX_TAG_CHARACTERS:
        found.append(f"tags take {tag_size} characters; the limit is {MAX_TAG_CHARACTERS}")
    for field, text in (("title", title), ("description", description), ("tags", "".join(tags))):
        if "<" in text or ">" in text:
            found.append(f"{field} may not contain < or >")
    return found
