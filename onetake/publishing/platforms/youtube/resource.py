"""A video's metadata and its destination's defaults, as YouTube's video resource."""

from datetime import UTC, datetime, timedelta

from onetake.model.metadata import Metadata, Privacy
from onetake.publishing.platforms.http import Json
from onetake.publishing.platforms.youtube.settings import YouTubeSection

_BY_RESTRICTION: tuple[Privacy, ...] = ("public", "unlisted", "private")


def watch_url(video_id: str) -> str:
    return f"https://www.youtube.com/watch?v={video_id}"


def final_privacy(metadata: Metadata, section: YouTubeSection) -> Privacy:
    return max(metadata.privacy or "public", section.privacy, key=_BY_RESTRICTION.index)


def language_of(metadata: Metadata, section: YouTubeSection) -> str | None:
    return metadata.language or section.language


def status_part(metadata: Metadata, section: YouTubeSection, privacy: Privacy) -> Json:
    """Has every field, because an update resets those that it leaves out."""
    for_kids, synthetic = metadata.made_for_kids, metadata.synthetic_media
    return {
        "privacyStatus": privacy,
        "license": metadata.license or "youtube",
        "embeddable": metadata.embeddable is not False,
        "publicStatsViewable": metadata.public_stats_viewable is not False,
        "selfDeclaredMadeForKids": section.made_for_kids if for_kids is None else for_kids,
        "containsSyntheticMedia": section.synthetic_media if synthetic is None else synthetic,
    }


def new_video(metadata: Metadata, section: YouTubeSection, label: str) -> Json:
    """Private and unscheduled, so that an upload which nobody releases is never seen."""
    tags = (*metadata.tags, label)
    if section.limits.violations(metadata.title, metadata.description, tags):
        # The user's tags come first. The file name carries the label too.
        tags = metadata.tags
    snippet = {
        "title": metadata.title,
        "description": metadata.description,
        "tags": tags,
        "categoryId": metadata.category_id or section.category_id,
    }
    if language := language_of(metadata, section):
        snippet |= {"defaultLanguage": language, "defaultAudioLanguage": language}
    video: Json = {"snippet": snippet, "status": status_part(metadata, section, "private")}
    if final_privacy(metadata, section) != "private":
        video["status"] |= _mark(metadata)
    if metadata.recording_date:
        video["recordingDetails"] = {"recordingDate": f"{metadata.recording_date}T00:00:00Z"}
    if metadata.localizations:
        video["localizations"] = {
            code: {"title": text.title or metadata.title, "description": text.description}
            for code, text in metadata.localizations.items()
        }
    return video


def is_marked(status: Json, metadata: Metadata) -> bool:
    """Whether the upload still has the mark that a release removes."""
    return _mark(metadata).items() <= status.items()


def _mark(metadata: Metadata) -> Json:
    """One of two options is on and one is off, in a way that the released video will not have.

    Hiding a video cannot bring that back: Studio keeps both options, and the API turns both off.
    """
    swap = metadata.embeddable is not False and metadata.public_stats_viewable is False
    return {"embeddable": not swap, "publicStatsViewable": swap}


def is_released(video: Json) -> bool:
    return video["status"]["privacyStatus"] != "private" or "publishAt" in video["status"]


def age_of(video: Json) -> timedelta:
    return datetime.now(UTC) - datetime.fromisoformat(video["snippet"]["publishedAt"])


def poll_wait(video: Json, section: YouTubeSection) -> timedelta:
    """Widens with age, so that stalled processing does not drain the quota."""
    return max(section.poll_interval, min(age_of(video) / 10, timedelta(minutes=10)))
