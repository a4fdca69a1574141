"""The one reader of tables: bytes or records, to a grid of cells, to a Table."""
