"""Several pieces' files joined into one stream, which `stream` can cut apart again."""

import csv
import io
from collections.abc import Iterable, Sequence

from contigtools.formats.stream import FAILED, SEGMENT
from contigtools.text import printable

SEGMENT_OPENING = SEGMENT + b": "


def tsv_bytes(rows: Iterable[Sequence[str]]) -> bytes:
    text = io.StringIO()
    csv.writer(text, delimiter="\t", lineterminator="\n").writerows(rows)
    return text.getvalue().encode()


def segment(name: str, data: bytes | None) -> bytes:
    """A Humdrum piece under its name; for None, the record of its failure."""
    label = printable(name).encode() + b"\n"
    if data is None:
        return SEGMENT_OPENING + label + FAILED + label
    return data if data.startswith(SEGMENT_OPENING) else SEGMENT_OPENING + label + data


class TsvJoiner:
    """Puts tables under the first one's header, and keeps equal piece names apart."""

    def __init__(self) -> None:
        self._header = b""
        self._uses: dict[str, int] = {}
        self._failed: list[str] = []  # waiting for a header

    def add(self, name: str, data: bytes | None) -> tuple[bytes, list[str]]:
        """What to append for this table (None if it failed), and its columns that do not fit."""
        text, lost = b"", []
        if data is None:
            self._failed.append(printable(name))
        else:
            header, _, body = data.partition(b"\n")
            self._uses[name] = uses = self._uses.get(name, 0) + 1
            if not self._header:
                self._header, text = header, data
            elif header == self._header and uses == 1:
                text = body
            else:
                text, lost = self._refit(data, f"#{uses}" if uses > 1 else "")
        if self._header and self._failed:
            padding = [""] * self._header.count(b"\t")
            text += tsv_bytes([FAILED.decode() + failed, *padding] for failed in self._failed)
            self._failed.clear()
        return text, lost

    def _refit(self, data: bytes, suffix: str) -> tuple[bytes, list[str]]:
        columns = next(csv.reader([self._header.decode()], delimiter="\t"))
        table = csv.DictReader(io.StringIO(data.decode(), newline=""), delimiter="\t")
        text = tsv_bytes(
            [row.get(column, "") + (suffix if column == "piece" else "") for column in columns]
            for row in table
        )
        return text, [column for column in table.fieldnames or () if column not in columns]
