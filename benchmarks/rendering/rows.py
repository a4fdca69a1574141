"""One method for each piece of work that has a target."""

import functools
import json
import shutil
import sys
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import NamedTuple

import onetake.cli
from onetake.media.probe import probe
from onetake.model.video import Cut
from onetake.studio.brand import BrandSection
from onetake.studio.footage.folder import FolderFootage
from onetake.studio.plain import read_script
from onetake.studio.studio import Studio
from rendering import measure, race
from rendering.measure import Command, Recording, Timing

_CLIPS = (".mp4", ".mov", ".mkv", ".webm")
_MEMORY_NOISE = 1.15
"""One FFmpeg more or less at the moment of the peak is a tenth of it."""
_ONETAKE = Path(sys.executable).with_name("onetake")


class Result(NamedTuple):
    measure: str
    value: str
    target: str
    met: bool


def _at_most(name: str, ratio: float, target: float) -> Result:
    return Result(name, f"{ratio:.2f}×", f"≤ {target}×", ratio <= target)


def _at_least(name: str, ratio: float, target: float) -> Result:
    return Result(name, f"{ratio:.1f}×", f"≥ {target}×", ratio >= target)


class Rows:
    NAMES = ("race", "preview", "large", "stills", "footage", "memory")

    def __init__(self, material: Path, scratch: Path, *, runs: int, peers: bool) -> None:
        self._script, self._footage = material / "script.txt", material / "footage"
        self._clips = sorted(at for at in self._footage.iterdir() if at.suffix.lower() in _CLIPS)
        self._scratch, self._runs, self._peers = scratch, runs, peers
        self._out = scratch / "out.mp4"

    def race(self) -> Iterator[Result]:
        voice = Recording(race.SCRIPT, self._scratch / "race.wav", race.SECONDS)
        studio = Studio(voice=voice, footage=None, brand=BrandSection(), music=None)

        def render(workdir: Path) -> Cut:
            return studio.render(race.SCRIPT, facts=race.FACTS, brief=race.BRIEF, workdir=workdir)

        folder = self._scratch / "race"
        ours = self._median("Race: render stage", lambda: render(folder))
        lossless = measure.losslessly(render, folder / "lossless")
        with measure.raw_frames(lossless) as frames:
            name = f"Race: bare x264 ({measure.moving_share(frames):.0%} of frames move)"
            bare = self._median(name, lambda: measure.bare_encode(frames, "graphics"))
        yield _at_most("Race against bare x264", ours.seconds / bare.seconds, 1.4)
        if self._peers:
            (peer := folder / "peer").mkdir()
            (peer / "table.json").write_text(json.dumps(race.TABLE))
            theirs = measure.peer_render(
                "peer_race.py", ["bar_chart_race==0.1.0", "pandas<3"], peer
            )
            _show("Race: bar_chart_race 0.1.0, once", theirs)
            yield _at_least("Race against bar_chart_race", theirs.seconds / ours.seconds, 12)
        yield from _quality("race", folder / "video.mp4", lossless)

    def preview(self) -> Iterator[Result]:
        """Of the example channel's table story."""
        channel = self._scratch / "channel"
        shutil.copytree(Path(onetake.cli.__file__).with_name("example"), channel)
        command = [_ONETAKE, "preview", "market-scorecard", "--date", "2026-11-23"]
        command += ["--out", self._out, "--config", channel / "onetake.toml"]
        yield self._against_re_encode("`preview` of a table story", command, 2.5)

    def large(self) -> Iterator[Result]:
        """The clips are enlarged beforehand, so they are softer than a camera's."""
        (folder := self._scratch / "large-clips").mkdir()
        upright = "crop=ih*9/16:ih,scale=1080:1920:out_color_matrix=bt709,setsar=1,fps=30"
        for clip in self._clips:
            options = ["-t", "10", "-vf", upright, "-preset", "veryfast", "-colorspace", "bt709"]
            measure.call(["ffmpeg", "-i", clip, *options, folder / f"{clip.stem}.mp4"])
        yield self._against_re_encode("`render` over 1080×1920 clips", self._command(folder), 1.5)
        yield from self._stage_quality("1080×1920 clips", folder)

    def stills(self) -> Iterator[Result]:
        (folder := self._scratch / "still-pictures").mkdir()
        for clip in self._clips:
            options = ["-vf", "scale=-2:2160", "-frames:v", "1", "-q:v", "2"]
            measure.call(["ffmpeg", "-ss", "2", "-i", clip, *options, folder / f"{clip.stem}.jpg"])
        ours = self._median("`render` over stills", lambda: measure.call(self._command(folder)))
        yield _at_most("Stills against small clips", ours.seconds / self._over_clips.seconds, 1)
        yield from self._stage_quality("stills", folder)

    def footage(self) -> Iterator[Result]:
        whole, workdir = self._over_clips, self._scratch / "footage"
        render = self._stage(self._footage)
        stage = self._median("Small clips: render stage", lambda: render(workdir))
        if self._peers:
            (peer := workdir / "peer").mkdir()
            files = self._speech.path, workdir / "captions.srt", *self._clips
            theirs = measure.peer_render("peer_mpt.py", ["mpt==1.3.9"], peer, *files)
            if not probe(peer / "video.mp4").sound:
                sys.exit("The peer's video has no sound, so it did not do the same job.")
            _show("Small clips: MoneyPrinterTurbo 1.3.9, once", theirs)
            yield _at_least(
                "`render` against MoneyPrinterTurbo", theirs.seconds / whole.seconds, 20
            )
            yield _at_least("Its render stage against the same", theirs.seconds / stage.seconds, 28)
        lossless = measure.losslessly(render, workdir / "lossless")
        yield from _quality("small clips", workdir / "video.mp4", lossless)

    def memory(self) -> Iterator[Result]:
        sixfold = self._scratch / "sixfold.txt"
        sixfold.write_text("\n\n".join([self._script.read_text()] * 6))
        short, long = (
            measure.peak_megabytes(self._command(self._footage, script))
            for script in (self._script, sixfold)
        )
        flat = long <= short * _MEMORY_NOISE
        yield Result("Peak memory", f"{short:.0f} MB", "< 1,500 MB", short < 1500)
        yield Result("At six times the length", f"{long:.0f} MB", "the same, within 15%", flat)

    @functools.cached_property
    def _speech(self) -> Recording:
        return Recording(read_script(self._script), self._scratch / "speech.wav")

    @functools.cached_property
    def _over_clips(self) -> Timing:
        command = self._command(self._footage)
        return self._median("`render` over small clips", lambda: measure.call(command))

    def _command(self, footage: Path, script: Path | None = None) -> Command:
        return [
            _ONETAKE,
            "render",
            script or self._script,
            "--out",
            self._out,
            "--footage",
            footage,
        ]

    def _stage(self, footage: Path) -> Callable[[Path], Cut]:
        """A render whose speech is already made."""
        studio = Studio(
            voice=self._speech, footage=FolderFootage(footage), brand=BrandSection(), music=None
        )
        script = read_script(self._script)
        return lambda workdir: studio.render(script, facts=None, brief=None, workdir=workdir)

    def _stage_quality(self, name: str, footage: Path) -> Iterator[Result]:
        render, workdir = self._stage(footage), footage.with_name(f"over-{footage.name}")
        lossless = measure.losslessly(render, workdir / "lossless")
        return _quality(name, render(workdir).video, lossless)

    def _against_re_encode(self, name: str, command: Command, target: float) -> Result:
        ours = self._median(name, lambda: measure.call(command))
        again = f"Re-encoding its {probe(self._out).seconds:.0f} seconds at `ultrafast`"
        theirs = self._median(again, lambda: measure.re_encode(self._out))
        return _at_most(f"{name} against re-encoding", ours.seconds / theirs.seconds, target)

    def _median(self, name: str, work: Callable[[], object]) -> Timing:
        timing = sorted(measure.timed(work) for _ in range(self._runs))[self._runs // 2]
        _show(name, timing)
        return timing


def _quality(name: str, video: Path, lossless: Path) -> Iterator[Result]:
    ssim, rate = measure.ssim(video, lossless), measure.megabits(video)
    yield Result(f"SSIM against lossless, {name}", f"{ssim:.4f}", "≥ 0.99", ssim >= 0.99)
    yield Result(f"Mbit/s, {name}", f"{rate:.1f}", "≤ 10", rate <= 10)


def _show(name: str, timing: Timing) -> None:
    print(f"| {name} | {timing.seconds:.1f} | {timing.cpu_seconds:.1f} |", flush=True)
