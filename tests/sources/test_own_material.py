"""Promos and Python sources."""

import traceback

import pytest
from PIL import Image
from pydantic import ValidationError

from onetake.model.errors import InputError, NothingToSay, TransientError
from tests.sources.reading import said, values


@pytest.fixture(scope="module")
def pictures(folder):
    (folder / "shots").mkdir()
    paths = [folder / "logo.png", folder / "shots/a.jpg", folder / "shots/b.PNG"]
    for path in paths:
        Image.new("RGB", (8, 8)).save(path)
    (folder / "shots/notes.txt").write_text("Not a picture")
    (folder / "broken.png").write_text("Not a picture")
    return tuple(map(str, paths))


def test_a_promo_keeps_its_media_in_order(gather, pictures):
    facts = gather("promo", brief="Our app", media=["logo.png", "shots"], call_to_action="Try it")
    assert (facts.key, facts.text, facts.call_to_action) == (
        "promo:2026-11-23",
        "Our app",
        "Try it",
    )
    assert facts.media == pictures


@pytest.mark.parametrize("name", ["missing.png", "broken.png"])
def test_a_promo_refuses_unusable_media(gather, pictures, name):
    with pytest.raises(InputError, match=name):
        gather("promo", brief="Our app", media=[name])


@pytest.fixture
def call(folder, gather):
    def call(body, **options):
        source = f"from onetake.sources import *\ndef find(day):\n    {body}\n"
        (folder / "mine.py").write_text(source)
        return gather("python", function="mine.py:find", **options)

    return call


def test_the_first_untold_material_is_used(call, pictures):
    body = "return [Material(text=f'On {day}', media=['logo.png']), Material(text='B', key=7)]"
    first = call(body)
    assert (first.kind, first.text, first.media) == ("custom", "On 2026-11-23", pictures[:1])
    second = call(body, used=[first.key])
    assert second.key == "custom:7"
    with pytest.raises(NothingToSay):
        call(body, used=[first.key], rejected=[second.key])


def test_prices_follow_the_rules_of_a_file(call):
    rows = "{'2026-11-20': {'A': 8.0, 'B': float('nan')}, day: {'A': 8.2, 'B': 1}}"
    table = call(f"return Prices(rows={rows})", series=[{"key": "a", "unit": "$"}, "b"])
    assert (said(table), values(table)["B"]) == ("A +2.50%, to $8.20", [None, 1])


def test_records_are_a_table(call):
    rows = "[{'year': y, 'hive': h, 'kg': y - 2000} for y in (2024, 2025, 2026) for h in 'AB']"
    table = call(f"return Records(rows={rows}, measure='amount', name='honey')", tell="history")
    assert (table.name, table.tell, values(table)["B"]) == ("honey", "history", [24, 25])


def test_a_setting_for_tables_is_refused_with_material(call):
    with pytest.raises(InputError, match="`period` is for tables"):
        call("return Material(text='Hi')", period="week")


@pytest.mark.parametrize(
    ("body", "error", "message"),
    [
        ("return None", NothingToSay, "nothing new"),
        ("return 'words'", InputError, "returned a str"),
        ("return Material(text='')", InputError, r"line 3, .*Material\.text"),
        ("return (", InputError, "SyntaxError"),
        ("raise SystemExit", InputError, "SystemExit"),
        (
            "raise ValueError('hunter' + '2')",
            InputError,
            r"mine\.py:find, line 3, raised ValueError",
        ),
        ("raise ConnectionError('hunter' + '2')", TransientError, "ConnectionError"),
    ],
)
def test_a_failing_function(call, body, error, message):
    with pytest.raises(error, match=message) as raised:
        call(body)
    assert "hunter2" not in "".join(traceback.format_exception(raised.value))


def test_a_function_in_a_module(gather, tmp_path, monkeypatch):
    source = "from onetake.sources import Material\ndef find(day): yield Material(text='Hi')"
    (tmp_path / "channel_source.py").write_text(source)
    monkeypatch.syspath_prepend(tmp_path)
    assert gather("python", function="channel_source:find").text == "Hi"
    with pytest.raises(InputError, match="no such plain function"):
        gather("python", function="channel_source:lose")
    with pytest.raises(ValidationError, match=r"file\.py:function"):
        gather("python", function="channel_source")
