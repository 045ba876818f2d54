"""Train the piano network from start to end, with checkpoints."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np
import torch
from torch.nn import functional

from contigtools.networks import files
from contigtools.networks.layers import Array, Floats, Weights
from contigtools.separation.piano import network
from contigtools.separation.piano.features import KeyboardInputs
from contigtools.separation.piano.scoring import PianoModel
from contigtools.training.fitting import TorchOperations, Trainer, indices, quick_precision
from contigtools.training.lines.learning import first_weights
from contigtools.training.piano.batches import HandTargets, PianoSampler
from contigtools.training.piano.corpus import HELD_OUT, KINDS, PianoCollection, read_corpus
from contigtools.training.piano.validation import judge
from contigtools.training.provenance import commit
from contigtools.training.regression import logistic_weights

STEPS = 12_500
LEARNING_RATE = 0.005
HASTE = 2.5  # see `Trainer.run`
HAND_LOSS, SAME_HAND_LOSS, VOICE_LOSS = 3.0, 0.05, 0.5  # the last two are for each pair


def model_file(
    folder: Path, seed: int, steps: int | None, checkpoint: Path, report: Callable[[str], None]
) -> bytes:
    corpus, steps = read_corpus(folder), steps or STEPS
    weights = train(corpus, seed, steps, checkpoint, report)
    weights["confidence"] = calibrated(PianoModel.of(weights), corpus, report)
    data = sorted({kind.files for kind in KINDS})
    return files.to_bytes(
        {network.NAME: weights},
        commit=commit(),
        seed=seed,
        steps=steps,
        data=data,
        held_out=HELD_OUT.pattern,
    )


def train(
    corpus: list[PianoCollection],
    seed: int,
    steps: int,
    checkpoint: Path,
    report: Callable[[str], None],
) -> dict[str, Floats]:
    """The trained weights. A run that was interrupted goes on from `checkpoint`."""
    weights = first_weights(network.SHAPES, seed)
    sampler = PianoSampler(corpus, np.random.default_rng(seed))
    trainer = Trainer(weights, LEARNING_RATE, sampler.random, tables=["places"])
    trainer.run(partial(_batch_loss, TorchOperations(), sampler), steps, checkpoint, report, HASTE)
    return weights


def calibrated(
    model: PianoModel, corpus: list[PianoCollection], report: Callable[[str], None]
) -> Floats:
    """The weights of the confidence, fitted on the held-out composers."""
    judged = {kind.name: judge(model, held_out) for kind, _, held_out in corpus if held_out}
    described = np.concatenate([each.described for each in judged.values()])
    are_right = np.concatenate([each.are_right for each in judged.values()])
    fitted = logistic_weights(described, are_right, np.ones(len(are_right)))
    for name, each in judged.items():
        error = each.calibration_error(fitted)
        report(f"held-out {name}: hands {each.hands:.1%}, calibration error {error:.1%}")
    return fitted


def _batch_loss(ops: TorchOperations, sampler: PianoSampler, weights: Weights, _: float) -> Array:
    arrays, answers = sampler.batch()
    inputs = KeyboardInputs(torch.from_numpy(arrays.notes), *map(indices, arrays[1:]))
    targets = HandTargets(*(torch.from_numpy(array.astype(np.float32)) for array in answers))
    tables = network.tables(ops, weights)
    with quick_precision():
        outputs = network.forward(ops, weights, tables, inputs)

    def loss(logits: Array, truth: Array, known: Array) -> Array:
        return functional.binary_cross_entropy_with_logits(
            logits.float(), truth, known, reduction="sum"
        )

    return (
        HAND_LOSS * loss(outputs.left, targets.left, targets.hand_known)
        + SAME_HAND_LOSS * loss(outputs.same_hand, targets.same_hand, targets.pair_known)
        + VOICE_LOSS * loss(outputs.same_chord, targets.same_chord, targets.pair_known)
        + VOICE_LOSS * loss(outputs.follows, targets.follows, targets.pair_known)
    ) / len(inputs.notes)
