"""A real browser for tests: the Chromium on PATH, kept from calling out."""

import os
import shutil
from contextlib import contextmanager

import pytest
from playwright.sync_api import sync_playwright

_QUIET = ["--disable-quic", "--disable-background-networking", "--disable-component-update", "--disable-sync"]


@contextmanager
def browser_page(width=1280, height=900):
    """Yields a page. Any script error on it fails the test."""
    program = next(filter(None, map(shutil.which, ["chromium", "chromium-browser", "google-chrome"])), None)
    if program is None:
        (pytest.fail if os.environ.get("CI") else pytest.skip)("Chromium is not on PATH")
    errors = []
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=program, args=_QUIET)
        try:
            page = browser.new_page(viewport={"width": width, "height": height})
            page.on("pageerror", errors.append)
            yield page
        finally:
            browser.close()
    assert not errors
