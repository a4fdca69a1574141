import shutil

import httpx
import pytest
from playwright.sync_api import expect, sync_playwright

from tests.console.support import open_console
from tests.rig import SLOT

CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser")
FLAGS = "--disable-gpu --disable-quic --disable-background-networking --disable-component-update"
PATIENCE_MS = 120_000

expect.set_options(timeout=PATIENCE_MS)


# Not for the session: Playwright keeps an event loop running in this thread.
@pytest.fixture(scope="module")
def browser():
    if not CHROMIUM:
        pytest.skip("chromium is not on PATH")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=CHROMIUM, args=FLAGS.split())


@pytest.fixture
def visit(rig, browser):
    """Opens a path in a browser of its own. No page may break its policy or reach outside."""
    pages, faults, address = [], [], []

    def open_page(path=f"/runs/{SLOT.id}", **options):
        address[:] = address or [open_console(rig)]
        pages.append(page := browser.new_page(**options))
        page.set_default_timeout(PATIENCE_MS)
        page.on("pageerror", lambda error: faults.append(error))
        page.on("console", lambda line: "Security Policy" in line.text and faults.append(line.text))
        page.on("request", lambda to: to.url.startswith((*address, "data:")) or faults.append(to))
        page.goto(address[0] + path)
        return page

    rig.settings["console"] = {"port": 0}
    yield open_page
    for page in pages:
        page.close()
    assert faults == []


@pytest.fixture
def connect(rig):
    """Starts the console, and gives a client that is not a browser."""

    def start(**settings):
        client = httpx.Client(base_url=open_console(rig, **settings), timeout=60, trust_env=False)
        return rig.stack.enter_context(client)

    return start
