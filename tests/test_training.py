import numpy as np
import pytest

from contigtools.policies.neural import network
from contigtools.policies.neural.features import CANDIDATES
from contigtools.policies.neural.model import load_model
from contigtools.training.batches import Sampler
from contigtools.training.corpus import read_own_scores, repertoires
from tests.counterpoint import compose


@pytest.fixture
def scores(tmp_path):
    folder = tmp_path / "scores"
    folder.mkdir()
    for seed in range(6):
        (folder / f"{seed}.krn").write_text(compose(seed, 2 + seed % 3, 400).kern())
    return folder


def sampler(scores, played):
    training = repertoires(read_own_scores(scores), played)
    return Sampler(training, np.random.default_rng(0), played)


@pytest.mark.parametrize("played", [False, True])
def test_batches_link_notes_of_one_rank(scores, played):
    draws = sampler(scores, played)
    for _ in range(5):
        inputs, targets = draws.batch()
        rows = np.flatnonzero((targets.successors >= 0) & (targets.successors < CANDIDATES))
        following = inputs.candidates[rows, targets.successors[rows]]
        assert np.isfinite(inputs.notes).all()
        assert len(set(following)) == len(rows) > 0.8 * len(inputs.notes)
        assert (targets.ranks[following] == targets.ranks[rows]).all()


def test_pytorch_and_numpy_run_the_same_network(scores, monkeypatch):
    torch = pytest.importorskip("torch", reason="needs the train extra")
    from contigtools.training import fitting

    monkeypatch.setattr(fitting, "PRECISION", torch.float32)
    inputs, targets = sampler(scores, False).batch()
    model, ops = load_model(None, False), fitting.TorchOperations()
    tensors = {name: torch.from_numpy(array) for name, array in model.weights.items()}
    trained = network.forward(ops, tensors, network.tables(ops, tensors), fitting.tensors(inputs))
    for ours, theirs in zip(network.forward(network.Operations(), *model, inputs), trained):
        real = targets.ranks >= 0
        assert np.allclose(ours[real], theirs.numpy()[real], atol=0.01)


def test_fine_tuning_is_seeded_and_gives_a_policy(scores, run, tmp_path):
    pytest.importorskip("torch", reason="needs the train extra")
    for name in "ab":
        run(f"contigtools train-model --fine-tune scores --steps 3 -o {name}.npz")
    tuned, again = (load_model(str(tmp_path / f"{name}.npz"), False).weights for name in "ab")
    assert np.array_equal(tuned["heads"], again["heads"])
    assert not np.array_equal(tuned["heads"], load_model(None, False).weights["heads"])
    assert run("connect --policy a.npz scores/0.krn").stdout.count("**kern") == 2
