import subprocess
import sys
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


def raw(description):
    return rss(f"<item><title>Bees return</title><description>{description}</description></item>")


@pytest.mark.parametrize(
    ("feed", "text"),
    [
        (raw("It&rsquo;s a first"), "It’s a first"),
        (raw("Q&A on R & D\x0b"), "Q&A on R & D"),
        (raw("Joy &#55357;&#56832; &#xD83D;&#xDE00;"), "Joy 😀 😀"),
        (raw("<![CDATA[Joy &#55357;&#56832;&#55357;]]>"), "Joy 😀"),
        (raw(f"Joy&#99999999999;&amp;#{'9' * 5000};"), "Joy"),
        (raw("&who;").replace("<rss", '<!DOCTYPE rss [<!ENTITY who "Jo">]><rss'), "Jo"),
        (raw("&x;").replace("<rss", '<!DOCTYPE rss [<!ENTITY x SYSTEM "feed.xml">]><rss'), "&x;"),
        ("\nWarning: slow\n" + raw("Good") + "<br>0.3 s", "Good"),
        (raw("Good").replace("<item>", "<item><title>A<br></title></item><item>"), "Good"),
        (raw("Good").replace("</item>", "<media:thumbnail/></item>"), "Good"),
        (raw("Café").replace("?>", ' encoding="utf-8"?>').encode("cp1252"), "Café"),
        (raw("Łódź").replace("?>", ' encoding="iso-8859-2"?>').encode("iso-8859-2"), "Łódź"),
        (raw("Jo’s").replace("?>", ' encoding="ISO-8859-1"?>').encode("cp1252"), "Jo’s"),
    ],
    ids=range(13),
)
def test_a_small_flaw_costs_no_story(read, feed, text):
    facts = read("trending", "feed.xml", feed)
    assert (facts.headline, facts.text) == ("Bees return", text)


@pytest.mark.parametrize(
    ("markup", "text"),
    [
        (
            '<ol><li><a href="x">Bees</a>&nbsp;<font>Herald</font></li><li><a>Hives</a></li></ol>',
            "",
        ),
        (' submitted by <a href="x"> /u/jo_42 </a> <br/> <a>[link]</a> <a>[comments]</a>', ""),
        ("<p>Thanks, u/jo_42.</p> submitted by <a>/u/al</a>", "Thanks, a user."),
        ("<p>At <a>last</a>.</p><p>The post <a>Bees</a> appeared first on B.</p>", "At last."),
        ("<p>At last. <a>Continue reading...</a></p>", "At last."),
        ("<p>Article URL: <a>x</a></p><p>Points: 12</p><p># Comments: 3</p>", ""),
        ("Bees return", ""),
    ],
)
def test_boilerplate_is_no_summary(story, markup, text):
    assert story(item("Bees return", text=markup)).text == text


CAPPED = """
import pathlib, resource, sys
resource.setrlimit(resource.RLIMIT_AS, (2**30, 2**30))
resource.setrlimit(resource.RLIMIT_CPU, (20, 20))
from onetake.model.errors import InputError
from onetake.sources.document import load
from onetake.sources.feeds import read_feed
for path in sys.argv[1:]:
    try:
        print(read_feed(load(pathlib.Path(path)))[0].headline)
    except InputError as error:
        print(error)
"""


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux enforces the cap on memory")
def test_hostile_feeds_stay_within_a_cap_on_memory_and_time(tmp_path):
    big = f'<!DOCTYPE rss [\n<!ENTITY a "{"x" * 100_000}">\n]><rss'
    nested = "".join(f'<!ENTITY e{n + 1} "{f"&e{n};" * 10}">' for n in range(12))
    feeds = [
        (raw("&a;" * 20_000).replace("<rss", big), "entities expand"),
        (raw("&e12;").replace("<rss", f'<!DOCTYPE rss [<!ENTITY e0 "x">{nested}]><rss'), "Bees"),
        (raw("<a " * 70_000), "malformed XML"),
        (raw("&lt;a " * 70_000), "Bees"),
        (raw("<![CDATA[" + '<a "' * 70_000 + "<!--" * 70_000 + "]]>"), "Bees"),
        (raw("<item>" * 70_000), "inside each other"),
        (rss("<item/>" * 200_000), "100,000 elements"),
    ]
    paths = [tmp_path / f"{number}.xml" for number in range(len(feeds))]
    for path, (feed, _) in zip(paths, feeds, strict=True):
        path.write_text(feed)
    lines = subprocess.check_output([sys.executable, "-c", CAPPED, *paths], text=True).splitlines()
    assert [expected in line for line, (_, expected) in zip(lines, feeds, strict=True)] == [
        True
    ] * 7


def test_a_feed_of_bare_headlines_gives_five_at_a_time(story):
    items = [item(f"Story{n} breaks{n}", f"https://example.org/{n}") for n in range(14)]
    first = story(*items)
    assert first.text.splitlines()[2:] == [f"- Story{n} breaks{n}" for n in (1, 2, 3, 4)]
    second = story(*items, used=[first.key])
    assert (second.headline, second.text) == ("Story5 breaks5", ""), "nine are too few to spare"
