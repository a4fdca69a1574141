"""Decisions that the command line and the console share. Each returns what to tell a person."""

from onetake.config.adapters import build_resolver
from onetake.config.channel import Channel
from onetake.model.post import PostState


def cancel(channel: Channel, run_id: str) -> str:
    posts = channel.ledger.runs.cancel(run_id, "Cancelled by a person.").posts.values()
    begun = (
        f" A send to {post.destination} had already begun, and cannot be called back."
        for post in posts
        if post.in_doubt_since and not post.state.ended
    )
    return "Nothing more will be sent." + "".join(begun)


def resolve(
    channel: Channel, run_id: str, destination: str, *, posted: str | None, undo: bool
) -> str:
    """With neither `posted` nor `undo`, the person says that the post is not there."""
    resolver = build_resolver(channel, destination)
    if posted:
        return f"Recorded as posted. {resolver.posted(run_id, posted) or ''}".strip()
    if undo:
        resolver.undo(run_id)
        return "The post is held again."
    if found := resolver.not_posted(run_id):
        return f"It was posted after all, as {found.remote_id}, and is not sent again."
    if channel.ledger.runs.outline(run_id).posts[destination].state is PostState.CANCELLED:
        return "A last look found nothing. It stays cancelled, unless you retry the run."
    return "A last look found nothing, so it will be sent."


def pause(channel: Channel, destination: str | None) -> str:
    where = _where(channel, destination)
    channel.ledger.destinations.pause(destination)
    return f"Publishing {where} is paused."


def resume(channel: Channel, destination: str | None) -> str:
    where = _where(channel, destination)
    channel.ledger.destinations.resume(destination)
    return f"Publishing {where} is resumed."


def _where(channel: Channel, destination: str | None) -> str:
    """Refuses a name that the configuration lacks."""
    if destination is None:
        return "everywhere"
    channel.config.destination(destination)
    return f"to {destination}"
