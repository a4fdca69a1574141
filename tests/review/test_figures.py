"""The sentences here are model-written and model-labelled."""

import re
from decimal import Decimal

import pytest
from hypothesis import assume, given
from hypothesis import strategies as st
from num2words import num2words

from onetake.model.script import Scene, Script
from onetake.review.figures.check import figure_faults
from onetake.review.figures.numbers import find_figures
from tests.stories.material import (
    CRASH,
    EURO,
    METALS,
    SAVING,
    YIELDS,
    assignment_of,
    market,
    markets,
    prose,
    script_of,
    series_of,
)

# A line starts with + if it is true of the facts, and - if it is not.
CASES = [
    (
        EURO,
        """
        + Your euro buys 5.62% fewer dollars than on September 1.
        + The euro is down against the dollar since September 1. Back then, it bought about $1.16.
        - The euro put on 0.46% against the dollar.
        - The euro ticked north by 0.46% against the dollar.
        + The euro moved 0.46% against the dollar.
        - The euro fell 0.46% against the peso.
        - Bitcoin fell 0.46%.
        + The euro slipped 0.46% against the dollar on Monday.
        - The euro rose 0.46% against the dollar on Monday.
        - The euro slipped 0.46% against the dollar on Friday.
        - The euro slipped 0.46% against the franc.
        - The euro slipped 0.64% against the dollar.
        + The euro just lost nearly half a percent against the dollar.
        - The euro just lost more than half a percent against the dollar.
        + It fell 0.46% against the dollar, 0.40% against the franc and 0.20% against the yen.
        - It fell 0.46% against the dollar, 0.20% against the franc and 0.40% against the yen.
        - It fell 0.46% against the dollar and 0.11% against the pound.
        + It fell 0.46% against the dollar but gained 0.11% on the pound.
        + Against the dollar, the euro fell 0.46%, to 1.0939.
        - Against the yen, the euro fell 0.46%.
        + One euro now buys 1.0939 dollars, down from 1.0990 on Friday.
        - One euro now buys 1.0990 dollars.
        - EUR/USD went from 1.0939 to 1.0990.
        + EUR/USD: 1.0990 → 1.0939 (−0.46%)
        - EUR/USD: +0.46%
        + The euro is back below $1.10.
        - The euro is back above $1.10.
        - The dollar fell 0.46%.
        + The dollar gained about 0.5% against the euro.
        + The dollar climbed as the euro dropped 0.46%.
        + The euro fell against the dollar, the franc and the yen. It lost 0.20% against the yen.
        - The euro fell against the pound.
        + Only the pound lost ground. Against it, the euro added 0.11%.
        + Three of four rates ended in the red.
        + Zoom out, and EUR/USD is down 5.6% since September 1.
        + Over the last 60 trading days, the euro has shed 5.62% against the dollar.
        - Over the last 60 trading days, the euro has shed 0.46% against the dollar.
        - The euro has shed 5.62% against the dollar today.
        + EUR/USD is 6.1% below its September peak of 1.1650.
        + EUR/USD fell for a third straight day.
        - EUR/USD fell for a fifth straight day.
        + That puts EUR/USD at its lowest in 60 trading days.
        - That puts EUR/USD at its highest since October 5.
        - The euro is at its lowest against the dollar in two years.
        - The euro hit an all-time low against the dollar.
        + Will the euro rise against the dollar tomorrow?
        + When the euro rises against the dollar, trips to New York get cheaper.
        + A 0.46% drop against the dollar may not sound like much.
        - A 0.46% gain against the dollar may not sound like much.
        + The euro lost about half a cent against the dollar.
        + The euro fell zero point four six percent against the dollar.
        - The euro fell zero point six four percent against the dollar.
        + Your euro scorecard for Monday, November 23, 2026, in 30 seconds.
        + Euro scorecard 2026-11-23: down 0.46% vs the dollar
        - Your euro scorecard for November 23, 2025.
        + The biggest mover? The dollar. The euro gave up 0.46% against it.
        + The yen was calmer: the euro eased just 0.20%, to 174.01.
        + That's three down days in a row against the dollar.
        + The euro lost ground to three of its four big rivals, led by a 0.46% fall.
        + A euro gets you 174 yen, 0.92 francs or 0.84 pounds.
        - The euro fell against the dollar and the pound.
        - The euro fell 0.46% against the dollar and the yen.
        """,
    ),
    (
        CRASH,
        """
        + The index went into Monday at 2,711.02.
        + The S&P 500 erased 11.98% on Monday, a day after jumping 9.29%.
        + US stocks lost 11.98% in a single session.
        - The Nasdaq fell 11.98% on Monday.
        - The Dow closed at 2,386.13.
        - The S&P 500 tacked on 11.98%.
        + The S&P 500 just lost 11.98% in a single day.
        + Stocks cratered nearly 12% on Monday.
        + Twelve percent. Gone in one session.
        - Thirteen percent. Gone in one session.
        + The S&P fell eleven point nine eight percent.
        - The S&P gained eleven point nine eight percent.
        - The S&P 500 fell 11.89%.
        - The S&P 500 fell more than 12%.
        + The index shed almost 325 points to close at 2,386.13.
        - The index shed 352 points to close at 2,386.13.
        - The index closed at 2,711.02.
        + It closed below 2,400, down from 2,711.02.
        + It closed at about two thousand four hundred.
        + That wiped out Friday's 9.29% rebound.
        + On March 12, it fell 9.51%.
        - On March 12, it fell 11.98%.
        + It is now down almost 30% from its peak.
        - It is now down 40% from its peak.
        - It has lost half of its value.
        - It was the worst day since 1987.
        + It was the biggest one-day fall since at least March 3.
        - Stocks soar as panic fades
        - The S&P 500 was flat.
        + S&P 500 Plunges 11.98% | March 16, 2020
        + Every stock in the S&P 500 counts toward that 12% drop.
        + The S&P 500 tracks 500 big US companies.
        + Just days earlier, the index stood above 3,000.
        + The S&P 500 gave up Friday's gain and more, ending at 2,386.13.
        - The S&P 500 doubled on Monday.
        - The S&P 500 fell 11.98% from Friday's close of 2,386.13.
        """,
    ),
    (
        YIELDS,
        """
        + The 10-year yield jumped 7 basis points to 4.25%.
        + The ten-year rose seven basis points, while the two-year eased three.
        - The ten-year rose seven basis points, while the two-year eased five.
        - The 10-year yield jumped 7% to 4.25%.
        - The 10-year yield rose 4.25%.
        + The 10-year yield rose 0.07 percentage points.
        - The 2-year yield rose 7 bp.
        - The 2-year yield rose 3 bp.
        + The 30-year didn't budge, holding at 4.70%.
        + The 30-year was unchanged.
        - The 30-year yield fell.
        + Lend to Washington for ten years and you now earn 4.25%.
        + The gap between the 2-year and the 10-year is now 45 basis points.
        - The gap between the 2-year and the 10-year is now 54 basis points.
        + 10Y: 4.25% (+7bp)
        - 10Y: 4.18% (+7bp)
        + The 10-year sits at four and a quarter percent.
        """,
    ),
    (
        METALS,
        """
        + Gold and silver rose 1.2% and 2.3%.
        - Gold and silver rose 2.3% and 1.2%.
        + Gold and silver both climbed more than 1%.
        - Gold and Bitcoin both climbed.
        + Silver beat gold with a 2.3% gain.
        + Up 2.3%, silver led the day.
        + Gold rose 1.2%, silver 2.3%.
        - Gold rose 1.2%, Bitcoin 3.4%.
        + Gold up 1.2% Bitcoin down 3.4%
        + Bitcoin slid 3.4% to $97,500, while gold added $28.80.
        - Bitcoin slid 3.4% to €97,500.
        + Bitcoin is under $100K again, at $97.5K.
        + Bitcoin had a rough day. It sank 3.4%.
        - Gold had a rough day. It sank 3.4%.
        + Bitcoin fell -3.4%.
        + Bitcoin, unlike gold, fell 3.4%.
        - Silver's 1.2% jump trailed gold's 2.3%.
        """,
    ),
    (
        SAVING,
        """
        + Save $200 a month and you could have $244,000 in 30 years.
        + Two hundred dollars a month turns into nearly a quarter of a million.
        + At seven percent, that is roughly $240K.
        - At 8%, that is $244,000.
        - Save $300 a month.
        - Save €200 a month.
        - That makes you a million dollars.
        + Here are two things to try, one at a time.
        + Fees dropped 12% in 2024.
        - Fees rose 12% in 2024.
        - Fees dropped 12% in 2021.
        - Some 200% of savers quit.
        """,
    ),
]


def faults(facts, *narrations, **brief):
    return list(figure_faults(script_of(*narrations), assignment_of(facts, **brief)))


@pytest.mark.parametrize(
    ("facts", "mark", "text"),
    [
        pytest.param(facts, mark, text, id=text)
        for facts, lines in CASES
        for mark, text in re.findall(r"^ *([-+]) (.*)", lines, re.M)
    ],
)
def test_free_prose(facts, mark, text):
    found = faults(facts, text)
    assert bool(found) == (mark == "-"), found


def test_a_veto_says_where_and_what_is_true():
    assert faults(EURO, "Hello.", "The euro rose 0.46% against the dollar.") == [
        'In scene 2\'s narration, "The euro rose 0.46% against the dollar.", "0.46%" does not '
        "follow from the facts: the euro fell 0.46% against the dollar on 2026-11-23, from 1.0990 "
        "to 1.0939."
    ]


@pytest.mark.parametrize("field", ["title", "description", "headline", "figure"])
def test_everything_the_audience_reads_is_checked(field):
    def check(text):
        scene = Scene(**{"narration": "Look.", "series": "sp500", field: text})
        script = Script(**{"scenes": [scene], "title": "Stocks", field: text})
        return list(figure_faults(script, assignment_of(CRASH)))

    assert not check("−11.98%")
    assert check("+11.98%")
    assert check("1.98%")


def test_it_means_the_series_on_screen():
    def check(key):
        scene = Scene(kind="chart", series=key, narration="It fell 0.46%.")
        return list(figure_faults(Script(scenes=[scene], title="Euro"), assignment_of(EURO)))

    assert not check("USD")
    assert check("JPY")


def test_the_brief_may_supply_figures_but_not_for_a_series():
    brief = {"instructions": "Mention that members save 20%."}
    assert not faults(METALS, "Members save 20%.", **brief)
    assert faults(METALS, "Gold rose 20%.", **brief)
    assert faults(METALS, "Gold rose 20%.", instructions="Open like this: Gold rose 20%.")


def test_a_negative_price_keeps_its_sign():
    oil = market(series_of("Oil", [18.27, -37.63], prefix="$"))
    assert not faults(oil, "Oil fell to -$37.63.")
    assert faults(oil, "Oil fell to $37.63.")


def test_a_topic_has_no_figures_to_compare_with():
    assert not faults(prose("topic", "Sleep"), "Adults need about 8 hours, or 33% of the day.")


@pytest.mark.parametrize(
    ("language", "text", "true"),
    [
        ("de", "Der S&P 500 fiel am 16. März 2020 um 11,98 % auf 2.386,13 Punkte.", True),
        ("de", "Der S&P 500 fiel um 11,89 %.", False),
        ("fr", "L'indice termine à 2 386,13 points, soit −12 %.", True),
        ("fr", "L'indice termine à +11,98 %.", False),
        ("ja", "S&P 500は3月16日に11.98%下落しました。", True),
        ("ja", "S&P 500は3月16日に19.98%下落しました。", False),
    ],
)
def test_other_languages_are_held_to_digits_and_signs(language, text, true):
    assert (not faults(CRASH, text, language=language)) == true


@given(st.integers(0, 10**10), st.sampled_from(["", ".5", ".07", ".98"]))
def test_spelled_numbers_read_as_their_digits(whole, decimals):
    digits = " ".join(num2words(digit) for digit in decimals[1:])
    words = num2words(whole).replace(",", "") + (f" point {digits}" if digits else "")
    (figure,) = find_figures(f"by {words} percent")
    assert (figure.value, figure.unit) == (Decimal(f"{whole}{decimals}"), "%")


FORMS = st.sampled_from(
    [
        "{name} {verb} {size}{against}.",
        "{name} {verb} {size}{against}, to {level}.",
        "On the day, {label} was {way} {size}.",
        "A {size} {noun} left {label} at {level}.",
        "{label}: {level} ({sign}{size})",
        "Look at {label}. It {verb} by {size}.",
    ]
)


def statement(form, series, **altered):
    up = altered.pop("direction", series.direction) > 0
    words = {
        "name": series.name,
        "label": series.label,
        "against": f" against {series.against}" if series.against else "",
        "size": series.move_text,
        "level": series.level_text(series.value),
        "verb": "climbed" if up else "slid",
        "way": "up" if up else "down",
        "noun": "gain" if up else "drop",
        "sign": "+" if up else "−",
    }
    return form.format(**words | altered)


def moving(facts, data):
    options = [series for series in facts.series if series.direction]
    assume(options)
    return data.draw(st.sampled_from(options))


@given(markets(), FORMS, st.data())
def test_true_statements_pass_and_the_wrong_direction_does_not(facts, form, data):
    series = moving(facts, data)
    assert not faults(facts, statement(form, series))
    assert faults(facts, statement(form, series, direction=-series.direction))


@given(markets(), FORMS, st.integers(1, 500), st.data())
def test_an_altered_figure_is_refused(facts, form, error, data):
    series = moving(facts, data)
    step, unit = (1, " bp") if series.kind == "yield" else (Decimal("0.01"), "%")
    size = f"{abs(series.shown_move) + error * step:f}{unit}"
    assert faults(facts, statement(form, series, size=size))


@given(markets(min_size=2), FORMS, st.data())
def test_another_series_figure_is_refused(facts, form, data):
    series, other = moving(facts, data), data.draw(st.sampled_from(facts.series))
    assume(other.move_text != series.move_text)
    assert faults(facts, statement(form, series, size=other.move_text))


@given(
    st.sampled_from([EURO, YIELDS, SAVING]),
    st.sampled_from(["en", "de"]),
    st.lists(
        st.sampled_from(re.split(r"\s+", "".join(lines for _, lines in CASES)))
        | st.text("0123456789.,-$%٣²", max_size=40)
        | st.text(max_size=3),
        max_size=25,
    ),
)
def test_any_text_gets_a_verdict(facts, language, words):
    assert all(each.endswith(".") for each in faults(facts, " ".join(words), language=language))
