"""A person's changes to a slot's script: an edit, or a rejection that asks for a rewrite.

The console and the command line share it. It needs no Temporal or studio.
"""

from collections.abc import Collection, Sequence
from contextlib import suppress
from dataclasses import dataclass

from onetake.activities.drafter import build_drafter
from onetake.config.channel import Channel
from onetake.ledger.edits import Edits
from onetake.model.errors import InputError, NothingNew
from onetake.model.facts import Facts
from onetake.model.finding import Finding
from onetake.model.run import Attempt, Run, RunState
from onetake.model.script import Assignment, Draft, DraftScene, RejectedScript, Script
from onetake.model.verdict import Fault, Remark
from onetake.review.edit import EditCheck, check_edit
from onetake.review.script import check_script
from onetake.stories.citations import expand
from onetake.stories.spoken import in_words, with_citations
from onetake.stories.writers.table import table_script
from onetake.stories.writers.template import template_script


def open_editor(channel: Channel, run_id: str) -> "Editor":
    """Reads the run's material again, so that a correction to it is in the edit."""
    run = channel.ledger.runs.get(run_id)
    run.require_editable()
    assert run.slot
    drafter = build_drafter(channel, run.slot.pipeline)
    facts = drafter.read_again(run.slot, run.facts) if run.facts else drafter.read(run.slot)
    return Editor(run, drafter.assignment(run.slot, facts), channel.ledger.edits)


@dataclass(frozen=True)
class Editor:
    run: Run
    """As it was when the editor opened."""
    assignment: Assignment
    edits: Edits

    @property
    def facts(self) -> Facts:
        return self.assignment.facts

    @property
    def is_current(self) -> bool:
        """The run has a script, and the material has not changed since it was written."""
        return bool(self.run.attempts) and self.facts == self.run.facts

    @property
    def leads(self) -> list[Finding]:
        """The findings that can open a story. The template writer tells it, in English only."""
        findings = self.facts.findings if self.assignment.brief.is_english else ()
        return [each for each in findings if each.can_lead]

    def draft(self, lead: str = "") -> Draft:
        """Where an edit begins, in the words that will be heard. `lead` is a finding's ID."""
        if lead:
            if lead not in (ids := [each.id for each in self.leads]):
                offer = f"Choose from: {', '.join(ids)}." if ids else "It has no other lead."
                raise InputError(f'"{lead[:40]}" cannot lead {self.run.id}. {offer}')
            return in_words(table_script(self.assignment, lead).draft, self.facts)
        last = self.run.attempts[-1] if self.run.attempts else None
        # A writer's story is dropped if a correction has taken away a finding that it told.
        if not last or not (last.edited or all(map(self.facts.finding, last.script.told))):
            with suppress(InputError, NothingNew):
                return in_words(template_script(self.assignment).draft, self.facts)
        if last:
            return in_words(last.script.draft, self.facts, self.run.facts)
        return Draft(title=self.facts.headline, scenes=(DraftScene(narration=self.facts.text),))

    def check(self, draft: Draft) -> EditCheck:
        return check_edit(self._script(draft), self.assignment)

    def submit(self, draft: Draft, *, attempt: int | None, confirmed: Collection[str] = ()) -> Run:
        """Raises InputError, and changes nothing, unless the draft passes its check."""
        script = self._script(draft)
        if problems := check_edit(script, self.assignment).problems(confirmed):
            raise InputError(" ".join(("Not edited.", *problems)))
        return self.edits.submit(self.run.id, script, self.facts, attempt=attempt)

    def _script(self, draft: Draft) -> Script:
        return expand(with_citations(draft, self.facts), self.facts)


def reject_run(channel: Channel, run_id: str, *, attempt: int | None, note: str) -> Run:
    """Refuses a rejection that promises a rewrite, if the keyless writer has none to give."""
    run = channel.ledger.runs.get(run_id)
    if attempt in (None, len(run.attempts)) and is_out_of_stories(channel, run):
        assert run.slot and run.facts
        if build_drafter(channel, run.slot.pipeline).read_again(run.slot, run.facts) == run.facts:
            raise InputError(
                "Not rejected: the template writer has no other way to tell this, and the "
                f"material has not changed. `onetake edit {run_id}` changes the words, and "
                f"`onetake cancel {run_id}` drops the video."
            )
    return channel.ledger.runs.reject(run_id, attempt=attempt, note=note)


def is_out_of_stories(channel: Channel, run: Run) -> bool:
    """Whether the run has attempts left, which its keyless writer could not use on these facts."""
    settings = channel.config.pipelines.get(run.pipeline or "")
    if not settings or settings.writer != "template" or run.posts:
        return False
    left = run.attempts_left(settings.max_retries)
    if run.state is not RunState.AWAITING_APPROVAL or not left:
        return False
    assert run.slot and run.facts
    *earlier, waiting = run.attempts
    drafter = build_drafter(channel, run.slot.pipeline)
    assignment = drafter.assignment(run.slot, run.facts, [*earlier, _as_rejected(waiting)])
    with suppress(InputError, NothingNew):
        for _ in range(left):
            script = template_script(assignment)
            if not (vetoes := check_script(script, assignment)):
                return False
            assignment = _after_veto(assignment, script, vetoes)
    return True


def _as_rejected(attempt: Attempt) -> Attempt:
    veto = Remark(text="Rejected.", fault=Fault.OWNER_REJECTED)
    verdict = attempt.verdict.model_copy(update={"vetoes": (veto,)})
    return attempt.model_copy(update={"outcome": "rejected", "verdict": verdict})


def _after_veto(assignment: Assignment, script: Script, vetoes: Sequence[Remark]) -> Assignment:
    rejected = (*assignment.rejected, RejectedScript(script=script, remarks=tuple(vetoes)))
    return assignment.model_copy(update={"rejected": rejected})
