"""One word for where a run or a post stands."""

from collections.abc import Container

from onetake.ledger.overview import Card, PostCard
from onetake.model.post import PostState
from onetake.model.run import RunState


def of_post(post: PostCard, paused: bool) -> str:
    if post.state is PostState.PUBLISHED:
        if post.announcement:
            return "announced"
        return "private" if not post.public else "scheduled" if post.until else "live"
    if paused and post.state in (PostState.QUEUED, PostState.DEFERRED):
        return "paused"
    return "waiting" if post.state is PostState.DEFERRED else post.state


def of_run(card: Card, paused: Container[str]) -> str:
    """A run that is publishing is named for the post that most needs a look."""
    if card.state is not RunState.PUBLISHING:
        return card.state
    videos = {name: post for name, post in card.posts.items() if not post.announcement}
    words = {of_post(post, name in paused) for name, post in videos.items()}
    return next((word for word in ("held", "paused", "waiting") if word in words), card.state)
