"""Media files: running FFmpeg, probing, and the store."""
