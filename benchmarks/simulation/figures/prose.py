"""A tip, story or promo may hold only the figures of its own material."""

import tomllib
from difflib import SequenceMatcher

from simulation import plan
from simulation.figures.audit import FIGURE, Checker, claim


class Prose(Checker):
    def __init__(self, video, audit):
        super().__init__(video, audit)
        said = " ".join(scene.narration for scene in video.scenes)
        material = max(
            _materials(video),
            key=lambda each: SequenceMatcher(None, each, said, False).find_longest_match().size,
        )
        self._figures = set(FIGURE.findall(material.lower()))

    def is_bare(self, text):
        return False

    @claim(FIGURE.pattern)
    def quoted(self):
        if " · " not in self.sentence:
            return self.match[0].lower() in self._figures

    @claim(r" · (.+)")
    def dateline(self, written):
        day = self.video.day
        return written.title() == f"{day:%b} {day.day}, {day.year}"


def _materials(video):
    if video.pipeline == plan.TIPS:
        return (plan.EXAMPLE / "tips.txt").read_text().splitlines()
    if video.pipeline == plan.NEWS:
        return [plan.HEADLINES.get(video.day, "")]
    settings = tomllib.loads((plan.EXAMPLE / "onetake.toml").read_text())
    return [" ".join(settings["pipelines"][plan.PROMO]["source"].values())]
