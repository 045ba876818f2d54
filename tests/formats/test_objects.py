"""Other libraries' objects in, and data frames out."""

from pathlib import Path

import pytest

import contigtools
from contigtools import InputError
from tests.tools.random_pieces import values

CASES = Path(__file__).parents[1] / "cases"
BAND = CASES / "midi" / "band.mid"
pytestmark = pytest.mark.filterwarnings("ignore::DeprecationWarning", "ignore:::partitura")


def musicxml(*bars):
    """One staff in 2/4. A bar gives each voice's pitch, such as {1: "C5"}, for a half note."""
    note = "<note><pitch><step>{}</step><octave>{}</octave></pitch><duration>2</duration>"
    back = "<backup><duration>2</duration></backup>"
    opening = "<attributes><divisions>1</divisions></attributes>"
    measures = "".join(
        f'<measure number="{number}">{opening}'
        + back.join(note.format(*pitch) + f"<voice>{v}</voice></note>" for v, pitch in bar.items())
        + "</measure>"
        for number, bar in enumerate(bars, 1)
    )
    parts = '<part-list><score-part id="P1"/></part-list>'
    return f'<score-partwise>{parts}<part id="P1">{measures}</part></score-partwise>'.encode()


def test_a_voice_of_musicxml_stays_itself_where_the_first_is_absent():
    truth = b"**kern\n*^\n2cc\t2c\n2r\t2d\n2ee\t2e\n*v\t*v\n*-\n"
    right = musicxml({1: "C5", 2: "C4"}, {2: "D4"}, {1: "E5", 2: "E4"})
    wrong = musicxml({1: "C5", 2: "C4"}, {1: "D4"}, {1: "E5", 3: "E4"})
    assert contigtools.evaluate(right, truth, layers=True).f1 == 1
    assert contigtools.evaluate(truth, right, layers=True).f1 == 1
    assert contigtools.evaluate(wrong, truth, layers=True).f1 == 0
    assert contigtools.evaluate(wrong, truth).f1 == 1


def test_evaluate_never_scores_our_voices_unasked_and_unsaid():
    notes = {"onset": [0, 0, 1, 1], "duration": [1] * 4, "pitch": [67, 60, 69, 59]}
    truth = notes | {"part": [1, 2, 1, 2]}
    with pytest.raises(InputError, match="no column named voice"):
        contigtools.evaluate(truth, truth)
    with pytest.raises(InputError, match="5: voice is empty"):
        contigtools.evaluate(notes | {"voice": [1, 2, 2, None]}, truth)
    with pytest.warns(UserWarning, match="own are scored"):
        unasked = contigtools.evaluate(truth)
    pooled = sum([unasked, contigtools.evaluate(notes, truth, policy="ga1")])
    assert (pooled.notes, pooled.separated, pooled.f1) == (8, 2, 1)


def test_a_note_arrays_voices_are_scored_without_the_parts_in_its_ids(fugue):
    array = pytest.importorskip("partitura").load_kern(fugue).note_array()
    array["voice"] = 1
    assert contigtools.evaluate(array, fugue).accuracy < 0.5
    array["voice"] = contigtools.separate(array, policy="ga1").voices
    assert contigtools.evaluate(array, fugue).f1 > 0.9


def test_pretty_midi_keeps_its_instruments_and_order():
    midi = pytest.importorskip("pretty_midi").PrettyMIDI(str(BAND))
    midi.instruments[0].name = "Флейта"
    for instrument in midi.instruments:
        instrument.notes.reverse()
    result, direct = (contigtools.separate(music, policy="ga1") for music in (midi, BAND))
    pitched = [note for each in midi.instruments if not each.is_drum for note in each.notes]
    assert [note.pitch for note in result.notes] == [note.pitch for note in pitched]
    assert values(result.piece) == values(direct.piece)
    assert list(result.names.values()) == ["Флейта", *list(direct.names.values())[1:]]


def test_a_partitura_performance_keeps_its_instruments_and_order():
    performance = pytest.importorskip("partitura").load_performance_midi(BAND)
    result, direct = (contigtools.separate(music, policy="ga1") for music in (performance, BAND))
    assert [note.pitch for note in result.notes] == performance.note_array()["pitch"].tolist()
    assert set(direct.names.values()) <= set(result.names.values())


def test_a_partitura_score_keeps_its_instruments_and_sounds_at_pitch(tmp_path):
    kern = '**kern\t**kern\n*I"Piano\t*I"Clarinet\n*\t*ITrd1c2\n*M6/8\t*M6/8\n=1\t=1\n'
    kern += "4.C 4.G\t2.b-\n4.D 4.F\t.\n=2\t=2\n2.C 2.E\t2.cc\n==\t==\n*-\t*-\n"
    direct = contigtools.separate(kern.encode(), policy="ga1")
    direct.save(tmp_path / "duo.musicxml")
    score = pytest.importorskip("partitura").load_musicxml(tmp_path / "duo.musicxml")
    result = contigtools.separate(score, policy="ga1")
    assert values(result.piece, "spelling") == values(direct.piece, "spelling")
    assert result.names[1] == "Clarinet" and b"*M6/8" in result.to_bytes()
    assert len(contigtools.separate(score[0], policy="ga1").notes) == 2


def test_a_data_frame_goes_in_and_comes_out_with_its_own_columns():
    pandas = pytest.importorskip("pandas")
    frame = pandas.DataFrame(
        {"onset": [500, 0], "duration": [500, 500], "pitch": [62, 60], "lyric": ["-na", "NA"]}
    )
    out = contigtools.separate(frame, policy="ga1", time_unit="ms").to_frame()
    assert out[["seconds", "voice", "lyric"]].values.tolist() == [[0.5, 1, "-na"], [0, 1, "NA"]]
    assert contigtools.separate(out, policy="ga1").to_frame().equals(out)
