"""Work that hundreds of tests would repeat is done for real once, and its result is reused."""

import hashlib
import os
import pickle
import shutil
import tempfile
from contextlib import contextmanager, nullcontext
from functools import partial
from pathlib import Path
from types import SimpleNamespace

from alembic import command
from sqlalchemy import create_engine, event, inspect

from onetake.activities.maker import Maker
from onetake.ledger import database
from onetake.media import process
from onetake.media.files import MEGABYTE
from onetake.media.store import sha256_of


class Results:
    """A folder that all the processes of one test run share."""

    def __init__(self, folder):
        folder.mkdir(exist_ok=True)
        self.folder = folder

    def get(self, key, work):
        path = self.folder / hashlib.sha256(repr(key).encode()).hexdigest()
        if path.exists():
            return pickle.loads(path.read_bytes())
        result = work()
        with tempfile.NamedTemporaryFile(dir=self.folder, delete=False) as file:
            pickle.dump(result, file)
        Path(file.name).replace(path)
        return result


def reuse_readings(patch, results):
    """FFmpeg is slow to start, so a command that only reads a file runs once for the same bytes."""
    real = process.Process

    def start(arguments, **options):
        def run():
            with real(arguments, **options) as running:
                return running.finish()

        if (key := _reading(arguments)) is None:
            return real(arguments, **options)
        return nullcontext(SimpleNamespace(finish=lambda: results.get(key, run)))

    patch.setattr(process, "Process", start)


def _reading(arguments):
    files = [each for each in arguments if each.startswith("file:")]
    prints = arguments[0] == "ffprobe" or (arguments[-1] == "-" and arguments.count("-i") == 1)
    if not prints or len(files) != 1:
        return None
    path = Path(files[0].removeprefix("file:"))
    if not path.is_absolute() or not path.is_file() or path.stat().st_size > 10 * MEGABYTE:
        return None
    rest = [each for each in arguments if each not in files]
    return rest, sha256_of(path), path.suffix, os.environ["PATH"]


def reuse_renders(patch, results, channel_folder):
    real = Maker._cut

    def copy(cut):
        folder = tempfile.mkdtemp(dir=results.folder)
        names = ("video", "thumbnail", "captions")
        files = {name: Path(shutil.copy(getattr(cut, name), folder)) for name in names}
        return cut.model_copy(update=files)

    @contextmanager
    def cut(maker, pipeline, script, facts, checkpoint):
        def render():
            with real(maker, pipeline, script, facts, checkpoint) as fresh:
                return copy(fresh)

        parts = maker.parts_of(pipeline)
        settings = parts.settings
        # A test may change these files while their names stay the same.
        if settings.footage or settings.music or settings.brand.logo or facts.media:
            yield render()
        else:
            key = repr((script, facts, parts.brief, settings.voice, settings.brand))
            # A copy, since a preview moves its files away.
            yield copy(results.get(key.replace(str(channel_folder), ""), render))

    patch.setattr(Maker, "_cut", cut)


def reuse_migrations(patch):
    """An empty database gets the statements that the migrations gave the first of its kind."""
    real, scripts = command.upgrade, {}

    def upgrade(config, revision):
        connection = config.attributes["connection"]
        if revision != "head" or inspect(connection).get_table_names():
            real(config, revision)
        elif script := scripts.get(connection.dialect.name):
            for statement, parameters in script:
                connection.exec_driver_sql(statement, parameters)
        else:
            script = []

            @event.listens_for(connection, "before_cursor_execute")
            def note(_connection, _cursor, statement, parameters, *_):
                if not statement.lstrip().upper().startswith(("SELECT", "PRAGMA")):
                    script.append((statement, parameters))

            real(config, revision)
            scripts[connection.dialect.name] = list(script)

    patch.setattr(command, "upgrade", upgrade)


class _CompiledSql(dict):
    """SQLAlchemy's keys begin with a dialect, of which each engine has its own instance."""

    def get(self, key):
        return super().get((type(key[0]), *key[1:]))

    def __setitem__(self, key, compiled):
        super().__setitem__((type(key[0]), *key[1:]), compiled)


def reuse_compiled_sql(patch):
    options = {"compiled_cache": _CompiledSql()}
    patch.setattr(database, "create_engine", partial(create_engine, execution_options=options))
