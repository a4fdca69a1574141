import pytest

from onetake.config.adapters import build_panel
from onetake.config.load import load_config
from onetake.media.process import carry_on
from onetake.model.errors import TransientError
from onetake.model.script import RejectedScript, Script
from onetake.model.verdict import Fault, Review, Verdict
from onetake.review.claude import ClaudePanel
from onetake.review.local import LocalPanel
from onetake.stories.writers.claude import ClaudeWriter
from onetake.stories.writers.table import table_script
from tests.samples import tiny_video
from tests.standins.claude import (
    OVERLOADED,
    ClaudeStandIn,
    client_for,
    fence_of,
    images_of,
    say,
    stop,
)
from tests.standins.server import answer
from tests.stories.material import EURO, Till, assignment_of, prose, script_of, submission_of

HOOK = "The euro just had a rough day."
LINE = "It lost ground almost everywhere that you look, and fast."


@pytest.fixture
def service():
    with ClaudeStandIn() as stand_in:
        yield stand_in


@pytest.fixture
def judge(service, tmp_path):
    video = tiny_video(tmp_path / "it's, a video.mp4")

    def judge(*narrations, meter=None, skip=()):
        script = script_of(*narrations or [HOOK])
        submission = submission_of(script, assignment_of(EURO), slowness=0.02, video=video)
        return ClaudePanel(client_for(service)).judge(submission, meter or Till(), carry_on, skip)

    return judge


def test_three_reviewers_see_script_facts_and_frames(service, judge):
    reviews = list(judge(HOOK, LINE, meter=(till := Till())))
    assert [(each.reviewer, each.score) for each in reviews] == [
        (n, 8) for n in ClaudePanel.reviewers
    ]
    assert [usage.purpose for usage in till.usages] == list(ClaudePanel.reviewers)
    assert len({request.json()["system"] for request in service.seen("review")}) == 3
    for request in service.seen("review"):
        assert [image.size for image in images_of(request)] == [(540, 960)] * 3
        assert fence_of(request, "script")["scenes"][0]["narration"] == HOOK
        assert fence_of(request, "facts")["findings"][0]["fact"] == EURO.findings[0].text


def test_a_long_video_is_sampled_to_its_end(service, judge):
    next(judge(*[HOOK] * 20))
    assert len(images_of(service.seen("review")[0])) == 8
    assert b"Scene 20, at" in service.seen("review")[0].body


def test_each_script_gets_its_own_score(service, judge):
    service.scores = [4, 8]
    assert [next(judge(text)).score for text in (HOOK, HOOK, LINE)] == [4, 4, 8]


@pytest.mark.parametrize(
    "fault",
    [
        stop("refusal"),
        stop("schema_enforcement_failed"),
        say({"remarks": []}),
        say({"unsupported": [], "remarks": [], "length": "fine", "score": 11}),
        say({"unsupported": [], "remarks": [], "length": "fine", "score": -1}),
        say({"unsupported": [], "remarks": [], "length": "fine", "score": True}),
        say({"unsupported": [], "remarks": [], "length": "fine", "score": float("nan")}),
    ],
)
def test_no_verdict_is_never_approval(service, judge, fault):
    service.scores = [10]
    service.inject("review", fault)
    reviews = tuple(judge())
    assert [each.score for each in reviews] == [None, 10, 10]
    assert not Verdict(reviews=reviews).passes(0)


def test_an_outage_does_not_make_a_review_be_paid_for_twice(service, judge):
    reviews = judge(meter=(till := Till()))
    first = next(reviews)
    service.inject("review", answer(OVERLOADED))
    with pytest.raises(TransientError):
        next(reviews)
    assert len(list(judge(meter=till, skip=[first.reviewer]))) == 2
    assert [usage.purpose for usage in till.usages] == list(ClaudePanel.reviewers)


def local(*narrations, slowness=1.0, skip=()):
    submission = submission_of(
        script_of(*narrations), assignment_of(prose("topic", "Money")), slowness=slowness
    )
    return list(LocalPanel().judge(submission, Till(), carry_on, skip))


def test_the_local_panel_passes_a_tight_video():
    (review,) = local(HOOK, *[LINE] * 6)
    assert review.score > 9.5
    assert local(HOOK, skip=["local"]) == []


@pytest.mark.parametrize(
    ("narrations", "slowness", "says"),
    [
        (["Hey everyone, welcome back.", *[LINE] * 6], 1, "greeting"),
        (["It fell and fell, " * 12, *[LINE] * 3], 1, "opening sentence"),
        ([HOOK, *[LINE] * 16], 1, "too long"),
        ([HOOK, *[LINE] * 8], 0.5, "Slow it down"),
        ([HOOK, *[LINE] * 3], 2.5, "Speed it up"),
    ],
)
def test_one_bad_fault_fails_the_local_panel(narrations, slowness, says):
    (review,) = local(*narrations, slowness=slowness)
    assert review.score <= 6
    assert says in review.remarks[0].text


def score_of(facts, change=lambda script: script, **options):
    assignment = assignment_of(facts, **options)
    script = change(table_script(assignment_of(facts)))
    submission = submission_of(script, assignment)
    return next(LocalPanel().judge(submission, Till(), carry_on)).score


def weighing(weight):
    findings = [each.model_copy(update={"weight": weight}) for each in EURO.findings]
    return EURO.model_copy(update={"findings": findings})


def uncited(script):
    scenes = [each.model_copy(update={"citations": ()}) for each in script.scenes]
    return script.model_copy(update={"scenes": scenes})


def cut_off(script):
    scenes = [each.model_copy(update={"headline": "A fall of"}) for each in script.scenes]
    return script.model_copy(update={"scenes": scenes})


def test_the_local_panel_scores_what_differs_between_videos():
    usual, same = score_of(EURO), [(table_script(assignment_of(EURO)), EURO)] * 3
    assert score_of(weighing(0.95)) > score_of(weighing(0.5)) > score_of(weighing(0.3))
    assert score_of(EURO, recent=same) < usual
    assert score_of(EURO, cut_off) < usual
    assert score_of(EURO, uncited) < usual
    assert score_of(weighing(0), cut_off, recent=same) > 6


@pytest.mark.parametrize(("editor", "passes"), [(1, False), (4, False), (4.1, True)])
def test_no_other_reviewer_outweighs_the_editor(editor, passes):
    scores = {"editor": editor, "viewer": 10, "designer": 10}
    verdict = Verdict(reviews=[Review(reviewer=name, score=each) for name, each in scores.items()])
    assert verdict.passes(6) == passes
    assert any("veto" in message for message in verdict.messages) != passes


def test_a_reviewer_can_ask_for_another_length(service, judge):
    service.inject(
        "review", say({"unsupported": [], "remarks": [], "length": "Too Long", "score": 5})
    )
    assert [remark.fault for remark in next(judge()).remarks] == [Fault.TOO_LONG]


@pytest.mark.parametrize(
    ("unsupported", "score"), [(["“had a ROUGH day”"], 4), (["None", "", "rough da"], 9)]
)
def test_a_passage_that_the_editor_finds_unsupported_is_a_veto(service, judge, unsupported, score):
    reply = {"unsupported": unsupported, "remarks": [], "length": "fine", "score": 9}
    service.inject("review", say(reply))
    review = next(judge())
    assert review.score == score and bool(review.remarks) == (score == 4)


def local_panel_beside(writer, service, tmp_path):
    (tmp_path / "onetake.toml").write_text(
        f"""
        claude = {{ api_key = "{service.api_key}", base_url = "{service.url}" }}
        destinations.out = {{ kind = "folder", path = "out" }}
        [pipelines.daily]
        source = {{ kind = "prices", file = "rates.csv" }}
        writer = "{writer}"
        panel = "local"
        publish = ["out"]
        """
    )
    return build_panel(load_config(tmp_path / "onetake.toml"), "daily")


def written_by_claude(service):
    assignment = assignment_of(EURO)
    script = ClaudeWriter(client_for(service)).write(assignment, Till())
    return submission_of(Script.model_validate_json(script.model_dump_json()), assignment)


@pytest.mark.parametrize(("checker", "passes"), [(4, False), (5, True), (10, True), (None, False)])
def test_what_claude_wrote_is_checked_beside_the_local_panel(service, tmp_path, checker, passes):
    panel = local_panel_beside("claude", service, tmp_path)
    submission = written_by_claude(service)
    if checker is None:
        service.inject("review", stop("refusal"))
    service.scores = [checker or 10]
    verdict = Verdict(reviews=tuple(panel.judge(submission, Till(), carry_on)))
    assert verdict.passes(6) == passes
    assert verdict.score == (checker and verdict.reviews[0].score), "it does not move the score"
    heard = [review.reviewer for review in verdict.reviews]
    assert list(panel.judge(submission, Till(), carry_on, heard)) == []
    (request,) = service.seen("review")
    assert "{usd." in fence_of(request, "draft")["scenes"][0]["narration"]


@pytest.mark.parametrize("writer", ["claude", "template"])
def test_a_template_script_needs_no_fact_checker(service, tmp_path, writer):
    submission = submission_of(table_script(assignment_of(EURO)), assignment_of(EURO))
    reviews = local_panel_beside(writer, service, tmp_path).judge(submission, Till(), carry_on)
    assert Verdict(reviews=tuple(reviews)).passes(6)
    assert not service.requests


def test_claudes_script_does_not_pass_unchecked_once_the_writer_has_changed(service, tmp_path):
    submission = written_by_claude(service)
    reviews = local_panel_beside("template", service, tmp_path).judge(submission, Till(), carry_on)
    verdict = Verdict(reviews=tuple(reviews))
    assert verdict.reviews[0].score > 6
    assert not verdict.passes(0)
    assert not service.seen("review")
    rejected = [RejectedScript(script=submission.script, remarks=verdict.remarks)]
    assert table_script(assignment_of(EURO, rejected=rejected)).told[0] == EURO.findings[0].id
