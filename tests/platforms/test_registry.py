"""What the rest of onetake learns from a destination's section."""

import json
from contextlib import closing
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from onetake.config.root import Config
from onetake.ledger import Ledger
from onetake.model.errors import InputError
from onetake.model.metadata import Limits, Metadata
from onetake.model.post import Route
from onetake.model.video import MediaRef
from onetake.publishing.inbox.sidecar import read_metadata
from onetake.review.script import check_script
from onetake.stories.writers.prompt import request_for
from tests.console.support import SLOT, await_approval
from tests.stories.material import EURO, assignment_of, script_of
from tests.test_metafile import NOW, ZONE

SOURCE = {"kind": "prices", "file": "rates.csv"}
CONFIG = Config(
    destinations={
        "out": {"kind": "folder", "path": "out"},
        "tube": {"kind": "youtube", "token_file": "token.json"},
    },
    pipelines={
        "local": {"source": SOURCE, "publish": ["out"]},
        "both": {"source": SOURCE, "publish": ["out", "tube"]},
    },
)
TITLE = "Why a < b " + "really " * 15 + "matters"


def assignment(pipeline):
    return assignment_of(EURO).model_copy(update={"brief": CONFIG.brief(pipeline)})


def test_a_script_is_held_to_its_own_destinations_limits():
    script = script_of("Here is a thought that is long enough to say.", title=TITLE)
    assert check_script(script, assignment("local")) == ()
    vetoes = " ".join(map(str, check_script(script, assignment("both"))))
    assert "the limit is 100" in vetoes
    assert "may not contain < or >" in vetoes


def test_claude_is_told_the_same_limits():
    assert "None may contain < or >" in request_for(assignment("both"))
    assert "None may contain" not in request_for(assignment("local"))


def test_a_sidecar_is_held_to_its_own_destinations_limits(tmp_path):
    (path := tmp_path / "a.json").write_text(json.dumps({"title": TITLE}))

    def read(*names):
        limits = Route(targets=CONFIG.targets(names)).limits
        return read_metadata(path, video=Path("a.mp4"), now=NOW, zone=ZONE, limits=limits)

    assert read("out").title == TITLE
    with pytest.raises(InputError, match="the limit is 100"):
        read("out", "tube")


def test_a_file_can_later_go_to_a_stricter_destination(tmp_path):
    file = MediaRef(sha256="a" * 64, size=1, suffix=".mp4")
    with closing(Ledger(f"sqlite:///{tmp_path}/ledger.db")) as ledger:

        def publish(name, title, *, stated):
            route = Route(targets=CONFIG.targets([name]))
            return ledger.runs.add_file(file, Metadata(title=title), route, stated=stated)

        publish("out", TITLE, stated=True)
        with pytest.raises(InputError, match="Give text that fits"):
            publish("tube", "a", stated=False)
        assert publish("tube", "Shorter", stated=True).metadata.title == "Shorter"


def test_an_edit_at_approval_is_held_to_its_own_destinations_limits(rig):
    await_approval(rig)
    with pytest.raises(InputError, match="the limit is 1000"):
        rig.ledger.runs.approve(SLOT.id, attempt=1, title=TITLE * 10)
    assert rig.ledger.runs.approve(SLOT.id, attempt=1, title=TITLE).metadata.title == TITLE


def test_a_route_stored_without_limits_keeps_those_it_was_made_under():
    route = Route.model_validate({"targets": [{"name": "tube"}]})
    assert route.limits == CONFIG.limits(["tube"])


SIZES, TEXT = st.integers(1, 12), st.text("aé <&", max_size=12)
LIMITS = st.builds(
    Limits,
    title_characters=SIZES,
    description_bytes=SIZES,
    tag_characters=SIZES,
    forbidden=st.text("<&", max_size=2),
)


@given(st.lists(LIMITS, min_size=1, max_size=3), TEXT, TEXT, st.lists(TEXT, max_size=2))
def test_the_strictest_limits_pass_exactly_what_every_destination_takes(limits, title, text, tags):
    refused = any(each.violations(title, text, tags) for each in limits)
    assert bool(Limits.strictest(limits).violations(title, text, tags)) == refused


def test_results_come_from_the_destinations_that_give_them():
    assert CONFIG.results_from == ("tube",)
