"""Find the scores in a tree of folders."""

import os
from collections.abc import Callable, Iterator
from pathlib import Path

from contigtools.streams.saving import ENDINGS

SCORE_ENDINGS = {".mei", ".abc", ".kar", ".rmi", ".csv"}.union(
    *(ENDINGS[format] for format in ("kern", "table", "tsv", "musicxml", "mxl", "midi"))
)


def _refuse(error: OSError) -> None:
    raise error


def scores_under(
    root: Path, skipped: Path | None = None, unreadable: Callable[[OSError], None] = _refuse
) -> Iterator[Path]:
    """The scores' paths within `root`, sorted. Hidden files and `skipped` are passed over."""
    skipped = skipped and skipped.resolve()
    for folder, folders, files in os.walk(root, onerror=unreadable, followlinks=True):
        above = [(root / each).resolve() for each in Path(folder, "_").relative_to(root).parents]
        targets = {name: Path(folder, name).resolve() for name in folders if name[0] != "."}
        folders[:] = sorted(
            name
            for name, target in targets.items()
            if not (skipped and target.is_relative_to(skipped))
            and not any(each.is_relative_to(target) for each in above)  # a link that loops
        )
        for name in sorted(files):
            if name[0] != "." and Path(name).suffix.lower() in SCORE_ENDINGS:
                yield Path(folder, name).relative_to(root)
