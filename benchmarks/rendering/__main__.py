"""Times the render beside MoneyPrinterTurbo and a bare x264 encode, and checks the targets.

Run it on a quiet machine with 5 GB of temporary space. It exits with 1 if a target is missed.
"""

import argparse
import os
import platform
import statistics
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path

from onetake.model.video import Cut
from onetake.studio.brand import BrandSection
from onetake.studio.footage.folder import FolderFootage
from onetake.studio.plain import read_script
from onetake.studio.studio import Studio
from rendering import measure, scorecard
from rendering.measure import Command, Recording, Timing

_CLIPS = (".mp4", ".mov", ".mkv", ".webm")
_MEMORY_NOISE = 1.05
"""The voice never says a script the same way twice, and its memory varies with that."""

Result = tuple[str, str, str, bool]
"""What was measured, its value, its target and whether that is met."""


def benchmark(material: Path, scratch: Path, *, runs: int, peer: bool) -> list[Result]:
    script_file, footage = material / "script.txt", material / "footage"
    clips = sorted(each for each in footage.iterdir() if each.suffix.lower() in _CLIPS)
    script, brand = read_script(script_file), BrandSection()
    speech = Recording(script, scratch / "speech.wav")
    card_speech = Recording(scorecard.SCRIPT, scratch / "scorecard.wav")

    def render(workdir: Path) -> Cut:
        studio = Studio(voice=speech, footage=FolderFootage(footage), brand=brand, music=None)
        return studio.render(script, facts=None, brief=None, workdir=workdir)

    def render_card(workdir: Path) -> Cut:
        return Studio(voice=card_speech, footage=None, brand=brand, music=None).render(
            scorecard.SCRIPT, facts=scorecard.FACTS, brief=scorecard.BRIEF, workdir=workdir
        )

    def command(folder: Path) -> Command:
        onetake = Path(sys.executable).with_name("onetake")
        return [onetake, "render", script_file, "--out", scratch / "out.mp4", "--footage", folder]

    def median(name: str, work: Callable[[], object]) -> Timing:
        return _shown(name, sorted(measure.timed(work) for _ in range(runs))[runs // 2])

    print(f"{platform.machine()}, {os.cpu_count()} cores, load {os.getloadavg()[0]:.1f}.", end=" ")
    print(f"{speech.timeline.seconds:.1f} s of speech, {len(clips)} clips, median of {runs}.\n")
    print("| Render | Seconds | CPU seconds |\n|---|---|---|")
    whole = median("`onetake render`, voice included", lambda: measure.call(command(footage)))
    stage = median("Render stage", lambda: render(scratch / "footage"))
    card_name = f"Render stage, {card_speech.timeline.seconds:.1f} s scorecard"
    card = median(card_name, lambda: render_card(scratch / "scorecard"))
    lossless, settings = measure.losslessly(render, scratch / "lossless")
    _shown("Bare x264, same frames and settings", measure.bare_encode(lossless, settings))

    results: list[Result] = []
    if peer:
        captions = scratch / "footage" / "captions.srt"
        theirs = measure.peer_render(clips, speech.path, captions, scratch / "peer")
        _shown(f"MoneyPrinterTurbo ({measure.PEER}), once", theirs)
        for name, ours, target in (("Whole command", whole, 10), ("Render stage", stage, 20)):
            ratio = theirs.seconds / ours.seconds
            results.append(
                (f"{name} against the peer", f"{ratio:.1f}×", f"≥ {target}×", ratio >= target)
            )

    card_lossless, _ = measure.losslessly(render_card, scratch / "scorecard-lossless")
    for name, reference in (("footage", lossless), ("scorecard", card_lossless)):
        video = scratch / name / "video.mp4"
        ssim, rate = measure.ssim(video, reference), measure.megabits(video)
        results.append((f"SSIM against lossless, {name}", f"{ssim:.4f}", "≥ 0.99", ssim >= 0.99))
        results.append((f"Mbit/s, {name}", f"{rate:.1f}", "≤ 10", rate <= 10))
    cost = (card.seconds / card_speech.timeline.seconds) / (stage.seconds / speech.timeline.seconds)
    results.append(("Scorecard against footage, per second", f"{cost:.2f}×", "≤ 1.5×", cost <= 1.5))

    tenfold = scratch / "tenfold"
    tenfold.mkdir()
    for clip in clips:
        for copy in range(10):
            (tenfold / f"{copy}-{clip.name}").symlink_to(clip)
    few, many = (
        statistics.median(measure.peak_megabytes(command(folder)) for _ in range(runs))
        for folder in (footage, tenfold)
    )
    flat = many <= few * _MEMORY_NOISE
    results.append(("Peak memory", f"{few:.0f} MB", "< 1,500 MB", few < 1500))
    results.append(("With ten times the clips", f"{many:.0f} MB", "the same, within 5%", flat))
    return results


def _shown(name: str, timing: Timing) -> Timing:
    print(f"| {name} | {timing.seconds:.1f} | {timing.cpu_seconds:.1f} |", flush=True)
    return timing


def main() -> int:
    parser = argparse.ArgumentParser(prog="benchmarks/render", description=__doc__)
    parser.add_argument(
        "folder",
        nargs="?",
        type=Path,
        default=Path(__file__).parents[3] / "shared" / "bench",
        help="holds script.txt and footage/ (default: ../shared/bench)",
    )
    parser.add_argument(
        "--no-peer", action="store_true", help="leave out the peer: it takes minutes"
    )
    parser.add_argument("--runs", type=int, choices=(1, 3, 5), default=3, help="of each of ours")
    options = parser.parse_args()
    material = options.folder.absolute()
    if not (material / "script.txt").is_file() or not (material / "footage").is_dir():
        parser.error(f"{material} must hold script.txt and a folder named footage")
    with tempfile.TemporaryDirectory(prefix="onetake-benchmark-") as scratch:
        results = benchmark(material, Path(scratch), runs=options.runs, peer=not options.no_peer)
    print("\n| Measure | Result | Target | Met |\n|---|---|---|---|")
    for name, value, target, met in results:
        print(f"| {name} | {value} | {target} | {'yes' if met else 'NO'} |")
    return 0 if all(met for *_, met in results) else 1


sys.exit(main())
