"""`kind = "table"`: any table of dated figures, from a file, an address or a database."""

from pathlib import Path
from typing import TYPE_CHECKING, Literal, Self

from pydantic import SecretStr, ValidationInfo, model_validator

from onetake.model.measure import Measure
from onetake.model.settings import LocalPath, SecretUrl
from onetake.sources.options import Encoding, Occasion, Shape, SourceBase, Telling, Words

if TYPE_CHECKING:
    from onetake.model.table import Table
    from onetake.sources.reader.grid import Grid


class FileSource(SourceBase, Shape, Telling):
    """A table in a file or at an address."""

    file: LocalPath | None = None
    url: SecretUrl | None = None
    sheet: Words | None = None
    encoding: Encoding | None = None

    def open_grid(self, language: str) -> "Grid":
        from onetake.sources.document import load
        from onetake.sources.reader.formats import MAX_BYTES, open_grid

        origin = self.file or self.url
        document = load(origin, limit=MAX_BYTES, encoding=self.encoding, language=language)
        return open_grid(document, self, sheet=self.sheet)


class TableSource(FileSource):
    kind: Literal["table"]
    measure: Measure
    database: SecretStr | None = None
    query: str | None = None
    _folder: Path = Path()
    """Where a relative path in `database` starts."""

    @model_validator(mode="after")
    def _one_origin(self, info: ValidationInfo) -> Self:
        self._folder = (info.context or {}).get("folder", self._folder)
        self.require_one("file", "url", "database")
        if bool(self.database) != bool(self.query):
            raise ValueError("database and query go together")
        if self.database and (self.sheet or self.encoding):
            raise ValueError("sheet and encoding go with file or url")
        return self

    def gather(self, occasion: Occasion) -> "Table":
        from onetake.sources.reader.read import read_table

        if self.database and self.query:
            from onetake.sources.reader.database import run_query

            grid = run_query(self.database.get_secret_value(), self.query, folder=self._folder)
        else:
            grid = self.open_grid(occasion.language)
        return read_table(grid, self, self, occasion)
