import pytest
from hypothesis import given
from hypothesis import strategies as st

from onetake.model.errors import InputError
from onetake.model.script import Draft, DraftScene
from onetake.stories.citations import expand
from onetake.stories.editable import read_draft, write_draft
from onetake.stories.writers.template import TemplateWriter
from tests.stories.material import EURO, SAVING, Till, assignment_of


@pytest.mark.parametrize("facts", [EURO, SAVING])
def test_a_script_comes_back_as_it_was(facts):
    script = TemplateWriter().write(assignment_of(facts), Till())
    text = write_draft(script.draft, facts)
    for saved in (text, "\ufeff" + text.replace("\n", " \r\n")):
        assert expand(read_draft(saved, facts), facts) == script


WORDS = st.sampled_from(
    ["#1", "[sic]", "title:", "Say :", "note:", "{x}", "é", "https://a.b", "A."]
)
LINES = st.lists(WORDS, min_size=1, max_size=4).map(" ".join)


@given(st.lists(st.builds(DraftScene, narration=LINES, headline=LINES), min_size=1), LINES)
def test_words_that_look_like_the_format_stay_words(scenes, title):
    draft = Draft(scenes=scenes, title=title, description=f"{title}\n\n{title}")
    assert read_draft(write_draft(draft, SAVING), SAVING) == draft


def test_plain_paragraphs_are_a_script():
    draft = read_draft("Save early.\nSave often.\n\nHeadline: Why\nNote: time works.", SAVING)
    assert draft.title == "Save early"
    assert [(each.headline, each.narration) for each in draft.scenes] == [
        ("", "Save early. Save often."),
        ("Why", "Note: time works."),
    ]


@pytest.mark.parametrize(
    ("text", "says"),
    [
        ("[pie]\nHello.", "line 1: .pie. is not a scene"),
        ("# A note\n[line gold.move]\nHello.", "line 2: There is no finding gold.move"),
        ("Hello.\n\nIt is {usd.moved}.", "line 3: {usd.moved} is not a citation"),
        ("Hello.\nheadlin: Hi", 'line 2: "headlin:" is not one of'),
        ("Hello.\n[text]\nheadline: Hi", "line 2: This scene has no words"),
        ("item: first\nHello.", "line 1: An item"),
        ("title: A\ntitle: B\nHello.", "line 2: This is a second title"),
        ("headline: A\nheadline: B\nHello.", "line 2: The scene already has"),
        ("title: A", "has no words"),
        ("a" * 100_001, "over 100,000"),
    ],
    ids=range(10),
)
def test_an_error_names_its_line(text, says):
    with pytest.raises(InputError, match=f"^a.txt.*{says}"):
        read_draft(text, EURO, "a.txt")
