"""Correcting on the web page, saving, and running the commands that it shows."""

import re
from dataclasses import replace

import pytest
from playwright.sync_api import expect

import contigtools
from contigtools.music.hands import HAND_PINS, LEFT
from tests.pictures.driving import (
    asks_before_closing,
    bar,
    button,
    command,
    css_color,
    download,
    head,
    html_of,
    piece_in,
    pins_in,
    press,
    save,
)
from tests.tools.shortcuts import piece_of, separated, with_voices

PASSAGE = "ArrowRight", "Shift+ArrowRight", "Shift+ArrowRight"
DUET = "**kern\t**kern\n*M2/4\t*M2/4\n" + "".join(
    f"={number}\t={number}\n{notes}"
    for number, notes in enumerate(["4C\t4e\n4D\t4f\n", "2E\t4g\n.\t4a\n"] * 2, 1)
)
BAND = "**kern\t**kern\t**kern\n*Ipiano\t*Ipiano\t*Iflt\n*M2/4\t*M2/4\t*M2/4\n"
BAND += "4C\t4e\t4ccc\n4D\t4f\t4ddd\n=\t=\t=\n" * 3 + "*-\t*-\t*-\n"
# The browser's own dialog cannot be driven. `answer` is what the user does in this one.
FILE_DIALOG = """
window.written = [];
window.showSaveFilePicker = async () => {
  if (answer === "cancel") throw new DOMException("", "AbortError");
  const write = async (table) => {
    if (answer === "full") throw new Error("the disk is full");
    written.push(await table.text());
  };
  return { name: "-my fugue's.table", createWritable: async () => ({ write, close() {} }) };
};
"""


@pytest.fixture
def duet():
    piece = piece_of(DUET + "*-\t*-\n")
    return with_voices(piece, [note.part for note in piece.notes])


def position(piece, pitch, nth=0):
    return [at for at, note in enumerate(piece.notes) if note.pitch == pitch][nth]


def written_voices(run, page):
    text = run(re.sub(r"-o \S+$", "--to table", command(page, "connect"))).stdout
    return piece_of(text, "table").recorded


def next_page(run, visit, page, folder):
    run(command(page))
    return visit((folder / command(page).split()[-1]).read_text("utf-8"))


def test_keys_pin_a_passage_and_the_saved_table_loses_nothing(visit, html, piece, tmp_path):
    page = visit(html)
    press(page, *PASSAGE, "3", "ArrowLeft", "0")
    expect(page.locator(".pins button")).to_have_count(2)
    expect(head(page, 0)).to_have_css("fill", css_color(3))
    notes = [replace(note, pin=3 * (at in (0, 2))) for at, note in enumerate(piece.notes)]
    assert piece_in(save(page, tmp_path)) == replace(piece, notes=notes)


def test_the_saved_table_keeps_bytes_that_are_not_utf8(visit, tmp_path, no_score):
    title = b"!!!OTL: Pi\xe8ce " + "é\U0001d4a9".encode()
    page = visit(html_of(separated(piece_of(title + b"\n**kern\t**kern\n4c\t4e\n*-\t*-\n"))))
    press(page, "ArrowRight", "2")
    assert title in save(page, tmp_path).read_bytes()


def test_pins_outlast_space_and_a_double_click(visit, html):
    page = visit(html)
    press(page, *PASSAGE)
    button(page, "Move to Voice 3").dblclick()
    press(page, "Space")
    expect(button(page, "Stop")).to_be_visible()
    button(page, "Move to Voice 3").focus()
    press(page, "Space", "Enter", "3")
    expect(button(page, "Play")).to_be_visible()
    expect(page.locator(".pins button")).to_have_count(3)


def test_undo_brings_back_the_pins_that_a_move_replaced(visit, html, tmp_path):
    page = visit(html)
    press(page, "ArrowRight", "3", "Shift+ArrowRight", "Shift+ArrowRight", "1", "Control+z")
    assert pins_in(save(page, tmp_path)) == {0: 3}
    button(page, "Redo").click()
    button(page, "Remove pin").click()
    expect(page.locator(".pins button")).to_have_count(0)
    button(page, "Undo").click()
    press(page, "Control+z", "Control+Shift+z")
    assert pins_in(save(page, tmp_path)) == {0: 1, 1: 1, 2: 1}
    press(page, "Control+z", "Control+z")
    expect(button(page, "Undo")).to_be_disabled()
    assert not asks_before_closing(page)


def test_after_two_saves_the_command_names_the_second(visit, html, tmp_path):
    page = visit(html)
    press(page, "ArrowRight", "3")
    first = save(page, tmp_path)
    press(page, "ArrowRight", "1")
    assert not (tmp_path / command(page).split()[1]).exists()
    second = save(page, tmp_path)
    assert (pins_in(first), pins_in(second)) == ({0: 3}, {0: 3, 1: 1})
    assert command(page).split()[1] == command(page, "connect").split()[1] == second.name
    button(page, "Yes").click()
    expect(page.locator(".state")).to_have_text("Saved")
    assert not asks_before_closing(page)


def test_a_cancelled_download_leaves_the_page_unsaved_and_a_reload_loses_nothing(visit, html):
    page = visit(html)
    press(page, *PASSAGE, "3")
    download(page).cancel()
    assert asks_before_closing(page)
    page.on("dialog", lambda dialog: dialog.accept())
    page.reload()
    expect(page.locator(".pins button")).to_have_count(3)
    expect(page.locator(".state")).to_have_text("Not saved")


def test_save_as_counts_only_once_the_file_is_written(visit, html, run):
    page = visit(html, FILE_DIALOG)
    press(page, "ArrowRight", "3")
    for answer, status in ("cancel", "cancelled"), ("full", "the disk is full"), ("save", "Saved"):
        page.evaluate(f"window.answer = '{answer}'")
        button(page, "Save as…").click()
        expect(page.get_by_role("status")).to_contain_text(status)
        assert asks_before_closing(page) == (answer != "save")
    press(page, "1", "Control+s")
    expect(page.locator(".state")).to_have_text("Saved")
    assert [piece_of(text, "table").notes[0].pin for text in page.evaluate("written")] == [3, 1]
    assert run(f"set -- {command(page)}; echo $2").stdout == "./-my fugue's.table\n"


@pytest.mark.parametrize("options", ["", "--policy ga1", "--parts --bars 2-9"])
def test_the_commands_change_little_and_the_next_page_marks_it(
    visit, run, fugue, tmp_path, options
):
    page = visit(run(f"vsep-show '{fugue}' {options} --to html").stdout)
    bar(page, 50).click()
    wanted = int(re.search(r"Voice (\d)|$", page.locator(".details").inner_text())[1] or 1) % 3 + 1
    press(page, str(wanted))
    before = piece_in(save(page, tmp_path)).recorded.voices
    assert options in command(page)
    after = written_voices(run, page).voices
    changed = [at for at, voice in enumerate(after) if voice != before[at]]
    assert after[50] == wanted and 50 in changed and len(changed) < 10
    page = next_page(run, visit, page, tmp_path)
    marked = page.locator(".roll .changed").evaluate_all("all => all.map(n => +n.dataset.note)")
    assert sorted(marked) == changed
    press(page, "c")
    expect(page.locator(".details")).to_contain_text("was in")


def test_contradictory_pins_are_flagged_as_connect_names_them(visit, run, duet, tmp_path):
    page = visit(html_of(duet))
    for pitch in 52, 69:
        bar(page, position(duet, pitch)).click()
        press(page, "2")
    places = "E3 at bar 2, beat 1 and A4 at bar 2, beat 2 sound together"
    expect(page.get_by_role("status")).to_have_text(f"Contradictory pins: {places}")
    expect(page.locator(".roll .ring.clashing")).to_have_count(2)
    with pytest.raises(contigtools.InputError, match=places):
        contigtools.separate(save(page, tmp_path))
    expect(page.get_by_role("status")).to_contain_text("contradictory pins")
    page = next_page(run, visit, page, tmp_path)
    page.locator(".clashes button").first.click()
    press(page, "0")
    expect(page.locator(".clashes")).to_be_hidden()


@pytest.mark.parametrize(
    ("pitch", "until", "bars", "swapped"),
    [
        (65, "", None, range(1, 8)),
        (69, "3", None, range(2, 6)),  # back to where the held note starts
        (65, "", (1, 2), range(1, 8)),  # beyond the bars that are drawn
    ],
)
def test_two_voices_are_swapped_in_one_step(visit, duet, tmp_path, pitch, until, bars, swapped):
    page = visit(html_of(duet, bars=bars))
    bar(page, position(duet, pitch)).click()
    page.get_by_label("until bar").fill(until)
    button(page, "Swap from here").dblclick()
    expect(head(page, position(duet, pitch))).to_have_css("fill", css_color(2))
    quarter = duet.ticks_per_quarter
    wanted = [3 - n.part if n.onset // quarter in swapped else n.part for n in duet.notes]
    assert list(contigtools.separate(save(page, tmp_path)).voices) == wanted
    press(page, "Control+z")
    undone = piece_in(save(page, tmp_path))
    assert (undone.notes, undone.recorded.voices) == (duet.notes, duet.recorded.voices)


def test_a_note_moves_only_among_its_instrument_s_voices(visit, tmp_path):
    band = separated(piece_of(BAND.replace("4e", "4e 4g")), "neural", part="piano")
    page = visit(html_of(band))
    names = ["Flute", "Piano 1", "Piano 2", "Piano 3"]
    expect(page.locator(".solos button")).to_have_text(names)
    bar(page, position(band, 84)).click()
    press(page, "2")
    expect(page.locator(".targets button, .pins button")).to_have_count(0)
    bar(page, position(band, 65)).click()
    expect(page.locator(".targets button")).to_have_text(names[1:])
    press(page, "3")
    saved = save(page, tmp_path)
    assert pins_in(saved) == {position(band, 65): 4}
    assert contigtools.separate(saved).voices[position(band, 65)] == 4


def test_streams_are_corrected_as_the_voices_that_they_become(visit, run, fugue, tmp_path):
    page = visit(run(f"connect '{fugue}' --policy ga1 --stop 0.5 | vsep-show --to html").stdout)
    press(page, "ArrowRight", "3")
    saved = piece_in(save(page, tmp_path))
    assert list(saved.recorded.voices) == list(contigtools.separate(fugue, policy="ga1").voices)
    assert written_voices(run, page).voices[0] == 3


def test_a_piano_s_note_is_pinned_to_a_hand(visit, run, tmp_path):
    page = visit(run("vsep-show --piano --to html", DUET + "*-\t*-\n").stdout)
    expect(page.locator(".score .system").first.locator(".grpSym, .brace")).not_to_have_count(0)
    press(page, "ArrowRight", "2")
    expect(page.locator(".details")).to_contain_text("Right hand 2")
    note = page.locator(".roll .pinned")
    expect(note).to_have_css("fill", css_color(6))
    page.get_by_label("Colour by hand").check()
    expect(note).to_have_css("fill", css_color(1))
    press(page, "l")
    expect(note).to_have_css("fill", css_color(2))
    ((at, pin),) = pins_in(save(page, tmp_path)).items()
    assert (pin, written_voices(run, page).hands[at]) == (HAND_PINS["L"], LEFT)
    page = next_page(run, visit, page, tmp_path)
    lower = page.locator(".score .measure > .staff").nth(1)
    expect(lower.locator(f"[id^='n{at}-']")).to_have_count(1)
