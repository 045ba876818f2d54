import numpy as np
import pytest

from contigtools.separation.neural.features import Notes
from contigtools.training.piano.batches import PianoSampler
from contigtools.training.piano.corpus import read_corpus
from contigtools.training.piano.examples import CHORD, HAND, NEXT_CHORD, Printed, labelled
from contigtools.training.piano.variation import vary
from tests.tools.midi_files import midi, off, on
from tests.tools.shortcuts import bytes_of, piece_of

KERN = "**kern\t**kern\n*M3/4\t*M3/4\n" + "4C\t2ee\n4G 4c\t.\n4G 4c\t4dd\n=\t=\n" * 40 + "*-\t*-\n"


@pytest.fixture
def corpus(tmp_path):
    """Two composers' scores, a rag, and a performance of a scale by hands in turn."""
    for folder in "train/piano", "train/played-piano", "reading/joplin":
        (tmp_path / folder).mkdir(parents=True)
    for name in "grieg", "dvorak":
        (tmp_path / f"train/piano/{name}.mxl").write_bytes(bytes_of(piece_of(KERN), "mxl"))
    (tmp_path / "reading/joplin/rag.krn").write_text(KERN)
    starts = np.cumsum(np.random.default_rng(0).integers(200, 300, 60)).tolist()
    strokes = [(start, 48 + n % 2 * 24 + n % 7) for n, start in enumerate(starts)]
    events = [each for t, key in strokes for each in ((t, on(key)), (t + 187, off(key)))]
    take = tmp_path / "train/played-piano/work--take.mid"
    take.write_bytes(midi(events, ticks=500))
    rows = [
        f"{t / 1000}\t{key}\t{2 - n % 2}\t1\t{n}\t1\t{n % 4}\n"
        for n, (t, key) in enumerate(strokes)
    ]
    header = "onset\tpitch\tstaff\tlayer\tscore_onset\tscore_duration\tbeat\n"
    take.with_suffix(".truth.tsv").write_text(header + "".join(rows))
    return tmp_path


def test_the_next_chord_is_the_first_of_the_layer_after_a_note_ends():
    spans = [(0, 2), (0, 1), (1, 2), (2, 3)]
    onsets, ends = np.array(spans, float).T
    notes = Notes(onsets, ends, np.array([72, 67, 65, 71]))
    answers = labelled(notes, [Printed(1, "a", *span) for span in spans]).answers
    assert answers[0, CHORD] == answers[1, CHORD]
    assert answers[:2, NEXT_CHORD].tolist() == answers[[3, 2], CHORD].tolist()


def test_whole_composers_are_held_out_and_played_notes_get_their_staves(corpus):
    scores, _, _, performances = read_corpus(corpus)
    assert (len(scores.training), len(scores.held_out)) == (1, 1)
    ((notes, answers),) = performances.training
    assert notes.played is not None
    assert answers[:, HAND].tolist() == [2, 1] * 30


def test_variation_keeps_the_notes_in_order_and_the_inputs_finite(corpus):
    collections, random = read_corpus(corpus), np.random.default_rng(0)
    for example in [each.training[0] for each in collections] * 15:
        notes = vary(example, random).notes
        assert (np.diff(notes.onsets) >= 0).all()
        assert (notes.ends > notes.onsets).all()
    inputs, targets = PianoSampler(collections, random).batch()
    assert np.isfinite(inputs.notes).all()
    assert not (targets.same_chord & targets.follows & targets.pair_known).any()


def test_the_command_writes_a_model_that_connect_takes(corpus, run):
    pytest.importorskip("torch", reason="needs the train extra")
    told = run("contigtools train-model --network piano --corpus . --steps 2 -o hands.npz").stderr
    assert "held-out scores" in told
    assert "*part1" in run("connect --piano --policy hands.npz reading/joplin/rag.krn").stdout
