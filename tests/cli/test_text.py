"""Users' text and names on their way through the commands."""

import csv
import io
import json
import os
import pty
import re
from pathlib import Path
from xml.etree import ElementTree

import pytest

import contigtools
from contigtools.streams.names import names_of

CASES = Path(__file__).parents[1] / "cases"
CONNECT = "connect --policy ga1"
KERN = '!!!OTL: {0}\n**kern\t**text\n*I"{0}\t*\n*M2/4\t*\n4c 4e\t{0}\n4d\t.\n*-\t*-\n'
CSV = "piece,onset,duration,pitch,word\n{0},0,1,60,{0}\n{0},1,1,62,\n"
ABC = "X:1\nT:{0}\nK:C\nCD|\n"


def written(data, format, **options):
    return contigtools.separate(data, policy="ga1", **options).write(format)


def midi_with(title):
    return written(KERN.format("x" * len(title)).encode(), "midi").data.replace(
        b"x" * len(title), title
    )


@pytest.mark.parametrize("format", ["kern", "table", "midi"])
@pytest.mark.parametrize("between", ["kern", "table", "midi"])
def test_bytes_that_are_not_utf8_come_out_as_they_went_in(between, format):
    title = "Pièce “für” Œ".encode("cp1252")
    first = written(KERN.format("TITLE").encode().replace(b"TITLE", title), between)
    second = written(first.data, format)
    assert title in second.data
    assert "UTF-8" not in str(first.report) + str(second.report)


def test_names_that_differ_in_such_bytes_stay_apart_through_a_pipeline(run, tmp_path):
    source = (CSV.format("Фуга") + "Ария,0,1,72,\n").encode("cp1251")
    (tmp_path / "a.csv").write_bytes(source)
    run(f"contigs a.csv | {CONNECT} | contigs -o out.tsv")
    rows = (tmp_path / "out.tsv").read_text("cp1251").splitlines()
    assert [row.split("\t")[0] for row in rows] == ["piece", "Фуга", "Фуга", "Ария"]
    assert run("contigs --encoding cp1251 a.csv --to tsv").stdout.count("Фуга") == 3


@pytest.mark.parametrize("encoding", ["shift_jis", "utf-16-le"])
@pytest.mark.parametrize("text", [KERN, CSV, ABC])
def test_a_given_encoding_is_used(text, encoding):
    source = text.format("ソナタ")  # in Shift JIS, its second byte is a backslash
    expected = written(source.encode(), "table").data
    assert "ソナタ".encode() in expected
    assert written(source.encode(encoding), "table", encoding=encoding).data == expected


def test_a_given_encoding_is_used_in_midi_and_undeclared_xml():
    xml = written(KERN.format("Фуга").encode(), "musicxml").data.decode().partition("\n")[2]
    for data in midi_with("Фуга".encode("cp1251")), xml.encode("cp1251"):
        assert "!!!OTL: Фуга" in written(data, "kern", encoding="cp1251").data.decode()


@pytest.mark.parametrize(
    "data",
    [
        *(KERN.format("Фуга").encode(name) for name in ("utf-8-sig", "utf-16", "utf-32")),
        ("%%abc-charset iso-8859-5\n" + ABC.format("Фуга")).encode("iso-8859-5"),
        written(KERN.format("Фуга").encode(), "musicxml").data,
        written(KERN.format("Фуга").encode(), "mxl").data,
    ],
    ids=range(6),
)
def test_an_encoding_that_the_file_declares_wins(data):
    assert "!!!OTL: Фуга" in written(data, "kern", encoding="latin1").data.decode()


@pytest.mark.parametrize("encoding", ["klingon", "base64", "utf-16"])
def test_an_encoding_that_cannot_be_used_is_refused(encoding):
    with pytest.raises(contigtools.InputError, match=encoding):
        written(KERN.format("x").encode(), "kern", encoding=encoding)


@pytest.mark.parametrize(
    "command, parse",
    [
        (f"{CONNECT} a.krn --to musicxml", ElementTree.fromstring),
        ("vsep-show --policy ga1 a.krn --to svg", ElementTree.fromstring),
        ("vsep-show --policy ga1 a.krn --to html", str),
        ("vsep-eval --policy ga1 a.krn --to json", json.loads),
    ],
)
def test_unicode_formats_spell_such_bytes_out_and_name_the_option(run, tmp_path, command, parse):
    (tmp_path / "a.krn").write_bytes(("!!!!SEGMENT: {0}\n" + KERN).format("Pièce").encode("latin1"))
    result = run(command)
    parse(result.stdout)
    assert r"\xe8ce" in result.stdout
    assert result.stderr.count("--encoding") == 1


@pytest.mark.parametrize("format", ["kern", "table", "tsv", "musicxml"])
@pytest.mark.parametrize("text", [KERN, CSV, ABC])
def test_no_text_format_holds_a_control_character(text, format):
    output = written(text.format("a\x1b[2J\x07\x9bb").encode(), format).data.decode()
    assert not re.search("[\x00-\x08\x0b-\x1f\x7f-\x9f]", output)


def test_a_terminal_gets_no_byte_that_it_could_take_for_a_control(start, tmp_path):
    (tmp_path / "a.csv").write_bytes(CSV.format("\x9b2J\xe9").encode("latin1"))
    screen, terminal = pty.openpty()
    assert start("contigs a.csv --to tsv", stdout=terminal).wait() == 0
    assert os.read(screen, 2**16).count(b"\\x9b2J\xe9") == 3
    os.close(screen)
    os.close(terminal)


def test_an_absolute_path_is_cut_to_what_tells_it_apart():
    paths = ["/h/u/a/x", "/h/u/b/x", "/h/u/b/y", "/h/u/z", "z", "c/d", "/h/u/b/y", "-"]
    assert list(names_of(paths).values()) == ["a/x", "b/x", "y", "u/z", "z", "c/d", "stdin"]


def test_no_result_tells_where_its_files_lie(run, tmp_path):
    (tmp_path / "a.krn").write_text(KERN.format("x"))
    (tmp_path / "w.tsv").write_text("feature\tweight\navg_pitch\t1\n")
    commands = "connect --split", "connect --to table", "vsep-show --to html", "vsep-eval --to json"
    output = run(";".join(f"{each} --policy $PWD/w.tsv $PWD/a.krn" for each in commands)).stdout
    assert "w.tsv" in output and "a.krn" in output and tmp_path.name not in output


def test_two_files_of_one_name_find_their_own_references(run, tmp_path):
    for folder, notes in ("a", "4c\n4d"), ("b", "4e\n4f\n4g"):
        (tmp_path / folder).mkdir()
        (tmp_path / folder / "x.krn").write_text(f"**kern\n{notes}\n*-\n")
    references = "--reference $PWD/b/x.krn --reference $PWD/a/x.krn"
    report = run(f"{CONNECT} $PWD/?/x.krn | vsep-eval {references} --to json").stdout
    found = [(each["piece"], each["notes"], each["tr_f1"]) for each in json.loads(report)["pieces"]]
    assert found == [("a/x.krn", 2, 1), ("b/x.krn", 3, 1)]


def test_a_later_piece_keeps_its_columns_in_tsv_and_is_still_known_not_to_be_blind(run, tmp_path):
    (tmp_path / "a.krn").write_text("**kern\t**kern\n4c\t4e\n4d\t4f\n*-\t*-\n")
    band = CASES / "midi" / "band.mid"

    def rows(command):
        return list(csv.DictReader(io.StringIO(run(command).stdout), delimiter="\t"))

    alone = rows(f"{CONNECT} {band} --to tsv")
    together = rows(f"{CONNECT} a.krn {band} --to tsv | tee both.tsv")
    assert {"seconds", "instrument", "voice_group"} <= set(alone[0])
    assert together[4:] == alone
    result = run("vsep-eval both.tsv --to tsv", status=1)
    assert "--merge" in result.stderr and "band.mid" in result.stderr
    assert "\na.krn\t4\t" in result.stdout
