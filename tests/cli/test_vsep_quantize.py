import csv
import json
from io import StringIO

import pretty_midi
import pytest

from tests.tools.exporting import waltz
from tests.tools.shortcuts import bytes_of


@pytest.fixture
def take(tmp_path):
    """Writes take.mid, with some pedal, and take.truth.tsv."""
    piece, onsets = waltz(0)
    (tmp_path / "take.mid").write_bytes(bytes_of(piece, "midi"))
    file = pretty_midi.PrettyMIDI(str(tmp_path / "take.mid"))
    file.instruments[0].control_changes += [
        pretty_midi.ControlChange(64, value, seconds) for value, seconds in ((127, 0.2), (0, 1.1))
    ]
    file.write(str(tmp_path / "take.mid"))
    rows = [
        f"{note.played.onset:.4f}\t{note.pitch}\t{onset}\t{(onset - 1) % 3}\n"
        for note, onset in zip(piece.notes, onsets, strict=True)
    ]
    (tmp_path / "take.truth.tsv").write_text("onset\tpitch\tscore_onset\tbeat\n" + "".join(rows))
    return file


def test_played_seconds_pass_through_connect(run, take):
    rows = run("contigtools vsep-quantize take.mid | connect --to tsv").stdout
    rows = list(csv.DictReader(StringIO(rows), delimiter="\t"))
    played = sorted(note.start for note in take.instruments[0].notes)
    assert sorted(float(row["seconds"]) for row in rows) == pytest.approx(played)
    assert {row["beat"] for row in rows} == {"0", "1", "1.5", "2", "2.5"}


def test_midi_keeps_its_seconds_under_bars_that_follow_the_playing(run, take, tmp_path):
    run("contigtools vsep-quantize take.mid -o barred.mid")
    barred = pretty_midi.PrettyMIDI(str(tmp_path / "barred.mid"))

    def times(file):
        notes = sorted(file.instruments[0].notes, key=lambda note: (note.pitch, note.start))
        pedal = [each.time for each in file.instruments[0].control_changes if each.number == 64]
        return [time for note in notes for time in (note.start, note.end)] + pedal

    assert times(barred) == pytest.approx(times(take), abs=0.001)
    basses = sorted(note.start for note in take.instruments[0].notes if note.pitch < 50)
    assert list(barred.get_downbeats()[1:25]) == pytest.approx(basses, abs=0.03)


def test_vsep_eval_measures_barlines_and_steps(run, take):
    def measured(source):
        report = run(f"{source} | vsep-eval --reference take.truth.tsv --to json").stdout
        return [json.loads(report)["mean"][name] for name in ("barlines", "steps")]

    assert measured("cat take.mid") == measured("connect take.mid")
    assert min(measured("cat take.mid")) > 0.95
    assert min(measured("contigtools vsep-quantize take.mid --meter 3/8 --to tsv")) > 0.95
    assert measured("contigtools vsep-quantize take.mid --meter 5/4 --pickup 0")[0] < 0.8
