"""The report as a reader sees it, in headless Chromium, on file:// pages only."""

import shutil
from contextlib import contextmanager

import pytest

OFFLINE = ["--disable-background-networking", "--disable-component-update", "--disable-sync", "--disable-quic"]


@contextmanager
def chromium():
    playwright = pytest.importorskip("playwright.sync_api")
    if not (program := shutil.which("chromium")):
        pytest.skip("needs chromium")
    with playwright.sync_playwright() as driver:
        browser = driver.chromium.launch(executable_path=program, args=[*OFFLINE, "--no-first-run", "--disable-gpu"])
        yield browser
        browser.close()


@contextmanager
def opened(browser, report, width_px=1280):
    """On leaving, there must have been no error, and no request for anything outside the report's folder."""
    page, errors, requests = browser.new_page(viewport={"width": width_px, "height": 900}), [], []
    page.set_default_timeout(120_000)
    page.on("console", lambda message: errors.append(message.text))
    page.on("pageerror", errors.append)
    page.on("dialog", errors.append)
    page.on("request", lambda request: requests.append(request.url))
    page.goto(report.as_uri())
    try:
        yield page
    finally:
        page.close()
    assert errors == []
    assert [url for url in requests if not url.startswith((report.parent.as_uri(), "data:", "blob:"))] == []


def shown_table(page, name):
    """Rows of {heading: (text, small print)}, in the order in which they now stand."""
    headings = page.locator(f"#{name}-table th button").all_text_contents()
    rows = page.locator(f"#{name}-table tbody tr").evaluate_all(
        "rows => rows.map(row => [...row.cells].map(cell => [0, 1].map(at => cell.children[at]?.textContent ?? '')))"
    )
    return [dict(zip(headings, map(tuple, row), strict=True)) for row in rows]
