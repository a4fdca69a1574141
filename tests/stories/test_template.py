import datetime as dt

import pytest
from hypothesis import assume, given
from hypothesis import strategies as st

from onetake.media.process import carry_on
from onetake.model.errors import InputError, NothingNew
from onetake.model.facts import Point
from onetake.model.pace import usual_seconds
from onetake.model.script import RejectedScript
from onetake.model.verdict import Fault, Remark
from onetake.review.local import LocalPanel
from onetake.review.script import check_script
from onetake.stories.writers.context import striking
from onetake.stories.writers.template import TemplateWriter
from tests.stories.material import (
    CRASH,
    EURO,
    MONDAY,
    SAVING,
    YIELDS,
    Till,
    assignment_of,
    market,
    markets,
    prose,
    series_of,
    submission_of,
)


def write(facts, **options):
    return TemplateWriter().write(assignment_of(facts, **options), Till())


def assert_publishable(facts, slowness=1.0, **options):
    script, assignment = write(facts, **options), assignment_of(facts, **options)
    assert check_script(script, assignment) == ()
    submission = submission_of(script, assignment, slowness=slowness)
    (review,) = LocalPanel().judge(submission, Till(), carry_on)
    assert review.score > 6, review.remarks
    return script


def test_a_scorecard_is_led_by_the_largest_move():
    script = write(market(*reversed(EURO.series)))
    assert [scene.kind for scene in script.scenes] == ["number", "chart", "scoreboard", "closing"]
    assert script.scenes[0].series == "USD"
    assert "0.46% against the dollar" in script.hook
    assert script.title == "Euro down 0.46% against the dollar | November 23, 2026"
    assert "today" not in script.narration.lower()


def test_one_series_has_no_scoreboard():
    script = write(CRASH)
    assert [scene.kind for scene in script.scenes] == ["number", "chart", "closing"]
    assert "11.98%" in script.hook


def test_yields_move_in_basis_points():
    script = write(YIELDS)
    assert "7 basis points" in script.hook
    assert "The 30-year yield held steady." in script.narration


def test_monthly_data_is_not_told_as_a_days_move():
    history = [Point(date=dt.date(2025, month, 1), value=month**3) for month in range(1, 13)]
    script = assert_publishable(market(series_of("Rent", [1, 2], history=history)))
    assert "day" not in script.narration


def test_neighbouring_days_are_worded_differently_and_each_day_alike():
    days = [EURO.model_copy(update={"date": MONDAY + dt.timedelta(days=n)}) for n in range(5)]
    assert len({write(facts).narration for facts in days}) == 5
    assert write(EURO) == write(EURO)


@pytest.mark.parametrize(
    ("values", "expected"),
    [
        ([5, 9, *[10, 11] * 6, 10, 9.5], ["its lowest level since November 3"]),
        ([*[10, 10.1] * 6, 9.7, 10, 9.9], []),
        ([10, 9, 9.5, 9.6, 9.7], ["its third rise in a row"]),
        ([9, 9.5, 9.6, 9.7], []),
        ([12, *[10, 11] * 6, 10], []),
        ([*[10, 11] * 6, 10.9, 11.5], ["its highest level since at least November 4"]),
        (
            [20, 5, *[10, 11] * 6, 7],
            ["its biggest one-day fall since November 4", "its lowest level since November 4"],
        ),
    ],
)
def test_context_claims_only_what_the_history_shows(values, expected):
    assert striking(series_of("Gold", values)) == expected


def test_a_punchline_is_shown_large():
    (scene,) = (each for each in write(SAVING).scenes if each.figure == "$244,000")
    assert (scene.kind, scene.headline) == ("number", "After thirty, about")


def test_a_punchline_does_not_open_on_a_conjunction():
    facts = prose(
        "tip",
        "Save early. Put a little by in each month of every year, and in time you have $9,000.",
    )
    assert write(facts).scenes[1].headline == "In time you have"


def test_a_long_tip_is_told_whole_or_refused_aloud():
    tip = prose("tip", "Put a little by in every month of the year. " * 16 + "Never borrow to.")
    assert "Never borrow to." in write(tip).narration
    vetoes = check_script(write(tip), assignment_of(tip, seconds=10))
    assert vetoes[0].fault is Fault.TOO_LONG
    with pytest.raises(NothingNew):
        write(tip, rejected=[RejectedScript(script=write(tip), remarks=vetoes)])


def test_a_bare_headline_is_led_with_and_attributed():
    script = assert_publishable(prose("story", "", headline="aurora 🌌", credit="The Wire"))
    assert (script.hook, script.title, script.tags) == ("Aurora.", "Aurora", ("daily",))
    assert script.scenes[-1].narration.startswith("That's via The Wire.")


def test_a_promo_ends_on_its_call_to_action():
    facts = prose("promo", "Our mugs keep tea hot.", call_to_action="Order at mugs.example.com")
    assert assert_publishable(facts).scenes[-1].narration == "Order at mugs.example.com"


@pytest.mark.parametrize("kind", ["tip", "promo", "custom"])
@pytest.mark.parametrize("action", ["", "Visit the shop."])
def test_material_that_comes_round_again_stays_publishable(kind, action):
    recent = []
    for week in range(12):
        date = MONDAY + dt.timedelta(days=5 * week)
        facts = prose(kind, SAVING.text, key=str(week), date=date, call_to_action=action)
        recent.insert(0, (assert_publishable(facts, recent=recent[:6]), facts))


TOO_LONG = Remark(text="Cut it.", fault=Fault.TOO_LONG)
TOO_SHORT = Remark(text="Say more.", fault=Fault.TOO_SHORT)


def test_it_shortens_until_it_cannot():
    rejected = []
    with pytest.raises(NothingNew):
        for _ in range(6):
            script = write(EURO, rejected=rejected)
            rejected.append(RejectedScript(script=script, remarks=[TOO_LONG]))
    lengths = [len(each.script.narration) for each in rejected]
    assert len(lengths) > 2
    assert lengths == sorted(set(lengths), reverse=True)


def test_it_lengthens_when_there_is_more_to_say():
    short = write(EURO, seconds=10)
    rejected = [RejectedScript(script=short, remarks=[TOO_SHORT])]
    assert len(write(EURO, seconds=10, rejected=rejected).narration) > len(short.narration)


@pytest.mark.parametrize("remark", ["The hook is weak.", "The video is too long."])
def test_it_spends_no_attempt_on_what_it_cannot_change(remark):
    with pytest.raises(NothingNew):
        write(EURO, rejected=[RejectedScript(script=write(EURO), remarks=(remark,))])


@pytest.mark.parametrize(
    ("facts", "language", "says"),
    [
        (EURO, "de", "English"),
        (prose("topic", "Sleep"), "en-GB", "topic"),
        (prose("tip", "---"), "en", "no text"),
    ],
)
def test_what_it_cannot_write(facts, language, says):
    with pytest.raises(InputError, match=says):
        write(facts, language=language)


SLOWNESS = st.floats(0.85, 1.15)


@given(markets(), st.sampled_from([10, 15, 30, 60, 180]), SLOWNESS)
def test_every_scorecard_is_publishable(facts, seconds, slowness):
    assert_publishable(facts, slowness, seconds=seconds)


VOCABULARY = (
    "save money every month and your future self will thank you, prices rose fell to by about "
    "$200 $1.5B 3.5% -3.4% 1,000 ten million years U.S. Q3 2024 March 3 <3 x>y **bold** (really) "
    "https://example.com/a?b=1 Amazon.com @maker don’t café 401(k) 10-20% — 9:30 half percent"
)
WORDS = st.sampled_from(VOCABULARY.split())
SENTENCES = st.lists(WORDS, min_size=1, max_size=18).map(lambda words: f"We {' '.join(words)}.")


@given(
    st.sampled_from(["tip", "story", "promo", "custom"]),
    st.just("") | SENTENCES,
    st.lists(SENTENCES, min_size=1, max_size=15),
    st.sampled_from([30, 60, 180]),
    SLOWNESS,
)
def test_every_passage_is_publishable(kind, headline, lines, seconds, slowness):
    text = " ".join(lines)
    assume(kind == "story" or usual_seconds(headline + text) < seconds)
    assert_publishable(prose(kind, text, headline=headline), slowness, seconds=seconds)


def test_a_stock_opening_costs_a_point():
    def score(**options):
        submission = submission_of(write(SAVING, **options), assignment_of(SAVING))
        return next(LocalPanel().judge(submission, Till(), carry_on)).score

    assert score(recent=[(write(SAVING), SAVING)]) == score() - 1
