"""The folder that `--split` fills."""

import os
from collections import Counter
from collections.abc import Iterable
from pathlib import Path

from contigtools.errors import InputError
from contigtools.formats import PartFiles
from contigtools.streams.saving import save


def names_a_folder(path: str | None) -> bool:
    return bool(path and path != "-" and (os.path.isdir(path) or not os.path.basename(path)))


class PartNames:
    """Pieces of one name are told apart by a number."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._stems: Counter[str] = Counter()

    def of(self, parts: PartFiles) -> dict[Path, bytes]:
        self._stems[parts.stem.casefold()] += 1
        count = self._stems[parts.stem.casefold()]
        stem = parts.stem + f"~{count}" * (count > 1)
        return {self._folder / f"{stem}-{name}": data for name, data in parts.files.items()}


class PartFolder:
    """No source is written over."""

    def __init__(self, path: str | os.PathLike[str], sources: Iterable[str]) -> None:
        self._path = Path(path)
        self._names = PartNames(self._path)
        self._sources = {_identity(source) for source in sources if os.path.exists(source)}

    def add(self, parts: PartFiles) -> list[Path]:
        files = self._names.of(parts)
        for path in files:
            if path.exists() and _identity(path) in self._sources:
                raise InputError("a source, so it is not replaced by a part", file=str(path))
        self._path.mkdir(parents=True, exist_ok=True)
        for path, data in files.items():
            save(path, data)
        return list(files)


def _identity(path: str | Path) -> tuple[int, int]:
    status = os.stat(path)
    return status.st_dev, status.st_ino
