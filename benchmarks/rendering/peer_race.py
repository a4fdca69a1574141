"""Runs in bar_chart_race's own environment, and saves how long its render took."""

import json
import sys
import time
from pathlib import Path

import bar_chart_race
import pandas as pd
from matplotlib import pyplot

folder = Path(sys.argv[1])
table = pd.DataFrame(json.loads((folder / "table.json").read_text()))
started = time.perf_counter()
# It would resize a figure of its own to suit the labels.
figure, _ = pyplot.subplots(figsize=(5.4, 9.6), dpi=200, gridspec_kw={"left": 0.2})
# A second for each row after the first, at 30 frames a second.
options = {"steps_per_period": 30, "period_length": 1000, "fig": figure}
bar_chart_race.bar_chart_race(table, str(folder / "video.mp4"), n_bars=9, **options)
(folder / "seconds").write_text(str(time.perf_counter() - started))
