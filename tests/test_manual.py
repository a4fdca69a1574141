"""The manual's links, examples, commands and keys agree with the code."""

import re
import shlex
import tomllib
from pathlib import Path
from typing import get_args

import pytest
import tomli_w
import typer
from pydantic import BaseModel

from onetake.cli import app
from onetake.config.load import load_config
from onetake.config.pipeline import PipelineSection
from onetake.config.root import Config
from onetake.ledger import schema
from onetake.sources.custom import Function

ROOT = Path(__file__).parents[1]
PAGES = {path: path.read_text() for path in [*ROOT.glob("*.md"), *ROOT.glob("docs/*.md")]}
MANUAL = "\n".join(text for path, text in PAGES.items() if path.parent.name == "docs")
COMMANDS = typer.main.get_command(app).commands
SECRETS = {
    "x": {"client_id": "id"},
    "bluesky": {"app_password": "aaaa-bbbb-cccc-dddd"},
    "instagram": {"access_token": "token"},
    "discord": {"webhook_url": "https://discord.com/api/webhooks/1/token"},
}


def blocks(language, text):
    return re.findall(rf"^ *```{language}\n(.*?)^ *```", text, re.M | re.S)


def anchors(text):
    headings = re.findall(r"^#+ (.+)", re.sub(r"```.*?```", "", text, flags=re.S), re.M)
    return {re.sub(r"[^\w -]", "", each.lower()).replace(" ", "-") for each in headings}


def keys(annotation):
    # A Function is written as one string.
    if annotation is not Function and isinstance(annotation, type(BaseModel)):
        for name, field in annotation.model_fields.items():
            yield name
            yield from keys(field.annotation)
    for each in get_args(annotation):
        yield from keys(each)


def test_links_lead_somewhere():
    broken = []
    for path, text in PAGES.items():
        for file, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", text):
            target = (path.parent / file).resolve() if file else path
            if not target.exists() or (anchor and anchor not in anchors(target.read_text())):
                broken.append(f"{path.name}: {file}#{anchor}")
    assert not broken


@pytest.mark.parametrize("index", ["README.md", "docs/README.md"])
def test_every_page_is_listed(index):
    listed = set(re.findall(r"([\w-]+\.md)\)", PAGES[ROOT / index])) | {"README.md"}
    assert not {path.name for path in ROOT.glob("docs/*.md")} - listed


def test_every_command_is_listed():
    listed = re.findall(r"`([a-z-]+)", PAGES[ROOT / "docs/commands.md"])
    assert not set(COMMANDS) - set(listed)


def test_commands_in_examples_exist_with_their_options():
    text = "\n".join(PAGES.values())
    lines = re.findall(r"`(onetake [a-z][^`]*)`", text)
    lines += re.findall(r"^ *(onetake .*)", "".join(blocks("sh", text)), re.M)
    assert lines
    for line in lines:
        _, name, *words = shlex.split(line, comments=True)
        options = {option for each in COMMANDS[name].params for option in each.opts}
        assert {word for word in words if word.startswith("--")} <= options, line


def test_every_key_is_described():
    code = " ".join(re.findall(r"```.*?```|`[^`]+`", MANUAL, re.S)).lower()
    assert not set(keys(Config)) - set(re.split(r"\W+|__", code))


def test_toml_examples_load(tmp_path):
    """Each is completed with the least that a configuration needs."""
    examples = blocks("toml", "\n".join(PAGES.values()))
    assert examples
    for example in examples:
        document = tomllib.loads(example)
        if set(document) <= set(PipelineSection.model_fields):
            document = {"pipelines": {"show": document}}
        destinations = document.setdefault("destinations", {})
        for pipeline in document.setdefault("pipelines", {"show": {}}).values():
            pipeline.setdefault("source", {"kind": "ecb"})
            for name in pipeline.setdefault("publish", ["out"]):
                destinations.setdefault(name, {"kind": "folder", "path": name})
        for destination in destinations.values():
            destination.update(SECRETS.get(destination["kind"], {}))
        if "media" in document:
            document["media"] |= {"access_key_id": "id", "secret_access_key": "secret"}
        (tmp_path / "onetake.toml").write_text(tomli_w.dumps(document))
        load_config(tmp_path / "onetake.toml")


def test_the_changelog_names_every_ledger_format():
    migrations = Path(schema.__file__).with_name("migrations").glob("versions/0*.py")
    revisions = {path.name[:4] for path in migrations}
    assert revisions
    assert revisions <= set(re.findall(r"`(\d{4})`", PAGES[ROOT / "CHANGELOG.md"]))
