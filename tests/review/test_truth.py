"""Sentences that must pass, and false ones that must not. All are model-written."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from onetake.model.facts import Facts
from onetake.model.finding import Finding, Latest
from onetake.model.measure import Figure, Format
from onetake.model.script import Draft, DraftScene
from onetake.review.truth.cited import cited_faults
from onetake.review.truth.quoted import quoted_faults
from onetake.stories.citations import expand
from tests.stories.material import MONDAY, SAVING, assignment_of, prose, rate, script_of, subject


def finding(id, phrase, verb, *rivals, **forms):
    key, kind = id.split(".")
    return Finding(
        id=id,
        key=id,
        kind=kind,
        subjects=(key.upper(), *rivals),
        date=MONDAY,
        weight=0.5,
        text=forms.get("lead", verb),
        forms={"": phrase, "verb": verb, **forms},
        headline=phrase,
        charts=(),
    )


SUBJECTS = [
    rate("USD", "the dollar", prefix="$"),
    rate("JPY", "the yen"),
    subject("BTC", "Bitcoin"),
    subject("YHOO", "Yahoo! Inc."),
    subject("SPX", "the S&P 500"),
    subject("KOE", "1. FC Köln"),
    subject("LEI", "Leicester City"),
    subject("T10", "the 10-year yield"),
    subject("ALL", "Allstate"),
]
FACTS = Facts(
    kind="table",
    key="key",
    date=MONDAY,
    cadence="day",
    name="points",
    latest=[
        Latest(subject=each, value=Figure(value=1, format=Format()), previous=None)
        for each in SUBJECTS
    ],
    findings=[
        finding(
            "usd.move",
            "down 0.46% against the dollar on Monday",
            "fell 0.46% against the dollar on Monday",
            value="$1.0939",
            follow="On Monday, it fell 0.46%.",
        ),
        finding("jpy.move", "up 0.2% against the yen", "rose 0.2% against the yen"),
        finding(
            "btc.move",
            "down 3.4% on Monday",
            "fell 3.4% on Monday",
            lead="Bitcoin fell 3.4%.",
            detail="That's three times its usual move.",
        ),
        finding("btc.record", "its lowest since March", "hit its lowest since March"),
        finding("btc.drawdown", "9% off its peak", "is 9% off", detail="That took a month."),
        finding("yhoo.move", "up 21% in a month", "rose 21% in a month"),
        finding("spx.rarity", "its second-worst day of 5,081", "had its second-worst day"),
        finding("koe.rank", "1 point clear of Leicester City", "went top", "LEI"),
    ],
)


def faults(*narrations, title="A title", description="", headline="", **brief):
    scenes = [DraftScene(narration=each, headline=headline) for each in narrations]
    draft = Draft(scenes=scenes, title=title, description=description)
    return " ".join(cited_faults(draft, assignment_of(FACTS, **brief)))


@pytest.mark.parametrize(
    "narration",
    [
        "Yahoo! Inc. is having a moment, {yhoo.move}.",
        "1. FC Köln {koe.rank.verb}. They are {koe.rank}.",
        "Köln, unlike Leicester, {koe.rank.verb}.",
        "Köln {koe.rank.verb}. Köln are in front and Leicester are not.",
        "There is a new leader, as Köln {koe.rank.verb}.",
        "The S&P 500 had {spx.rarity}. The 10-year was not in the news.",
        "Sounds small, but it adds up.",
        "Three things stand out, and one of them is all about Bitcoin, {btc.move}.",
        "The euro {jpy.move.verb} and {usd.move.verb}, to {usd.move.value}.",
        "Against the dollar, the euro had a hard time. {usd.move.follow}",
        "Forget Yahoo! Inc. for now: {btc.move.lead}",
        "Bitcoin is not happy: it {btc.move.verb}.",
        "Bitcoin {btc.record.verb}. The lowest, and it fell on a Monday.",
        "Bitcoin is {btc.drawdown}. {btc.drawdown.detail}",
        "Bitcoin {btc.move.verb}. For the record, that is only half the story. Think twice.",
        "Ever wondered why? It is {btc.move} for Bitcoin.",
    ],
)
def test_true_sentences_pass(narration):
    assert not faults(narration)


@pytest.mark.parametrize(
    ("narration", "says"),
    [
        ("Bitcoin is 3.40% more expensive.", '"3.40%" is a figure'),
        ("It has been that way since 2020.", '"2020"'),
        ("The S&P lost 500 points.", '"500"'),
        ("The S&P 5000 is down.", '"5000"'),
        ("It lost ３％, or ½ of it.", "is a figure"),
        ("Bitcoin lost twelve percent.", '"twelve"'),
        ("Bitcoin lost three percent.", '"three percent"'),
        ("Köln are three points clear.", '"three points"'),
        ("Bitcoin lost half its value.", '"half"'),
        ("Bitcoin has doubled.", '"doubled"'),
        ("Bitcoin lost a third of its value.", '"a third"'),
        ("Bitcoin is {btc.moves}.", "not a citation"),
        ("Bitcoin is {btc.move.adverb}.", "{btc.move.verb}"),
        ("Bitcoin is {btc.move.", "not a citation"),
        ("Yahoo! Inc. {btc.move.verb}.", "is about Bitcoin"),
        ("Bitcoin is calm and Yahoo {btc.move.verb}.", "is about Bitcoin"),
        ("Yahoo {yhoo.move.verb}. It {btc.move.verb}.", "is about Bitcoin"),
        ("Leicester {koe.rank.verb}.", "is about 1. FC Köln"),
        ("The dollar {usd.move.verb}.", "is about the euro"),
        ("The euro {jpy.move.verb}. {usd.move.follow}", "which rate"),
        ("Bitcoin {btc.move.verb}. {btc.drawdown.detail}", "continues btc.drawdown"),
        ("Bitcoin is not {btc.move}.", "changes what"),
        ("Bitcoin wasn't really {btc.move}.", "changes what"),
        ("Bitcoin will be {btc.move}.", "changes what"),
        ("Bitcoin is more than {btc.drawdown}.", "changes what"),
        ("Bitcoin soared, {btc.move}.", '"soared"'),
        ("Bitcoin {btc.move.verb}. Then it recovered.", '"recovered"'),
        ("Bitcoin {btc.move.verb}. It has never been lower.", '"never been"'),
        ("Bitcoin {btc.move.verb}, its third fall.", '"third fall"'),
        ("Bitcoin could be {btc.move}.", "changes what"),
        ("Bitcoin is behind Yahoo, which {btc.move.verb}.", "is about Bitcoin"),
        ("Bitcoin {btc.move.verb}. Yahoo tumbled too.", '"tumbled"'),
        ("Bitcoin is {btc.move}, a record.", '"record"'),
        ("Bitcoin {btc.record.verb}. That is the lowest ever.", '"ever"'),
        ("The S&P 500 had {spx.rarity}. The worst of the lot.", '"worst"'),
        ("Bitcoin {btc.move.verb}, its fifth straight loss.", '"fifth straight"'),
        ("This year Bitcoin is {btc.move}.", '"This year"'),
        ("On Friday Bitcoin {btc.move.verb}.", '"Friday"'),
        ("Bitcoin {btc.record.verb}. It is the lowest in decades.", '"in decades"'),
        ("Bitcoin {btc.move.verb} amid fears of a ban.", "a cause"),
        ("Bitcoin {btc.move.verb}. It is set to go on.", "a forecast"),
        ("Bitcoin {btc.move.verb}. Time to buy.", "advice"),
        ("Bitcoin is more expensive, {btc.move}.", '"more expensive"'),
        ("Bitcoin is flat, {btc.move}.", '"flat"'),
        ("Köln {koe.rank.verb}. Leicester leads Köln.", '"leads"'),
        ("Yahoo leads the pack, {yhoo.move}.", '"leads"'),
        ("Yahoo {yhoo.move.verb} and overtook Bitcoin.", '"overtook"'),
        ("Yahoo {yhoo.move.verb}, unlike every other stock.", '"every other"'),
    ],
)
def test_false_sentences_are_vetoed(narration, says):
    assert says in faults(narration)


def test_a_pronoun_reaches_back_to_the_scene_before():
    assert "is about Bitcoin" in faults("Yahoo {yhoo.move.verb}.", "It {btc.move.verb}.")


@pytest.mark.parametrize("place", ["title", "description", "headline"])
@pytest.mark.parametrize("text", ["Bitcoin up 5%", "Yahoo {btc.move}", "An all-time low"])
def test_every_part_keeps_to_the_rules(place, text):
    assert place in faults("Bitcoin {btc.move.verb}.", **{place: text})
    assert not faults("Bitcoin {btc.move.verb}.", **{place: "Bitcoin fell, {btc.move}"})


def test_the_owners_figures_pass_only_as_the_owner_wrote_them():
    brief = {"instructions": "Say that we air at 6:30. Keep to 20 seconds."}
    assert not faults(
        "We air at 6:30. Text 555 for more.", call_to_action="Text 555 for more.", **brief
    )
    assert faults("Bitcoin lost 20%.", **brief)


def test_other_languages_keep_to_the_rules_on_digits_and_names():
    assert not faults("Der Euro gegen den Dollar: {usd.move}. Ein record, half.", language="de")
    assert "figure" in faults("比特币下跌3%。", language="zh")
    assert "is about" in faults("Der Euro gegen den Yen: {usd.move.value}.", language="de")


PIECES = ["{btc.move}", "{btc.move.lead}", "{", "}", ". ", " ", "Bitcoin", "not", "5", "\U000f0000"]


@given(st.lists(st.sampled_from(PIECES) | st.text(max_size=3)).map("".join))
def test_any_text_is_checked_and_its_citations_are_found_where_they_were_put(text):
    faults(text)
    draft = Draft(scenes=[DraftScene(narration=text)], title="A title")
    script = expand(draft, FACTS)
    assert script.draft == draft
    for citation in script.scenes[0].citations:
        words = FACTS.finding(citation.finding).forms[citation.form]
        said = script.narration[citation.start : citation.end]
        assert said.lower().rstrip(".") == words.lower().rstrip(".")


def test_a_citation_fits_its_place():
    scene = DraftScene(narration="{btc.move}. {btc.move.lead}, so.", headline="{btc.move.lead}")
    (scene,) = expand(Draft(scenes=[scene], title=""), FACTS).scenes
    assert scene.narration == "Down 3.4% on Monday. Bitcoin fell 3.4%, so."
    assert scene.headline == "Bitcoin fell 3.4%"


BIG = prose("story", "It raised $1.5 billion from 2,500 people, at -4 degrees and 2.5 percent.")


@pytest.mark.parametrize(
    ("facts", "language", "narration", "passes"),
    [
        (SAVING, "en", "Three steps and 5 rules: $200 a month becomes $244000 in 30 years.", True),
        (
            SAVING,
            "en",
            "Two hundred dollars, at seven percent. Fees fell 12 percent in 2024.",
            True,
        ),
        (SAVING, "en", "You end with $245,000.", False),
        (SAVING, "en", "You end with €244,000.", False),
        (SAVING, "en", "Put away 200%.", False),
        (SAVING, "en", "It pays 5%.", False),
        (SAVING, "en", "After forty years.", False),
        (BIG, "en", "It raised $1.5B from 2500 people, at 2.5%.", True),
        (BIG, "en", "It raised $1.5 million.", False),
        (BIG, "en", "It was 25%.", False),
        (BIG, "de", "1,5 Milliarden $ von 2.500 Leuten, zu 2,5 %.", True),
        (BIG, "de", "Es waren 25 % und 3.500 Leute.", False),
        (prose("topic", "Sleep"), "en", "Keep the room at 18 degrees.", True),
    ],
)
def test_a_figure_in_prose_is_quoted(facts, language, narration, passes):
    found = list(quoted_faults(script_of(narration), assignment_of(facts, language=language)))
    assert (not found) == passes, found
