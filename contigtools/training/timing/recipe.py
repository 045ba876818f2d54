"""From the corpus folder to the tracker's model file."""

from __future__ import annotations

from collections.abc import Callable
from pathlib import Path

from contigtools.networks import files
from contigtools.timing.tracker.network import NAME
from contigtools.training.provenance import commit
from contigtools.training.timing import learning
from contigtools.training.timing.corpus import HELD_OUT, PERFORMANCES, SCORES, read_corpus


def model_file(
    folder: Path, seed: int, steps: int | None, checkpoint: Path, report: Callable[[str], None]
) -> bytes:
    weights = learning.train(read_corpus(folder), seed, steps, checkpoint, report)
    data = [PERFORMANCES, *SCORES]
    return files.to_bytes(
        {NAME: weights},
        commit=commit(),
        seed=seed,
        steps=steps,
        data=data,
        held_out=HELD_OUT.pattern,
    )
