"""Fit a network's weights with PyTorch."""

from __future__ import annotations

from collections.abc import Callable, Container
from contextlib import AbstractContextManager
from pathlib import Path
from typing import Any

import numpy as np
import torch
from numpy.random import Generator
from torch.nn import functional

from contigtools.networks.layers import Array, Floats, Operations, Shapes, Weights
from contigtools.streams.saving import replacing
from contigtools.training.muon import Muon

WARM_UP_STEPS = 100
CHECKPOINT_STEPS = 500
NARROWEST_MATRIX = 24
MASK_LENGTH = 2**22
# Half precision doubles the speed where the processor has it. Tables stay in full precision,
# since their gradients are sums of thousands of terms.
HAS_HALF = torch.backends.mkldnn.is_available() and torch.ops.mkldnn._is_mkldnn_bf16_supported()
PRECISION = torch.bfloat16 if HAS_HALF else torch.float32


class TorchOperations(Operations):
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


def quick_precision() -> AbstractContextManager[Any]:
    """For a network's forward pass."""
    context: AbstractContextManager[Any] = torch.autocast("cpu", torch.bfloat16, enabled=HAS_HALF)
    return context


def indices(array: Any) -> Array:
    return torch.from_numpy(array.astype(np.int64))


def initial_weights(shapes: Shapes, random: Generator) -> dict[str, Floats]:
    weights = {}
    for name, shape in shapes.items():
        scale = shape[0] ** -0.5 if len(shape) < 3 else 0.7
        if name.endswith(("attended", "contract", "heads")):
            scale /= 4
        weights[name] = random.normal(0, scale, shape).astype(np.float32)
    return weights


class Trainer:
    """Muon for the layers' matrices and AdamW for the rest. It changes `weights` in place.

    `tables` names the weights whose rows are looked up, and which are therefore no matrices.
    `random` is the source of the batches: a checkpoint holds its state.
    """

    def __init__(
        self,
        weights: dict[str, Floats],
        learning_rate: float,
        random: Generator,
        tables: Container[str] = (),
    ) -> None:
        torch.set_num_threads(1)
        torch.set_flush_denormal(True)
        self.tensors = {n: torch.from_numpy(array).requires_grad_() for n, array in weights.items()}
        matrices: list[Array] = []
        others: list[Array] = []
        for name, tensor in self.tensors.items():
            is_wide = tensor.ndim == 2 and min(tensor.shape) >= NARROWEST_MATRIX
            (matrices if is_wide and name not in tables else others).append(tensor)
        self.learning_rate, self.random, self.step = learning_rate, random, 0
        self.optimisers: list[Any] = [
            Muon(matrices, weight_decay=0.07),
            torch.optim.AdamW(others, betas=(0.9, 0.98), weight_decay=0.02, fused=True),
        ]

    def run(
        self,
        loss_of: Callable[[Weights, float], Array],
        steps: int,
        checkpoint: Path,
        report: Callable[[str], None],
        haste: float = 1.4,
    ) -> None:
        """Take that many steps in all, going on from the checkpoint if there is one.

        `loss_of` draws a batch and gives its loss, from the tensors and the share of steps taken.
        The learning rate falls to nothing over the last 1 / `haste` of the steps.
        """
        if checkpoint.exists():
            self._restore(checkpoint)
        losses = []
        while self.step < steps:
            share = min(1, (self.step + 1) / WARM_UP_STEPS, haste * (1 - self.step / steps))
            loss = loss_of(self.tensors, self.step / steps)
            loss.backward()
            torch.nn.utils.clip_grad_norm_(self.tensors.values(), 1.0)
            for optimiser in self.optimisers:
                optimiser.param_groups[0]["lr"] = share * self.learning_rate
                optimiser.step()
                optimiser.zero_grad()
            self.step += 1
            losses.append(loss.item())
            if self.step % CHECKPOINT_STEPS == 0:
                self._save(checkpoint)
                report(f"step {self.step} of {steps}, loss {np.mean(losses):.3f}")
                losses = []

    def _save(self, path: Path) -> None:
        states = [optimiser.state_dict() for optimiser in self.optimisers]
        with replacing(path) as file:
            torch.save([self.step, self.tensors, states, self.random.bit_generator.state], file)

    def _restore(self, path: Path) -> None:
        self.step, tensors, states, self.random.bit_generator.state = torch.load(path)
        for name, tensor in self.tensors.items():
            tensor.data.copy_(tensors[name].data)
        for optimiser, state in zip(self.optimisers, states, strict=True):
            optimiser.load_state_dict(state)
