"""Starting runs, and seeing how they stand."""

from collections.abc import Iterable
from datetime import timedelta
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from onetake.cli.options import (
    DEFAULT_CONFIG,
    ConfigFile,
    Day,
    Json,
    NoWait,
    Pipeline,
    RunId,
    choose_slot,
    open_channel,
)
from onetake.cli.terminal import Exit, complain, note, print_json

if TYPE_CHECKING:
    from onetake.config.channel import Channel
    from onetake.model.run import Run

app = typer.Typer()


@app.command()
def run(
    pipeline: Pipeline,
    day: Day = None,
    no_wait: NoWait = False,
    as_json: Json = False,
    config: ConfigFile = DEFAULT_CONFIG,
) -> None:
    """Make and publish a day's video. Joins it if it is running, reports it if it is finished."""
    channel = open_channel(config)
    channel.config.require_startable(slot := choose_slot(channel.config, pipeline, day))
    requested = channel.ledger.slots.request(slot)
    follow_and_exit(channel, requested, wait=not no_wait, as_json=as_json)


@app.command()
def publish(
    video: Annotated[Path, typer.Argument(metavar="VIDEO", help="A finished video.")],
    to: Annotated[list[str], typer.Option(metavar="DEST", help="A destination. May repeat.")],
    meta: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Default: the .json beside it.")
    ] = None,
    no_wait: NoWait = False,
    as_json: Json = False,
    config: ConfigFile = DEFAULT_CONFIG,
) -> None:
    """Publish a finished video. The same video reaches a destination once."""
    channel = open_channel(config)
    intake = channel.intake(to)
    run = intake.accept(video, meta)
    if done := [name for name in to if run.posts.get(name) and run.posts[name].receipt]:
        from onetake.config.adapters import build_witnesses

        # No worker will start for these, and the name may stand for another account by now.
        build_witnesses(channel).identify_at_start(done, timedelta(seconds=5))
        if not channel.ledger.runs.outline(run.id).posts.keys() >= {*done}:
            run = intake.accept(video, meta)
    follow_and_exit(channel, run, wait=not no_wait, as_json=as_json)


@app.command()
def retry(
    run_id: RunId,
    attempts: Annotated[
        int, typer.Option(min=0, max=20, help="More attempts, for a rejected run.")
    ] = 0,
    no_wait: NoWait = False,
    as_json: Json = False,
    config: ConfigFile = DEFAULT_CONFIG,
) -> None:
    """Resume whatever a run did not finish. What is published stays as it is."""
    channel = open_channel(config)
    reopened = channel.ledger.runs.retry(run_id, attempts=attempts)
    follow_and_exit(channel, reopened, wait=not no_wait, as_json=as_json)


@app.command()
def status(
    run_id: Annotated[str | None, typer.Argument(metavar="[ID]", help="One run.")] = None,
    limit: Annotated[int, typer.Option(min=1, max=1_000_000, help="How many runs to list.")] = 50,
    as_json: Json = False,
    config: ConfigFile = DEFAULT_CONFIG,
) -> None:
    """Show one run, or the most recently changed and all open alerts."""
    from onetake.cli.display import show_overview
    from onetake.console.report import report

    channel = open_channel(config)
    ledger, settings = channel.ledger, channel.config
    if run_id:
        print_run(channel, ledger.runs.get(run_id), as_json=as_json)
    elif as_json:
        print_json([report(ledger, channel.media, each) for each in ledger.runs.latest(limit)])
    else:
        cards = ledger.overview.latest(limit)
        show_overview(ledger, cards, settings.destinations, settings.timezone)


def print_run(channel: "Channel", run: "Run", *, as_json: bool, already: bool = False) -> None:
    from onetake.cli.display import show_run
    from onetake.console.report import report

    if as_json:
        print_json(report(channel.ledger, channel.media, run))
    else:
        show_run(channel.ledger, channel.media, run, channel.config.timezone, already=already)


def warn_if_unattended(channel: "Channel", run: "Run") -> None:
    from onetake.server.missing_workers import missing_workers

    if gone := [name for name in run.due if name not in channel.config.destinations]:
        note(
            f"The configuration no longer has {', '.join(gone)}, so that post cannot go. "
            f"Put it back, or `onetake cancel {run.id}`."
        )
    elif run.has_work and missing_workers(channel, run):
        note(f"Nothing will proceed until `onetake up` runs, or `onetake retry {run.id}`.")


def note_if_no_worker(channel: "Channel", destinations: Iterable[str]) -> None:
    if set(destinations) - channel.running_workers():
        note("Posts that waited will go once `onetake up` runs, or with `onetake retry ID`.")


def follow_and_exit(channel: "Channel", run: "Run", *, wait: bool, as_json: bool) -> None:
    already = not run.has_work
    if run.has_work:
        import asyncio

        from onetake.cli.display import live_progress
        from onetake.cli.follow import follow_run

        try:
            with live_progress(channel.ledger, run, quiet=as_json) as show:
                run = asyncio.run(follow_run(channel, run, wait=wait, show=show))
        except KeyboardInterrupt:
            note(
                f"Stopped waiting. The run is kept: `onetake retry {run.id}` goes on with it, "
                f"and `onetake cancel {run.id}` ends it."
            )
            raise
    print_run(channel, run, as_json=as_json, already=already)
    warn_if_unattended(channel, run)
    if run.bad_input:
        complain(run.reason or "")
    raise typer.Exit(_exit_status(run, wait=wait))


def _exit_status(run: "Run", *, wait: bool) -> Exit:
    if run.bad_input:
        return Exit.BAD_INPUT
    if run.state.ended:
        return Exit.PUBLISHED if run.state == "published" else Exit.UNPUBLISHED
    return Exit.WAITING if wait else Exit.PUBLISHED
