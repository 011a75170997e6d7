"""Pages in headless Chromium, opened from disk."""

import shutil
from contextlib import contextmanager

import pytest
from playwright.sync_api import expect, sync_playwright

CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser")
needs_chromium = pytest.mark.skipif(not CHROMIUM, reason="there is no chromium on PATH to test the pages in")
expect.set_options(timeout=60_000)


@contextmanager
def browsing(site):
    """Gives what opens a page. The page must raise no error and ask for nothing outside the site."""
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=CHROMIUM)

        @contextmanager
        def opened(address, width=1280, **settings):
            page = browser.new_page(viewport={"width": width, "height": 800}, offline=True, **settings)
            errors, requests = [], []
            page.on("pageerror", lambda problem: errors.append(problem))
            page.on("request", lambda request: requests.append(request.url))
            page.goto(f"{site.as_uri()}/{address}")
            yield page
            page.close()
            assert errors == []
            assert [url for url in requests if not url.startswith(site.as_uri())] == []

        yield opened
        browser.close()
