"""A script in the words that are heard, and the check of a person's changes to it."""

import datetime as dt

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from onetake.activities.drafter import build_drafter
from onetake.cli import starter
from onetake.config.channel import Channel
from onetake.config.load import load_config
from onetake.model.names import Slot
from onetake.model.script import Draft, DraftScene
from onetake.review.edit import check_edit
from onetake.stories.citations import expand
from onetake.stories.editable import read_draft, write_words
from onetake.stories.spoken import in_words, with_citations
from onetake.stories.writers.table import table_script


@pytest.fixture(scope="module")
def example(tmp_path_factory):
    starter.write_example(path := tmp_path_factory.mktemp("example") / "onetake.toml")
    channel = Channel(load_config(path))

    def assignment(pipeline):
        drafter = build_drafter(channel, pipeline)
        slot = Slot(pipeline=pipeline, date=dt.date(2026, 11, 23))
        return drafter.assignment(slot, drafter.peek(slot))

    yield {name: assignment(name) for name in ("market-scorecard", "world-in-numbers")}
    channel.ledger.close()


def check(assignment, narration, **scene):
    draft = Draft(title="Rates", scenes=(DraftScene(narration=narration, **scene),))
    facts = assignment.facts
    return check_edit(expand(with_citations(draft, facts), facts), assignment)


@pytest.mark.parametrize("pipeline", ["market-scorecard", "world-in-numbers"])
def test_every_story_comes_back_from_its_words_with_nothing_to_confirm(example, pipeline):
    assignment = example[pipeline]
    facts = assignment.facts
    for lead in (each for each in facts.findings if each.role not in ("context", "sequel")):
        script = table_script(assignment, lead.id)
        text = write_words(in_words(script.draft, facts), facts)
        again = expand(with_citations(read_draft(text, facts), facts), facts)
        assert "{" not in text
        assert (again.title, again.narration) == (script.title, script.narration)
        assert again.told[0] == lead.id and all(each.citations for each in again.scenes)
        found = check_edit(again, assignment)
        assert (found.faults, found.figures, found.advice) == ((), {}, ())


@settings(max_examples=60, derandomize=True, deadline=None)
@given(st.data())
def test_finding_citations_never_changes_a_word(example, data):
    facts = example["market-scorecard"].facts
    forms = [words for finding in facts.findings for words in finding.forms.values()]
    pieces = st.sampled_from([*forms, *map(str.upper, forms), " ", ". ", "5", ",", "not "])
    text = " ".join("".join(data.draw(st.lists(pieces, min_size=1, max_size=5))).split())
    draft = Draft(title="Rates", scenes=(DraftScene(narration=text),))
    assert expand(with_citations(draft, facts), facts).narration == text


@pytest.mark.parametrize(
    ("narration", "figures"),
    [
        ("The euro slid to $1.0939, which is 0.46% down on the day.", []),
        ("The euro slid to $1.0938 on Monday, for three good reasons.", ["$1.0938"]),
        ("On the day, it fell 0.64%. That is not $0.46 at all.", ["0.64%", "$0.46"]),
        ("The euro fell seventeen percent on the day.", ["seventeen percent"]),
    ],
)
def test_a_typed_figure_must_match_a_finding(example, narration, figures):
    found = check(example["market-scorecard"], narration)
    assert (list(found.figures), found.faults, found.problems(figures)) == (figures, (), [])
    assert len(found.problems([])) == len(figures)


def test_a_figure_of_another_subject_gets_advice(example):
    rates = example["market-scorecard"]
    advice = check(rates, "The euro moved 0.46% against the yen.").advice
    assert "“0.46%” seems to be about something else" in advice[0]
    assert check(rates, "The euro moved 0.46% against the dollar.").advice == ()


def test_a_reversed_direction_gets_advice_and_an_impossible_scene_a_fault(example):
    rates = example["market-scorecard"]
    found = check(rates, "On the day, the euro rose 0.46%.", kind="number", finding="usd.move")
    assert "“rose”" in found.advice[0] and found.problems([]) == []
    found = check(rates, "The euro had a day of {sorts} on the markets.", kind="race")
    assert ["needs a finding" in found.faults[0], "{sorts}" in found.faults[1]] == [True, True]
    assert "control" in check(rates, "The euro had a day of \0 on the markets.").faults[0]
    assert "seconds" in check(rates, "The euro moved again. " * 300).faults[0]
