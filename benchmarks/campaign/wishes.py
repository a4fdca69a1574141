"""What the owner asked for, and when. It is kept apart from every ledger, for the judge."""

import math
import time
from collections import defaultdict
from contextlib import contextmanager
from dataclasses import dataclass, field

from campaign.accounts import kind_of


@dataclass
class Ban:
    """A time in which a pause or a cancellation allowed no claim."""

    why: str
    run_id: str | None = None
    kind: str | None = None
    since: float = field(default_factory=time.time)
    until: float = math.inf

    def covers(self, run_id, kind, at):
        subject = self.run_id in (None, run_id) and self.kind in (None, kind)
        return subject and self.since < at < self.until


@dataclass
class Version:
    """One saved onetake.toml. While it is being replaced, both versions count."""

    private: bool
    needs_approval: set
    caps: dict
    since: float = field(default_factory=time.time)
    until: float = math.inf


class Wishes:
    def __init__(self):
        self.offered = defaultdict(set)
        """For each story, the pipelines that were to tell it. None stands for a file."""
        self.private = set()
        self.approved = {}
        """When, by title."""
        self.hidden = {}
        """When, by upload."""
        self._versions = []

    @contextmanager
    def saving(self, settings):
        sections = {kind_of(name): each for name, each in settings["destinations"].items()}
        pipelines = settings["pipelines"]
        self._versions.append(
            Version(
                private=sections.get("youtube", {}).get("privacy") == "private",
                needs_approval={name for name in pipelines if pipelines[name].get("approval")},
                caps={kind: each["daily_cap"] for kind, each in sections.items()},
            )
        )
        yield
        for replaced in self._versions[-2:-1]:
            replaced.until = time.time()

    def in_force(self, since, until):
        return [each for each in self._versions if each.since <= until and each.until >= since]
