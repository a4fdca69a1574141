from datetime import UTC, date

import pytest
from pydantic import TypeAdapter

from onetake.model.facts import SourceHistory
from onetake.sources.registry import open_source
from onetake.sources.settings import SourceSection
from tests.standins.web import WebStandIn

SECTIONS = TypeAdapter(SourceSection)


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("channel")


@pytest.fixture(scope="module")
def gather(folder):
    def gather(kind, day="2026-11-23", used=(), rejected=(), zone=UTC, language="en", **options):
        section = SECTIONS.validate_python({"kind": kind, **options}, context={"folder": folder})
        history = SourceHistory(used=used, rejected=rejected)
        return open_source(section, zone, language).gather(date.fromisoformat(day), history)

    return gather


@pytest.fixture(scope="module")
def read(folder, gather):
    """Gathers from a file with this content."""

    def read(kind, filename, content, **options):
        (folder / filename).write_bytes(content.encode() if isinstance(content, str) else content)
        return gather(kind, file=filename, **options)

    return read


@pytest.fixture(scope="module")
def prices(read):
    return lambda content, filename="p.csv", **options: read("prices", filename, content, **options)


@pytest.fixture
def web():
    with WebStandIn() as stand_in:
        yield stand_in
