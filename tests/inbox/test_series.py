"""Parts go out in order on each destination, and none waits without end."""

from datetime import timedelta

import pytest
from hypothesis import given
from hypothesis import strategies as st

from onetake.model.names import PostRef
from onetake.model.post import Outcome
from onetake.model.series import find_part
from tests.samples import tiny_video

HOUR = 3600


@pytest.fixture
def desk(ledger_rig, desk):
    """On both databases."""
    return desk


@pytest.mark.parametrize(
    "text",
    [
        "Rome Part 2 of 3",
        "Rome, part 2/3: the fall",
        "ROME - PT. 2 OF 3",
        "rome_part_02_of_03",
        "rome-part2of3",
        "RomePart2of3",
        "Rome (2/3)",
        "Rome [2 of 3]",
        "Rome 2 of 3",
        "rome.2of3.final",
        "Rome: Part Two of Three",
        "Rome Part II of III",
        "Rome Teil 2 von 3",
        "Rome part ２ of ３",
    ],
)
def test_spellings(text):
    part = find_part(text)
    assert (part.name, part.number, part.total) == ("rome", 2, 3)


@pytest.mark.parametrize(
    "text",
    [
        "Open 24/7",
        "2 of 3 doctors agree",
        "Apartment 2",
        "Party 2026",
        "The part I love",
        "Sept 2",
        "Part 2026",
        "Part 0",
        "Rates on 2/3",
        "Part time",
    ],
)
def test_other_numbers_are_not_parts(text):
    assert find_part(text) is None


@given(st.lists(st.sampled_from(["part", "of", "(", ")", "/", " ", "i", "0", "3", "٢", "ß", "_"])))
def test_any_text_gives_a_sound_part_or_none(pieces):
    part = find_part("".join(pieces))
    assert part is None or 1 <= part.number <= (part.total or 99)


def drop(desk, *numbers, name="Rome", edition=""):
    ids = []
    for number in numbers:
        ids.append(desk.drop(f"{name} part {number} of 3{edition}.mp4"))
        desk.wait()
    return ids


def states(desk, *run_ids, destination="out"):
    return [desk.send(run_id, destination).state for run_id in run_ids]


def test_each_destination_keeps_its_own_order_through_a_cap(desk):
    desk.section["publish"] = ["out", "other"]
    desk.settings["destinations"]["out"]["daily_cap"] = 1
    three, two, one = drop(desk, 3, 2, 1)
    assert states(desk, three, two) == ["deferred"] * 2
    desk.woken()
    assert states(desk, one) == ["published"]
    assert desk.woken() == {two}
    assert states(desk, two, three, destination="other") == ["deferred"] * 2
    assert states(desk, one, two, three, destination="other") == ["published"] * 3
    assert states(desk, two, three) == ["deferred"] * 2
    desk.seconds += 25 * HOUR
    assert states(desk, three, two, three) == ["deferred", "published", "deferred"]
    desk.seconds += 25 * HOUR
    assert states(desk, three) == ["published"]


def test_a_quota_holds_the_series_for_longer_than_any_patience(desk):
    one, two = drop(desk, 1, 2)
    until = desk.channel.ledger.now() + timedelta(days=2)
    desk.sender("out").record(one, Outcome(kind="deferred", until=until))
    assert states(desk, two, one) == ["deferred"] * 2
    desk.seconds += 49 * HOUR
    assert states(desk, two, one, two) == ["deferred", "published", "published"]


def test_the_title_numbers_a_part_and_subtitles_may_differ(desk):
    two = desk.drop("a.mp4", meta={"title": "Part 2 of 2: The fall"})
    one = desk.drop("b.mp4", meta={"title": "Part 1 of 2: The rise"})
    desk.wait()
    assert states(desk, two, one, two) == ["deferred", "published", "published"]


def test_a_missing_part_is_reported_once_and_not_waited_for_without_end(desk):
    three, two = drop(desk, 3, 2)
    (other,) = drop(desk, 1, name="Athens")
    desk.seconds += 60
    assert states(desk, three, two, other) == ["deferred", "deferred", "published"]
    (alert,) = desk.alerts()
    assert "part 1" in alert.text and "“" in alert.text
    assert desk.rig.ledger.journal.alert(alert.id).text.startswith("file-")
    desk.seconds += 6 * HOUR
    assert states(desk, three, two, three) == ["deferred", "published", "published"]
    assert desk.alerts() == [alert]
    assert states(desk, *drop(desk, 1)) == ["published"]
    assert not desk.alerts()


@pytest.mark.parametrize("fate", ["failed", "held", "cancelled"])
def test_an_earlier_part_that_does_not_go_out(desk, fate):
    one, two = drop(desk, 1, 2)
    ledger, sender = desk.channel.ledger, desk.sender("out")
    assert states(desk, two) == ["deferred"]
    desk.woken()
    if fate == "failed":
        sender.record(one, Outcome(kind="refused", reason="No."))
    elif fate == "held":
        ref, rules = PostRef(run_id=one, destination="out"), desk.channel.config.rules("out")
        ledger.posts.keep_ticket(ref, rules, None, ticket := {"staged": "gone"})
        ledger.posts.claim(ref, rules, ticket)
        ledger.posts.hold(ref, sender.look(one), stop_looking=False)
    else:
        ledger.runs.cancel(one, "Not this one.")
    assert desk.run(one).posts["out"].state == fate
    assert two in desk.woken()
    if fate != "cancelled":
        assert fate in desk.send(two).reason
        desk.seconds += 6 * HOUR
    assert states(desk, two) == ["published"]


def test_a_later_series_of_the_same_name_starts_afresh(desk):
    assert states(desk, *drop(desk, 1, 2)) == ["published"] * 2
    two, one = drop(desk, 2, edition=" b"), drop(desk, 1, edition=" b")
    assert states(desk, *two, *one, *two) == ["deferred", "published", "published"]
    desk.seconds += 60 * 24 * HOUR
    assert states(desk, *drop(desk, 3, edition=" c")) == ["deferred"]


def test_a_new_first_part_is_not_taken_for_the_one_that_never_came(desk):
    old = drop(desk, 2)
    desk.seconds += 7 * HOUR
    assert states(desk, *old) == ["published"]
    one, two = drop(desk, 1, 2, edition=" b")
    assert states(desk, two, one, two) == ["deferred", "published", "published"]


def test_the_command_line_never_waits_and_its_parts_count(desk):
    def publish(name):
        video = tiny_video(desk.rig.folder / name, seed=name)
        return desk.channel.intake(["out"]).accept(video).id

    assert states(desk, publish("Athens part 2 of 3.mp4")) == ["published"]
    one = publish("Rome part 1 of 3.mp4")
    two, three = drop(desk, 2, 3)
    assert states(desk, two, one, three) == ["deferred", "published", "deferred"]
    assert states(desk, publish("Rome part 3 of 3.mp4"), two) == ["published"] * 2


def test_a_part_is_woken_when_the_one_it_waits_for_turns_out_to_be_of_a_new_series(desk):
    one, three, four = drop(desk, 1, 3, 4)
    desk.seconds += 7 * HOUR
    assert states(desk, one, three) == ["published"] * 2
    drop(desk, 2, edition=" b")
    assert desk.sender("out").take_turn(four).wait == "until woken"
    desk.woken()
    drop(desk, 3, edition=" b")
    assert four in desk.woken()
    assert states(desk, four) == ["published"]
