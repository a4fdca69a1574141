"""Script to video: voice, captions, charts, footage, FFmpeg."""
