"""The drawing engine: a canvas that records marks, shaped text, and the rasteriser."""
