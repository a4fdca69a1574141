from importlib.resources import files

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pydantic import ValidationError

from onetake.model.errors import InputError

ONE, TWO, THREE = "Save first, then spend.", "Check your fees.", "Pay the dearest debt."


@pytest.fixture(scope="module")
def tell(read):
    """Publishes the next tips of a list, adding their keys to `used`."""

    def tell(content, used, count=1, filename="tips.txt", **options):
        told = []
        for _ in range(count):
            facts = read("tips", filename, content, used=used, **options)
            used.append(facts.key)
            told.append(facts.text)
        return told

    return tell


@pytest.mark.parametrize(
    ("filename", "content"),
    [
        ("tips.txt", f"{ONE}\n{TWO}\n{THREE}"),
        ("tips.txt", f"{ONE}\r\n\r\n{TWO}\r\n{THREE}\r\n".encode("utf-16")),
        ("tips.txt", f"Money tips\n\nSave first,\nthen spend.\n\n{TWO}\n\n{THREE}\n"),
        ("tips.md", f"# Mine\n1. Save first,\n   then spend.\n2) {TWO}\n---\n- {THREE}\n"),
        ("tips.txt", f"\uf0b7\t{ONE}\n\uf0b7\t{TWO}\n●{THREE}"),
        ("tips.txt", f"# Saving\n{ONE}\n# Costs\n{TWO}\n# Debt\n{THREE}"),
        (
            "tips.md",
            f"---\ntitle: Mine\n---\n## Saving\n- **{ONE}**\n- {TWO}\n## Debt\n- [ ] {THREE}",
        ),
        ("tips.csv", f"Tip\n{ONE}\n{TWO}\n\n{THREE}\n"),
        ("tips.csv", f'My list,\nid,text\n1,"{ONE}"\n2,{TWO}\n3,{THREE}\nTotal,\n'),
        ("tips.csv", f"TIP;Author\n{ONE};A\n{TWO};B\n{THREE};C\n"),
    ],
)
def test_tips_come_in_turn_and_then_again(tell, filename, content):
    used = []
    assert tell(content, used, 5, filename) == [ONE, TWO, THREE, ONE, TWO]
    assert len(set(used)) == 5


@settings(max_examples=25)
@given(st.integers(2, 5), st.randoms(use_true_random=False))
def test_reordering_never_brings_a_repeat(tell, size, random):
    tips, used, told = [f"Tip number {n}." for n in range(size)], [], []
    for _ in range(2 * size):
        random.shuffle(tips)
        told += tell("\n".join(tips), used)
    assert sorted(told[:size]) == sorted(told[size:]) == sorted(tips)
    assert told[size - 1] != told[size]


def test_a_corrected_tip_is_not_new_but_an_added_one_is(tell):
    tip, used = "Move your savngs on payday, before you have the chance to spend them.", []
    tell(f"{tip}\n{TWO}", used)
    edited = f"{tip.replace('savngs', 'savings')}\n{THREE}\n{TWO}"
    assert tell(edited, used, 2) == [THREE, TWO]


def test_a_rejected_tip_waits_for_the_next_round(tell):
    rejected = []
    tell(f"{ONE}\n{TWO}", rejected)
    assert tell(f"{ONE}\n{TWO}", [], 2, rejected=rejected) == [TWO, ONE]


@pytest.mark.parametrize(
    "content",
    [
        "# Mine\n\nFor you.\n\n## 1. Go by bus\n\nIt is cheap. Sit.\n\n## 2. Cook\n\nEat in.\n",
        "## Go by bus\nIt is cheap.\n\nSit.\n## Cook\nEat in.",
        "## Travel\n### Tip 1: Go by bus\n- It is cheap\n- Sit\n## Food\n### Tip 2: Cook\nEat in.",
        "**Go by bus**\nIt is cheap. Sit.\n\n**Cook**\nEat in.",
        "# Mine\n\n1. **Go by bus**\n   - It is cheap.\n   - Sit.\n\n2. **Cook**\n   - Eat in.\n",
        "1. Go by [bus](https://example.org)\n\n   It is cheap. Sit.\n2. Cook\n\n   Eat in.",
        "\uf0b7\tGo by bus\no\tIt is cheap.\no\tSit.\n\uf0b7\tCook\no\tEat in.",
    ],
)
def test_a_tip_keeps_its_title_and_its_points(tell, content):
    bus, cook = "Go by bus. It is cheap. Sit.", "Cook. Eat in."
    assert tell(content, [], 3, "tips.md") == [bus, cook, bus]


@pytest.mark.parametrize(
    ("text", "saved_as", "encoding"),
    [
        ("Save £5 a week.", "cp1252", None),
        ("Il caffè è caro.", "cp1252", None),
        ("• Don’t pay “fees” – ever…", "cp1252", None),
        ("Копите деньги.", "cp1251", None),
        ("毎月給料の一割を貯金しましょう。", "cp932", None),
        ("Oszczędzaj pieniądze.", "cp1250", "windows-1250"),
    ],
)
def test_text_as_windows_saves_it(read, text, saved_as, encoding):
    facts = read("tips", "tips.txt", text.encode(saved_as), encoding=encoding)
    assert facts.text == text.removeprefix("• ")


@pytest.mark.parametrize(
    ("text", "saved_as", "language"),
    [
        ("Oszczędzaj pieniądze, mówi Łódź.", "cp1250", "pl"),
        ("Šetřete, říká Plzeň.", "cp1250", "cs"),
        ("Beşiktaş için İstanbul'a gidin.", "cp1254", "tr-TR"),
        ("Poupe já em São Paulo.", "cp1252", "pt-BR"),
        ("Tromsø has 5 µg/m³.", "cp1252", "en"),
    ],
)
def test_the_pipelines_language_settles_the_encoding(read, text, saved_as, language):
    assert read("tips", "tips.txt", text.encode(saved_as), language=language).text == text


def test_a_wrong_encoding_is_refused(read):
    with pytest.raises(InputError, match="not in utf-8"):
        read("tips", "tips.txt", "Café".encode("cp1252"), encoding="UTF8")
    with pytest.raises(ValidationError, match="give an encoding"):
        read("tips", "tips.txt", ONE, encoding="base64")


def test_a_title_column_is_the_headline(read):
    assert read("tips", "tips.csv", f"title,tip\nFees,{TWO}").headline == "Fees"


@pytest.mark.parametrize(
    ("filename", "content", "message"),
    [
        ("tips.txt", "# nothing yet\n", "holds no tips"),
        ("tips.txt", f"{ONE}\n{'Word. ' * 400}", "line 2: a tip of over 2000"),
        ("tips.txt", r"{\rtf1\ansi Save.}", "rich text"),
        ("tips.csv", "a,b\n1,2\n", "no column named tip"),
        ("tips.csv", f"id,tip\n1,{ONE}\n", "line 2: more cells than headings"),
    ],
    ids=range(5),
)
def test_bad_lists(read, filename, content, message):
    with pytest.raises(InputError, match=message):
        read("tips", filename, content)


def test_the_example_list_lasts_twelve_days(tell):
    told = tell((files("onetake.cli") / "example/tips.txt").read_bytes(), [], 13)
    assert len(set(told)) == 12
    assert told[12] == told[0]


def test_a_topic_is_new_each_day(gather):
    monday, tuesday = (gather("tips", day, topic="Saving") for day in ("2026-11-23", "2026-11-24"))
    assert (monday.kind, monday.text) == ("topic", "Saving")
    assert monday.key != tuesday.key
