"""Sources turn prices, tips, feeds and briefs into the facts of one day."""

from onetake.sources.returned import Material, Prices

__all__ = ["Material", "Prices"]
