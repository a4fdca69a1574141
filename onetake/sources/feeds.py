"""Reads RSS and Atom into plain text."""

import io
import re
from calendar import timegm
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from typing import Any
from xml.etree import ElementTree

import feedparser

from onetake.model.errors import InputError
from onetake.sources.document import Document
from onetake.sources.feed_xml import mended_xml
from onetake.sources.markup import html_blocks, html_text
from onetake.sources.prose import tidy

_TRENDS = "https://trends.google.com/trending/rss"
_LINK = re.compile(r"https?://[^\s<>\"]{1,500}")
_BOILERPLATE = re.compile(
    r"submitted by /?u/.*|^The post .{1,300} (appeared first|first appeared) on .*|"
    r"^((Article|Comments) URL|Points|# Comments): .*|^Comments$|"
    r"\b(Continue reading|Read more|Read the full (story|article))\W{0,5}$|\[(…|\.\.\.)\]$"
)
_USER_NAME = re.compile(r"(?<![\w/])/?u/[\w-]{3,}")
_REDDIT_LISTING = re.compile(r"(newest submissions|top scoring links) : .*")


@dataclass(frozen=True)
class Story:
    headline: str
    text: str
    link: str
    published: datetime | None
    credit: str


def read_feed(document: Document) -> list[Story]:
    xml = mended_xml(document)
    # Given a string, or even bare bytes, feedparser would open it as an address or a path.
    content = io.BytesIO(xml.encode())
    feed = feedparser.parse(content, sanitize_html=False, resolve_relative_uris=False)
    if not feed.get("version"):
        raise InputError(f"{document.name}: not RSS or Atom. Give the feed itself.")
    stories = [_story(entry, feed.feed) for entry in feed.entries]
    if _TRENDS in feed.namespaces.values():
        stories = _with_related_news(stories, xml, document.name)
    return [story for story in stories if story.headline]


def _story(entry: Any, channel: Any) -> Story:
    headline = _plain(entry.get("title_detail"))
    summary = entry.get("summary_detail") or entry.get("content", [None])[0]
    publisher = tidy(entry.get("source", {}).get("title", ""))
    link = entry.get("link", "")
    return Story(
        # Aggregators append the publisher, which would make one story look like several.
        headline=headline.removesuffix(f" - {publisher}"),
        text=_summary(summary, headline),
        link="" if link == channel.get("link") else _web_link(link),
        published=_time_of(entry),
        credit=publisher or _REDDIT_LISTING.sub("Reddit", _plain(channel.get("title_detail"))),
    )


def _time_of(entry: Any) -> datetime | None:
    parts = entry.get("published_parsed") or dict(entry).get("updated_parsed")
    return datetime.fromtimestamp(timegm(parts), UTC) if parts and 1 < parts[0] < 9999 else None


def _with_related_news(stories: list[Story], xml: str, name: str) -> list[Story]:
    """Gives each search term the headlines of all its news. feedparser keeps only the last."""
    try:
        items = ElementTree.fromstring(xml).findall("channel/item")
    except ElementTree.ParseError as error:
        raise InputError(f"{name}: malformed XML ({error}). Check the feed.") from None
    trends = []
    for story, item in zip(stories, items, strict=False):
        titles = (each.text or "" for each in item.iter(f"{{{_TRENDS}}}news_item_title"))
        text = " ".join(
            each if each[-1] in ".!?" else f"{each}." for each in map(html_text, titles) if each
        )
        link = _web_link(item.findtext(f".//{{{_TRENDS}}}news_item_url", "").strip())
        trends.append(replace(story, text=text, link=link, credit="Google Trends"))
    return trends


def _web_link(link: str) -> str:
    return link if _LINK.fullmatch(link) else ""


def _plain(detail: Any) -> str:
    if not detail:
        return ""
    return tidy(detail.value) if detail.type == "text/plain" else html_text(detail.value)


def _summary(detail: Any, headline: str) -> str:
    """Without what publishing systems add: lists of links, bylines and invitations to read on."""
    if not detail:
        return ""
    if detail.type == "text/plain":
        blocks = [tidy(detail.value)]
    else:
        blocks = [block.text for block in html_blocks(detail.value) if not block.is_links]
    text = " ".join(filter(None, (_BOILERPLATE.sub("", block).strip() for block in blocks)))
    return "" if text == headline else _USER_NAME.sub("a user", text)
