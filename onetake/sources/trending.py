"""`kind = "trending"`: the first story in a feed that is fresh, unused and not grim."""

import re
from collections import Counter
from datetime import UTC, date, datetime, time, timedelta
from functools import partial
from typing import TYPE_CHECKING, Annotated, Literal, NamedTuple, Self

from pydantic import StringConstraints, model_validator

from onetake.media.files import MEGABYTE
from onetake.model.errors import NothingToSay
from onetake.model.facts import Facts
from onetake.model.settings import BaseUrl, LocalPath, PositiveDuration, SecretUrl
from onetake.sources.document import built_in, load
from onetake.sources.options import MAX_TEXT, Encoding, Occasion, SourceBase, Words
from onetake.sources.prose import fingerprint, shorten, words_of

if TYPE_CHECKING:
    from onetake.sources.feeds import Story

_SIZE_LIMIT = 5 * MEGABYTE
_FEEDS = {
    "google-trends": ("Google Trends", "https://trends.google.com", "/trending/rss?geo={geo}"),
    "hacker-news": ("Hacker News", "https://news.ycombinator.com", "/rss"),
}
_LATELY = 14
# A story with no summary would last three seconds. If the feed has plenty, more headlines follow.
_PLENTY = 10
_MORE_HEADLINES = 4
_MARKED_WORDS = 32
_SAME_STORY = 0.65
# Hacker News's own posts speak as their author ("Show HN: I built…"). A year marks an old article.
_FORUM_POST = re.compile(r"^\w+ HN:|\(YC \w+\).* [Hh]iring\b|\((?:19|20)\d\d\)(?: \[\w+\])?$")
# Deliberately broad, since a feed has other stories and no person checks what is published.
# Crime is included because such stories name private people.
_GRIM = re.compile(
    r"\b(die[ds]?|dying|dead(ly)?|deaths?|kill(s|ed|ings?|ers?)?|fatal(ly|ity|ities)?|"
    r"murder\w*|homicides?|manslaughter|suicid\w+|overdos\w+|drown\w+|obituar\w+|funerals?|"
    r"mourn\w*|pass(es|ed) away|rip|in memoriam|traged\w+|tragic\w*|victims?|casualt\w+|"
    r"injured|wounded|hospitali[sz]ed|critical condition|bod(y|ies) (found|recovered)|"
    r"shootings?|shooter|gun(man|men|fire)|stabb\w+|bomb(s|ed|ings?|er)?|explosions?|"
    r"terror\w*|hostages?|massacres?|genocide|air ?strikes?|missiles?|"
    r"(?<!trade )(?<!price )(?<!bidding )war|famine|earthquakes?|quakes?|tsunami|hurricanes?|"
    r"tornado\w*|wildfires?|flood(s|ing)|landslides?|derail\w+|evacuat\w+|"
    r"(plane|jet|air|helicopter|car|bus|train) (crash\w*|accidents?)|"
    r"rap(e[ds]?|ists?)|assault\w*|abuse[ds]?|kidnap\w*|abduct\w+|amber alert|"
    r"missing (\w+ )?(person|child|girl|boy|teen\w*|woman|man|hiker|student)s?|"
    r"(goes|went|reported) missing|arrest(s|ed)?|charged with|sentenced|suspects?|mugshot|"
    r"(local|florida) (man|woman))\b"
)


class _Candidate(NamedTuple):
    story: "Story"
    marks: list[str]
    """Hashes that identify the story."""
    words: set[str]
    """Hashes of some of its words, which show a story that is much the same."""


class TrendingSource(SourceBase):
    kind: Literal["trending"]
    feed: Literal["google-trends", "hacker-news"] | None = None
    url: SecretUrl | None = None
    file: LocalPath | None = None
    geo: Annotated[str, StringConstraints(pattern=r"^[A-Za-z]{2}(-\w+)?$", to_upper=True)] = "US"
    base_url: BaseUrl | None = None
    max_age: PositiveDuration = timedelta(days=2)
    avoid: tuple[Words, ...] = ()
    encoding: Encoding | None = None

    @model_validator(mode="after")
    def _one_origin(self) -> Self:
        self.require_one("feed", "url", "file")
        if "geo" in self.model_fields_set and self.feed != "google-trends":
            raise ValueError('geo goes with feed = "google-trends"')
        if self.base_url and not self.feed:
            raise ValueError("base_url goes with feed; for your own feed, url is enough")
        return self

    def gather(self, occasion: Occasion) -> Facts:
        day, history = occasion.day, occasion.history
        name, stories = _read(self, occasion.language)
        spent = {
            mark
            for key in history.used + history.rejected
            if key.startswith("story:")
            for mark in key.split(":")[1:-1]
        }
        lately = [_unpack(key) for key in history.used[-_LATELY:] if key.startswith("story:")]
        links = Counter(story.link for story in stories)
        passed_over: Counter[str] = Counter()
        fit: list[_Candidate] = []
        for story in stories:
            # A story is known by its headline, or by a link that no other story has.
            marks = [fingerprint(story.headline)]
            marks += [fingerprint(story.link)] if story.link and links[story.link] == 1 else []
            words = _word_marks(f"{story.headline} {story.text}")
            if spent.intersection(marks) or any(_alike(words, each) for each in lately):
                passed_over["already used"] += 1
            elif not _is_fresh(story, day, self.max_age):
                passed_over[f"not current on {day}"] += 1
            elif self.feed == "hacker-news" and _FORUM_POST.search(story.headline):
                passed_over["not news"] += 1
            elif _is_unfit(story, self.avoid):
                passed_over["on a subject to avoid"] += 1
            else:
                fit.append(_Candidate(story, marks, words))
                spent.update(marks)
                lately.append(words)
                if fit[0].story.text or len(fit) == _PLENTY:
                    break
        if not fit:
            reasons = ", ".join(f"{count} {reason}" for reason, count in passed_over.items())
            raise NothingToSay(f"{name} has no story to tell: {reasons or 'the feed is empty'}.")
        return _facts(fit, day)


def _facts(fit: list[_Candidate], day: date) -> Facts:
    story, marks, words = fit[0]
    text = shorten(story.text, MAX_TEXT)
    if len(fit) == _PLENTY:
        text = "Also in the headlines:\n"
        for other, its_marks, _ in fit[1 : 1 + _MORE_HEADLINES]:
            by = f" ({other.credit})" if other.credit != story.credit else ""
            text += f"\n- {shorten(other.headline + by, 200)}"
            marks += its_marks
    return Facts(
        kind="story",
        key=":".join(["story", *marks, "-".join(sorted(words))]),
        date=min(day, story.published.date()) if story.published else day,
        headline=shorten(story.headline, 200),
        text=text,
        credit=shorten(story.credit, 80),
        link=story.link,
    )


def _word_marks(text: str) -> set[str]:
    """A sample of a story's words (MinHash). It goes in the key, since only keys are kept."""
    return _sample({fingerprint(word)[:4] for word in words_of(text.replace(".", ""))})


def _sample(marks: set[str]) -> set[str]:
    return set(sorted(marks)[:_MARKED_WORDS])


def _unpack(key: str) -> set[str]:
    return set(key.rpartition(":")[2].split("-"))


def _alike(one: set[str], other: set[str]) -> bool:
    either = _sample(one | other)
    return len(either & one & other) > _SAME_STORY * len(either)


def _read(section: TrendingSource, language: str) -> tuple[str, list["Story"]]:
    from onetake.sources.feeds import read_feed

    load_feed = partial(load, limit=_SIZE_LIMIT, encoding=section.encoding, language=language)
    if not section.feed:
        document = load_feed(section.file or section.url)
        return document.name, read_feed(document)
    name, host, path = _FEEDS[section.feed]
    url = (section.base_url or host) + path.format(geo=section.geo)
    with built_in(name):
        return name, read_feed(load_feed(url))


def _is_fresh(story: "Story", day: date, max_age: timedelta) -> bool:
    if not story.published:
        return True
    age = datetime.combine(day, time(), UTC) - story.published
    # West of Greenwich, the evening of the slot's day is the next day in UTC.
    return -timedelta(hours=36) <= age <= max_age


def _is_unfit(story: "Story", avoid: tuple[str, ...]) -> bool:
    words = f" {' '.join(words_of(f'{story.headline} {story.text}'))} "
    phrases = (" ".join(words_of(phrase)) for phrase in avoid)
    # Chinese and Japanese put no space round a word.
    return bool(_GRIM.search(words)) or any(
        (f" {phrase} " if phrase.isascii() else phrase) in words for phrase in phrases
    )
