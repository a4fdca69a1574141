import pytest

from onetake.model.errors import InputError
from onetake.studio.plain import read_script

TEXT = "Coffee costs €3.50 in the U.S. today.\n\nBrew it at home. It pays.\n"


@pytest.fixture
def read(tmp_path):
    def read(content, language="en"):
        path = tmp_path / "script.md"
        path.write_bytes(content.encode("utf-8-sig") if isinstance(content, str) else content)
        return read_script(path, language)

    return read


def narrations(script):
    return [scene.narration for scene in script.scenes]


def test_scenes_keywords_and_hook(read):
    script = read(TEXT)
    first, second = script.scenes
    assert narrations(script) == [TEXT.split("\n")[0], "Brew it at home. It pays."]
    assert first.headline == script.title == "Coffee costs €3.50 in the U.S. today"
    assert not second.headline
    assert "coffee" in first.keywords
    assert "the" not in first.keywords


@pytest.mark.parametrize(
    "saved",
    [
        pytest.param(TEXT.encode(), id="utf-8"),
        TEXT.encode("utf-16"),
        TEXT.encode("cp1252"),
        TEXT.replace("\n", "\r\n"),
        TEXT.replace("in the ", "in the\n"),
        "---\ntitle: Draft\n---\n[upbeat music]\n\nVOICEOVER: " + TEXT.replace("Brew", "**Brew**"),
    ],
)
def test_however_it_was_saved(read, saved):
    assert read(saved) == read(TEXT)


def test_the_language_settles_a_windows_encoding(read):
    text = "Odłóż dziesięć procent pensji."
    assert narrations(read(text.encode("cp1250"), "pl")) == [text]


def test_headings_items_and_bare_lines_stand_alone(read):
    script = read("# Three tips\n- spend less\n- save more\n\nStart today\nKeep going\n")
    expected = ["Three tips", "spend less", "save more", "Start today", "Keep going"]
    assert narrations(script) == expected
    listed = [(each.item, each.headline) for each in script.scenes if each.item]
    assert listed == [(1, "spend less"), (2, "save more")]


@pytest.mark.parametrize(
    ("text", "numbers"),
    [
        ("3. Earn\n2. Save\n1. Wait", [3, 2, 1]),
        ("1. Earn\n1. Save\n1. Wait", [1, 2, 3]),
        ("1. Earn\n\nIt all starts there.\n\n2. Save\n3. Wait", [1, 2, 3]),
        ("- Earn\n\n  It all starts there.\n\n- Save\n\nThen:\n\n- Wait", [1, 2, 1]),
    ],
)
def test_a_list_keeps_its_numbers(read, text, numbers):
    assert [each.item for each in read(text).scenes if each.item] == numbers


def test_a_long_sentence_is_cut_at_a_pause_and_its_headline_is_short(read):
    parts = [
        "On November 23, 2026 the price of a small flat in the capital passed $1,000,000,",
        "which nobody had expected to happen quite so soon.",
    ]
    script = read(" ".join(parts))
    assert narrations(script) == parts
    assert script.scenes[0].headline == "On November 23, 2026 the price of a small flat in the…"


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "no words"),
        ("---\n[music]\n", "no words"),
        ("word " * 900, "limit of 4,000"),
        ("[" * 300_000, "larger than the limit"),
        (b"\x00\x01\x02\xff" * 9, "not a text file"),
        (r"{\rtf1\ansi Hello.}", "plain text"),
    ],
    ids=range(6),
)
def test_what_cannot_be_a_short_is_refused(read, content, message):
    with pytest.raises(InputError, match=rf"script\.md: .*{message}"):
        read(content)
