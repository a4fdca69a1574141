import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from onetake.studio.voice.spoken import spoken_forms

# A bar parts what is said for one written word from the next.
READINGS = {
    "$97,500": "ninety seven thousand five hundred dollars",
    "$1.5B": "one point five billion dollars",
    "$1.5 billion.": "one point five|billion dollars.",
    "$4.99, $0.50, $1.00": "four dollars and ninety nine cents,|fifty cents,|one dollar",
    "a $5 bill": "a|five dollar|bill",
    "€2.3bn £1.01": "two point three billion euros|one pound and one penny",
    "USD 100": "one hundred|U.S dollars",
    "207.35 JPY": "two hundred and seven point three five|yen",
    "$10/month": "ten dollars a month",
    "fell -3.4%": "fell|three point four percent",
    "down by −$5": "down|by|five dollars",
    "fell to -3.4%": "fell|to|minus three point four percent",
    "rose -1%": "rose|minus one percent",
    "rose +2% (+0.5%)": "rose|two percent|( plus zero point five percent)",
    "Q3": "Q three",
    "Settings > Bank>Cards": "Settings|,|Bank, Cards",
    "> 5, >USD 5": "over|five,|over five|U.S dollars",
    "Security > 2-Step": "Security|,|two Step",
    ">=5% or <-5": "at least five percent|or|under minus five",
    "time > timing": "time|over|timing",
    "21.9 TWh, in GWh": "twenty one point nine|terawatt hours,|in|gigawatt hours",
    "−0.48 °C": "minus zero point four eight|degrees Celsius",
    "15-fold": "fifteen fold",
    "297 million": "two hundred and ninety seven|million",
    "from 1880 to 2023": "from|eighteen eighty|to|twenty twenty three",
    "of 1850 days": "of|one thousand eight hundred and fifty|days",
    "EUR/USD": "euro dollar",
    "TRY this": "TRY|this",
    "1.0939": "one point zero nine three nine",
    "0.46%.": "zero point four six percent.",
    "7 bp, 1bp": "seven|basis points,|one basis point",
    "a 25bps cut": "a|twenty five basis point|cut",
    "S&P 500": "S and P|five hundred",
    "10-year 2Y": "ten year|two year",
    "2026-11-23": "November twenty third, twenty twenty six",
    "23 November": "the twenty third of|November",
    "the 1st May": "the|first of|May",
    "Nov. 3, 1987": "November|third,|nineteen eighty seven",
    "in March 5% left": "in|March|five percent|left",
    "01/02/2024": "one, two, twenty twenty four",
    "in 1776": "in|seventeen seventy six",
    "1,999 1234": "one thousand nine hundred and ninety nine|"
    "one thousand two hundred and thirty four",
    "1990s '80s": "nineteen nineties|eighties",
    "2020-2024": "twenty twenty to twenty twenty four",
    "5–10% $5-$10": "five to ten percent|five to ten dollars",
    "$500-$1M": "five hundred dollars to one million dollars",
    "1.5-2.50": "one point five to two point five zero",
    "$1.50-$2.25": "one dollar and fifty cents to two dollars and twenty five cents",
    "21st #1": "twenty first|number one",
    "9:05 a.m.": "nine oh five|A.M",
    "2 1/2 9/10": "two|and a half|nine out of ten",
    "3 * 4": "three|times|four",
    "-5°C 10x 100m": "minus five degrees Celsius|ten times|one hundred m",
    "COVID-19 v3.11.2": "COVID nineteen|v three point eleven point two",
    "U.S. ECB's ETFs": "U.S|E-C-B's|E-T-F's",
    "https://example.com": "example dot com",
    "[[h@loU]] 🙂": "h at loU|",
}


@pytest.mark.parametrize(("written", "spoken"), READINGS.items())
def test_english_is_read_as_a_newsreader_would(written, spoken):
    assert "|".join(spoken_forms(written.split(), "en-GB")) == spoken


def test_other_languages_keep_their_figures_for_the_engine():
    assert spoken_forms(["1,5", "%", "[[x]]", "🙂"], "de") == ["1,5", "%", "x", ""]


PIECES = [
    *"0123456789$€%.,-–+/:#*xkM[]'½٣²      ",
    *("00", "2026", "May", "Nov.", "the", "a", "fell", "USD", "bp", "billion", "pm", "th", "No."),
]


@settings(max_examples=400)
@given(st.lists(st.sampled_from(PIECES), max_size=16).map("".join) | st.text(max_size=20))
def test_each_word_has_one_form_with_no_digit_or_markup_left(text):
    words = f"So {text}".split()
    forms = spoken_forms(words, "en")
    assert len(forms) == len(words)
    assert not re.search(r"[\d\[\]]", "".join(forms))


@given(st.integers(0, 10**12), st.text("0123456789", min_size=1, max_size=4))
def test_a_figure_is_never_rounded_or_changed(whole, decimals):
    ones = "zero one two three four five six seven eight nine"
    teens = "ten eleven twelve thirteen fourteen fifteen sixteen seventeen eighteen nineteen"
    tens = "twenty thirty forty fifty sixty seventy eighty ninety"
    values = dict(
        zip(f"{ones} {teens} {tens}".split(), [*range(20), *range(20, 99, 10)], strict=True)
    )
    scales = {"thousand": 10**3, "million": 10**6, "billion": 10**9, "trillion": 10**12}

    (form,) = spoken_forms([f"{whole:,}.{decimals}%"], "en")
    before, after = form.removesuffix(" percent").replace(" and ", " ").split(" point ")
    total = group = 0
    for word in before.split():
        if word in scales:
            total, group = total + group * scales[word], 0
        else:
            group = group * 100 if word == "hundred" else group + values[word]
    assert total + group == whole
    assert "".join(str(values[word]) for word in after.split()) == decimals
