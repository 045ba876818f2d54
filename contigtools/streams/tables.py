"""Several pieces' TSV under one header, which has the columns of them all."""

import csv
import io
import marshal
from collections import Counter
from collections.abc import Iterator

from contigtools.formats.tsv.sheet import tsv_bytes
from contigtools.music.text import decoded
from contigtools.streams.cutting import FAILED

# A piece without groups is one group. An empty cell would say that its parts were passed through.
_MISSING = {"voice_group": "1"}


class JoinedTables:
    """The header is known only after the last piece, so the rows wait in a temporary file."""

    def __init__(self) -> None:
        from tempfile import SpooledTemporaryFile

        self._waiting = SpooledTemporaryFile(2**24)  # noqa: SIM115 - `joined` closes it
        self._count = 0
        self._columns: dict[str, None] = {}
        self._uses: Counter[str] = Counter()

    def add(self, name: str, data: bytes | None) -> None:
        """`data` is None for a piece that failed."""
        label = name
        if data is not None:
            self._columns |= dict.fromkeys(_rows(data).fieldnames or ())
            while self._uses[label]:  # equal names would make one piece
                self._uses[name] += 1
                label = f"{name}#{self._uses[name]}"
            self._uses[label] = 1
        self._waiting.write(marshal.dumps((name, label[len(name) :], data)))
        self._count += 1

    def joined(self) -> Iterator[bytes]:
        """Nothing if every piece failed."""
        with self._waiting as waiting:
            if not self._columns:
                return
            yield (header := tsv_bytes([list(self._columns)]))
            waiting.seek(0)
            for _ in range(self._count):
                name, suffix, data = marshal.load(waiting)
                if data is None:
                    yield tsv_bytes([[decoded(FAILED) + name, *[""] * (len(self._columns) - 1)]])
                elif data.startswith(header) and not suffix:
                    yield data[len(header) :]
                else:
                    rows = ({**_MISSING, **r, "piece": r["piece"] + suffix} for r in _rows(data))
                    yield tsv_bytes([row.get(key, "") for key in self._columns] for row in rows)


def _rows(data: bytes) -> "csv.DictReader[str]":
    return csv.DictReader(io.StringIO(decoded(data), newline=""), delimiter="\t")
