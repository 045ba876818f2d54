"""Fit the network's weights with PyTorch."""

from __future__ import annotations

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
import torch
from numpy.random import Generator
from torch.nn import functional

from contigtools.policies.neural import network
from contigtools.policies.neural.features import CANDIDATES, MAX_RANKS, Floats, Inputs
from contigtools.policies.neural.network import Array, Outputs
from contigtools.training.batches import UNKNOWN, Sampler, Targets

RANK_LOSS = 0.7
WARM_UP_STEPS = 100
EARLY_SHARE = 0.875  # of the steps; see `batches.Shares`
MASK_LENGTH = 2**22
# Half precision doubles the speed where the processor has it. Tables stay in full precision,
# since their gradients are sums of thousands of terms.
HAS_HALF = torch.backends.mkldnn.is_available() and torch.ops.mkldnn._is_mkldnn_bf16_supported()
PRECISION = torch.bfloat16 if HAS_HALF else torch.float32


class TorchOperations(network.Operations):
    def __init__(self, dropout: float = 0, random: Generator | None = None) -> None:
        """Dropout cuts its masks from one long one, which is faster than drawing each anew."""
        self.random = random if dropout else None
        kept = np.random.default_rng(0).random(MASK_LENGTH) >= dropout
        self.masks = torch.from_numpy(kept / (1 - dropout)).to(PRECISION)

    def drop_out(self, values: Array) -> Array:
        if self.random is None:
            return values
        start = int(self.random.integers(MASK_LENGTH - values.numel()))
        return values * self.masks[start : start + values.numel()].view(values.shape)

    def join(self, arrays: list[Array], axis: int) -> Array:
        return torch.cat(arrays, axis)

    def rows(self, table: Array, indices: Array) -> Array:
        return table.index_select(0, indices.reshape(-1)).to(PRECISION).view(*indices.shape, -1)

    def sum_of_rows(self, table: Array, indices: Array) -> Array:
        return functional.embedding_bag(indices, table, mode="sum")

    def relu(self, values: Array) -> Array:
        return functional.relu(values)

    def normalise(self, values: Array, scale: float = 1.0) -> Array:
        power = (values * values).mean(1, keepdim=True)
        return values * (scale * (power + 1e-6).rsqrt())

    def columns(self, table: Array, indices: Array) -> Array:
        gathered = table.contiguous().gather(1, indices.reshape(1, -1).expand(len(table), -1))
        return gathered.to(PRECISION).view(-1, *indices.shape)

    def add(self, total: Array, more: Array) -> Array:
        return total + more

    def widen(self, blocks: Array) -> Array:
        blocks = blocks.contiguous()
        return torch.cat([blocks.roll(1, 1), blocks, blocks.roll(-1, 1)], 2)

    def attend(self, queries: Array, keys: Array, values: Array, bias: Array) -> Array:
        return (queries @ keys.swapaxes(2, 3) + bias).softmax(-1) @ values


def initial_weights(shapes: dict[str, tuple[int, ...]], seed: int) -> dict[str, Floats]:
    random = np.random.default_rng(seed)
    weights = {}
    for name, shape in shapes.items():
        scale = shape[0] ** -0.5 if len(shape) < 3 else 0.7
        if name.endswith(("attended", "contract", "heads")):
            scale /= 4
        weights[name] = random.normal(0, scale, shape).astype(np.float32)
    nearness = np.linspace(-2, 2, weights["intervals"].shape[1])[:, None]
    waves = np.sin(
        nearness * random.normal(0, 2, network.PAIR_WIDTH) + np.arange(network.PAIR_WIDTH)
    )
    weights["intervals"] = (0.2 * weights["intervals"] + waves).astype(np.float32)
    return weights


class Trainer:
    """Muon for the layers' matrices and AdamW for the rest. It changes `weights` in place."""

    def __init__(self, weights: dict[str, Floats], learning_rate: float, sampler: Sampler) -> None:
        used = network.shapes(len(weights["heads"]), network.count_layers(weights))
        self.tensors = {name: torch.from_numpy(weights[name]).requires_grad_() for name in used}
        is_matrix = {
            name: len(shape) == 2 and min(shape) >= network.LINK_WIDTH and name != "places"
            for name, shape in used.items()
        }
        matrices = [self.tensors[name] for name in used if is_matrix[name]]
        others = [self.tensors[name] for name in used if not is_matrix[name]]
        self.learning_rate, self.sampler, self.step = learning_rate, sampler, 0
        self.optimisers: list[Any] = [
            torch.optim.Muon(matrices, weight_decay=0.07, adjust_lr_fn="match_rms_adamw"),
            torch.optim.AdamW(others, betas=(0.9, 0.98), weight_decay=0.02, fused=True),
        ]

    def save(self, path: Path) -> None:
        states = [optimiser.state_dict() for optimiser in self.optimisers]
        random = self.sampler.random.bit_generator.state
        torch.save([self.step, self.tensors, states, random], path.with_suffix(".part"))
        path.with_suffix(".part").replace(path)

    def restore(self, path: Path) -> None:
        self.step, tensors, states, self.sampler.random.bit_generator.state = torch.load(path)
        for name, tensor in self.tensors.items():
            tensor.data.copy_(tensors[name].data)
        for optimiser, state in zip(self.optimisers, states, strict=True):
            optimiser.load_state_dict(state)

    def run(self, steps: int, dropout: float) -> Iterator[float]:
        """Go on until that many steps are taken, yielding each one's loss."""
        ops = TorchOperations(dropout, self.sampler.random)
        for step in range(self.step, steps):
            share = min(1, (step + 1) / WARM_UP_STEPS, 1.4 * (1 - step / steps))
            arrays, answers = self.sampler.batch(is_late=step >= EARLY_SHARE * steps)
            inputs = tensors(arrays)
            tables = network.tables(ops, self.tensors)
            with torch.autocast("cpu", torch.bfloat16, enabled=HAS_HALF):
                outputs = network.forward(ops, self.tensors, tables, inputs)
            outputs = Outputs(*(logits.float() for logits in outputs))
            loss = _loss(outputs, inputs, Targets(*map(_indices, answers)))
            loss.backward()
            torch.nn.utils.clip_grad_norm_(self.tensors.values(), 1.0)
            for optimiser in self.optimisers:
                optimiser.param_groups[0]["lr"] = share * self.learning_rate
                optimiser.step()
                optimiser.zero_grad()
            self.step += 1
            yield loss.item()


def tensors(arrays: Inputs) -> Inputs:
    return Inputs(torch.from_numpy(arrays.notes), *map(_indices, arrays[1:]))


def _indices(array: Any) -> Array:
    return torch.from_numpy(array.astype(np.int64))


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
