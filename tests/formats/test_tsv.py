import csv
import io
from dataclasses import replace
from fractions import Fraction

import numpy
import pytest

from contigtools.errors import InputError
from contigtools.formats.tsv import reader as tsv
from contigtools.music import meter
from contigtools.music.piece import Note, Piece
from contigtools.music.voices import Separation
from tests.tools.random_pieces import random_piece, values
from tests.tools.shortcuts import bytes_of, piece_of

CLEAN = "onset\tduration\tpitch\n0\t1.5\t60\n1.5\t0.25\t62\n1200\t2\t64\n"


def read(text):
    piece = piece_of(text, "tsv", "x")
    return piece


def rewritten(text):
    """As TSV again, by way of a table."""
    piece = piece_of(as_it_is(read(text), "table"), "table")
    return rows_of(piece)


def as_it_is(piece, format):
    return bytes_of(
        replace(piece, recorded=piece.recorded or Separation.blank(len(piece.notes))), format
    )


def rows_of(piece):
    return list(csv.DictReader(io.StringIO(as_it_is(piece, "tsv").decode()), delimiter="\t"))


@pytest.mark.parametrize(
    "saved",
    [
        CLEAN.replace("\t", ","),
        CLEAN.replace("\t", ", "),
        CLEAN.replace("\t", "   "),
        CLEAN.replace("\t", ";").replace(".", ","),
        CLEAN.replace("\t", ";").replace(".", ",").replace("1200", "1.200"),
        CLEAN.replace("1200", "1,200.00"),
        CLEAN.upper(),
        "\ufeff" + CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("\n", "\r"),
        CLEAN.encode("utf-16"),
        CLEAN.replace("\n", "\t\t\n\t\t\n\n"),
        "Notes by onset duration pitch\t\t\n\n" + CLEAN,
        CLEAN.replace("1.5", "3/2").replace("\t60", "\t60.0"),
        CLEAN.replace("1.5", "1 1/2").replace("1200", "1.2E+03"),
        ',onset,duration,pitch\n0,0,"1,5",60\n1,"1,5","0,25",62\n2,1200,2,64\n',
    ],
)
def test_a_table_as_programs_save_it_gives_the_clean_piece(saved):
    assert read(saved) == read(CLEAN)
    assert values(read(saved)) == [(0, 1.5, 60), (1.5, 0.25, 62), (1200, 2, 64)]


@pytest.mark.parametrize(
    "show",
    [repr, "{:.15g}".format, "{:.6g}".format, "{:.3f}".format, "{:.2f}".format]
    + [lambda time: str(numpy.float32(time)), lambda time: repr(float(numpy.float32(time)))],
)
def test_rounded_tuplets_become_exact(show):
    rows = "".join(f"{show(n / 3)}\t{show(1 / 3)}\t60\n" for n in range(0, 900, 7))
    notes = values(read("onset\tduration\tpitch\n" + rows))
    assert notes == [(Fraction(n, 3), Fraction(1, 3), 60) for n in range(0, 900, 7)]


@pytest.mark.parametrize("ticks", [384, 480, 960, 1000, 30240, 10**6, 3**25])
def test_played_times_read_back_exactly(ticks):
    notes = [Note(n * n * 7919 % (900 * ticks), n * 31 + 1, 60) for n in range(200)]
    piece = Piece("x", ticks, notes)
    assert values(read(bytes_of(piece, "tsv"))) == values(piece)


def test_arbitrary_floats_are_rounded_with_a_notice():
    piece = read("onset,duration,pitch\n" + "".join(f"{n**0.5},1,60\n" for n in range(20)))
    assert piece.notes[2].onset / piece.ticks_per_quarter == 1.414214 and piece.notices


@pytest.mark.parametrize("seed", range(40))
def test_a_separation_reads_back_in_order(seed):
    piece = random_piece(seed)
    back = read(bytes_of(piece, "tsv"))
    fields = "part", "voice", "confidence", "pin"
    assert values(back, *fields) == values(piece, *fields)
    assert [note.pitch for note in back.notes] == [note.pitch for note in piece.notes]
    assert [row["beat"] for row in rows_of(back)] == [row["beat"] for row in rows_of(piece)]


def test_beats_give_the_bars_with_a_pickup_and_a_bar_without_onsets():
    piece = read("onset,duration,pitch,beat\n0,1,60,2\n1,3,60,0\n4,6,60,0\n10,3,60,0\n")
    assert [barline.time for barline in piece.barlines] == [1, 4, 7, 10]
    assert meter.beats(piece, [0, 5]) == [2, 1] and meter.Meters(piece).at(5) == "3/4"


def test_columns_that_cannot_be_derived_pass_through():
    header = "onset,duration,pitch,beat,part,seconds,Staff,bar"
    rows = ["-1,1,50,4,Bass,0.0,a b,0", "0,1,70,1,Soprano,0.5,,1"]
    text = "\n".join([header, *rows])
    assert [",".join(row[name] for name in header.split(",")) for row in rewritten(text)] == rows
    assert [(note.onset, note.part) for note in read(text).notes] == [(0, 2), (1, 1)]


def test_parts_numbered_from_zero_are_all_known():
    assert [n.part for n in read("onset,duration,pitch,part\n0,1,70,0\n0,1,50,1").notes] == [1, 2]


def test_text_never_becomes_a_formula_and_is_guarded_once():
    text = "piece,onset,duration,pitch,=a,b\n=cmd(),0,1,60,@x,-3\n"
    (row,) = rewritten(text)
    assert (row["piece"], row["'=a"], row["b"]) == ("'=cmd()", "'@x", "-3")
    assert rewritten(as_it_is(read(text), "tsv")) == [row]


def test_pieces_are_told_apart_by_name_in_any_order():
    pieces = tsv.read(b"piece,onset,duration,pitch\na,0,1,60\nb,0,1,61\na,1,1,62\n", "x")
    assert [(piece.name, len(piece.notes)) for piece in pieces] == [("a", 2), ("b", 1)]


@pytest.mark.parametrize(
    ("text", "line", "cause"),
    [
        ("onset;duration;pitch\n1,125;1;60", 2, "decimal mark or a thousands"),
        ("onset;duration;pitch\n1.200;1;60", 2, "decimal mark or a thousands"),
        ("onset;duration;pitch\n1,5;1;60\n2.5;1;60", 3, "decimal point and"),
        ("onset,duration,pitch\n1,5,1,60", 2, "in quotes"),
        ("title\nonset,length,pitch\n0,1,60", 2, "named duration"),
        ("onset,duration,pitch,Pitch\n0,1,60,61", 1, "two columns"),
        ("onset,duration,pitch\n0,3-Feb,60", 2, "duration is '3-Feb'"),
        ("onset,duration,pitch\n0,1,C4", 2, "MIDI number"),
        ("onset,duration,pitch\n0,1,60\n1,1", 3, "pitch is ''"),
        ("onset,duration,pitch\n0,1/0,60", 2, "duration"),
        ("onset,duration,pitch\nnan,1,60", 2, "onset"),
        ("onset,duration,pitch\n2000000,1,60", 2, "longer than"),
        ("onset,duration,pitch,pin\n0,1,60,alto", 2, "pin is 'alto'"),
        ("onset,duration,pitch\n8,542,72\n504,502,74", 2, "lasts 522 .* give --time-unit"),
        ("onset,offset,pitch\n0,0.5,72\n0.5,2,74", 2, "or in seconds: give --time-unit"),
        ("onset,offset,pitch\n0.11,0.52,72\n0.53,0.47,74", 3, "offset '0.47' is before onset"),
        ("onset,duration,pitch\n0,1,60\n1,-1,60", 3, "negative"),
    ],
)
def test_refusals(text, line, cause):
    with pytest.raises(InputError, match=cause) as refusal:
        read(text)
    assert refusal.value.line == line


@pytest.mark.parametrize("ticks", [100, 1000, 10**6])
def test_a_decimal_that_only_looks_like_a_third_stays_itself(ticks):
    piece = Piece("x", ticks, [Note(ticks // 3, ticks, 60)])
    assert values(read(bytes_of(piece, "tsv"))) == values(piece)


def test_an_extra_column_never_doubles_a_standard_one():
    piece = Piece("x", 1, [Note(0, 1, 60, extra=("y",))], extra_columns=(" Piece",))
    assert read(bytes_of(piece, "tsv")).name == "y"


def test_concatenated_tables_are_separate_pieces():
    pieces = tsv.read((CLEAN + CLEAN).encode(), "x")
    assert [(piece.name, len(piece.notes)) for piece in pieces] == [("x", 3), ("x#2", 3)]


@pytest.mark.parametrize(
    "text",
    [
        '"onset" "duration" "pitch"\n"3" 0 1 60\n"7" 1 1 62\n',
        '"onset"\t"duration"\t"pitch"\t"pin"\n"1"\t0\t1\t60\t\n"2"\t1\t1\t62\t\n',
        "onset\tduration\tpitch\n1\t0\t1\t60\n2\t1\t1\t62\n",
        "onset\tduration\tpitch\n0\t1\t60\t\n1\t1\t62\t\n",
    ],
)
def test_the_row_numbers_of_r_have_no_header_cell(text):
    assert [(n.onset, n.duration, n.pitch) for n in read(text).notes] == [(0, 1, 60), (1, 1, 62)]


def test_row_numbers_that_may_be_onsets_are_refused():
    with pytest.raises(InputError, match="is the first a row number"):
        read("onset\tduration\tpitch\tpin\n1\t0\t1\t60\t\n2\t1\t1\t62\t\n")


def test_the_use_of_staves_is_on_record():
    text = "onset,duration,pitch,voice,used_staves\n0,1,60,1,1\n"
    assert read(text).recorded.used_staves
    assert rewritten(text)[0]["used_staves"] == "1"
    assert "used_staves" not in rewritten(text[:-2] + "0")[0]


@pytest.mark.parametrize("delimiter", "\t,; ")
@pytest.mark.parametrize(
    "words", [['"Come', "to", 'me"'], ['"a', '"b', '"c'], ['12"', '"', 'x"y'], ['"Ah"!', "", '"']]
)
@pytest.mark.parametrize("place", [0, 3])
def test_a_quotation_mark_swallows_no_row(delimiter, words, place):
    words = [word or "x" for word in words]
    rows = [["onset", "duration", "pitch"], *([str(n), "1", "60"] for n in range(3))]
    for row, word in zip(rows, ["lyric", *words]):
        row.insert(place, word)
    piece = read("\n".join(map(delimiter.join, rows)))
    assert [(note.onset, *note.extra) for note in piece.notes] == list(enumerate(words))


def test_a_quoted_cell_may_hold_a_line_break():
    piece = read('a,onset,duration,pitch,b\n"x\ny",0,1,60,"1,\n2"\nz,1,1,62,"""\n"\n')
    assert [note.extra for note in piece.notes] == [("x\ny", "1,\n2"), ("z", '"')]


def test_layers_are_written_and_read():
    text = "onset,duration,pitch,part,layer\n0,1,70,1,1\n0,1,50,1,2\n"
    assert [note.layer for note in read(text).notes] == [0, 1]
    kern = piece_of("**kern\n*^\n4g\t4c\n*v\t*v\n*-\n")
    assert [row["layer"] for row in rows_of(kern)] == ["1", "2"]
