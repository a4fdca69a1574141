"""A post's reason, with what a cancellation has left open."""

from onetake.ledger.tables import PostRow
from onetake.model.post import PostState

_IN_DOUBT = "Cancelled, but a send had begun and may have made a post. It is not sent again."


def present_reason(post: PostRow) -> str | None:
    if post.cancel_requested and not post.state.ended:
        return _IN_DOUBT
    if post.state in (PostState.CANCELLED, PostState.EXPIRED) and (left := _left_behind(post)):
        return f"{post.reason} {left} A retry goes on with it, or you can delete it there."
    return post.reason


def _left_behind(post: PostRow) -> str | None:
    if post.receipt:
        return f"A private copy stays on {post.destination}, as {post.receipt.remote_id}."
    # A ticket has a label where the account lists an upload before it is complete.
    if post.ticket and "label" in post.ticket:
        return f"An unfinished upload may be listed on {post.destination}, as a private video."
    return None
