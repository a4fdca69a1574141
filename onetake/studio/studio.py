"""Script in, finished video out."""

import re
from collections.abc import Sequence
from pathlib import Path

from onetake.media.process import Checkpoint, carry_on
from onetake.model.errors import UnfitScript
from onetake.model.facts import Facts
from onetake.model.pace import usual_seconds
from onetake.model.script import Brief, Script
from onetake.model.video import FPS, Cut
from onetake.studio import mix, requirements
from onetake.studio.backdrops import Backdrops
from onetake.studio.brand import BrandSection
from onetake.studio.clips import DamagedClip
from onetake.studio.drawing.typeface import MissingFont, Typeface
from onetake.studio.footage.interface import Footage, Selection, Shot
from onetake.studio.footage.own import OwnMedia
from onetake.studio.narration import Narration
from onetake.studio.phrases import phrases, written
from onetake.studio.storyboard import Storyboard, TimedScene
from onetake.studio.voice.interface import Voice

_SUBTITLE_CHARACTERS = 42
_STRAY_SHARE = 0.2
_MARKUP = re.compile(r"(?<=<)(?=[/a-zA-Z])|(?<=\{)(?=\\)|(?<=--)(?=>)")


class Studio:
    def __init__(
        self, *, voice: Voice, footage: Footage | None, brand: BrandSection, music: Path | None
    ) -> None:
        self._voice = voice
        self._footage = footage
        self._brand = brand
        self._music = music.absolute() if music else None

    def render(
        self,
        script: Script,
        *,
        facts: Facts | None,
        brief: Brief | None,
        workdir: Path,
        recent_clips: Sequence[str] = (),
        checkpoint: Checkpoint = carry_on,
    ) -> Cut:
        """The cut's files are left in `workdir`, among working files that the caller removes."""
        workdir = workdir.absolute()
        workdir.mkdir(parents=True, exist_ok=True)
        video, thumbnail = workdir / "video.mp4", workdir / "thumbnail.jpg"

        # Whatever can be refused is refused before a voice is paid for.
        requirements.check_skia()
        from onetake.studio.film import write_film  # It imports Skia.

        typeface = Typeface(self._brand.font, brief.language if brief else "en")
        _require_fonts(typeface, script, facts, brief)
        storyboard = Storyboard(script, facts, brief, self._brand, typeface)
        if self._music:
            mix.check_music(self._music)

        footage = self._footage
        if facts and facts.media:
            footage = OwnMedia([Path(each) for each in facts.media])
        passages = [scene.narration for scene in script.scenes]
        filmed = [at for at in range(len(passages)) if storyboard.takes_footage(at)]

        def attempt(storyboard: Storyboard, seconds: Sequence[float], *, decode: bool) -> Selection:
            shots = [
                Shot(keywords=script.scenes[at].keywords, seconds=seconds[at]) for at in filmed
            ]
            selection = Selection(clips=(None,) * len(shots))
            if footage and shots:
                selection = footage.choose(shots, recent_clips, checkpoint, decode=decode)
            chosen = dict(zip(filmed, selection.clips, strict=True))
            clips = [chosen.get(at) for at in range(len(passages))]
            backdrops = Backdrops(
                clips,
                tint=storyboard.palette.background,
                strict=not decode,
                workdir=workdir,
                checkpoint=narration.checkpoint,
            )
            write_film(storyboard, narration, backdrops, video, thumbnail)
            return selection

        narration = Narration(
            self._voice, passages, music=self._music, workdir=workdir, checkpoint=checkpoint
        )
        with narration, requirements.blaming_the_build():
            try:
                selection = attempt(storyboard, list(map(usual_seconds, passages)), decode=False)
            except DamagedClip:
                # Damage is rare, so clips are decoded beforehand only once one has shown some.
                seconds = [len(narration.passage(at)[0]) / FPS for at in range(len(passages))]
                storyboard = Storyboard(script, facts, brief, self._brand, typeface)
                selection = attempt(storyboard, seconds, decode=True)

        clips = [clip for clip in selection.clips if clip]
        return Cut(
            video=video,
            thumbnail=thumbnail,
            captions=_write_subtitles(storyboard.scenes, workdir / "captions.srt"),
            timeline=narration.timeline,
            clips=tuple(dict.fromkeys(clip.id for clip in clips)),
            credits=tuple(dict.fromkeys(clip.credit for clip in clips if clip.credit)),
            warnings=selection.warnings,
        )


def _require_fonts(
    typeface: Typeface, script: Script, facts: Facts | None, brief: Brief | None
) -> None:
    """A rewrite can mend a stray character, but only the owner can install a language's font."""
    if facts and brief:
        owners = brief.label, brief.disclaimer, brief.call_to_action, facts.call_to_action
        typeface.require(" ".join((*owners, facts.credit)))
    text = " ".join(f"{each.headline} {each.narration}" for each in script.scenes)
    try:
        typeface.require(text)
    except MissingFont as missing:
        letters = [each for each in text if each.isalpha()]
        undrawn = sum(each in missing.characters for each in letters)
        if not typeface.english and undrawn > len(letters) * _STRAY_SHARE:
            raise
        raise UnfitScript(f"{missing} Otherwise, write the script without them.") from None


def _write_subtitles(timed_scenes: Sequence[TimedScene], out: Path) -> Path:
    runs = [run for timed in timed_scenes for run in phrases(timed.words, _SUBTITLE_CHARACTERS)]
    with out.open("w", encoding="utf-8") as file:
        for number, run in enumerate(runs, 1):
            times = f"{_timestamp(run[0].start)} --> {_timestamp(run[-1].end)}"
            file.write(f"{number}\n{times}\n{_inert(written(run))}\n\n")
    return out


def _inert(text: str) -> str:
    """SubRip has no escapes, so what a player would take for a tag or a time is parted instead."""
    return _MARKUP.sub("\u2060", text)


def _timestamp(seconds: float) -> str:
    minutes, milliseconds = divmod(round(seconds * 1000), 60_000)
    return f"00:{minutes:02}:{milliseconds // 1000:02},{milliseconds % 1000:03}"
