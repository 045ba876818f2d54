import json
import random
import re
import shutil
import xml.etree.ElementTree as ElementTree

import mido
import pytest

from contigtools.formats.kern.reader import read
from contigtools.music.piece import Note, Piece
from contigtools.notation.palette import VOICE_COLORS
from contigtools.pictures import engraving, page, svg, terminal
from contigtools.pictures.roll import build
from tests.tools.shortcuts import in_contigs, separated

SVG = "{http://www.w3.org/2000/svg}"
DUET = """\
**kern	**kern
*M2/4	*M2/4
=1	=1
4C	8e
.	8f#
4c	4c
=2	=2
2C	2g
*-	*-
"""


@pytest.fixture
def roll(fugue):
    piece = read(fugue.read_bytes(), "fugue")
    piece = separated(piece, "ga1")
    return build(piece, piece.recorded)


def drawn(figure, role):
    return ElementTree.fromstring(figure).findall(f".//*[@class='{role}']")


def test_terminal_names_each_voice_and_gives_a_unison_two_rows(run):
    assert run("vsep-show --parts", input=DUET).stdout.splitlines()[4:] == [
        " bar 1        2",
        "  G4 │        │1━━━━━━━│",
        " F♯4 │  1━    │        │",
        "  E4 │1━      │        │",
        "  C4 │    1━━━│        │",
        "  C4 │    2━━━│        │",
        "  C3 │2━━━    │2━━━━━━━│",
        "",
    ]


@pytest.mark.parametrize("seed", range(30))
def test_every_note_is_drawn_within_the_width(seed):
    generator = random.Random(seed)
    ticks = generator.choice([4, 12, 480])  # the last makes a performance
    notes = [
        Note(
            generator.randrange(12 * ticks),
            generator.randrange(1, 3 * ticks),
            generator.randrange(58, 66),
        )
        for _ in range(generator.randrange(1, 30))
    ]
    piece = Piece("random", ticks, notes, max(note.onset + note.duration for note in notes))
    piece = separated(piece, "ga1", stop=generator.choice([0.5, 1]))
    roll, width = build(piece, piece.recorded), generator.choice([20, 47, 80])
    drawing = list(terminal.draw(roll, width, contigs=seed % 2))[3:]
    lines = ["".join(s.text for s in line.segments[:-1]) for line in drawing if line]
    assert max(map(len, lines)) <= width
    rows = [line[5:] for line in lines if re.match(" *[A-G]", line)]
    assert len(re.findall("[1-9A-Z]", "".join(rows))) == len(notes)
    assert len(
        {bar.get("data-note") for bar in drawn(svg.draw([roll], width=width), "note")}
    ) == len(notes)


def test_colour_is_for_terminals_that_allow_it(run):
    def styles(variables):
        text = run(
            f"env -u NO_COLOR TERM=xterm-256color {variables} vsep-show --parts", DUET
        ).stdout
        return "".join(re.findall("\x1b[^m]*m", text))

    assert styles("") == ""
    assert "38;" in styles("FORCE_COLOR=1")
    assert "38;" not in styles("FORCE_COLOR=1 NO_COLOR=1")


def test_a_table_of_contigs_is_drawn_as_fragments(run, fugue):
    text = run(f"contigs '{fugue}' | vsep-show --bars 2-3").stdout
    assert "a━ Fragment a  b━ Fragment b" in text
    assert re.search(r"^ ctg \(1\) +2$", text, re.MULTILINE)


def test_svg_has_the_notes_links_and_order(roll):
    figure = svg.draw([roll], order=True, width=9000)
    assert len(drawn(figure, "note")) == len(roll.piece.notes)
    assert {note.get("fill") for note in drawn(figure, "note")} == set(VOICE_COLORS[:3])
    assert len(drawn(figure, "link")) == len(roll.links)
    assert len(drawn(figure, "wrong")) == sum(link.wrong for link in roll.links)
    steps = sorted(map(int, re.findall(r">c(\d+)<", figure)))
    assert steps == list(range(1, len(roll.contigs)))
    plain = svg.draw([roll], links=False)
    assert drawn(plain, "link") == drawn(plain, "contigs") == []


def test_titles_stay_text(run):
    title = "[bold red]<b>&amp; :smile: \x1b[2J\uffff"
    score = f"!!!OTL: {title}\n{DUET}"
    assert run("vsep-show --parts", score).stdout.startswith(title.replace("\x1b", r"\x1b"))
    figure = ElementTree.fromstring(run("vsep-show --parts --to svg", score).stdout)
    assert figure.find(f"{SVG}title").text == r"[bold red]<b>&amp; :smile: \x1b[2J?"


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("--bars 4-2", "--bars takes a bar or a rising range"),
        ("--bars 7", "there is no bar 7: the bars run from 1 to 2"),
        ("-o roll.png", "cannot write .png"),
        ("--policy ga1", "drop --policy"),
    ],
)
def test_refusals(run, options, message):
    result = run(f"vsep-show --parts {options}", DUET, status=1)
    assert message in result.stderr
    assert result.stdout == ""


@pytest.mark.parametrize(
    ("program", "cause"),
    [
        ("kill -SEGV $$", "the engraver crashed (signal 11)"),
        ("echo no fonts >&2; exit 1", "the engraver failed (no fonts)"),
        ("exec sleep 60", "the engraver took more than 0.2 seconds"),
        ("echo '<svg'", "the engraver drew no notes"),
    ],
)
def test_a_failed_engraving_leaves_the_roll_and_a_message(roll, monkeypatch, program, cause):
    monkeypatch.setattr(engraving, "ENGRAVER", [shutil.which("sh"), "-c", program])
    monkeypatch.setattr(engraving, "TIME_LIMIT", 0.2 if "sleep" in program else 60)
    output = page.write(roll)
    html = output.data.decode()
    assert f"The score is not shown: {cause}" in html
    assert html.count('<rect class="note"') == len(roll.piece.notes)
    assert list(output.report.notices) == [f"the score is not shown: {cause}"]


def test_the_page_holds_a_table_with_the_exact_playing(run, tmp_path):
    generator = random.Random(2)
    track = mido.MidiTrack([mido.Message("control_change", control=64, value=127)])
    for _ in range(40):
        note = {"note": generator.randrange(60, 72), "velocity": generator.randrange(30, 100)}
        track.append(mido.Message("note_on", time=generator.randrange(5, 30), **note))
        track.append(mido.Message("note_off", time=generator.randrange(200, 240), **note))
    mido.MidiFile(tracks=[track]).save(tmp_path / "take.mid")
    html = run("vsep-show take.mid --to html").stdout
    data = json.loads(re.search('"application/json">(.*?)</script>', html)[1])
    run("connect -o again.mid && connect take.mid -o direct.mid", "\n".join(data["table"]))
    assert (tmp_path / "again.mid").read_bytes() == (tmp_path / "direct.mid").read_bytes()


def test_a_piece_without_barlines_is_wrapped_too():
    piece = read(b"**kern\n" + b"8c\n8d\n" * 200 + b"*-\n", "chant")
    piece = in_contigs(piece)
    assert (
        len(ElementTree.fromstring(svg.draw([build(piece, piece.recorded)])).findall(f"{SVG}svg"))
        == 4
    )


def test_a_long_score_is_engraved_in_systems_side_by_side():
    piece = read(b"**kern\n*M4/1\n" + b"=\n00c\n=\n0d\n1e\n1f\n" * 40 + b"*-\n", "longs")
    piece = in_contigs(piece)
    score = engraving.engrave(piece, piece.recorded, range(160))
    assert score.svg.count('class="system"') > 1
    assert sorted(score.heads, key=score.heads.get) == list(range(160))
    assert score.heads[159] < score.width


def test_the_engraving_has_every_note_in_time_order(fugue):
    piece = read(fugue.read_bytes(), "fugue")
    piece = in_contigs(piece)
    heads = engraving.engrave(piece, piece.recorded, range(len(piece.notes))).heads
    assert sorted(heads) == list(range(len(piece.notes)))
    onsets = [piece.notes[position].onset for position in sorted(heads, key=heads.get)]
    assert onsets == sorted(onsets)


def test_only_the_chosen_bars_are_engraved(roll):
    notes = roll.piece.notes
    bar = 4 * roll.piece.ticks_per_quarter
    chosen = {position for position, note in enumerate(notes) if 2 * bar <= note.onset < 4 * bar}
    assert set(engraving.engrave(roll.piece, roll.separation, chosen).heads) == chosen


def test_piano_music_is_coloured_by_hand_on_request(run):
    chords = "**kern\t**kern\n2C\t1cc\n2G\t.\n*-\t*-\n"
    text = run("connect --piano --to table | vsep-show --hands", chords).stdout
    assert "1━ Right hand  5━ Left hand" in text
    assert "give --piano" in run("vsep-show --hands", chords, status=1).stderr
