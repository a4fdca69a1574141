"""What the month left behind, and what must be true of it. Each check yields its faults."""

import itertools
import re
import statistics
from dataclasses import dataclass, field
from datetime import date
from typing import NamedTuple

from simulation import plan

_PERMANENT = ("ledger.", "temporal/", "reserve", "up.lock")
"""In `data_dir`. The ledger keeps every run, and Temporal forgets by the real clock."""
_MEGABYTES_A_VIDEO = 0.75
_MEMORY_GROWTH = 1.1
_STANDING = re.compile(r"lowest|highest|off the peak")
"""Headlines that can stay true for days, unlike those of a day's own change."""
_DAYS_REMEMBERED = 21


class Evening(NamedTuple):
    day: date
    megabytes: float
    """The resident memory of `onetake up`, at rest."""
    files: dict
    """For each file in `data_dir`, the day it last changed and its size."""

    def disk(self, *, permanent):
        files = self.files.items()
        return (
            sum(size for name, (_, size) in files if name.startswith(_PERMANENT) == permanent)
            / 2**20
        )


@dataclass
class Record:
    keep_days: int
    videos: list = field(default_factory=list)
    thumbnails: dict = field(default_factory=dict)
    posts: dict = field(default_factory=dict)
    """By day and time of firing, how many new posts each platform had."""
    evenings: list = field(default_factory=list)
    alerts: set = field(default_factory=set)
    log: str = ""


def missing_or_doubled(record, pipelines):
    for (day, at), counts in record.posts.items():
        due = sum(plan.is_due(each, day) for each in pipelines if plan.FIRES_AT[each] == at)
        for platform, count in counts.items():
            if count != due:
                yield f"{day} {at:%H:%M}: {platform} got {count} posts, and {due} was due"


def told_twice(videos):
    """A title names a table's story, and for the rates its day."""
    first = {}
    for video in (each for each in videos if each.pipeline in (plan.RATES, plan.WORLD)):
        narration = " ".join(scene.narration for scene in video.scenes)
        earlier = {first.setdefault(words, video.id) for words in (video.title, narration)}
        for other in earlier - {video.id}:
            yield f"{video.id} tells the story of {other} again"
    rates = (each for each in videos if each.pipeline == plan.RATES)
    for one, later in itertools.combinations(rates, 2):
        headline, days = one.title.partition(" | ")[0], (later.day - one.day).days
        is_repeated = later.title.startswith(f"{headline} | ") and days < _DAYS_REMEMBERED
        if is_repeated and _STANDING.search(headline):
            yield f"{later.id} has the headline of {one.id} again"


def disk_growth(record):
    last = record.evenings[-1]
    for name, (changed, _) in last.files.items():
        # Housekeeping may be yet to run for the last day.
        if (last.day - changed).days > record.keep_days + 1 and not name.startswith(_PERMANENT):
            yield f"{name}, of {changed}, was still there on {last.day}"
    # The first days fill the databases' write-ahead logs.
    middle = record.evenings[len(record.evenings) // 2]
    videos = sum(each.day > middle.day for each in record.videos)
    grown = last.disk(permanent=True) - middle.disk(permanent=True)
    if videos >= 10 and grown > _MEGABYTES_A_VIDEO * videos:
        yield f"The ledger and Temporal grew by {grown:.0f} MB over {videos} videos"


def memory_by_third(record):
    sizes = [each.megabytes for each in record.evenings]
    third = max(1, len(sizes) // 3)
    return statistics.median(sizes[-2 * third :][:third]), statistics.median(sizes[-third:])


def memory_growth(record):
    """The first third is left for the voice, fonts and caches to load."""
    middle, last = memory_by_third(record)
    if last > middle * _MEMORY_GROWTH:
        yield f"Memory at rest grew from {middle:.0f} to {last:.0f} MB"


def complaints(record):
    """Nothing went wrong outside, so the owner should have heard nothing."""
    yield from sorted(record.alerts)
    if "Traceback" in record.log:
        yield "up.log holds a traceback"
