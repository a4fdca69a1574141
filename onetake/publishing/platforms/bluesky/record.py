"""A post as Bluesky stores it: its key, its text, and the ranges that are links and hashtags."""

import hashlib
from datetime import UTC, datetime

import regex

from onetake.model.metadata import Metadata
from onetake.publishing.platforms.http import Json
from onetake.publishing.platforms.text import ADDRESS, TextRules, fit_text

POSTS = "app.bsky.feed.post"

_MAX_GRAPHEMES, _MAX_BYTES, _MAX_TAG, _MAX_ALT = 300, 3000, 64, 1000
_KEY_DIGITS = "234567abcdefghijklmnopqrstuvwxyz"
_KEY_EPOCH = int(datetime(2023, 1, 1, tzinfo=UTC).timestamp()) * 1_000_000 << 10
_HASHTAG = regex.compile(rf"(?<!\S)#(?=\w*\p{{L}})(\w{{1,{_MAX_TAG}}})(?!\w)")
_LANGUAGE = regex.compile(r"[a-z]{2,3}(?:-[A-Za-z0-9]{2,8})*")


def record_key(marker: str) -> str:
    """The same for every attempt at one run, even after the ledger is lost.

    A key must spell a time in microseconds and ten more bits. Ours fall between 2023 and 2025.
    """
    number = _KEY_EPOCH + int.from_bytes(hashlib.sha256(marker.encode()).digest()[:7])
    return "".join(_KEY_DIGITS[number >> shift & 31] for shift in range(60, -1, -5))


def compose(metadata: Metadata, *, hashtags: int) -> str:
    return fit_text(metadata, TextRules(fits=_fits, hashtags=hashtags))


def post_record(metadata: Metadata, blob: Json, size: tuple[int, int], *, hashtags: int) -> Json:
    text = compose(metadata, hashtags=hashtags)
    record: Json = {
        "$type": POSTS,
        "text": text,
        "createdAt": datetime.now(UTC).isoformat(timespec="milliseconds").replace("+00:00", "Z"),
        "embed": {
            "$type": "app.bsky.embed.video",
            "video": blob,
            "aspectRatio": {"width": size[0], "height": size[1]},
            "alt": metadata.title[:_MAX_ALT],
        },
    }
    if facets := _facets(text):
        record["facets"] = facets
    if _LANGUAGE.fullmatch(metadata.language or ""):
        record["langs"] = [metadata.language]
    return record


def same_post(one: Json, other: Json) -> bool:
    """Whether all is equal but the time. The video is named by its hash, so it is compared too."""
    return one | {"createdAt": None} == other | {"createdAt": None}


def _fits(text: str) -> bool:
    return len(text.encode()) <= _MAX_BYTES and len(regex.findall(r"\X", text)) <= _MAX_GRAPHEMES


def _facets(text: str) -> list[Json]:
    """Bluesky marks nothing by itself. We mark no mention, so no text can notify anyone."""
    found = []
    for link in ADDRESS.finditer(text):
        uri = link[0] if regex.match(r"(?i)https?://", link[0]) else f"https://{link[0]}"
        # An address that was cut short leads nowhere.
        if not uri.endswith("…"):
            found.append((link.span(), {"$type": "app.bsky.richtext.facet#link", "uri": uri}))
    links = [span for span, _ in found]
    for tag in _HASHTAG.finditer(text):
        if any(start < tag.end() and tag.start() < end for start, end in links):
            continue
        found.append((tag.span(), {"$type": "app.bsky.richtext.facet#tag", "tag": tag[1]}))
    return [
        {
            "index": {"byteStart": len(text[:start].encode()), "byteEnd": len(text[:end].encode())},
            "features": [feature],
        }
        for (start, end), feature in sorted(found, key=lambda each: each[0])
    ]
