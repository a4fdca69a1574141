"""The model's pure rules."""

from datetime import UTC, datetime, timedelta

from hypothesis import given
from hypothesis import strategies as st

from onetake.config.root import Config
from onetake.model.gate import DAY, Availability, Rules, obstacle
from onetake.model.redaction import Redactor
from onetake.model.verdict import Review, Verdict

NOW = datetime(2026, 11, 23, tzinfo=UTC)
uses = st.lists(st.integers(0, 3 * 24 * 60).map(lambda minutes: NOW - timedelta(minutes=minutes)))


def verdict(*scores, vetoes=()):
    reviews = tuple(Review(reviewer=str(n), score=score) for n, score in enumerate(scores))
    return Verdict(reviews=reviews, vetoes=vetoes)


def test_only_a_score_above_the_bar_passes():
    assert verdict(6.1, 6, 6).passes(6)
    assert not verdict(6, 6, 6).passes(6)
    assert not verdict(5.9, 6, 6.1).passes(6)
    assert not verdict(10, 10, None).passes(6)
    assert not verdict().passes(0)
    assert not verdict(10, vetoes=("Silent.",)).passes(6)


@given(uses, st.integers(1, 6))
def test_a_cap_opens_exactly_when_a_place_is_free(times, cap):
    destination, rules = Availability(uses=tuple(times)), Rules(daily_cap=cap)
    found = obstacle(destination, rules, NOW)
    assert bool(found) == (sum(NOW - at < DAY for at in times) >= cap)
    if found:
        assert obstacle(destination, rules, found.until - timedelta(seconds=1))
        assert not obstacle(destination, rules, found.until)


@given(st.integers(0, 500))
def test_only_the_backlog_is_spaced(ahead):
    rules = Rules(backlog_spacing=timedelta(minutes=5))
    assert not obstacle(Availability(last_turn_at=NOW), rules, NOW)
    turn = obstacle(Availability(last_turn_at=NOW, ahead=ahead), rules, NOW).until
    assert turn == NOW + (ahead + 1) * rules.backlog_spacing


@given(st.text("abcXYZ019+/.$*(", min_size=12), st.text(), st.text())
def test_a_secret_never_survives_redaction(secret, before, after):
    assert secret not in Redactor([secret])(before + secret + after)


def test_secret_urls_are_recognised_by_their_shape():
    text = "postgresql://me:hunter2@db https://h/up?upload_id=hunter2&a=1 /api/webhooks/1/hunter2"
    assert "hunter2" not in Config(
        destinations={"out": {"kind": "folder", "path": "out"}}
    ).redactor()(text)


def test_a_verdict_of_ledger_format_0001_loads():
    review = {"reviewer": "editor", "score": 5.0, "findings": ["Dull."]}
    loaded = Verdict.model_validate({"vetoes": ["Silent."], "reviews": [review]})
    assert loaded.messages == ("Silent.", "editor: Dull.")
    assert Verdict.model_validate_json(loaded.model_dump_json()) == loaded
