"""What is said about a video when it is published."""

import re
from collections.abc import Iterable, Sequence
from datetime import date, datetime
from typing import Literal, Self

from pydantic import AwareDatetime

from onetake.model.value import Value

Privacy = Literal["public", "unlisted", "private"]

_SURROGATE = re.compile(r"[\ud800-\udfff]")


class Localization(Value):
    title: str = ""
    description: str = ""


class Metadata(Value):
    """Each platform uses the fields that it has. None leaves a choice to the destination."""

    title: str
    description: str = ""
    tags: tuple[str, ...] = ()
    category_id: str | None = None
    privacy: Privacy | None = None
    """What the video is once any embargo has passed."""
    publish_at: AwareDatetime | None = None
    """An embargo: the video is seen nowhere before this."""
    missed_release: AwareDatetime | None = None
    """It was to be private until this time, which had passed when it was taken in."""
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

    @property
    def warning(self) -> str | None:
        if self.missed_release is None:
            return None
        missed = f"{self.missed_release:%Y-%m-%d %H:%M %Z}"
        return f"It stays private: its publishAt, {missed}, had passed when it was taken in."

    def released(self) -> Self:
        """As if it had been taken in before the release time that it missed."""
        changes = {"privacy": "public", "publish_at": self.missed_release, "missed_release": None}
        return self.model_copy(update=changes)

    def embargoed(self, now: datetime) -> bool:
        return self.publish_at is not None and self.publish_at > now


MAX_TITLE_CHARACTERS = 100
"""The longest title that onetake's own writers make."""


class Limits(Value):
    """The text that a destination takes. The defaults are onetake's own, and apply everywhere."""

    title_characters: int = 1000
    description_bytes: int = 100_000
    tag_characters: int = 10_000
    """For all tags together, with a comma between two and quotes around one that has a space."""
    forbidden: str = ""
    """Characters that no field may hold."""

    @classmethod
    def strictest(cls, limits: Iterable["Limits"]) -> Self:
        every = [Limits(), *limits]
        return cls(
            title_characters=min(each.title_characters for each in every),
            description_bytes=min(each.description_bytes for each in every),
            tag_characters=min(each.tag_characters for each in every),
            forbidden="".join(sorted({sign for each in every for sign in each.forbidden})),
        )

    @property
    def summary(self) -> str:
        """For a writer."""
        sizes = (
            f"The title may have {self.title_characters} characters, the description "
            f"{self.description_bytes} bytes, and the tags {self.tag_characters} characters."
        )
        return (
            f"{sizes} None may contain {' or '.join(self.forbidden)}." if self.forbidden else sizes
        )

    def violations(self, title: str, description: str, tags: Sequence[str]) -> list[str]:
        """Each starts with the name of its field."""
        texts = {"title": title, "description": description, "tags": "".join(tags)}
        # Python gives the bytes of an argument that is not UTF-8 as surrogates.
        if broken := [field for field, text in texts.items() if _SURROGATE.search(text)]:
            return [f"{field} is not UTF-8 text" for field in broken]
        found = [] if title.strip() else ["title is empty"]
        all_tags = ",".join(f'"{tag}"' if " " in tag else tag for tag in tags)
        for wording, size, limit in (
            ("title has {} characters", len(title), self.title_characters),
            ("description has {} bytes", len(description.encode()), self.description_bytes),
            ("tags take {} characters", len(all_tags), self.tag_characters),
        ):
            if size > limit:
                found.append(f"{wording.format(size)}; the limit is {limit}")
        for field, text in texts.items():
            if any(sign in text for sign in self.forbidden):
                found.append(f"{field} may not contain {' or '.join(self.forbidden)}")
        return found
