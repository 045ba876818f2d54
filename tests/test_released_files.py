"""Files that the first release wrote open whole. NAME.notes.tsv is how that release read NAME."""

import csv
import io
from pathlib import Path

import pytest

import contigtools
from tests.tools.shortcuts import bytes_of, text_of

RELEASED = Path(__file__).parent / "cases" / "released"


def rows(text):
    return list(csv.DictReader(io.StringIO(text), delimiter="\t"))


def opened(name):
    (piece,) = contigtools.read((RELEASED / name).read_bytes())
    return piece


def assert_has_cells(text, name, ignored=("piece",)):
    found, expected = rows(text), rows((RELEASED / name).read_text())
    columns = [column for column in expected[0] if column not in ignored]
    assert [[row[c] for c in columns] for row in found] == [
        [row[c] for c in columns] for row in expected
    ]


@pytest.mark.parametrize("answer", sorted(path.name for path in RELEASED.glob("*.notes.tsv")))
def test_tables_and_kern_records_give_the_same_notes_and_voices(answer):
    assert_has_cells(text_of(opened(answer.removesuffix(".notes.tsv")), "tsv"), answer)


@pytest.mark.parametrize("name", ["duet.tsv", "band.tsv", "take.tsv"])
def test_tsv_gives_the_same_cells(name):
    assert_has_cells(text_of(opened(name), "tsv"), name, ignored=("contig",))


def test_a_table_keeps_its_words_markings_and_names():
    piece = opened("duet.table")
    assert [part.name for _, part in sorted(piece.parts.items())] == ["Alto", "Bass"]
    assert [head.lyrics for note in piece.notes for head in note.heads if head.lyrics] == [
        ("Ky-",),
        ("-ri-",),
        ("-e",),
    ]
    assert ([each.text for each in piece.directions], piece.references) == (
        ["p"],
        [("OTL", "Duet")],
    )


def test_a_table_from_midi_keeps_its_instruments():
    (back,) = contigtools.read(bytes_of(opened("band.table"), "midi"))
    (source,) = contigtools.read(RELEASED / "band.mid")

    def sounds(piece):
        return sorted((n.onset, n.pitch, piece.parts[n.part].program) for n in piece.notes)

    assert sounds(back) == sounds(source)


def test_a_stopped_run_is_resumed():
    whole = contigtools.separate(RELEASED / "duet.krn", policy="ga1")
    assert contigtools.separate(opened("stopped.table"), policy="ga1").voices == whole.voices


@pytest.mark.parametrize(("policy", "voices"), [("model.npz", 3), ("weights.tsv", None)])
def test_models_and_weights_give_the_same_voices_and_confidences(policy, voices):
    result = contigtools.separate(RELEASED / "duet.krn", policy=RELEASED / policy, voices=voices)
    expected = rows((RELEASED / f"{Path(policy).stem}-duet.tsv").read_text())
    assert result.voices == [int(row["voice"]) for row in expected]
    confidences = [float(row["confidence"]) if row["confidence"] else None for row in expected]
    assert result.confidences == pytest.approx(confidences, abs=2e-4)
