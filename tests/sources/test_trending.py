from xml.sax.saxutils import escape

import pytest

from onetake.model.errors import InputError, NothingToSay


def item(title, link="", text="", day=23, extra=""):
    return (
        f"<item><title>{escape(title)}</title><link>{link}</link>"
        f"<description>{escape(text)}</description>"
        f"<pubDate>{day} Nov 2026 08:00:00 GMT</pubDate>{extra}</item>"
    )


def rss(*items, namespace=""):
    channel = f"<channel><title>The Wire</title>{''.join(items)}</channel>"
    return f'<?xml version="1.0"?>\n<rss version="2.0" {namespace}>{channel}</rss>'


@pytest.fixture
def story(read):
    return lambda *items, **options: read("trending", "feed.xml", rss(*items), **options)


def test_a_story_is_plain_short_text(story):
    markup = "<p>Tea &amp; <b>c</b>ake</p><script>run()</script><p>More</p>" + " word" * 900
    facts = story(item("A <i>new</i> café", "https://example.org/1", markup))
    assert (facts.kind, facts.headline, facts.credit) == ("story", "A new café", "The Wire")
    assert facts.text.startswith("Tea & cake More word")
    assert len(facts.text) <= 2000


def test_atom(read):
    feed = (
        '<?xml version="1.0" encoding="UTF-16"?>'
        '<feed xmlns="http://www.w3.org/2005/Atom"><title>Blog</title>'
        "<entry><title>Old</title><updated>2026-01-01T00:00:00Z</updated></entry>"
        '<entry><title>Why a &lt;b</title><link href="javascript:run()"/>'
        "<content>Because.</content></entry></feed>"
    )
    facts = read("trending", "feed.xml", feed.encode("utf-16"))
    assert (facts.headline, facts.text, facts.link) == ("Why a <b", "Because.", "")


@pytest.mark.parametrize(
    "again",
    [
        item("COMET  SEEN!", "https://example.org/other"),
        item("Comet seen over Peru", "https://example.org/1"),
        item(
            "Comet seen - Daily Sky", extra='<source url="https://example.org">Daily Sky</source>'
        ),
    ],
)
@pytest.mark.parametrize("fate", ["used", "rejected"])
def test_a_story_is_told_once(story, again, fate):
    first = story(item("Comet seen", "https://example.org/1"))
    assert story(again, item("Bees return"), **{fate: [first.key]}).headline == "Bees return"


def test_stories_that_share_a_link_are_not_one_story(story):
    items = item("One", "https://example.org/all"), item("Two", "https://example.org/all")
    assert story(*items, used=[story(*items).key]).headline == "Two"


def test_what_is_passed_over_is_counted(story):
    items = [
        item("Last week's news", day=16),
        item("Next week's news", day=30),
        item("Three KILLED in storm"),
        item("Jo Bloggs", text="A local man was arrested."),
        item("Election night"),
    ]
    with pytest.raises(NothingToSay, match="2 not current on 2026-11-23, 3 on a subject to avoid"):
        story(*items, avoid=["election"])
    assert story(*items, max_age="8d").headline == "Last week's news"
    assert story(item("Software deadline in the trade war")).kind == "story"


def test_google_trends_are_judged_by_all_their_news(gather, web):
    def trend(term, *headlines):
        news = "".join(
            f"<ht:news_item><ht:news_item_title>{headline}</ht:news_item_title>"
            f"<ht:news_item_url>https://example.org/{term}</ht:news_item_url></ht:news_item>"
            for headline in headlines
        )
        return item(term, "https://trends.google.com/trending/rss?geo=GB", extra=news)

    web.trends["GB"] = rss(
        trend("singer", "Singer dies at 80", "Ten best songs"),
        trend("aurora", "Lights due tonight", "Where to look?"),
        namespace='xmlns:ht="https://trends.google.com/trending/rss"',
    )
    facts = gather("trending", feed="google-trends", geo="gb", base_url=web.url)
    assert (facts.headline, facts.text) == ("aurora", "Lights due tonight. Where to look?")
    assert (facts.link, facts.credit) == ("https://example.org/aurora", "Google Trends")


def test_hacker_news(gather, web):
    web.hacker_news = rss(
        item("A tiny compiler", text='<a href="https://example.org">Comments</a>')
    )
    facts = gather("trending", feed="hacker-news", base_url=web.url)
    assert (facts.headline, facts.text) == ("A tiny compiler", "")


def test_an_empty_feed_is_skipped(story):
    with pytest.raises(NothingToSay, match="the feed is empty"):
        story()


@pytest.mark.parametrize(
    ("content", "message"),
    [(rss(item("Cut short"))[:-30], "line 2: malformed XML"), ("<list/>", "not RSS or Atom")],
)
def test_broken_feeds(read, content, message):
    with pytest.raises(InputError, match=message):
        read("trending", "feed.xml", content)


def test_content_is_never_opened_as_a_path_or_an_address(read, folder, web):
    (folder / "private.xml").write_text(rss(item("Private")))
    for content in (str(folder / "private.xml"), f"{web.url}/rss"):
        with pytest.raises(InputError):
            read("trending", "feed.xml", content)
    assert not web.requests


def test_a_reworded_headline_is_passed_over(story):
    used = [story(item("Why the U.S. grid needs new transformers")).key]
    again = item("Why the US grid needs new transformers, explained")
    assert story(again, item("Why the US needs bees"), used=used).headline.endswith("bees")


def test_hacker_news_forum_posts_are_not_news(gather, web):
    titles = [
        "Show HN: I built it",
        "Acme (YC W24) Is Hiring",
        "On Lisp (1993) [pdf]",
        "Go 2 is out",
    ]
    web.hacker_news = rss(*map(item, titles))
    assert gather("trending", feed="hacker-news", base_url=web.url).headline == "Go 2 is out"


def test_a_daily_column_under_a_stock_headline_is_new_each_day(story):
    headline = "Your morning market briefing for November"
    used = [story(item(f"{headline} 22", text="Oil climbs as ships queue at the canal.")).key]
    assert story(item(f"{headline} 23", text="Banks lead a rally in Tokyo."), used=used).text
