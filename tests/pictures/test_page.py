"""The web page, driven in headless Chromium with the network off."""

import re
import shutil
from dataclasses import replace

import pytest
from playwright.sync_api import expect, sync_playwright

from contigtools.formats import table
from contigtools.formats.kern.reader import read
from contigtools.notation.palette import voice_color
from contigtools.pictures import engraving
from contigtools.pictures.page import write
from contigtools.pictures.roll import build
from tests.tools.shortcuts import separated, voiced_notes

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


@pytest.fixture(scope="module")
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

    def visit(html):
        path.write_text(html, "utf-8")
        page = context.new_page()
        page.on("console", lambda message: trouble.append(message.text))
        page.on("pageerror", trouble.append)
        page.on("request", lambda request: request.url == path.as_uri() or trouble.append(request))
        page.goto(path.as_uri())
        return page

    yield visit
    context.close()
    assert trouble == []


@pytest.fixture(scope="module")
def piece(fugue):
    """The fugue with two made-up doubts, so that the tests hold whatever the model says."""
    piece = read(fugue.read_bytes(), "fugue.krn")
    piece = separated(piece, "ga1")
    piece.recorded.confidences[-1], piece.recorded.confidences[20] = 0.41, 0.75
    return piece


@pytest.fixture(scope="module")
def html(piece):
    return write(build(piece, piece.recorded)).data.decode()


def head(page, position):
    return page.locator(f".score .note[id^='n{position}-'] .notehead").first


def bar(page, position):
    return page.locator(f".roll [data-note='{position}']")


def css_color(voice):
    return f"rgb{tuple(bytes.fromhex(voice_color(voice)[1:]))}"


def save(page, folder):
    with page.expect_download() as download:
        page.get_by_role("button", name="Save the table").click()
    path = folder / download.value.suggested_filename
    download.value.save_as(path)
    return path


def test_score_and_roll_are_coloured_and_in_step(visit, html, piece):
    page = visit(html)
    for position in (0, 20, 90, len(piece.notes) - 1):
        color = css_color(piece.recorded.voices[position])
        expect(head(page, position)).to_have_css("fill", color)
        expect(bar(page, position)).to_have_css("fill", color)
        lefts = [place(page, position).bounding_box()["x"] for place in (head, bar)]
        assert lefts[0] == pytest.approx(lefts[1], abs=5)
    expect(page.locator(".score .badge.unsure")).to_have_count(2)
    expect(page.locator(".roll .unsure")).to_have_count(2)
    expect(page.locator(".score .badge.wrong")).to_have_count(3)
    expect(page.locator(".errors button")).to_have_count(3)


def test_pointing_tells_bar_beat_and_confidence(visit, html):
    page = visit(html)
    bar(page, 20).hover()
    expect(page.get_by_role("tooltip")).to_have_text(
        re.compile(r"bar 3, beat 3\.5.*confidence 75\.0%", re.DOTALL)
    )


def test_the_least_sure_link_is_first_and_jumps_there(visit, html, piece):
    page = visit(html)
    last = bar(page, len(piece.notes) - 1)
    expect(last).not_to_be_in_viewport()
    page.locator(".doubts button").first.click()
    expect(last).to_be_in_viewport()
    expect(page.locator(".details")).to_contain_text("confidence 41.0%")
    page.keyboard.press("u")
    expect(page.locator(".details")).to_contain_text("confidence 75.0%")


def test_a_soloed_voice_is_all_that_shows_and_sounds(visit, html, piece):
    page = visit(html)
    page.get_by_role("button", name="Solo voice 3").click()
    bass = [note.pitch for note in voiced_notes(piece) if note.voice == 3]
    expect(page.locator(".roll .note:not(.muted)")).to_have_count(len(bass))
    page.get_by_role("button", name="Play").click()
    expect(page.locator(".cursor")).to_be_visible()
    page.get_by_role("button", name="Stop").click()
    expect(page.locator(".cursor")).to_be_hidden()
    tones = page.evaluate("tones")
    assert tones
    assert tones == bass[: len(tones)]


def test_keys_pin_a_passage_and_the_saved_table_loses_nothing(visit, html, piece, tmp_path):
    page = visit(html)
    for key in ("ArrowRight", "Shift+ArrowRight", "Shift+ArrowRight", "3", "ArrowLeft", "0"):
        page.keyboard.press(key)
    expect(page.locator(".pins button")).to_have_count(2)
    expect(head(page, 0)).to_have_css("fill", css_color(3))
    notes = [replace(note, pin=3 * (at in (0, 2))) for at, note in enumerate(piece.notes)]
    saved = save(page, tmp_path)
    assert saved.name == "fugue-pinned.table"
    assert table.read(saved.read_bytes(), "") == replace(piece, notes=notes)


def test_the_saved_table_keeps_bytes_that_are_not_utf8(visit, run, tmp_path):
    title = b"!!!OTL: Pi\xe8ce " + "é\U0001d4a9".encode()
    (tmp_path / "a.krn").write_bytes(title + b"\n**kern\t**kern\n4c\t4e\n4d\t4f\n*-\t*-\n")
    page = visit(run("vsep-show --policy ga1 a.krn --to html").stdout)
    page.keyboard.press("ArrowRight")
    page.keyboard.press("2")
    assert title in save(page, tmp_path).read_bytes()


def test_connect_keeps_a_moved_note_where_it_was_put(visit, run, fugue, tmp_path):
    page = visit(run(f"connect '{fugue}' | vsep-show --to html").stdout)
    position = bar(page, 90).get_attribute("data-note")
    bar(page, position).click()
    before = int(re.search(r"Voice (\d)", page.locator(".details").inner_text())[1])
    wanted = before % 3 + 1
    page.get_by_role("button", name=f"Move to voice {wanted}").click()
    save(page, tmp_path)
    again = run(page.locator("code").inner_text() + " --to table").stdout
    pinned = [note for note in voiced_notes(table.read(again.encode(), "")) if note.pin]
    assert [(note.pin, note.voice) for note in pinned] == [(wanted, wanted)]


def test_titles_lyrics_and_names_stay_text(visit):
    markup = "</script><img/src=x><!--$title"
    score = f'!!!OTL: {markup}\n**kern\t**kern\t**text\n*I"{markup}\t*\t*\n'
    score += f"2C\t2g\t{markup}\n*-\t*-\t*-\n"
    piece = read(score.encode(), f"-{markup}; x.krn")
    piece = separated(piece, "ga1")
    page = visit(write(build(piece, piece.recorded)).data.decode())
    assert page.title() == page.locator("h1").inner_text() == markup
    expect(page.locator(".score .verse")).to_contain_text(markup)
    page.keyboard.press("ArrowRight")
    page.keyboard.press("ArrowDown")
    expect(page.locator(".details")).to_contain_text(markup)
    expect(page.locator("img")).to_have_count(0)
    assert re.fullmatch(r"connect \w[\w.-]*", page.locator("code").inner_text())


def test_the_roll_works_without_the_score(visit, piece, monkeypatch):
    monkeypatch.setattr(engraving, "ENGRAVER", [shutil.which("sh"), "-c", "kill -ABRT $$"])
    page = visit(write(build(piece, piece.recorded)).data.decode())
    expect(page.get_by_role("alert")).to_contain_text("the engraver crashed")
    page.locator(".doubts button").first.click()
    page.keyboard.press("1")
    expect(page.locator(".roll .pinned")).to_be_in_viewport()
