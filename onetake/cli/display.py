"""Prints runs and their progress."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from urllib.parse import unquote
from zoneinfo import ZoneInfo

from rich.table import Table
from rich.text import Text

from onetake.cli.terminal import err, note, out, say, text
from onetake.ledger import Ledger
from onetake.ledger.overview import Card
from onetake.media.store import MediaStore
from onetake.model.journal import CAP, CLOSED, in_zone
from onetake.model.post import Post
from onetake.model.run import Run, RunState

_COLOURS = {
    "green": ("published",),
    "red": ("failed", "rejected", "expired", "held"),
    "yellow": ("deferred", "partial", "awaiting_approval", "skipped", "cancelled"),
}
_RETRY_OPTIONS = {RunState.FAILED: "", RunState.CANCELLED: "", RunState.REJECTED: " --attempts 2"}


def _state(state: str) -> Text:
    colour = next((colour for colour, states in _COLOURS.items() if state in states), "cyan")
    return text(state.replace("_", " "), colour)


def show_run(
    ledger: Ledger, media: MediaStore, run: Run, zone: ZoneInfo, *, already: bool = False
) -> None:
    out.print(text(run.id, "bold") + (" is already " if already else " is ") + _state(run.state))
    if run.reason and not run.posts and (run.state.ended or not run.pipeline):
        say(f"  {in_zone(run.reason, zone)}")
    if titled := run.metadata or (run.attempts[-1].script if run.attempts else None):
        say(f"  “{titled.title}”")
    if run.attempts:
        score = "" if run.score is None else f", score {run.score:g}"
        say(f"  attempt {len(run.attempts)}{score}", "dim")
    for warning in run.warnings:
        say(f"  warning: {in_zone(warning, zone)}", "yellow")
    if run.video and run.state is RunState.AWAITING_APPROVAL:
        say(f"  watch it: {media.path(run.video.file)}")
    for post in run.posts.values():
        _show_post(post, zone)
    alerts = ledger.journal.open_alerts(run.id)
    for remedy in dict.fromkeys(alert.remedy for alert in alerts):
        say(f"  next: {remedy}", "bold")
    if not alerts and run.state in _RETRY_OPTIONS:
        options = _RETRY_OPTIONS[run.state] if run.pipeline else ""
        say(f"  to reopen it: onetake retry {run.id}{options}", "dim")


def _show_post(post: Post, zone: ZoneInfo) -> None:
    url = post.receipt.url if post.receipt else None
    if url and url.startswith("file://"):
        url = unquote(url.removeprefix("file://"))
    until = f"until {post.until.astimezone(zone):%Y-%m-%d %H:%M %Z}." if post.until else None
    detail = " ".join(filter(None, (url, until, in_zone(post.reason or "", zone))))
    out.print(text(f"  {post.destination}: ") + _state(post.state) + text(f" {detail}".rstrip()))
    for name, side_step in post.follow_ups.items():
        if side_step.state != "done":
            say(f"    {name}: {side_step.state} {side_step.reason or ''}".rstrip(), "yellow")


def show_overview(
    ledger: Ledger, runs: Sequence[Card], destinations: Iterable[str], zone: ZoneInfo
) -> None:
    if not runs:
        say("No runs yet. Start one with `onetake run PIPELINE`.")
    else:
        table = Table(box=None, pad_edge=False)
        table.add_column("Run", overflow="fold", width=max(len(run.id) for run in runs))
        for heading in ("State", "Score", "Posts", "Changed"):
            table.add_column(heading, overflow="fold")
        for run in runs:
            posts = (text(f"{to} ") + _state(post.state) for to, post in run.posts.items())
            score = "" if run.score is None else f"{run.score:g}"
            changed = f"{run.updated_at.astimezone(zone):%b %d %H:%M}"
            named = text(run.id)
            if run.title and not run.pipeline:
                named += text(f"\n{run.title}", "dim")
            table.add_row(named, _state(run.state), score, text(", ").join(posts), changed)
        out.print(table, soft_wrap=False)
    for name in destinations:
        if ledger.destinations.condition(name).paused:
            say(f"{name} is paused. `onetake resume` restarts it.", "yellow")
    for alert in ledger.journal.open_alerts():
        style = "dim" if alert.clears_by_itself else "yellow"
        say(f"\nAlert {alert.id}: {in_zone(alert.text, zone)}", style)
        if alert.delivery_error:
            say(f"  It was not delivered: {alert.delivery_error}")
        say("  It clears by itself." if alert.kind in (CLOSED, CAP) else f"  next: {alert.remedy}")


def _doing(run: Run) -> str:
    if run.state is not RunState.MAKING:
        return ", ".join(f"{name}: {run.posts[name].state}" for name in run.due) or "Finishing"
    if not run.facts:
        return "Gathering the facts"
    if not run.attempts or run.attempts[-1].outcome:
        return "Writing the script"
    return "Reviewing" if run.attempts[-1].video else "Rendering"


@contextmanager
def live_progress(ledger: Ledger, run: Run, *, quiet: bool) -> Iterator[Callable[[Run], None]]:
    """Prints each event as it happens, under a spinner if this is a terminal."""
    shown = len(ledger.journal.timeline(run.id))

    def show(run: Run) -> None:
        nonlocal shown
        spinner.update(text(_doing(run)))
        events = ledger.journal.timeline(run.id)
        for event in () if quiet else events[shown:]:
            subject, _, what = event.kind.partition(".")
            if subject != "run" and what not in ("queued", "claimed"):
                detail = event.text and f": {event.text}"
                note(f"{event.destination or subject} {what.replace('_', ' ')}{detail}")
        shown = len(events)

    with err.status("Starting Temporal") as spinner:
        yield show
