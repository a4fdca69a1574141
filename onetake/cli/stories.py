"""Seeing a day's findings and its script, with no Temporal and no render."""

import shlex
from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, NoReturn

import typer

from onetake.cli.options import (
    DEFAULT_CONFIG,
    ConfigFile,
    Day,
    Json,
    Pipeline,
    choose_slot,
    open_channel,
    prepare_output,
)
from onetake.cli.terminal import Exit, note, print_json, say
from onetake.model.errors import NothingToSay

if TYPE_CHECKING:
    from onetake.model.facts import Facts
    from onetake.model.script import Script

app = typer.Typer()

Editable = Annotated[
    Path | None, typer.Option("--out", metavar="FILE", help="Save it as text that you can edit.")
]


@app.command()
def facts(
    pipeline: Pipeline, day: Day = None, as_json: Json = False, config: ConfigFile = DEFAULT_CONFIG
) -> None:
    """Show how a pipeline's source was read, and its findings, best first."""
    from onetake.activities.drafter import build_drafter

    channel = open_channel(config)
    slot = choose_slot(channel.config, pipeline, day)
    try:
        found = build_drafter(channel, pipeline).peek(slot)
    except NothingToSay as reason:
        empty = {"date": str(slot.date), "series": [], "findings": [], "doubts": [], "notes": []}
        _skip(reason, empty if as_json else None)
    if as_json:
        print_json(_facts_json(found))
        return
    say(f"{pipeline}, for {slot.date}", "bold")
    for line in filter(None, (*found.reading, found.headline, found.text)):
        say(line)
    _say_figures(found)
    if found.findings:
        say("\nFindings, best first", "bold")
    width = max((len(finding.id) for finding in found.findings), default=0)
    for finding in found.findings:
        say(f"  {finding.weight:.2f}  {finding.id:{width}}  {finding.text}")
    say_cautions(found)


@app.command()
def draft(
    pipeline: Pipeline,
    day: Day = None,
    out: Editable = None,
    as_json: Json = False,
    config: ConfigFile = DEFAULT_CONFIG,
) -> None:
    """Write and check a script, with no render and without using the day's slot."""
    from onetake.activities.drafter import build_drafter
    from onetake.config.adapters import build_writer
    from onetake.review.script import check_script
    from onetake.stories.editable import write_draft

    channel = open_channel(config)
    slot = choose_slot(channel.config, pipeline, day)
    if out:
        prepare_output(out)
    drafter = build_drafter(channel, pipeline)
    try:
        found = drafter.peek(slot)
    except NothingToSay as reason:
        blank = {
            "title": "",
            "narration": "",
            "lead": None,
            "scenes": (),
            "vetoes": (),
            "doubts": (),
        }
        _skip(reason, blank if as_json else None)
    assignment = drafter.assignment(slot, found)
    script = build_writer(channel.config, pipeline).write(assignment, channel.meter(None))
    vetoes = [veto.text for veto in check_script(script, assignment)]
    if out:
        out.write_text(write_draft(script.draft, found), encoding="utf-8")
    if as_json:
        cautions = {"vetoes": vetoes, "doubts": found.doubts, "notes": found.notes}
        print_json(_script_json(script, found) | cautions)
    else:
        say(f"“{script.title}”", "bold")
        for scene in script.scenes:
            say(f"  {scene.kind:8} {scene.narration}")
        for veto in vetoes:
            say(f"Veto: {veto}", "red")
        say_cautions(found)
        if out:
            saved = shlex.quote(str(out))
            command = f"onetake preview {pipeline} --date {slot.date} --script {saved}"
            note(f"Wrote {out}. Edit it, then: {command} --out preview.mp4")
    raise typer.Exit(Exit.UNPUBLISHED if vetoes else 0)


def _skip(reason: NothingToSay, report: Mapping[str, object] | None) -> NoReturn:
    if report is None:
        say(f"The day would be skipped. {reason}")
    else:
        print_json({**report, "skipped": str(reason)})
    raise typer.Exit(Exit.UNPUBLISHED)


def _say_figures(facts: "Facts") -> None:
    from onetake.model.facts import HISTORY
    from onetake.model.locale import write_date, write_figure

    if facts.cadence:
        period = write_date(facts.date, facts.cadence, "en", year=True)
        why = ", which has the best story not yet told" if facts.key.startswith(HISTORY) else ""
        say(f"\nFigures for {period}{why}", "bold")
    for latest in facts.latest:
        figures = (each for each in (latest.value, latest.previous) if each)
        written = ", from ".join(write_figure(each.value, each.format, "en") for each in figures)
        say(f"  {latest.subject.label} ({latest.subject.measure}): {written}")


def say_cautions(facts: "Facts") -> None:
    for doubt in facts.doubts:
        say(f"Doubt, so the run would wait for approval: {doubt}", "yellow")
    for each in facts.notes:
        say(f"Note: {each}", "dim")


def _facts_json(facts: "Facts") -> dict[str, object]:
    series = [
        {
            "name": latest.subject.name,
            "label": latest.subject.label,
            "measure": latest.subject.measure,
            "value": latest.value.value,
            "previous": latest.previous.value if latest.previous else None,
        }
        for latest in facts.latest
    ]
    shown = {"id", "kind", "text", "weight", "forms"}
    return {
        "date": str(facts.date),
        "series": series,
        "findings": [finding.model_dump(include=shown) for finding in facts.findings],
        **facts.model_dump(include={"doubts", "notes", "reading", "cadence", "headline", "text"}),
    }


def _script_json(script: "Script", facts: "Facts") -> dict[str, object]:
    shown = {"kind", "narration", "headline", "finding"}
    return {
        "title": script.title,
        "description": script.description,
        "narration": script.narration,
        "lead": next((finding.kind for finding in script.findings(facts)), None),
        "scenes": [scene.model_dump(include=shown) for scene in script.scenes],
    }
