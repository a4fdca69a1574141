import pytest
import yaml
from hypothesis import given, settings
from hypothesis import strategies as st

from onetake.model.metadata import Metadata
from onetake.publishing.platforms.x.counting import find_links, weighted_length
from onetake.publishing.platforms.x.text import compose
from tests.standins.x import CASHTAG, LINK, MENTION, weight


def text_of(title="Title", description="", tags=(), *, links=False, hashtags=2):
    metadata = Metadata(title=title, description=description, tags=tags)
    return compose(metadata, links=links, hashtags=hashtags)


def test_length_agrees_with_the_conformance_cases_for_the_current_rules(shared):
    suites = yaml.safe_load((shared / "data/twitter-text-validate.yml").read_bytes())["tests"]
    cases = suites["WeightedTweetsWithDiscountedEmojiCounterTest"]
    cases += suites["UnicodeDirectionalMarkerCounterTest"]
    assert len(cases) == 24
    assert {case["description"]: weighted_length(case["text"]) for case in cases} == {
        case["description"]: case["expected"]["weightedLength"] for case in cases
    }


@pytest.mark.parametrize(
    ("text", "length"),
    [
        ("…", 2),
        ("pexels.com", 23),
        ("(pexels.com/a).", 26),
        ("Node.js", 7),
        ("🇪🇺🫶🏽", 4),
        ("👍\u0301", 3),
    ],
)
def test_length(text, length):
    assert weighted_length(text) == length


def test_one_of_our_own_videos_keeps_its_credits_and_loses_their_links():
    description = (
        "The euro slipped 0.46% against the U.S. dollar. Read more at https://example.com/fx.\n\n"
        "Data: European Central Bank (https://www.ecb.europa.eu)\n"
        "Video by A. Maker on Pexels: https://www.pexels.com/video/123/\n"
        "Source: ECB https://data.ecb.europa.eu\n"
        "Music: Song, https://example.com/song, CC BY 4.0\n"
        "Subscribe: youtube.com/@channel\n"
        "https://example.com"
    )
    assert text_of("Euro slips", description, ("exchange rates", "EUR/USD", "fx")) == (
        "Euro slips\n\n"
        "The euro slipped 0.46% against the U.S. dollar.\n"
        "Data: European Central Bank\n"
        "Video by A. Maker on Pexels\n"
        "Source: ECB\n"
        "Music: Song, CC BY 4.0\n\n"
        "#ExchangeRates #EURUSD"
    )


@pytest.mark.parametrize(
    ("title", "expected"),
    [
        ("Amazon.com and SAP.DE rise", "Amazon․com and SAP․DE rise"),
        ("Node.js, BRK.B, 3.5% and the U.S.", "Node.js, BRK.B, 3.5% and the U.S."),
        ("Watch https://example.com/a now", "Watch now"),
        ("$AAPL beats $MSFT and $BRK.B by $5", "$AAPL beats MSFT and BRK.B by $5"),
        ("Thanks @nasa, .@esa and RT@jaxa @ noon", "Thanks nasa, .esa and RTjaxa @ noon"),
        ("I <3 this & that", "I <3 this & that"),
        ("Odd\ufffe\u202e\0 marks", "Odd marks"),
    ],
)
def test_title(title, expected):
    assert text_of(title) == expected


def test_hashtags_are_valid_and_new():
    tags = ("2026", "C++", "euro", "S&P 500", "what's new", "s&p 500", "हिन्दी")
    assert text_of("The #Euro", tags=tags, hashtags=9) == "The #Euro\n\n#SP500 #WhatsNew #हिन्दी"
    assert text_of(tags=tags, hashtags=0) == "Title"


def test_a_long_description_is_cut_between_words_and_leaves_room_for_hashtags():
    text = text_of(description="extraordinary " * 40, tags=("news",))
    assert text == "Title\n\n" + " ".join(["extraordinary"] * 18) + "…\n\n#news"


def test_a_later_line_goes_whole_or_not_at_all():
    assert text_of(description="First line.\n" + "credit " * 50) == "Title\n\nFirst line."


@pytest.mark.parametrize(("unit", "count"), [("円", 139), ("x", 278), ("👨‍👩‍👧", 139)])
def test_a_title_without_spaces_is_cut_between_characters(unit, count):
    assert text_of(unit * 300) == unit * count + "…"


def test_links_stay_when_asked_for_even_past_the_cut():
    link = "https://example.com/@shop?a=1"
    assert text_of(description=f"Buy at {link}", links=True) == f"Title\n\nBuy at {link}"
    assert text_of(description="word " * 99 + link, links=True).endswith(f"word…\n\n{link}")


PIECES = [
    " ",
    " ",
    "\n",
    *"@＠$#./(:-円é…",
    "👍🏽",
    "com",
    "AAPL",
    "a.io",
    "https://",
    "word " * 25,
]
texts = st.lists(st.sampled_from(PIECES) | st.text(max_size=3), max_size=40).map("".join)


@settings(max_examples=150)
@given(texts, texts, st.lists(texts, max_size=3))
def test_any_metadata_makes_a_valid_post_at_the_low_price(title, description, tags):
    text = text_of(title, description, tags)
    assert max(weighted_length(text), weight(text)) <= 280
    assert len(CASHTAG.findall(text)) <= 1
    assert not MENTION.search(text)
    assert not LINK.search(text)
    assert not list(find_links(text))


@settings(max_examples=60)
@given(texts, texts)
def test_any_metadata_fits_with_links(title, description):
    assert weighted_length(text_of(title, description, links=True)) <= 280
