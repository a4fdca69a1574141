import datetime as dt

import pytest
from hypothesis import assume, given
from hypothesis import strategies as st

from onetake.media.process import carry_on
from onetake.model.errors import InputError, NothingNew
from onetake.model.pace import usual_seconds
from onetake.model.script import RejectedScript
from onetake.model.verdict import Fault, Remark
from onetake.review.local import LocalPanel
from onetake.review.script import check_script
from onetake.stories.writers.template import TemplateWriter
from onetake.studio.voice.spoken import spoken_forms
from tests.stories.material import (
    EURO,
    MONDAY,
    SAVING,
    Till,
    assignment_of,
    prose,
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


def test_a_punchline_is_shown_large():
    (scene,) = (each for each in write(SAVING).scenes if each.figure == "$244,000")
    assert (scene.kind, scene.headline) == ("number", "After thirty")


def test_a_punchline_does_not_open_on_a_conjunction():
    facts = prose(
        "tip",
        "Save early. Put a little by in each month of every year, and in time you have $9,000.",
    )
    assert write(facts).scenes[1].headline == "In time"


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


STORY = prose("story", SAVING.text)
TOO_LONG = Remark(text="Cut it.", fault=Fault.TOO_LONG)
TOO_SHORT = Remark(text="Say more.", fault=Fault.TOO_SHORT)


def test_it_shortens_until_it_cannot():
    rejected = []
    with pytest.raises(NothingNew):
        for _ in range(6):
            script = write(STORY, rejected=rejected)
            rejected.append(RejectedScript(script=script, remarks=[TOO_LONG]))
    lengths = [len(each.script.narration) for each in rejected]
    assert len(lengths) > 2
    assert lengths == sorted(set(lengths), reverse=True)


def test_it_lengthens_when_there_is_more_to_say():
    short = write(STORY, seconds=10)
    rejected = [RejectedScript(script=short, remarks=[TOO_SHORT])]
    assert len(write(STORY, seconds=10, rejected=rejected).narration) > len(short.narration)


@pytest.mark.parametrize("remark", ["The hook is weak.", "The video is too long."])
def test_it_spends_no_attempt_on_what_it_cannot_change(remark):
    with pytest.raises(NothingNew):
        write(STORY, rejected=[RejectedScript(script=write(STORY), remarks=(remark,))])


@pytest.mark.parametrize(
    ("facts", "language", "says"),
    [
        (EURO, "de", "English"),
        (prose("topic", "Sleep"), "en-GB", "topic"),
        (prose("tip", "---"), "en", "no text"),
        (prose("story", "", headline="???"), "en", "no text"),
    ],
)
def test_what_it_cannot_write(facts, language, says):
    with pytest.raises(InputError, match=says):
        write(facts, language=language)


SLOWNESS = st.floats(0.85, 1.15)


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


def test_a_tip_is_its_own_words_and_ends_on_its_point():
    assert write(SAVING).narration == SAVING.text
    script = write(SAVING, call_to_action="More at noon.")
    assert (script.scenes[-1].kind, script.scenes[-1].narration) == ("closing", "More at noon.")


@pytest.mark.parametrize(
    "steps",
    [
        "\n1. Open an account\n2. Set a transfer. Keep it small\n3. Forget it\n\n",
        "\n\n- Open an account\n- Set a transfer. Keep it small\n- Forget it\n\n",
        " First, open an account. Second, set a transfer. Finally, forget it. ",
    ],
)
def test_a_list_stays_a_list(steps):
    script = assert_publishable(prose("tip", f"Saving takes three steps.{steps}That is all."))
    assert [(scene.item, scene.headline) for scene in script.scenes][1:] == [
        (1, "Open an account"),
        (2, "Set a transfer"),
        (3, "Forget it"),
        (0, "That is all"),
    ]


def test_key_words_are_marked_for_the_screen():
    text = "Always pay **yourself** beforehand. A 1% fee is a lot. It is a compounding loss."
    marked = [scene.emphasis for scene in write(prose("tip", text)).scenes]
    assert marked == ["yourself", "1%", "compounding"]


def test_a_rejection_or_a_repeat_brings_another_opening():
    promo = prose("promo", "Our mugs keep tea hot for hours and hours.", headline="Cold tea again?")
    first = write(promo)
    refused = RejectedScript(script=first, remarks=[Remark(text="No.", fault=Fault.OWNER_REJECTED)])
    assert write(promo, rejected=[refused]).hook != first.hook
    assert write(promo, recent=[(first, promo)]).hook != first.hook


def test_a_comparison_sign_keeps_its_meaning_aloud():
    tip = prose("tip", "Keep fees <1% and savings > $500. Open Settings > Bank.")
    said = " ".join(spoken_forms(assert_publishable(tip).narration.split(), "en"))
    assert "under one percent" in said
    assert "over five hundred dollars" in said
    assert "Settings over" not in said
