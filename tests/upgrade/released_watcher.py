"""Run under release 0.1.0: takes in the videos of the watched folder `drop`."""

import sys
from pathlib import Path

from onetake.channel import Channel
from onetake.watch.folder import WatchedFolder

from onetake.config.load import load_config

seconds = 0
folder = WatchedFolder(
    Channel(load_config(Path(sys.argv[1]))), "drop", lambda: None, lambda: seconds
)
folder.sweep()
seconds += 60
folder.sweep()
