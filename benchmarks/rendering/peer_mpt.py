"""Runs in MoneyPrinterTurbo's own environment, and saves how long its render took.

Its defaults are kept, except that it adds no music, as onetake adds none here.
"""

import sys
import time
from pathlib import Path

from app.models.schema import VideoParams
from app.services import video

folder, speech, captions, *clips = sys.argv[1:]
combined = f"{folder}/combined.mp4"
started = time.perf_counter()
video.combine_videos(combined, clips, speech)
settings = VideoParams(video_subject="benchmark", bgm_type="")
video.generate_video(combined, speech, captions, f"{folder}/video.mp4", settings)
Path(folder, "seconds").write_text(str(time.perf_counter() - started))
