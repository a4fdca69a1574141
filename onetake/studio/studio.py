"""Script in, finished video out."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from pysubs2.formats.subrip import SubripFormat

from onetake.media.process import Checkpoint, carry_on
from onetake.model.errors import UnfitScript
from onetake.model.facts import Facts
from onetake.model.script import Brief, Script
from onetake.model.video import FPS, MAX_SECONDS, Cut
from onetake.studio import artwork, encode, mix, storyboard
from onetake.studio.backdrop import backdrops
from onetake.studio.brand import BrandSection
from onetake.studio.footage.interface import Footage, Selection, Shot
from onetake.studio.footage.own import OwnMedia
from onetake.studio.graphics.canvas import Canvas
from onetake.studio.graphics.overlays import draw_progress
from onetake.studio.graphics.typeface import MissingFont, Typeface
from onetake.studio.palette import Palette
from onetake.studio.phrases import phrases, written
from onetake.studio.storyboard import TimedScene
from onetake.studio.voice.interface import Voice

_SUBTITLE_CHARACTERS = 42
_STRAY_SHARE = 0.2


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
        brand, palette = self._brand, Palette.of(self._brand)

        # Whatever can be refused is refused before a voice is paid for.
        typeface = Typeface(brand.font, brief.language if brief else "en")
        _require_fonts(typeface, script, facts, brief)
        logo_width = artwork.write_logo(brand.logo, workdir / encode.LOGO_FILE) if brand.logo else 0
        if self._music:
            mix.check_music(self._music)

        speech = workdir / "speech.wav"
        timeline = self._voice.speak([each.narration for each in script.scenes], speech, checkpoint)
        if timeline.seconds > MAX_SECONDS:
            raise UnfitScript(
                f"The narration is too long: it takes {timeline.seconds:.0f} seconds to speak, and "
                f"a Short may last {MAX_SECONDS}. Shorten it."
            )
        timed_scenes = storyboard.lay_out(script, timeline)
        selection = self._choose(timed_scenes, facts, recent_clips, checkpoint)
        timed_scenes = [
            replace(a, clip=b) for a, b in zip(timed_scenes, selection.clips, strict=True)
        ]
        frames = timed_scenes[-1].frames.stop

        film, poster = Canvas(typeface, palette, range(frames)), Canvas(typeface, palette, range(1))
        for timed in timed_scenes:
            checkpoint()
            storyboard.draw(film, timed, facts, brief, logo_width=logo_width, caption_strip=True)
        draw_progress(film)
        storyboard.draw(
            poster, timed_scenes[0], facts, brief, logo_width=logo_width, caption_strip=False
        )
        film.save(workdir / encode.GRAPHICS)
        poster.save(workdir / encode.POSTER)

        encode.Encoder(workdir, checkpoint, logo=bool(logo_width)).encode(
            backdrops(timed_scenes, facts, palette, workdir, checkpoint),
            mix.soundtrack(speech, self._music, frames / FPS, checkpoint),
        )
        clips = [clip for clip in selection.clips if clip]
        return Cut(
            video=workdir / encode.VIDEO,
            thumbnail=workdir / encode.THUMBNAIL,
            captions=_write_subtitles(timed_scenes, workdir / "captions.srt"),
            timeline=timeline,
            clips=tuple(dict.fromkeys(clip.id for clip in clips)),
            credits=tuple(dict.fromkeys(clip.credit for clip in clips if clip.credit)),
            warnings=selection.warnings,
        )

    def _choose(
        self,
        timed_scenes: Sequence[TimedScene],
        facts: Facts | None,
        recent: Sequence[str],
        checkpoint: Checkpoint,
    ) -> Selection:
        footage = self._footage
        if facts and facts.media:
            footage = OwnMedia([Path(each) for each in facts.media])
        if footage is None:
            return Selection(clips=(None,) * len(timed_scenes))
        shots = [
            Shot(keywords=at.scene.keywords, seconds=len(at.frames) / FPS) for at in timed_scenes
        ]
        return footage.choose(shots, recent, checkpoint)


def _require_fonts(
    typeface: Typeface, script: Script, facts: Facts | None, brief: Brief | None
) -> None:
    """A stray character is the script's fault. A language without its font is the owner's."""
    if facts and brief:
        typeface.require(f"{brief.label} {brief.disclaimer} {facts.credit} {facts.call_to_action}")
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
    # pysubs2's own writer would take braces and backslashes in the words for markup.
    runs = [run for timed in timed_scenes for run in phrases(timed.words, _SUBTITLE_CHARACTERS)]
    with out.open("w", encoding="utf-8") as file:
        for number, run in enumerate(runs, 1):
            times = (
                SubripFormat.ms_to_timestamp(round(at * 1000)) for at in (run[0].start, run[-1].end)
            )
            file.write(f"{number}\n{' --> '.join(times)}\n{written(run)}\n\n")
    return out
