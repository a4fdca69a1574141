"""A slot's facts, and what its writer is asked. Only reads, and needs no Temporal or studio."""

import datetime as dt
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass

from onetake.config.adapters import build_source
from onetake.config.channel import Channel
from onetake.ledger.results import PostResults
from onetake.ledger.slots import Slots
from onetake.model.errors import OnetakeError
from onetake.model.facts import Facts, SourceHistory
from onetake.model.names import Slot
from onetake.model.results import rank_hooks
from onetake.model.run import Attempt
from onetake.model.script import Assignment, Brief, PastScript, RejectedScript
from onetake.model.table import Table
from onetake.review.repetition import likeness
from onetake.sources.registry import Source
from onetake.stories.findings import analyse

_SAME_TEXT = 0.6


def build_drafter(channel: Channel, pipeline: str) -> "Drafter":
    return Drafter(
        source=build_source(channel.config, pipeline),
        brief=channel.config.brief(pipeline),
        notes=channel.config.pipeline(pipeline).notes,
        slots=channel.ledger.slots,
        results=channel.ledger.results,
    )


@dataclass(frozen=True, kw_only=True)
class Drafter:
    source: Source
    brief: Brief
    notes: tuple[str, ...]
    """For the owner, about the pipeline's settings."""
    slots: Slots
    results: PostResults

    def read(self, slot: Slot) -> Facts:
        """New material for the slot. Raises NothingToSay if there is none."""
        history = self.slots.history(slot.pipeline)
        return self._facts(self.source.gather(slot.date, history), slot.date, history)

    def read_again(self, slot: Slot, stored: Facts) -> Facts:
        """The stored material as the source has it now, or as it is if the source has lost it."""
        history = self.slots.history(slot.pipeline, before=slot.id)
        with suppress(OnetakeError, OSError):
            material = self.source.gather(slot.date, history)
            # A table may have gained a row since, so it is also tried as of the stored one.
            for day in (slot.date, stored.date):
                facts = self._facts(material, day, history)
                if _is_same(facts, stored):
                    return facts
        return stored

    def peek(self, slot: Slot) -> Facts:
        """What the slot's next script would be written from."""
        stored = self.slots.facts(slot.id)
        if not stored:
            return self.read(slot)
        if (facts := self.read_again(slot, stored)) is not stored:
            return facts
        note = f"The source no longer gives this material, so it is shown as {slot.id} stored it."
        return stored.model_copy(update={"notes": (*stored.notes, note)})

    def assignment(self, slot: Slot, facts: Facts, earlier: Sequence[Attempt] = ()) -> Assignment:
        best, worst = rank_hooks(self.results.recent(slot.pipeline))
        return Assignment(
            brief=self.brief,
            facts=facts,
            rejected=tuple(
                RejectedScript(script=each.script, remarks=each.verdict.remarks)
                for each in earlier
                if each.outcome == "rejected"
            ),
            recent=self.recent(slot),
            best_hooks=best,
            worst_hooks=worst,
        )

    def recent(self, slot: Slot) -> tuple[PastScript, ...]:
        return tuple(
            PastScript(script=run.attempts[-1].script, facts=run.facts)
            for run in self.slots.recent(slot.pipeline)
            if run.facts and run.id != slot.id
        )

    def _facts(self, material: Table | Facts, day: dt.date, history: SourceHistory) -> Facts:
        facts = facts_of(material, day, history, self.brief.language)
        return facts.model_copy(update={"notes": (*facts.notes, *self.notes)})


def facts_of(material: Table | Facts, day: dt.date, history: SourceHistory, language: str) -> Facts:
    return analyse(material, day, history, language) if isinstance(material, Table) else material


def _is_same(facts: Facts, stored: Facts) -> bool:
    """A text's key comes from its words, so a corrected text is matched by likeness."""
    if facts.key == stored.key:
        return True
    texts = (f"{each.headline} {each.text}"[:4000] for each in (facts, stored))
    return not facts.findings and likeness(*texts) >= _SAME_TEXT
