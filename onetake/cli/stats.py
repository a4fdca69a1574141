"""How the videos did."""

from typing import TYPE_CHECKING, Annotated

import typer

from onetake.cli.options import DEFAULT_CONFIG, ConfigFile, Json, open_channel
from onetake.cli.terminal import out, print_json, say, text

if TYPE_CHECKING:
    from onetake.model.results import Summary
    from onetake.model.standings import Standings

app = typer.Typer()


@app.command()
def stats(
    pipeline: Annotated[
        str | None, typer.Argument(metavar="[PIPELINE]", help="Default: all of them.")
    ] = None,
    as_json: Json = False,
    config: ConfigFile = DEFAULT_CONFIG,
) -> None:
    """Show views, likes and the share watched of the last 90 days' videos."""
    from onetake.model.results import summarise
    from onetake.model.standings import compare

    channel = open_channel(config)
    posts = channel.ledger.results.recent(pipeline)
    summaries = summarise(posts)
    if pipeline and not summaries:
        channel.config.pipeline(pipeline)
    if as_json:
        print_json([summary.model_dump(mode="json") for summary in summaries])
        return
    if not summaries:
        say("No results yet. `onetake up` collects them daily for public videos.")
    for summary in summaries:
        _show(summary)
    _show_best(compare(posts))


def _show_best(standings: "Standings") -> None:
    if video := standings.best_video:
        say(f"Best video: “{video.title}” ({video.run_id})")
        if standings.best_pipeline and standings.pipelines[1:]:
            say(f"Best pipeline: {standings.best_pipeline.name}")
        measures = ", ".join(f"{each} on {name}" for name, each in standings.measures.items())
        say(f"Ranked against each destination's other posts, by {measures}.", "dim")


def _show(summary: "Summary") -> None:
    from rich.table import Table

    from onetake.model.results import Results, figure_text

    def figures(of: "Results | Summary") -> tuple[str, ...]:
        return figure_text(of.views), figure_text(of.likes), figure_text(of.percent_watched, "%")

    table = Table(box=None, pad_edge=False)
    table.add_column(text(summary.pipeline or "Files"), overflow="fold")
    table.add_column("On")
    for heading in ("Score", "Views", "Likes", "Watched"):
        table.add_column(heading, justify="right", no_wrap=True)
    for video in summary.videos:
        score = "–" if video.score is None else f"{video.score:g}"
        name = video.run_id if video.pipeline else video.title
        table.add_row(text(name), text(video.destination), score, *figures(video))
    table.add_row("Median", "", "", *figures(summary), style="bold")
    out.print(table, soft_wrap=False)
    if summary.score_correlation is not None:
        say(f"Review score against share watched: r = {summary.score_correlation:.2f}")
    for heading, hooks in (("Best", summary.best_hooks), ("Worst", summary.worst_hooks)):
        for hook in hooks:
            say(f"{heading} hook: {hook}")
    say("")
