"""Where the network starts from, and the loss that it learns by."""

from __future__ import annotations

from collections.abc import Callable

import numpy as np
import torch
from torch.nn import functional

from contigtools.networks.layers import Array, Floats, Shapes, Weights
from contigtools.separation.neural import network
from contigtools.separation.neural.features import CANDIDATES, MAX_RANKS, Inputs
from contigtools.separation.neural.network import Outputs
from contigtools.training.fitting import TorchOperations, indices, initial_weights, quick_precision
from contigtools.training.lines.batches import UNKNOWN, Sampler, Targets

RANK_LOSS = 0.7
EARLY_SHARE = 0.875  # of the steps; see `batches.Shares`
LONG_RUN = 4000  # steps from which it pays to compile, which needs a C++ compiler


def first_weights(shapes: Shapes, seed: int) -> dict[str, Floats]:
    """Random, but alike for neighbouring intervals."""
    random = np.random.default_rng(seed)
    weights = initial_weights(shapes, random)
    nearness = np.linspace(-2, 2, weights["intervals"].shape[1])[:, None]
    waves = np.sin(
        nearness * random.normal(0, 2, network.PAIR_WIDTH) + np.arange(network.PAIR_WIDTH)
    )
    weights["intervals"] = (0.2 * weights["intervals"] + waves).astype(np.float32)
    return weights


def deepened(weights: Weights, layers: int, seed: int) -> dict[str, Floats]:
    """A copy of a network, with further layers that change nothing yet."""
    fresh = first_weights(network.shapes(len(weights["heads"]), layers), seed)
    return {
        name: np.array(weights.get(name, array * (not name.endswith(("attended", "contract")))))
        for name, array in fresh.items()
    }


def outputs_of(ops: TorchOperations, weights: Weights, inputs: Inputs) -> Outputs:
    tables = network.tables(ops, weights)
    with quick_precision():
        outputs = network.forward(ops, weights, tables, inputs)
    return Outputs(*(logits.float() for logits in outputs))


def loss_for(sampler: Sampler, steps: int) -> Callable[[Weights, float], Array]:
    """For a `Trainer` that takes so many steps."""
    ops = TorchOperations()
    forward = torch.compile(outputs_of, dynamic=False) if steps >= LONG_RUN else outputs_of

    def batch_loss(weights: Weights, progress: float) -> Array:
        arrays, answers = sampler.batch(is_late=progress >= EARLY_SHARE)
        inputs = tensors(arrays)
        return _loss(forward(ops, weights, inputs), inputs, Targets(*map(indices, answers)))

    return batch_loss


def tensors(arrays: Inputs) -> Inputs:
    return Inputs(torch.from_numpy(arrays.notes), *map(indices, arrays[1:]))


def _loss(outputs: Outputs, inputs: Inputs, targets: Targets) -> Array:
    """Cross-entropy of each note's successor, predecessor, rank and shared notehead."""
    onward = torch.cat([outputs.links, outputs.no_successor[:, None]], 1)
    successor = functional.cross_entropy(onward, targets.successors)

    odds = outputs.links.clamp(-60, 60).exp().reshape(-1)
    incoming = outputs.no_predecessor.exp().index_add(0, inputs.candidates.reshape(-1), odds)
    rows = torch.nonzero((targets.successors >= 0) & (targets.successors < CANDIDATES))[:, 0]
    link = rows, targets.successors[rows]
    true_logits = outputs.no_predecessor.index_put((inputs.candidates[link],), outputs.links[link])
    predecessor = (incoming.log() - true_logits)[targets.predecessor_known > 0].mean()

    beyond = torch.arange(MAX_RANKS) >= targets.rank_counts[:, None]
    rank = functional.cross_entropy(outputs.ranks.masked_fill(beyond, -1e4), targets.ranks)

    known = targets.shared != UNKNOWN
    shared = functional.binary_cross_entropy_with_logits(
        outputs.shared[known], targets.shared[known].float(), reduction="sum"
    )
    return successor + predecessor + RANK_LOSS * rank + 3 * shared / len(known)
