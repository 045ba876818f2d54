"""One headless Chromium, with the network off, for all the tests of the web page."""

import shutil

import pytest
from playwright.sync_api import sync_playwright

from contigtools.formats.kern.reader import read
from contigtools.pictures import engraving
from tests.pictures.driving import html_of
from tests.tools.shortcuts import separated

FLAGS = [
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
]
RECORD_TONES = """
window.tones = [];
const start = OscillatorNode.prototype.start;
OscillatorNode.prototype.start = function (time) {
  tones.push(Math.round(69 + 12 * Math.log2(this.frequency.value / 440)));
  start.call(this, time);
};
"""


@pytest.fixture(scope="package")
def browser():
    program = shutil.which("chromium") or shutil.which("chromium-browser")
    if not program:
        pytest.skip("needs chromium on PATH")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program, args=FLAGS)


@pytest.fixture
def visit(browser, tmp_path):
    """Opens a page. The test fails if that logs anything or asks for anything but itself."""
    context = browser.new_context(offline=True, viewport={"width": 1000, "height": 760})
    context.add_init_script(RECORD_TONES)
    path, trouble = tmp_path / "page.html", []

    def visit(html, script=""):
        path.write_text(html, "utf-8")
        page = context.new_page()
        page.add_init_script(script)
        page.on("console", lambda message: trouble.append(message.text))
        page.on("pageerror", trouble.append)
        page.on("request", lambda request: request.url == path.as_uri() or trouble.append(request))
        page.goto(path.as_uri())
        return page

    yield visit
    context.close()
    assert trouble == []


@pytest.fixture(scope="package")
def piece(fugue):
    """The fugue with two made-up doubts, so that the tests hold whatever the model says."""
    piece = read(fugue.read_bytes(), "fugue.krn")
    piece = separated(piece, "ga1")
    piece.recorded.confidences[-1], piece.recorded.confidences[20] = 0.41, 0.75
    return piece


@pytest.fixture(scope="package")
def html(piece):
    return html_of(piece)


@pytest.fixture
def no_score(monkeypatch):
    """The engraver crashes, which is also quicker where a test needs no score."""
    monkeypatch.setattr(engraving, "ENGRAVER", [shutil.which("sh"), "-c", "kill -ABRT $$"])
