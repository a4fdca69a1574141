"""How the videos did."""

from typing import TYPE_CHECKING, Annotated

import typer

from onetake.cli.options import DEFAULT_CONFIG, ConfigFile, Json, open_channel
from onetake.cli.terminal import out, print_json, say, text

if TYPE_CHECKING:
    from onetake.model.results import Summary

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

    channel = open_channel(config)
    summaries = summarise(channel.ledger.results.recent(pipeline))
    if pipeline and not summaries:
        channel.config.pipeline(pipeline)
    if as_json:
        print_json([summary.model_dump(mode="json") for summary in summaries])
        return
    if not summaries:
        say("No results yet. `onetake up` collects them daily for public videos.")
    for summary in summaries:
        _show(summary)


def _show(summary: "Summary") -> None:
    from rich.table import Table

    from onetake.model.results import Results, figure_text

    def figures(of: "Results | Summary") -> tuple[str, ...]:
        return figure_text(of.views), figure_text(of.likes), figure_text(of.percent_watched, "%")

    table = Table(box=None, pad_edge=False)
    table.add_column(text(summary.pipeline or "Files"), overflow="fold")
    for heading in ("Score", "Views", "Likes", "Watched"):
        table.add_column(heading, justify="right", no_wrap=True)
    for video in summary.videos:
        score = "–" if video.score is None else f"{video.score:g}"
        table.add_row(text(video.run_id), score, *figures(video))
    table.add_row("Median", "", *figures(summary), style="bold")
    out.print(table, soft_wrap=False)
    if summary.score_correlation is not None:
        say(f"Review score against share watched: r = {summary.score_correlation:.2f}")
    for heading, hooks in (("Best", summary.best_hooks), ("Worst", summary.worst_hooks)):
        for hook in hooks:
            say(f"{heading} hook: {hook}")
    say("")
