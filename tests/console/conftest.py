"""Real Chromium on the real service. Every test also fails on anything that a page should never do."""

import os
import shutil
from contextlib import contextmanager

import pytest
from playwright.sync_api import expect, sync_playwright

from tests.console.driver import PATIENCE_MS, Console
from tests.console.example import load_example

_NO_BACKGROUND_TRAFFIC = [
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
]


# Not for the whole session: Playwright holds the thread's event loop, which async tests need.
@pytest.fixture(scope="module")
def browser():
    program = shutil.which("chromium") or shutil.which("chromium-browser") or shutil.which("google-chrome")
    if program is None:
        stop = pytest.fail if os.environ.get("CI") else pytest.skip
        stop("The console's tests need Chromium on PATH. On Debian: apt-get install chromium")
    expect.set_options(timeout=PATIENCE_MS)
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program, args=_NO_BACKGROUND_TRAFFIC)


@contextmanager
def _tab(browser):
    with browser.new_context(viewport={"width": 1440, "height": 900}) as context:
        driven = Console(context.new_page())
        yield driven
    assert driven.faults == []


@pytest.fixture
def console(browser):
    with _tab(browser) as driven:
        yield driven


@pytest.fixture
def colleague(browser):
    """A second reviewer's browser."""
    with _tab(browser) as driven:
        yield driven


@pytest.fixture
def facts(memory):
    """The example, stored in `memory`, by its texts."""
    return load_example(memory)
