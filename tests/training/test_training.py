from dataclasses import replace

import numpy as np
import pytest

from contigtools.errors import InputError
from contigtools.music.piece import Note, Piece
from contigtools.networks import files
from contigtools.networks.layers import Operations
from contigtools.separation.neural import network
from contigtools.separation.neural.features import CANDIDATES
from contigtools.separation.neural.model import load_model, load_weights, shapes
from contigtools.separation.neural.review.network import corrections
from contigtools.separation.neural.scoring import draft
from contigtools.training.lines.batches import BATCH_NOTES, Repertoire, Sampler, Shares
from contigtools.training.lines.corpus import read_own_scores, repertoires
from contigtools.training.lines.labels import labelled_performance
from contigtools.training.lines.playing import play
from tests.tools.counterpoint import compose


@pytest.fixture
def scores(tmp_path):
    folder = tmp_path / "scores"
    folder.mkdir()
    for seed in range(6):
        (folder / f"{seed}.krn").write_text(compose(seed, 2 + seed % 3, 400).kern())
    return folder


def sampler(scores, played):
    training = repertoires(read_own_scores(scores), "performances" if played else "scores")
    return Sampler(training, np.random.default_rng(0), played)


@pytest.mark.parametrize("played", [False, True])
def test_batches_link_notes_of_one_rank(scores, played):
    draws = sampler(scores, played)
    for number in range(5):
        inputs, targets = draws.batch(is_late=number > 2)
        rows = np.flatnonzero((targets.successors >= 0) & (targets.successors < CANDIDATES))
        following = inputs.candidates[rows, targets.successors[rows]]
        assert len(inputs.notes) == BATCH_NOTES and np.isfinite(inputs.notes).all()
        assert len(set(following)) == len(rows) > 0.8 * len(inputs.notes)
        assert (targets.ranks[following] == targets.ranks[rows]).all()


def test_fine_tuning_finds_the_scores_that_batch_does(scores):
    (scores / "0.krn").rename(scores / "0.KERN")
    (scores / "._1.krn").write_bytes(b"\0\5\26\7")  # as macOS leaves on other systems' disks
    (collection,) = read_own_scores(scores)
    assert (len(collection.training), len(collection.held_out)) == (5, 1)


def test_scarce_music_is_drawn_only_late():
    common, scarce = [0], [1]
    kinds = [Repertoire([scarce], Shares(0, 1), 0), Repertoire([common], Shares(1, 1), 0)]
    draws = Sampler(kinds, np.random.default_rng(0), False)
    early, late = ({draws.example(is_late)[0][0] for _ in range(50)} for is_late in (False, True))
    assert (early, late) == ({0}, {0, 1})


def test_the_simulated_pianist_strikes_no_key_that_is_down(scores):
    random = np.random.default_rng(0)
    for written, _ in read_own_scores(scores)[0].training * 4:
        narrow = written.changed(pitches=written.notes.pitches // 2).ordered()  # with unisons
        notes = play(narrow, random).notes
        assert len(notes.pitches) > 0.7 * len(written)
        for pitch in set(notes.pitches):
            onsets, ends = np.array(sorted(notes.played[notes.pitches == pitch].tolist())).T
            assert (onsets < ends).all() and (ends[:-1] < onsets[1:] + 0.002).all()


def test_a_note_that_the_truth_omits_joins_the_part_that_is_free(tmp_path):
    upper = [Note(1003 * place, 950, pitch) for place, pitch in enumerate([67, 64, 65, 67, 69])]
    lower = [Note(7, 1900, 63), Note(2011, 2900, 62)]
    listed = [(note, 1 + (note in lower)) for note in upper + lower if note.pitch != 64]
    truth = tmp_path / "take.truth.tsv"
    rows = (f"{note.onset / 2000}\t{note.pitch}\t{part}\n" for note, part in listed)
    truth.write_text("onset\tpitch\tpart\n" + "".join(rows))
    example = labelled_performance(Piece("take", 1000, upper + lower), truth)
    assert example.notes.pitches[example.parts == 0].tolist() == [67, 64, 65, 67, 69]

    truth.write_text("Onset;Pitch;Part\r\n0,5;30;1\r\n")
    with pytest.raises(InputError, match="take.truth.tsv.*is it the same music"):
        labelled_performance(Piece("take", 1000, upper + lower), truth)


def test_pytorch_and_numpy_run_the_same_network(scores, monkeypatch):
    torch = pytest.importorskip("torch", reason="needs the train extra")
    from contigtools.training import fitting
    from contigtools.training.lines import learning

    monkeypatch.setattr(fitting, "PRECISION", torch.float32)
    inputs, targets = sampler(scores, False).batch(is_late=True)
    model, ops = load_model("scores", None), fitting.TorchOperations()
    tensors = {name: torch.from_numpy(array) for name, array in model.weights.items()}
    trained = network.forward(ops, tensors, network.tables(ops, tensors), learning.tensors(inputs))
    for ours, theirs in zip(network.forward(Operations(), *model, inputs), trained):
        real = targets.ranks >= 0
        assert np.allclose(ours[real], theirs.numpy()[real], atol=0.01)


def test_fine_tuning_is_seeded_and_gives_a_policy(scores, run, tmp_path):
    pytest.importorskip("torch", reason="needs the train extra")
    for name in "ab":
        run(f"contigtools train-model --fine-tune scores --steps 3 -o {name}.npz")
    tuned, again = (load_model("scores", str(tmp_path / f"{name}.npz")).weights for name in "ab")
    assert np.array_equal(tuned["heads"], again["heads"])
    assert not np.array_equal(tuned["heads"], load_model("scores", None).weights["heads"])
    untouched = load_model("ensembles", str(tmp_path / "a.npz")).weights  # none has five voices
    assert np.array_equal(untouched["heads"], load_model("ensembles", None).weights["heads"])
    assert run("connect --policy a.npz scores/0.krn").stdout.count("**kern") == 2


def test_the_later_stages_give_a_model_and_go_on_after_an_interruption(tmp_path):
    pytest.importorskip("torch", reason="needs the train extra")
    from contigtools.training.lines.recipe import Run

    for seed in range(6):
        (tmp_path / f"{seed}.krn").write_text(compose(seed, 6, 150).kern())
    run, start = Run(read_own_scores(tmp_path), 1, 2, tmp_path, print), load_weights("scores")
    first = run.first_network("ensembles", start)
    review, count = run.review({"ensembles": first}), run.voice_count("scores")
    weights = run.finished("ensembles", first | review | count)
    assert not np.array_equal(weights["heads"], start["heads"])
    assert not np.array_equal(weights["review_in"], start["review_in"])
    assert {name: array.shape for name, array in weights.items()} == shapes(len(start["heads"]), 5)
    resumed = replace(run, corpus=[]).finished("ensembles", {})
    assert np.array_equal(resumed["confidence"], weights["confidence"])


def test_a_second_round_goes_half_way_to_its_result(scores, tmp_path):
    pytest.importorskip("torch", reason="needs the train extra")
    from contigtools.training.lines.recipe import Run

    first = load_weights("scores")
    mean = Run(read_own_scores(scores), 1, 5, tmp_path, print).second_round("scores", first)
    second = files.load("scores-second", str(tmp_path / "scores-second.npz"))
    assert not np.array_equal(second["heads"], first["heads"])
    assert np.allclose(mean["heads"] - first["heads"], second["heads"] - mean["heads"], atol=1e-6)


def test_the_review_is_the_same_in_both_libraries_and_lowers_the_loss(scores):
    torch = pytest.importorskip("torch", reason="needs the train extra")
    from contigtools.training import fitting
    from contigtools.training.lines import reviewing

    model, ops = load_model("scores", None), fitting.TorchOperations()
    tensors = {name: torch.from_numpy(array) for name, array in model.weights.items()}
    example = read_own_scores(scores)[0].training[2].mono
    first = draft(*model, example.notes, example.voices)
    _, features, relatives = first.doubts(first.chances())
    theirs = corrections(ops, tensors, torch.from_numpy(features), fitting.indices(relatives))
    assert np.allclose(
        corrections(Operations(), model.weights, features, relatives), theirs, atol=0.1
    )

    cases = list(reviewing.cases_of(model, example))
    learned = reviewing.train(cases, np.random.default_rng(0), 20, scores / "run", print)
    assert reviewing.loss(ops, {n: torch.from_numpy(w) for n, w in learned.items()}, cases) < 0


def test_cutting_a_draft_into_cases_leaves_no_note_with_only_some_of_its_links(scores, monkeypatch):
    pytest.importorskip("torch", reason="needs the train extra")
    from contigtools.training.lines import reviewing

    def totals(links_a_case):
        monkeypatch.setattr(reviewing, "CASE_LINKS", links_a_case)
        cases = reviewing.cases_of(load_model("performances", None), example)
        sums = [np.bincount(case.ends.ravel(), case.shares.ravel()) for case in cases]
        return {total for total in np.concatenate(sums).round(6) if total}

    example = play(read_own_scores(scores)[0].training[2].mono, np.random.default_rng(0))
    assert set() < totals(10) < totals(10_000)


def test_without_performances_their_confidence_is_fitted_on_played_scores(tmp_path):
    pytest.importorskip("torch", reason="needs the train extra")
    from contigtools.training.lines.recipe import Run

    for seed in range(6):
        (tmp_path / f"{seed}.krn").write_text(compose(seed, 3, 100).kern())
    blank = load_weights("performances") | {"confidence": np.zeros(14, np.float32)}
    run = Run(read_own_scores(tmp_path), 1, 2, tmp_path, print)
    assert run.finished("performances", blank)["confidence"].any()
