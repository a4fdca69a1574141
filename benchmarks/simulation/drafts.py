"""The month's scripts and frames in a few seconds, with no Temporal, voice or encoder."""

import tomli_w

from onetake.activities.drafter import facts_of
from onetake.config.adapters import build_source
from onetake.config.load import load_config
from onetake.model.facts import SourceHistory
from onetake.model.script import Assignment, PastScript
from onetake.model.video import FPS
from onetake.review.script import check_script
from onetake.stories.writers.template import template_script
from onetake.studio.drawing.canvas import Canvas
from simulation import plan
from simulation.video import Scene, Video, labels_on
from tests.standins.web import WebStandIn
from tests.studio.scenes_rig import storyboard

_SCENE_SECONDS = 6


def draft_month(folder, days, pipelines):
    settings = plan.write_channel(folder, pipelines)
    with WebStandIn() as web:
        if plan.NEWS in pipelines:
            settings["pipelines"][plan.NEWS]["source"]["base_url"] = web.url
        (folder / "onetake.toml").write_text(tomli_w.dumps(settings))
        config = load_config(folder / "onetake.toml")
        for pipeline in pipelines:
            past = []
            for day in (each for each in days if plan.is_due(pipeline, each)):
                (folder / "rates.csv").write_text(plan.rates_file(day))
                web.hacker_news = plan.front_page(day)
                yield _draft(config, pipeline, day, past)


def _draft(config, pipeline, day, past):
    """Adds its script to `past`."""
    history = SourceHistory(
        used=[each.facts.key for each in past], told=[each.script.covered for each in past]
    )
    brief = config.brief(pipeline)
    facts = facts_of(build_source(config, pipeline).gather(day, history), day, history, "en")
    assignment = Assignment(brief=brief, facts=facts, recent=past[::-1])
    script = template_script(assignment)
    vetoes = check_script(script, assignment)
    assert not vetoes, f"{pipeline}-{day}: {vetoes}"
    past.append(PastScript(script=script, facts=facts))
    board, scenes = storyboard(script, facts, seconds=_SCENE_SECONDS, brief=brief), []
    for number, scene in enumerate(script.scenes, 1):
        board.draw(canvas := Canvas(), number * _SCENE_SECONDS * FPS - 1)
        scenes.append(Scene(scene.kind, scene.narration, labels_on(canvas)))
    return Video(pipeline, day, script.title, script.description, scenes)
