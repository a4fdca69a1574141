"""Stands before FFmpeg on PATH, and makes every x264 encode lossless.

It saves the settings that it replaced, for the bare encode.
"""

import json
import os
import sys
from pathlib import Path

LOSSY = ("-profile:v", "-level:v", "-qp", "-i_qfactor", "-crf", "-maxrate", "-bufsize")
OTHERS = ("-c:v", "-preset", "-x264-params", "-threads:v")

if __name__ == "__main__":
    ffmpeg, record, *arguments = sys.argv[1:]
    if "libx264" in arguments:
        flags = [flag for flag in LOSSY + OTHERS if flag in arguments]
        settings = [each for flag in flags for each in (flag, arguments[arguments.index(flag) + 1])]
        if not Path(record).exists():
            Path(record).write_text(json.dumps(settings))
        for flag in set(flags) & set(LOSSY):
            del arguments[arguments.index(flag) : arguments.index(flag) + 2]
        after = arguments.index("libx264") + 1
        arguments[after:after] = ["-qp", "0"]
    os.execv(ffmpeg, [ffmpeg, *arguments])
