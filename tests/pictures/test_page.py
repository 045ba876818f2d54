"""The web page as one looks, listens and finds one's way on it."""

import re

import pytest
from playwright.sync_api import expect

from contigtools.formats.kern.reader import read
from contigtools.music.piece import Note, Piece
from tests.pictures.driving import bar, button, command, css_color, head, html_of, press
from tests.tools.shortcuts import separated, voiced_notes, with_voices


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


def test_play_starts_at_the_selected_note_wherever_the_view_is(visit, html, piece):
    page = visit(html)
    bar(page, 90).click()
    button(page, "Solo Voice " + str(piece.recorded.voices[90])).click()
    for scroll in ("scrollLeft += 450", "scrollLeft = 0"):
        page.evaluate(f"tones.length = 0; document.querySelector('.strip').{scroll}")
        press(page, "Space", "Space")
        assert page.evaluate("tones")[0] == piece.notes[90].pitch
        expect(bar(page, 90)).to_be_in_viewport()


def test_solo_outlasts_space_and_a_double_click(visit, html):
    page = visit(html)
    button(page, "Solo Voice 2").dblclick()
    press(page, "Space")
    expect(button(page, "Stop")).to_be_visible()
    expect(button(page, "Solo Voice 2")).to_have_attribute("aria-pressed", "true")


def test_in_a_small_window_the_note_that_w_finds_is_in_view(visit, html):
    page = visit(html)
    page.set_viewport_size({"width": 683, "height": 650})
    for _ in range(3):
        press(page, "w")
        expect(page.locator(".score .ring.selected").first).to_be_in_viewport(ratio=1)
        expect(page.locator(".errors [aria-current]")).to_be_in_viewport()
    expect(button(page, "Save the table")).to_be_in_viewport(ratio=1)


def test_u_reaches_every_unsure_link_and_keeps_its_place(visit, no_score):
    notes = [Note(time, 1, 60 + time % 5) for time in range(418)]
    doubts = [None, *(rank / 1000 for rank in range(417))]
    page = visit(html_of(with_voices(Piece("line", 2, notes, 418), [1] * 418, confidences=doubts)))
    press(page, "u", "u", "u", "ArrowLeft", "ArrowLeft", "u")
    expect(page.get_by_role("status")).to_have_text("Least sure links: 4 of 417")
    press(page, *["Shift+u"] * 4)
    expect(page.get_by_role("status")).to_have_text("Least sure links: 417 of 417")
    expect(page.locator(".details")).to_contain_text("41.6%")


def test_the_middle_of_a_hollow_head_selects_it(visit):
    piece = separated(read(b"**kern\n*M8/1\n2a\n2cc\n1f\n0a\n00cc\n*-\n", "hollow"))
    page = visit(html_of(piece))
    for position, name in enumerate(["A4", "C5", "F4", "A4", "C5"]):
        box = head(page, position).bounding_box()
        page.mouse.click(box["x"] + box["width"] / 2, box["y"] + box["height"] / 2)
        expect(page.locator(".details")).to_contain_text(name)


def test_extending_a_selection_measures_only_the_new_note(visit, html):
    count = """window.measured = 0;
    const shapes = SVGGraphicsElement.prototype, box = shapes.getBBox;
    shapes.getBBox = function () { measured++; return box.call(this) };"""
    page = visit(html, count)
    press(page, "ArrowRight", *["Shift+ArrowRight"] * 10)
    page.evaluate("measured = 0")
    press(page, "Shift+ArrowRight")
    expect(page.locator(".roll .ring.selected")).to_have_count(12)
    assert page.evaluate("measured") == 2


def test_a_list_is_one_tab_stop_and_the_bar_box_lets_go(visit, html):
    page = visit(html)
    page.get_by_label("Bar", exact=True).fill("12")
    press(page, "Enter", "ArrowRight")
    expect(page.locator(".strip")).to_be_focused()
    expect(page.locator(".details")).to_contain_text("bar 12,")
    stops = "button:enabled:not([tabindex='-1']), input, select, summary, [tabindex='0']"
    assert page.locator(stops).first.inner_text() == "Save the table"
    expect(page.locator(".errors").locator(stops)).to_have_count(1)


def test_the_names_of_staves_are_not_cut_off(visit, fugue):
    page = visit(html_of(separated(fugue, stop=0.5)))
    lefts = [label.bounding_box()["x"] for label in page.locator(".score .label").all()]
    assert lefts and min(lefts) >= 0


def test_titles_lyrics_and_names_stay_text(visit):
    markup = "</script><img/src=x><!--$title"
    score = f'!!!OTL: {markup}\n**kern\t**kern\t**text\n*I"{markup}\t*\t*\n'
    score += f"2C\t2g\t{markup}\n*-\t*-\t*-\n"
    piece = read(score.encode(), f"-{markup}; x.krn")
    piece = separated(piece, "ga1")
    page = visit(html_of(piece))
    assert page.title() == page.locator("h1").inner_text() == markup
    expect(page.locator(".score .verse")).to_contain_text(markup)
    page.keyboard.press("ArrowRight")
    page.keyboard.press("ArrowDown")
    expect(page.locator(".details")).to_contain_text(markup)
    expect(page.locator("img")).to_have_count(0)
    assert re.fullmatch(r"vsep-show \w[\w.-]* --policy ga1 -o \w[\w.-]*", command(page))


def test_the_roll_works_without_the_score(visit, piece, no_score):
    page = visit(html_of(piece))
    expect(page.get_by_role("alert")).to_contain_text("the engraver crashed")
    page.locator(".doubts button").first.click()
    page.keyboard.press("1")
    expect(page.locator(".roll .pinned")).to_be_in_viewport()
