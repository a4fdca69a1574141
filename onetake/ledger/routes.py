"""A waiting post follows its pipeline or watched folder through an edit, a rename or a deletion."""

from dataclasses import dataclass
from datetime import timedelta
from functools import cached_property
from itertools import chain

from sqlalchemy import select

from onetake.ledger.database import Transaction
from onetake.ledger.destinations import names_of
from onetake.ledger.journal import raise_alert
from onetake.ledger.tables import FolderRow, HandledRow, PostRow, RunRow
from onetake.ledger.transitions import move_post, move_run
from onetake.model.gate import Obstacle, Rules
from onetake.model.post import PostState
from onetake.model.run import RunState


def approve_within(run: RunRow, rules: Rules) -> timedelta | None:
    """None if the run's pipeline asks for no approval."""
    asked = (rules.approve_within.get(name) for name in _present_names(run, rules))
    return max(filter(None, asked), default=None)


@dataclass
class PostRoute:
    """Whether the present settings still send a post to its destination."""

    tx: Transaction
    post: PostRow
    rules: Rules

    def no_longer_listed(self) -> bool:
        run, rules = self.post.run, self.rules
        if run.pipeline in rules.pipelines or (run.route and run.route.origin):
            lists = [rules.pipelines[name] for name in _present_names(run, rules)]
        elif self.post.watched and not self.unsettled_rename:
            lists = [rules.folders.get(name, ()) for name in self._folders]
        else:
            return False
        return set(names_of(self.tx, self.post.destination)).isdisjoint(chain(*lists))

    @cached_property
    def unsettled_rename(self) -> Obstacle | None:
        """Its watched folder is gone. A new one may be the same, as its first listing will show."""
        configured = self.rules.folders.keys()
        if not self.post.watched or configured >= self._folders:
            return None
        if not (unseen := configured - set(self.tx.scalars(select(FolderRow.name)))):
            return None
        reason = f"Waiting to see whether {min(unseen)} is the new name of its watched folder."
        return Obstacle(kind="order", reason=reason, until=None)

    def cancel_unlisted(self) -> None:
        """Alerts if a slot now goes nowhere, or if the missing section may only be renamed."""
        tx, post, rules = self.tx, self.post, self.rules
        move_post(tx, post, PostState.CANCELLED, "It is no longer in `publish`.")
        run, name = post.run, post.destination
        remedy = f"onetake retry {run.id}  # with {name} in its `publish` again"
        sections = _present_names(run, rules) or rules.folders.keys() & self._folders
        if run.pipeline and run.state is RunState.CANCELLED:
            move_run(tx, run, run.state, run.reason, remedy=remedy)
        elif not sections and not post.announcement:
            section = "pipeline" if run.pipeline else "watched folder"
            text = f"{run.id} is cancelled on {name}, as its {section} is gone."
            raise_alert(tx, post.state, text, remedy, run_id=run.id, destination=name)

    @cached_property
    def _folders(self) -> set[str]:
        return set(self.tx.scalars(select(HandledRow.folder).filter_by(run_id=self.post.run_id)))


def _present_names(run: RunRow, rules: Rules) -> list[str]:
    """The run's pipeline, or if that is gone the pipelines added since with the same source."""
    if run.pipeline in rules.pipelines:
        return [run.pipeline]
    if not run.route or not (origin := run.route.origin):
        return []
    same = (name for name, source in rules.sources.items() if source == origin.source)
    return [name for name in same if name not in origin.beside]
