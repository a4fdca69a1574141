"""Sources turn tables, tips, feeds and briefs into the material of one day."""

from onetake.sources.returned import Material, Prices, Records

__all__ = ["Material", "Prices", "Records"]
