import shutil

import pytest

QUIET = [
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
]


@pytest.fixture(scope="module")
def browser():
    found = (shutil.which(name) for name in ("chromium", "chromium-browser", "google-chrome"))
    if not (program := next(filter(None, found), None)):
        pytest.skip("Chromium is not on PATH")
    with pytest.importorskip("playwright.sync_api").sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program, args=QUIET)


@pytest.fixture
def visit(browser, tmp_path):
    """Open HTML from a file. Gives the tab, and each message, error, dialog and other request."""
    context = browser.new_context(offline=True)

    def opened(html, width=1000):
        (file := tmp_path / "page.html").write_text(html, encoding="utf-8")
        tab, events = context.new_page(), []
        tab.set_viewport_size({"width": width, "height": 800})
        tab.on("console", lambda message: events.append(message.text))
        tab.on("pageerror", lambda error: events.append(str(error)))
        tab.on("dialog", lambda dialog: (events.append("dialog"), dialog.dismiss()))
        tab.on("request", lambda sent: sent.url == file.as_uri() or events.append(sent.url))
        tab.goto(file.as_uri())
        tab.evaluate("document.querySelectorAll('details').forEach(each => each.open = true)")
        return tab, events

    yield opened
    context.close()
