import random
from collections import Counter
from dataclasses import replace
from itertools import pairwise
from pathlib import Path

import numpy as np
import pytest

import contigtools
from contigtools.errors import InputError
from contigtools.music.piece import Note, Piece, reading_order
from contigtools.networks import files
from contigtools.separation.neural import model, scoring
from contigtools.separation.neural.decoding import decode
from contigtools.separation.neural.features import Notes
from contigtools.separation.neural.imitation import entries as imitations
from contigtools.separation.observing import observe
from tests.tools.accuracy import closed_score, pooled, separated
from tests.tools.counterpoint import compose


def read(source):
    return next(contigtools.read(source))


def composed(seed, voices, notes):
    return read(compose(seed, voices, notes).tsv().encode())


def lines(result):
    voices = {}
    for note in sorted(result.notes, key=reading_order):
        voices.setdefault(note.voice, []).append(note)
    return voices


def test_the_example_fugue_gets_three_lines_from_the_top(fugue):
    result = contigtools.separate(fugue)
    voices = lines(result)
    means = [np.mean([note.pitch for note in voices[number]]) for number in (1, 2, 3)]
    assert len(voices) == 3 and means == sorted(means, reverse=True)
    assert contigtools.evaluate(result).accuracy > 0.95
    for notes in voices.values():
        assert notes[0].confidence is None
        assert all(0 <= note.confidence <= 1 for note in notes[1:])


@pytest.mark.parametrize(
    ("folder", "f1", "accuracy"),
    [("wtc-ii", 0.99, 0.973), ("quartets", 0.973, 0.92), ("chorales", 0.99, 0.987)],
)
def test_quality_on_unseen_music(corpus, folder, f1, accuracy):
    files = sorted((corpus / "test" / folder).glob("*.krn"))
    total = pooled(separated(files, mono=True))
    assert total.f1 > f1 and total.accuracy > accuracy


def test_quality_on_unseen_performances(corpus):
    files = sorted((corpus / "test/performed").glob("*-1.mid"))
    total = pooled(separated(files), [file.with_suffix(".truth.tsv") for file in files])
    assert total.f1 > 0.96 and total.accuracy > 0.94


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("seed", range(40))
def test_a_few_played_notes_all_get_a_voice(seed):
    chance = random.Random(seed)
    span = chance.choice([30, 3000])  # one spread chord, or notes apart
    notes = [
        Note(chance.randrange(span), chance.choice([1, 97, 5000]), chance.choice([0, 60, 61, 127]))
        for _ in range(chance.randint(2, 8))
    ]
    result = contigtools.separate(Piece("take", 997, notes))
    assert len(result.voices) == len(notes) and all(result.voices)


@pytest.mark.parametrize("voices", [1, 2, 3, 5, 9, 20])
def test_any_number_of_voices_holds_every_note(fugue, voices):
    result = contigtools.separate(fugue, voices=voices)
    assert len(result.notes) == len(read(fugue).notes)
    assert set(result.voices) == set(range(1, voices + 1))


@pytest.mark.parametrize("seed", range(20))
def test_voices_never_overlap_where_they_need_not(seed):
    chance = random.Random(seed)
    count, notes = chance.randint(1, 12), []
    for _ in range(count):
        time = 0
        for _ in range(chance.randint(1, 40)):
            time += chance.choice([0, 0, 0, 1, 8])
            notes.append(Note(time, chance.choice([1, 1, 2, 4, 30]), chance.randint(40, 80)))
            time += notes[-1].duration
    result = contigtools.separate(Piece("random", 4, notes), voices=count)
    for line in lines(result).values():
        assert all(a.onset + a.duration <= b.onset for a, b in pairwise(line))


@pytest.mark.parametrize("pitches", [[], [0], [127], [0, 127], [60, 60, 60]])
def test_the_smallest_pieces(pitches):
    result = contigtools.separate(Piece("small", 1, [Note(0, 1, p) for p in pitches]), double=True)
    assert len(result.voices) == len(pitches) and all(result.voices)


def in_three_voices(piece):
    texture, positions = observe(piece)
    notes = [piece.notes[position] for position in positions]
    return notes, scoring.score(*model.load_model("scores", None), Notes.of(texture), 3)


def test_each_voice_of_a_fugue_is_expected_at_its_entry(fugue):
    notes, scores = in_three_voices(read(fugue))
    parts = [note.part for note in notes]
    assert set(imitations(scores)) == set(map(parts.index, parts))


def test_voices_that_start_together_expect_no_entries():
    notes = [Note(time, 1, low + time % 3) for time in range(30) for low in (48, 60, 72)]
    assert not imitations(in_three_voices(Piece("hymn", 1, notes))[1]).size


def test_an_entry_goes_to_a_new_voice_though_an_earlier_one_is_free():
    subject = [0, 2, 4, 5, 7, 4, 2, 0]
    entries = {0: 60, 8: 53, 16: 60}
    notes = [
        Note(start + time, 1, first + step)
        for start, first in entries.items()
        for time, step in enumerate(subject)
    ]
    notes += [Note(8, 4, 62), Note(16, 8, 52)]
    scores = in_three_voices(Piece("fugato", 1, notes))[1]
    ranks = np.log([[0.45, 0.45, 0.1]] * len(notes))  # by these alone, the third would stay empty
    voices = decode(scores._replace(ranks=ranks))
    firsts = [
        np.flatnonzero((scores.notes.onsets == t) & (scores.notes.pitches == p))[0]
        for t, p in entries.items()
    ]
    assert len(set(voices[firsts])) == 3


@pytest.mark.parametrize(("sureness", "swaps"), [(0.99, True), (0.9999, False)])
def test_ranks_can_overrule_a_likely_link_but_not_a_certain_one(sureness, swaps):
    notes = [Note(time, 1, low + time % 3) for time in range(80) for low in (48, 60, 72)]
    scores = in_three_voices(Piece("trio", 1, notes))[1]
    parts = np.tile([0, 1, 2], 80)
    swapped = np.concatenate([parts[:120], np.tile([0, 2, 1], 40)])
    is_link = scores.candidates == np.arange(3, 243)[:, None]
    chances = sureness * is_link
    scores = scores._replace(
        gains=np.where(scores.gains > scoring.IMPOSSIBLE, 5.0 * is_link, scoring.IMPOSSIBLE),
        as_successor=chances,
        as_predecessor=chances,
        ranks=np.log(0.01 + 0.97 * np.eye(3)[swapped]),
    )
    assert np.array_equal(decode(scores), swapped) == swaps


def test_voices_that_join_for_the_last_section_are_counted(corpus):
    agnus = corpus / "train/josquin/Jos1101e-Missa_Hercules_dux_Ferrarie-Agnus.krn"
    assert max(contigtools.separate(agnus).voices) == 6


@pytest.mark.parametrize("voices", [2, 3, 4, 5])
def test_double_stops_in_a_short_piece_seldom_add_a_voice(voices):
    pieces = [composed(seed, voices, 120 * voices) for seed in range(20, 40)]
    assert [max(contigtools.separate(piece).voices) for piece in pieces].count(voices) >= 17


def test_a_final_chord_adds_no_voice(fugue):
    piece = read(fugue)
    last = max(piece.notes, key=lambda note: note.onset)
    piece.notes += [Note(last.onset, last.duration, last.pitch + step) for step in (3, 7)]
    assert max(contigtools.separate(piece).voices) == 3


def test_stretches_join_without_a_seam(monkeypatch):
    notes = Notes.of(observe(composed(1, 4, 2500))[0])
    network = model.load_model("scores", None)
    in_stretches = scoring.score(*network, notes, 4)
    monkeypatch.setattr(scoring, "STRETCH", 10**6)
    whole = scoring.score(*network, notes, 4)
    assert np.allclose(in_stretches.ranks, whole.ranks, atol=1e-3)
    assert np.allclose(in_stretches.as_successor, whole.as_successor, atol=0.01)


def test_min_confidence_cuts_just_the_links_below_it():
    whole = contigtools.separate(composed(2, 4, 600))
    cut = contigtools.separate(composed(2, 4, 600), min_confidence=0.9)
    assert cut.confidences == [c if c and c >= 0.9 else None for c in whole.confidences]
    assert 4 < len(set(cut.voices)) == cut.confidences.count(None)
    assert len(set(zip(cut.voices, whole.voices))) == len(set(cut.voices))


def test_stop_makes_the_first_connections_of_a_whole_run():
    whole = contigtools.separate(composed(3, 4, 600))
    stopped = contigtools.separate(composed(3, 4, 600), stop=0.75)
    order = whole.separation.order
    assert stopped.separation.order == order[: len(order) * 3 // 4]
    safety = [np.prod([n.confidence for n in whole.notes if n.step == s]) for s in (5, len(order))]
    assert safety[0] > safety[1]
    assert contigtools.separate(stopped).notes == whole.notes


@pytest.mark.parametrize("seed", range(8))
def test_pinned_notes_stay_in_their_voices(seed):
    piece, chance = composed(seed, 4, 300), random.Random(seed)
    busy_until = Counter()
    for note in sorted(chance.sample(piece.notes, 40), key=reading_order):
        voice = chance.randint(1, 5)
        if busy_until[voice] <= note.onset:
            note.pin, busy_until[voice] = voice, note.onset + note.duration
    notes = contigtools.separate(piece).notes
    assert all(note.voice == note.pin for note in notes if note.pin)


def test_pins_that_agree_change_nothing(fugue):
    first = contigtools.separate(fugue)
    pinned = read(fugue)
    for note, voice in list(zip(pinned.notes, first.voices))[::7]:
        note.pin = voice
    assert contigtools.separate(pinned).voices == first.voices


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({}, "C4 at bar 1, beat 1 and E4 at bar 1, beat 2 sound together"),
        ({"voices": 1}, "pinned to voice 2; the last is 1"),
        ({"policy": "ga1"}, "pinned notes need --policy neural"),
    ],
)
def test_pins_that_cannot_hold_are_refused(options, message):
    with pytest.raises(InputError, match=message):
        contigtools.separate(b"onset,duration,pitch,pin\n0,2,60,2\n1,1,64,2\n", **options)


def test_double_gives_shared_noteheads_back(corpus):
    missing = restored = 0
    for file in sorted((corpus / "test/chorales").glob("*.krn"))[:10]:
        original = Counter(map(reading_order, read(file).notes))
        merged = Counter(map(reading_order, contigtools.separate(closed_score(file)).notes))
        doubled = contigtools.separate(closed_score(file), voices=4, double=True)
        assert set(merged.values()) == {1}
        missing += (original - merged).total()
        restored += (Counter(map(reading_order, doubled.notes)) & original).total() - merged.total()
    assert missing > 20 and restored > 0.8 * missing


def test_staves_count_only_when_asked():
    def piece(staves):  # a line handed from one staff to the other, in the same range
        notes = [Note(time, 1, 60 + time % 3, staff=staves[time // 16]) for time in range(32)]
        return Piece("staves", 2, [*notes, Note(32, 2, 64, staff=1), Note(32, 2, 55, staff=2)])

    blind = [contigtools.separate(piece(staves), voices=2).voices for staves in ((1, 2), (2, 1))]
    assert blind[0] == blind[1]
    for staves in ((1, 2), (2, 1)):
        result = contigtools.separate(piece(staves), voices=2, use_staves=True)
        assert len(set(zip(result.voices, (note.staff for note in result.notes)))) == 2
        assert result.separation.used_staves


@pytest.mark.parametrize("name", ["wtc1f12", "wtc1f17"])
def test_an_inner_voice_may_stay_on_the_other_staff(corpus, name):
    score = corpus / f"reading/keyboard-fugues/{name}.musicxml"
    result = contigtools.separate(score, use_staves=True)
    assert contigtools.evaluate(result, corpus / f"train/wtc-i/{name}.krn").accuracy > 0.92


@pytest.mark.parametrize("chords", [1, 2, 3, 5, 8, 13])
@pytest.mark.parametrize("voices", [1, 2, 3, 4, 6])
def test_a_few_chords_have_a_voice_for_each_note(chords, voices):
    chance = random.Random(chords)
    rows = [
        {"onset": onset, "duration": 1, "pitch": 43 + 7 * voice + chance.randrange(5)}
        for onset in range(chords)
        for voice in range(voices)
    ]
    assert max(contigtools.separate(rows).voices) == voices


def test_grace_notes_join_the_note_that_they_lead_into():
    kern = b"**kern\t**kern\n4C\t4cc\n.\t8gq\n.\t8bq\n4D\t4dd\n*-\t*-\n"
    notes = contigtools.separate(kern).notes
    assert {note.pitch: note.voice for note in notes} == {48: 2, 50: 2, 72: 1, 67: 1, 71: 1, 74: 1}


def test_a_saved_model_is_a_policy(tmp_path, fugue):
    path = str(tmp_path / "copy.npz")
    Path(path).write_bytes(files.to_bytes({n: files.load(n) for n in ("scores", "performances")}))
    assert sum(file.stat().st_size for file in Path(files.PACKAGED).iterdir()) < 8_000_000
    assert contigtools.separate(fugue, policy=path).notes == contigtools.separate(fugue).notes


def test_other_files_are_no_models(tmp_path, fugue):
    np.savez(tmp_path / "later.npz", format=[3, 1, 1, 1, 1])
    np.savez(tmp_path / "other.npz", numbers=[1])
    (tmp_path / "text.npz").write_text("text")
    messages = {"later": "needs a later", "other": "not a model", "text": "not a", "no": "No such"}
    for name, message in messages.items():
        with pytest.raises(InputError, match=message):
            contigtools.separate(fugue, policy=tmp_path / f"{name}.npz")


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("factor", [30, 1e30, 1e300, np.nan])
def test_a_model_whose_weights_or_results_are_not_finite_is_refused(tmp_path, fugue, factor):
    arrays = dict(np.load(Path(files.PACKAGED, "scores.npz")))
    np.savez(tmp_path / "m.npz", **arrays | {"scores": arrays["scores"].astype(float) * factor})
    with pytest.raises(InputError, match="not a finite number"):
        contigtools.separate(fugue, policy=tmp_path / "m.npz")


def test_every_note_can_be_pinned_where_it_is_chords_too():
    first = contigtools.separate(composed(4, 3, 300), voices=2)
    pinned = composed(4, 3, 300)
    for note, voice in zip(pinned.notes, first.voices):
        note.pin = voice
    assert contigtools.separate(pinned, voices=2).voices == first.voices


@pytest.mark.parametrize("policy", ["ga1", "neural"])
def test_streams_in_tsv_are_separated_afresh(fugue, policy):
    stopped = contigtools.separate(fugue, stop=0.5).to_bytes("tsv")
    again, whole = (contigtools.separate(music, policy=policy) for music in (stopped, fugue))
    assert contigtools.evaluate(again).right_links == contigtools.evaluate(whole).right_links


def test_double_does_not_share_out_the_opening_of_a_fugue_on_one_track(fugue):
    piece = next(contigtools.read(fugue))
    track = [Note(note.onset, note.duration, note.pitch, 1) for note in piece.notes]
    result = contigtools.separate(replace(piece, notes=track), voices=3, double=True)
    assert len(result.notes) - len(track) < 5


def test_a_long_piece_is_reviewed_in_stretches_that_leave_no_seam(monkeypatch):
    piece = composed(3, 3, 900)
    whole = in_three_voices(piece)[1].gains
    monkeypatch.setattr(scoring, "REVIEWED", 250)
    cut = in_three_voices(piece)[1].gains
    assert not np.array_equal(cut, whole)
    monkeypatch.setattr(scoring, "REVIEW_MARGIN", 900)
    assert np.allclose(in_three_voices(piece)[1].gains, whole, atol=1e-3)
