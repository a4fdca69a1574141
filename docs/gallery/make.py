"""Makes the gallery of scenes, and the README's animation of three videos."""

import os
import subprocess
import tempfile
from pathlib import Path

from PIL import Image, ImageDraw

from onetake.activities.drafter import build_drafter
from onetake.cli.options import choose_slot, open_channel
from onetake.model.facts import Facts
from onetake.model.script import Brief, Scene, Script
from onetake.model.video import FPS, WIDTH
from onetake.studio.brand import BrandSection
from onetake.studio.drawing.canvas import Canvas
from onetake.studio.drawing.raster import to_image
from onetake.studio.drawing.typeface import Typeface
from onetake.studio.storyboard import Storyboard

CONFIG = Path(__file__).with_name("onetake.toml")
IMAGES = Path(__file__).parents[1] / "images"
DATES = {
    "euro": "2026-11-23",
    "population": "2006-01-01",
    "climate": "2024-01-15",
    "iowa": "2018-01-15",
    "league": "2015-11-23",
}
CHARTS = [
    ("line", "euro", "drawdown"),
    ("race", "population", "overtake"),
    ("columns", "climate", "record"),
    ("swarm", "climate", "rarity"),
    ("lines", "iowa", "overtake"),
    ("bars", "euro", "stake"),
    ("table", "league", "rank"),
    ("grid", "iowa", "share"),
    ("number", "euro", "move"),
    ("board", "euro", "move"),
]
"""The kind of scene, the pipeline and the kind of finding."""
PROSE = {
    "paper": [Scene(kind="number", headline="After 30 years", figure="$244,000", narration="")],
    "pop": [
        Scene(headline="Three habits that stick", narration=""),
        Scene(headline="Save on payday", item=1, narration=""),
        Scene(headline="Automate the transfer", item=2, narration=""),
        Scene(headline="Leave it alone", item=3, narration=""),
    ],
}
VIDEOS = {"euro": "2026-11-19", "population": DATES["population"], "iowa": DATES["iowa"]}
SHOWN = (0, 140, WIDTH - 80, 1590)
"""The part of a frame that has anything on it."""
TILE = (300, 435)
GAP = 12
ANIMATION_FPS, ANIMATION_SECONDS = 12, 12


def still(scenes: list[Scene], facts: Facts | None, label: str, brand: BrandSection) -> Image.Image:
    """The last scene, as it comes to rest."""
    script = Script(scenes=tuple(scenes), title=label)
    storyboard = Storyboard(script, facts, Brief(label=label), brand, Typeface(None))
    for index in range(len(scenes)):
        storyboard.add(range(index * 5 * FPS, (index + 1) * 5 * FPS), ())
    canvas = Canvas()
    if len(scenes) == 1:
        storyboard.draw_thumbnail(canvas)
    else:
        storyboard.draw(canvas, storyboard.scenes[-1].frames.start + FPS)
    return to_image(canvas).resize(TILE, Image.Resampling.LANCZOS, SHOWN)


def chart(kind: str, pipeline: str, finding_kind: str) -> Image.Image:
    channel = open_channel(CONFIG)
    facts = build_drafter(channel, pipeline).peek(
        choose_slot(channel.config, pipeline, DATES[pipeline])
    )
    findings = [each for each in facts.findings if each.chart(kind)]
    finding = max(findings, key=lambda each: each.kind == finding_kind)
    section = channel.config.pipeline(pipeline)
    scene = Scene(kind=kind, finding=finding.id, narration="")
    return still([scene], facts, section.label, section.brand)


def video(pipeline: str, folder: Path) -> list[Image.Image]:
    out = folder / f"{pipeline}.mp4"
    preview = ["preview", pipeline, "--date", VIDEOS[pipeline], "--config", CONFIG, "--out", out]
    subprocess.run(["onetake", *preview], check=True)
    left, top, right, bottom = SHOWN
    filters = (
        f"fps={ANIMATION_FPS},crop={right - left}:{bottom - top}:{left}:{top},"
        f"scale={TILE[0]}:{TILE[1]}:flags=lanczos+full_chroma_int:in_color_matrix=bt709,format=rgb24"
    )
    decode = ["-i", out, "-t", str(ANIMATION_SECONDS), "-vf", filters, "-f", "rawvideo", "-"]
    raw = subprocess.run(["ffmpeg", "-v", "error", *decode], capture_output=True, check=True).stdout
    size = 3 * TILE[0] * TILE[1]
    return [Image.frombytes("RGB", TILE, raw[at : at + size]) for at in range(0, len(raw), size)]


def tiled(tiles: list[Image.Image], columns: int) -> Image.Image:
    width, height = TILE[0] + GAP, TILE[1] + GAP
    sheet = Image.new("RGBA", (columns * width - GAP, len(tiles) // columns * height - GAP))
    corners = Image.new("L", (4 * TILE[0], 4 * TILE[1]))
    ImageDraw.Draw(corners).rounded_rectangle((0, 0, *corners.size), 56, 255)
    for index, tile in enumerate(tiles):
        tile = tile.convert("RGBA")
        tile.putalpha(corners.reduce(4))
        sheet.paste(tile, (index % columns * width, index // columns * height))
    return sheet


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        os.environ["ONETAKE_DATA_DIR"] = folder
        tiles = [chart(*each) for each in CHARTS]
        tiles += [
            still(scenes, None, "Daily tip", BrandSection(theme=theme))
            for theme, scenes in PROSE.items()
        ]
        tiled(tiles, 4).save(IMAGES / "gallery.webp", quality=90)
        videos = [video(pipeline, Path(folder)) for pipeline in VIDEOS]
    first, *rest = (tiled(list(frames), len(VIDEOS)) for frames in zip(*videos, strict=False))
    first.save(
        IMAGES / "demo.webp",
        save_all=True,
        append_images=rest,
        duration=1000 // ANIMATION_FPS,
        quality=84,
        kmax=0,
    )


if __name__ == "__main__":
    main()
