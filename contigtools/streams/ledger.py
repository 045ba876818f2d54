"""A folder of results, in which only files that were recorded as written there are replaced."""

import hashlib
import json
import os
from collections.abc import Set
from contextlib import suppress
from pathlib import Path
from stat import S_ISREG
from typing import Any, NamedTuple

from contigtools.errors import InputError
from contigtools.streams.saving import is_read_only, save

RECORDS = ".contigtools"  # a file for each result, so an interrupt loses nothing


class Ledger(NamedTuple):
    """Its methods take paths within `folder`."""

    folder: Path
    sources: Set[str]  # the real paths of the files that are being read

    def create(self) -> None:
        self._check_no_link(Path(RECORDS))
        (self.folder / RECORDS).mkdir(parents=True, exist_ok=True)

    def recall(self, name: Path) -> dict[str, Any]:
        """What was noted when the file was written; nothing if it is gone. Refuses any other."""
        digest, record = self._claim(name), self.record(name)
        return record if digest and digest == record["digests"][0] else {}

    def write(self, name: Path, data: bytes, **notes: object) -> None:
        """The record comes first, and allows both contents, so an interrupt disowns no file."""
        earlier = self._claim(name)
        self._check_writable(name)
        (self.folder / name).parent.mkdir(parents=True, exist_ok=True)
        digest = hashlib.sha256(data).hexdigest()
        self.note(name, digests=[digest, earlier], **notes)
        save(self.folder / name, data)
        if earlier:
            self.note(name, digests=[digest], **notes)

    def remove(self, name: Path) -> None:
        if self._claim(name):
            self._check_writable(name)
            (self.folder / name).unlink()
        self.record_path(name).unlink(missing_ok=True)

    def note(self, name: Path, **record: object) -> None:
        self._check_no_link(self.record_path(name).relative_to(self.folder))
        save(self.record_path(name), json.dumps(record).encode())

    def record(self, name: Path) -> dict[str, Any]:
        """Empty if there is none, or it is damaged."""
        with suppress(OSError, ValueError, TypeError):
            return dict(json.loads(self.record_path(name).read_bytes()))
        return {}

    def record_path(self, name: Path) -> Path:
        return self.folder / RECORDS / hashlib.sha256(bytes(name)).hexdigest()

    def _claim(self, name: Path) -> str:
        """The file's digest, which is empty if there is no file."""
        path = self.folder / name
        self._check_no_link(name)
        for step in name.parents[:-1]:
            if (self.folder / step).is_file():
                raise _in_the_way(step, "it is not a folder")
        try:
            is_regular = S_ISREG(path.stat().st_mode)
        except FileNotFoundError:
            return ""
        if os.path.realpath(path) in self.sources:
            raise _in_the_way(name, "it is one of the scores")
        digests = self.record(name).get("digests")
        if not (digests and is_regular):
            raise _in_the_way(name, "batch has no record of writing it")
        if (digest := digest_of(path)) not in digests:
            raise _in_the_way(name, "it has changed since batch wrote it")
        return digest

    def _check_writable(self, name: Path) -> None:
        if is_read_only(self.folder / name):
            raise _in_the_way(name, "it is read-only")

    def _check_no_link(self, name: Path) -> None:
        for step in name, *name.parents[:-1]:
            if (self.folder / step).is_symlink():
                raise _in_the_way(step, "it is a link")


def digest_of(path: Path) -> str:
    with open(path, "rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def _in_the_way(name: Path, cause: str) -> InputError:
    return InputError(f"OUT/{name.as_posix()} is in the way, and left as it is: {cause}")
