"""Which videos X takes."""

from onetake.publishing.platforms.video import VideoRules

VIDEO = VideoRules(platform="X", min_seconds=0.5, max_seconds=1200, max_bytes=512_000_000)
