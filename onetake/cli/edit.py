"""Editing a run's script."""

import os
import shlex
import sys
import tempfile
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from onetake.cli.options import DEFAULT_CONFIG, ConfigFile, Json, NoWait, RunId, open_channel
from onetake.cli.runs import follow_and_exit
from onetake.cli.terminal import complain, note
from onetake.model.errors import InputError

if TYPE_CHECKING:
    from onetake.activities.editor import Editor
    from onetake.model.run import Run

app = typer.Typer()


@app.command()
def edit(
    run_id: RunId,
    script: Annotated[
        Path | None, typer.Option(metavar="FILE", help="The new script. Default: open $EDITOR.")
    ] = None,
    lead: Annotated[
        str, typer.Option(metavar="FINDING", help="Begin from the story that this finding leads.")
    ] = "",
    confirm: Annotated[
        list[str] | None,
        typer.Option(metavar="FIGURE", help="Keep this figure, which the facts lack. May repeat."),
    ] = None,
    no_wait: NoWait = False,
    as_json: Json = False,
    config: ConfigFile = DEFAULT_CONFIG,
) -> None:
    """Change the script of a run that is not yet publishing. The new video awaits approval."""
    from onetake.activities.editor import open_editor

    if script and lead:
        raise InputError("Give either --script or --lead.")
    channel = open_channel(config)
    editor = open_editor(channel, run_id)
    if script:
        run = _submit(editor, script, confirm or [], attempt=None)
    else:
        run = _edit_by_hand(editor, lead, confirm or [], channel.config.data_dir / "edits")
    follow_and_exit(channel, run, wait=not no_wait, as_json=as_json)


def _edit_by_hand(editor: "Editor", lead: str, confirmed: list[str], folder: Path) -> "Run":
    """The file is removed only once the ledger has the edit, or if nothing was typed in it."""
    import click

    from onetake.ledger.edits import MovedOn
    from onetake.stories.editable import write_words

    run, text = editor.run, write_words(editor.draft(lead), editor.facts)
    folder.mkdir(exist_ok=True)
    handle, name = tempfile.mkstemp(".txt", f"{run.id}-", folder)
    os.close(handle)
    (path := Path(name)).write_bytes(text.encode())
    attempt = len(run.attempts)
    try:
        while True:
            try:
                click.edit(filename=name)
            except click.ClickException as error:
                raise InputError(f"{error.message}. Check $EDITOR, or give --script.") from None
            if path.read_bytes() == text.encode() and not lead and editor.is_current:
                raise InputError("The script was not changed, so the run stays as it is.")
            try:
                edited = _submit(editor, path, confirmed, attempt=attempt)
            except InputError as error:
                if not sys.stdin.isatty():
                    raise
                complain(str(error))
                typer.confirm("Go back to the editor?", default=True, abort=True, err=True)
                if isinstance(error, MovedOn):
                    attempt = error.attempt
            else:
                path.unlink()
                return edited
    finally:
        if path.exists() and path.read_bytes() == text.encode():
            path.unlink()
        elif path.exists():
            command = shlex.join(["onetake", "edit", run.id, "--script", name])
            note(f"Your edit is kept. To send it again: {command}")


def _submit(editor: "Editor", path: Path, confirmed: list[str], *, attempt: int | None) -> "Run":
    from onetake.media.files import MEGABYTE, read_text
    from onetake.stories.editable import read_draft

    draft = read_draft(read_text(path, limit=MEGABYTE), editor.facts, str(path))
    check = editor.check(draft)
    for advice in check.advice:
        note(f"warning: {advice}")
    doubtful = [each for each in check.figures if each not in confirmed and not check.faults]
    if doubtful and not sys.stdin.isatty():
        options = " ".join(f"--confirm={shlex.quote(each)}" for each in doubtful)
        note(f"If the figures are right, add: {options}")
    elif doubtful:
        question = "“{}” matches nothing in the facts. Is it right?"
        confirmed += (each for each in doubtful if typer.confirm(question.format(each), err=True))
    return editor.submit(draft, attempt=attempt, confirmed=confirmed)
