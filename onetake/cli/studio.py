"""Making a video without publishing it."""

import shutil
import tempfile
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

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
from onetake.cli.stories import say_cautions
from onetake.cli.terminal import Exit, err, note, print_json, say
from onetake.model.errors import InputError

if TYPE_CHECKING:
    from onetake.model.video import Cut

app = typer.Typer()

Out = Annotated[Path, typer.Option("--out", metavar="FILE", help="The MP4 to write.")]


@app.command()
def preview(
    pipeline: Pipeline,
    out: Out,
    day: Day = None,
    edited: Annotated[
        Path | None,
        typer.Option("--script", metavar="FILE", help="Render this script, from `draft --out`."),
    ] = None,
    as_json: Json = False,
    config: ConfigFile = DEFAULT_CONFIG,
) -> None:
    """Write, render and review a video, without using the day's slot or publishing."""
    from onetake.activities.maker import build_maker
    from onetake.media.process import carry_on

    channel = open_channel(config)
    slot = choose_slot(channel.config, pipeline, day)
    _prepare_output(out)
    with (
        err.status("Writing, rendering and reviewing"),
        build_maker(channel).preview(slot, carry_on, edited) as (facts, script, cut, verdict),
    ):
        files = _move_output(cut, out)
    passes = verdict.passes(channel.config.pipeline(pipeline).min_score)
    if as_json:
        review = {"passes": passes, "score": verdict.score, "findings": verdict.messages}
        told = {"title": script.title, "narration": script.narration, "doubts": facts.doubts}
        print_json({**told, **review, **files})
    else:
        say(f"“{script.title}”\n{script.narration}\n")
        score = "" if verdict.score is None else f", with {verdict.score:g}"
        say(f"It would {'pass' if passes else 'not pass'} review{score}.", "bold")
        for remark in verdict.messages:
            say(f"  {remark}")
        say_cautions(facts)
        say(f"Wrote {out}")
    raise typer.Exit(0 if passes else Exit.UNPUBLISHED)


@app.command()
def render(
    script: Annotated[Path, typer.Argument(metavar="SCRIPT", help="A plain-text script.")],
    out: Out,
    footage: Annotated[Path | None, typer.Option(metavar="DIR", help="Clips and images.")] = None,
    music: Annotated[Path | None, typer.Option(metavar="FILE", help="Under the voice.")] = None,
    voice: Annotated[str | None, typer.Option(metavar="NAME", help="A Piper voice.")] = None,
    language: Annotated[str, typer.Option(help="The script's language.")] = "en",
    as_json: Json = False,
    config: ConfigFile = DEFAULT_CONFIG,
) -> None:
    """Render a plain-text script. Needs neither a configuration nor Temporal."""
    from onetake.model.script import Brief
    from onetake.studio.brand import BrandSection
    from onetake.studio.footage.folder import FolderFootage
    from onetake.studio.plain import read_script
    from onetake.studio.studio import Studio
    from onetake.studio.voice.piper import PiperVoice
    from onetake.studio.voice.settings import VoiceSection

    scenes = read_script(script, language)
    _prepare_output(out)
    studio = Studio(
        voice=PiperVoice(VoiceSection(name=voice) if voice else VoiceSection(), language),
        footage=FolderFootage(footage) if footage else None,
        brand=BrandSection(),
        music=music,
    )
    with err.status("Rendering"), tempfile.TemporaryDirectory(prefix="onetake-") as workdir:
        brief = Brief(label="", language=language)
        cut = studio.render(scenes, facts=None, brief=brief, workdir=Path(workdir))
        files = _move_output(cut, out)
    if as_json:
        print_json({"seconds": cut.timeline.seconds, **files})
    else:
        say(f"Wrote {out} ({cut.timeline.seconds:.1f} s)")


def _prepare_output(out: Path) -> None:
    if out.is_dir() or out.suffix.lower() != ".mp4":
        raise InputError(f"--out: {out} is not the name of an .mp4 file.")
    prepare_output(out)


def _move_output(cut: "Cut", out: Path) -> dict[str, str]:
    for warning in cut.warnings:
        note(f"warning: {warning}")
    places = {
        "thumbnail": out.with_suffix(".thumbnail.jpg"),
        "captions": out.with_suffix(".srt"),
        "video": out,
    }
    return {
        part: str(shutil.move(getattr(cut, part), place.absolute()))
        for part, place in places.items()
    }
