"""Reads RSS and Atom into plain text."""

import io
import re
from calendar import timegm
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from html.parser import HTMLParser
from typing import Any
from xml.etree import ElementTree
from xml.sax import SAXParseException

import feedparser

from onetake.model.errors import InputError
from onetake.sources.document import Document
from onetake.sources.prose import tidy

_TRENDS = "https://trends.google.com/trending/rss"
_LINK = re.compile(r"https?://[^\s<>\"]{1,500}")
_INLINE = {"a", "abbr", "b", "code", "em", "i", "mark", "span", "strong", "sub", "sup", "u"}


@dataclass(frozen=True)
class Story:
    headline: str
    text: str
    link: str
    published: datetime | None
    credit: str


def read_feed(document: Document) -> list[Story]:
    content = document.content.lstrip()
    # Given a string, or even bare bytes, feedparser would open it as an address or a path.
    feed = feedparser.parse(io.BytesIO(content), sanitize_html=False, resolve_relative_uris=False)
    if isinstance(error := feed.get("bozo_exception"), SAXParseException):
        raise InputError(
            f"{document.name}, line {error.getLineNumber()}: malformed XML ({error.getMessage()}). "
            "Check that it is a whole RSS or Atom feed."
        )
    if not feed.get("version"):
        raise InputError(f"{document.name}: not RSS or Atom. Give the feed itself.")
    stories = [_story(entry, feed.feed) for entry in feed.entries]
    if _TRENDS in feed.namespaces.values():
        stories = _with_related_news(stories, document)
    return [story for story in stories if story.headline]


def _story(entry: Any, channel: Any) -> Story:
    headline = _plain(entry.get("title_detail"))
    text = _plain(entry.get("summary_detail") or entry.get("content", [None])[0])
    publisher = tidy(entry.get("source", {}).get("title", ""))
    link = entry.get("link", "")
    return Story(
        # Aggregators append the publisher, which would make one story look like several.
        headline=headline.removesuffix(f" - {publisher}"),
        # Hacker News gives a link to the comments in place of a summary.
        text="" if text == "Comments" else text,
        link="" if link == channel.get("link") else _web_link(link),
        published=_time_of(entry),
        credit=publisher or _plain(channel.get("title_detail")),
    )


def _time_of(entry: Any) -> datetime | None:
    parts = entry.get("published_parsed") or dict(entry).get("updated_parsed")
    return datetime.fromtimestamp(timegm(parts), UTC) if parts and 1 < parts[0] < 9999 else None


def _with_related_news(stories: list[Story], document: Document) -> list[Story]:
    """A trend is a bare search term. Its news says why, and feedparser keeps only the last."""
    try:
        items = ElementTree.fromstring(document.text().lstrip()).findall("channel/item")
    except ElementTree.ParseError as error:
        raise InputError(f"{document.name}: malformed XML ({error}). Check the feed.") from None
    trends = []
    for story, item in zip(stories, items, strict=False):
        titles = (each.text or "" for each in item.iter(f"{{{_TRENDS}}}news_item_title"))
        text = " ".join(
            each if each[-1] in ".!?" else f"{each}." for each in map(_strip_html, titles) if each
        )
        link = _web_link(item.findtext(f".//{{{_TRENDS}}}news_item_url", "").strip())
        trends.append(replace(story, text=text, link=link, credit="Google Trends"))
    return trends


def _web_link(link: str) -> str:
    return link if _LINK.fullmatch(link) else ""


def _plain(detail: Any) -> str:
    if not detail:
        return ""
    return tidy(detail.value) if detail.type == "text/plain" else _strip_html(detail.value)


def _strip_html(markup: str) -> str:
    parser = _VisibleText()
    # Marked sections are not HTML, and an unknown one makes the parser raise.
    parser.feed(markup.replace("<![", "<!"))
    parser.close()
    return tidy("".join(parser.parts))


class _VisibleText(HTMLParser):
    def __init__(self) -> None:
        super().__init__()
        self.parts: list[str] = []
        self._hidden = False

    def handle_starttag(self, tag: str, attrs: object) -> None:
        self.handle_endtag(tag)
        self._hidden = tag in ("script", "style")

    def handle_endtag(self, tag: str) -> None:
        self._hidden = False
        if tag not in _INLINE:
            self.parts.append(" ")

    def handle_data(self, data: str) -> None:
        if not self._hidden:
            self.parts.append(data)
