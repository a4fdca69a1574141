"""The steps that make a slot's video. Each asks the ledger first, so each is safe to repeat."""

import functools
import tempfile
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, nullcontext, suppress
from dataclasses import dataclass
from pathlib import Path

from onetake.activities.drafter import Drafter, build_drafter
from onetake.config.adapters import PipelineParts, build_pipeline_parts
from onetake.config.channel import Channel
from onetake.ledger.runs import Runs
from onetake.ledger.slots import Slots
from onetake.ledger.spending import DailyMeter
from onetake.media.files import MEGABYTE, read_text
from onetake.media.process import Checkpoint
from onetake.media.store import MediaStore
from onetake.model.errors import NothingNew, NothingToSay, OnetakeError, UnfitScript
from onetake.model.facts import Facts
from onetake.model.names import AttemptRef, Slot
from onetake.model.post import Route, Superseded
from onetake.model.run import Attempt, Run, RunState, describe, material_of
from onetake.model.script import Assignment, Script
from onetake.model.verdict import Remark, Verdict
from onetake.model.video import Cut, Video
from onetake.review.measure import check_video
from onetake.review.panel import Submission
from onetake.review.script import check_script
from onetake.stories.citations import expand
from onetake.stories.editable import read_draft


def build_maker(channel: Channel) -> "Maker":
    config, ledger = channel.config, channel.ledger
    return Maker(
        runs=ledger.runs,
        slots=ledger.slots,
        media=channel.media,
        scratch=config.scratch_dir,
        meter=channel.meter,
        route_of=config.route,
        require_current=channel.require_current,
        parts_of=functools.cache(functools.partial(build_pipeline_parts, config)),
        drafter_of=functools.partial(build_drafter, channel),
    )


@dataclass(frozen=True, kw_only=True)
class Maker:
    runs: Runs
    slots: Slots
    media: MediaStore
    scratch: Path
    meter: Callable[[str | None], DailyMeter]
    """Charges a run, or with None a preview."""
    route_of: Callable[[str], Route]
    require_current: Callable[[], None]
    """Raises Superseded if the configuration has changed since this maker was built."""
    parts_of: Callable[[str], PipelineParts]
    drafter_of: Callable[[str], Drafter]

    def gather_facts(self, slot: Slot) -> None:
        run, _ = self._making(slot.id)
        if run.facts:
            return
        try:
            facts = self.drafter_of(slot.pipeline).read(slot)
        except NothingToSay as reason:
            self.slots.skip(run.id, str(reason))
            raise Superseded from None
        self.slots.keep_facts(run.id, facts)

    def write_script(self, slot: Slot) -> AttemptRef:
        """The attempt in hand, or a new one if the slot has any left."""
        run, parts = self._making(slot.id)
        retries = parts.settings.max_retries
        if run.resumed or (run.attempts and not run.in_hand and run.attempts_left(retries)):
            self._read_again(run)
            run, _ = self._making(slot.id)
        used = len(run.attempts)
        if run.in_hand:
            return AttemptRef(run_id=run.id, number=used)
        if not run.attempts_left(retries):
            raise self._give_up(run, parts, f"All {used} attempts were rejected.")
        try:
            script = self._write(run, parts)
        except NothingNew:
            raise self._give_up(run, parts, "The writer can only repeat itself.") from None
        attempt = AttemptRef(run_id=run.id, number=used + 1)
        self.slots.keep_script(attempt, script)
        return attempt

    def check_script(self, ref: AttemptRef) -> tuple[str, ...]:
        """Rejects the attempt, before a render is paid for, if there are vetoes."""
        run, _, attempt = self._undecided(ref)
        if attempt.video or attempt.edited:
            return ()
        earlier = run.attempts[run.granted_after : -1]
        if vetoes := check_script(attempt.script, self._assignment(run, earlier)):
            self.slots.reject_attempt(ref, vetoes)
        return tuple(veto.text for veto in vetoes)

    def render_video(self, ref: AttemptRef, checkpoint: Checkpoint) -> None:
        run, _, attempt = self._undecided(ref)
        if attempt.video:
            return
        assert run.pipeline and run.facts
        store = self.media.put
        watch = self._while_in_hand(ref, checkpoint)
        try:
            with self._cut(run.pipeline, attempt.script, run.facts, watch) as cut:
                files = {
                    "file": store(cut.video),
                    "thumbnail": store(cut.thumbnail),
                    "captions": store(cut.captions),
                }
        except UnfitScript as veto:
            self.slots.reject_attempt(ref, (Remark(text=str(veto)),))
            raise Superseded from None
        self.slots.keep_video(ref, Video.model_validate(dict(cut) | files))

    def review_video(self, ref: AttemptRef, checkpoint: Checkpoint) -> Verdict:
        run, parts, attempt = self._undecided(ref)
        video, settings = attempt.video, parts.settings
        assert run.pipeline and run.facts and video
        # A run that has its video was waiting for approval, and is not judged a second time.
        if not run.video and (vetoes := self._judge(ref, run, parts, checkpoint)):
            self.slots.reject_attempt(ref, vetoes)
            return Verdict(vetoes=vetoes)

        self.require_current()
        verdict = self._undecided(ref)[2].verdict
        if run.video or attempt.edited or verdict.passes(settings.min_score):
            needs_approval = settings.approval or run.facts.doubts or attempt.edited
            metadata = describe(attempt.script, run.facts, parts.brief, video)
            self.slots.pass_attempt(
                ref,
                metadata.model_copy(update={"synthetic_media": settings.synthetic_media}),
                self.route_of(run.pipeline),
                approve_within=settings.approve_within if needs_approval else None,
                material=material_of(run.facts, parts.brief),
            )
        else:
            self.slots.reject_attempt(ref)
        return verdict

    @contextmanager
    def preview(
        self, slot: Slot, checkpoint: Checkpoint, edited: Path | None = None
    ) -> Iterator[tuple[Facts, Script, Cut, Verdict]]:
        """One attempt that leaves no trace but its cost. The cut lasts as long as the block.

        `edited` is a script in the editable format, to use in place of the writer's.
        """
        parts, meter = self.parts_of(slot.pipeline), self.meter(None)
        drafter = self.drafter_of(slot.pipeline)
        facts = drafter.peek(slot)
        assignment = drafter.assignment(slot, facts)
        if edited:
            text = read_text(edited, limit=MEGABYTE)
            script = expand(read_draft(text, facts, str(edited)), facts)
        else:
            script = parts.writer.write(assignment, meter)
        with self._cut(slot.pipeline, script, facts, checkpoint) as cut:
            vetoes = check_script(script, assignment)
            vetoes += check_video(cut.video, cut.timeline, checkpoint)
            submission = Submission(
                script=script,
                facts=facts,
                brief=parts.brief,
                video=cut.video,
                timeline=cut.timeline,
                recent=assignment.recent,
            )
            reviews = () if vetoes else tuple(parts.panel.judge(submission, meter, checkpoint))
            yield facts, script, cut, Verdict(vetoes=vetoes, reviews=reviews)

    def _read_again(self, run: Run) -> None:
        """The owner may have corrected the material since the last script."""
        assert run.slot and run.facts
        facts = self.drafter_of(run.slot.pipeline).read_again(run.slot, run.facts)
        if run.in_hand and run.in_hand.edited:
            # A person's words stay with the figures that they were checked against.
            facts = run.facts.model_copy(update={"media": facts.media})
        self.slots.renew_facts(run.id, facts, attempts=len(run.attempts))

    def _judge(
        self, ref: AttemptRef, run: Run, parts: PipelineParts, checkpoint: Checkpoint
    ) -> tuple[Remark, ...]:
        """Returns the video's vetoes, or with none stores the panel's reviews."""
        attempt = run.attempts[-1]
        video, watch = attempt.video, self._while_in_hand(ref, checkpoint)
        assert run.slot and run.facts and video and video.timeline
        path = self.media.fetch(video.file)
        if vetoes := check_video(path, video.timeline, watch):
            return vetoes
        submission = Submission(
            script=attempt.script,
            facts=run.facts,
            brief=parts.brief,
            video=path,
            timeline=video.timeline,
            recent=self.drafter_of(run.slot.pipeline).recent(run.slot),
        )
        heard = {review.reviewer for review in attempt.verdict.reviews}
        # The panel only advises on an edit, which does not wait for one that cannot answer.
        with suppress(OnetakeError) if attempt.edited else nullcontext():
            for review in parts.panel.judge(submission, self.meter(run.id), watch, heard):
                self.slots.keep_review(ref, review)
        return ()

    def _write(self, run: Run, parts: PipelineParts) -> Script:
        meter = self.meter(run.id)
        try:
            return parts.writer.write(self._assignment(run, run.attempts), meter)
        except NothingNew:
            if len(run.attempts) != run.granted_after:
                raise
        # A person granted this attempt or changed the material, so a repeat is welcome.
        return parts.writer.write(self._assignment(run, ()), meter)

    def _assignment(self, run: Run, earlier: Sequence[Attempt]) -> Assignment:
        assert run.slot and run.facts
        return self.drafter_of(run.slot.pipeline).assignment(run.slot, run.facts, earlier)

    @contextmanager
    def _cut(
        self, pipeline: str, script: Script, facts: Facts, checkpoint: Checkpoint
    ) -> Iterator[Cut]:
        parts = self.parts_of(pipeline)
        videos = filter(None, (run.video for run in self.slots.recent(pipeline)))
        self.scratch.mkdir(exist_ok=True)
        with tempfile.TemporaryDirectory(dir=self.scratch) as workdir:
            yield parts.studio.render(
                script,
                facts=facts,
                brief=parts.brief,
                workdir=Path(workdir),
                recent_clips=[clip for video in videos for clip in video.clips],
                checkpoint=checkpoint,
            )

    def _give_up(self, run: Run, parts: PipelineParts, why: str) -> Superseded:
        verdict = run.attempts[-1].verdict
        if verdict.score is not None and not verdict.all_vetoes:
            why += (
                f" The last scored {verdict.score}, and needed over {parts.settings.min_score:g}."
            )
        offer = f"`onetake edit {run.id}` lets you finish it."
        self.slots.reject(run.id, " ".join((why, *verdict.messages, offer)))
        return Superseded()

    def _making(self, run_id: str) -> tuple[Run, PipelineParts]:
        run = self.runs.get(run_id)
        if run.state is not RunState.MAKING or not run.pipeline:
            raise Superseded
        parts = self.parts_of(run.pipeline)
        if self.slots.expire(run_id, parts.settings.expire_after):
            raise Superseded
        return run, parts

    def _undecided(self, ref: AttemptRef) -> tuple[Run, PipelineParts, Attempt]:
        run, parts = self._making(ref.run_id)
        if len(run.attempts) != ref.number or run.attempts[-1].outcome:
            raise Superseded
        return run, parts, run.attempts[-1]

    def _while_in_hand(self, ref: AttemptRef, checkpoint: Checkpoint) -> Checkpoint:
        """Also stops the work when the run is cancelled or edited."""

        def check() -> None:
            checkpoint()
            if not self.slots.is_in_hand(ref):
                raise Superseded

        return check
