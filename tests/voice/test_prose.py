import pytest
from hypothesis import given
from hypothesis import strategies as st

from onetake.model.prose import plain, sentences


@pytest.mark.parametrize(
    ("marked", "clean"),
    [
        ("# Save **more** _now_ with `cash` ##", "Save more now with cash"),
        ("One.\n\n---\n\n* * *\nTwo.", "One.\n\nTwo."),
        ("**VOICEOVER:** Hello. Narrator (calm): Bye.", "Hello. Bye."),
        ("[upbeat music] Hello [pause], you (laughs). *sighs*", "Hello, you."),
        ("## Hook\nHello.\n**Scene 2**\nBye.", "Hello.\n\nBye."),
        ("**Segment 1: Intro**\nVO: Hello.\n\n**Hook (0-3s):** Save.", "Hello.\n\nSave."),
        ("Segment 2: Outro\nThe twist (0:10-0:15): Bye.\n**Scene 3:** Go.", "Bye.\nGo."),
        ("SFX: a whoosh\nHello.", "Hello."),
        ("- one\n* two\n3. three\n> four", "one\ntwo\nthree\nfour"),
        ("See [the chart](https://example.com/a_(b)).![logo](a.png)", "See the chart."),
        ("***Very** big*, <b>yes</b><!-- todo --> &amp; \\$5", "Very big, yes & $5"),
        ("| Day | Move |\n|---|---|\n| Mon | 2% |", "Day, Move\n\nMon, 2%"),
        ("\ufeffa\x00b\x1b[31m\u202ec\td\r\ne", "abc d\ne"),
    ],
)
def test_markup_goes(marked, clean):
    assert plain(marked) == clean


@pytest.mark.parametrize(
    "text",
    [
        "3 * 4 * 5 and 2*3*4 and 2**8",
        "#1 and #savings",
        "Note: it is 9:30. Music: a good investment.",
        "-3.4% today",
        "- 3.4% today",
        "> 5% of us, and I <3 this",
        "snake_case_name and a[0] at https://example.com/_a_",
        "It rose (by a lot) in 2020. Then it fell.",
        "2020. What a year.",
        "The range is [1, 10].",
        "{braces}, \\N and 100%",
        "می\u200cخواهم 👩\u200d💻",
    ],
)
def test_content_stays(text):
    assert plain(text) == text


@pytest.mark.parametrize(
    "expected",
    [
        ["It took 1,000 years.", "U.S. Treasury yields rose 3.5%.", "Why?"],
        ["It began in the U.S.", "Then it spread."],
        ["Dr. Lee of Acme Inc. is No. 1 on Nov. 3, e.g. Monday.", "Good."],
        ['He said "Stop."', '"Really?" she asked.'],
        ["Wait... what?", "2026 is here!"],
    ],
)
def test_sentences(expected):
    assert sentences(" ".join(expected)) == expected


def test_blank_lines_and_full_width_stops_end_sentences():
    assert sentences("Title\n\nOne\nLine. 你好。再见！") == [
        "Title",
        "One Line.",
        "你好。",
        "再见！",
    ]


MESSY = st.text("ab A1.!?*_#[]()`:->|\\\n", max_size=40) | st.text(max_size=40)


@given(MESSY)
def test_cleaning_twice_changes_nothing(text):
    assert plain(plain(text)) == plain(text)


@given(MESSY)
def test_sentences_lose_nothing(text):
    assert "".join("".join(sentences(text)).split()) == "".join(text.split())
