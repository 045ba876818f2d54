"""Several pieces' files joined into one stream, which `stream` can cut apart again."""

import csv
import io

from contigtools.errors import InputError
from contigtools.formats.tsv.sheet import tsv_bytes
from contigtools.music.text import printable
from contigtools.streams.cutting import FAILED, SEGMENT

HUMDRUM = ("kern", "table")

_OPENING = SEGMENT + b": "


def check_holds_several(format: str, file: str = "") -> None:
    if format not in (*HUMDRUM, "tsv", "terminal"):
        raise InputError(f"{format} output holds one piece, and the input has several", file=file)


class Joiner:
    """Humdrum pieces get SEGMENT lines if there are several; tables go under the first header."""

    def __init__(self, format: str) -> None:
        self._format = format
        self._opened = b""  # what is already out of the next SEGMENT line
        self._header = b""
        self._uses: dict[str, int] = {}
        self._failed: list[str] = []  # waiting for a header

    def add(self, name: str, data: bytes | None, last: bool, notices: list[str]) -> bytes:
        """What to write for this piece's file, which is None if the piece failed."""
        if self._format == "tsv":
            return self._add_table(name, data, notices)
        if self._format not in HUMDRUM or (last and not self._opened):
            return data or b""
        label = printable(name).encode() + b"\n"
        data = FAILED + label if data is None else data
        if not data.startswith(_OPENING):
            data = _OPENING + label + data
        return data.removeprefix(self._opened)

    def announce_next(self) -> bytes:
        """The start of the next piece, to be written before that piece is ready.

        It tells a reader that the piece so far is whole and, if the writer dies, that the stream
        is not.
        """
        self._opened = _OPENING if self._format in HUMDRUM else b""
        return self._opened

    def _add_table(self, name: str, data: bytes | None, notices: list[str]) -> bytes:
        text = b""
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
                text = self._refit(data, f"#{uses}" if uses > 1 else "", notices)
        if self._header and self._failed:
            padding = [""] * self._header.count(b"\t")
            text += tsv_bytes([FAILED.decode() + failed, *padding] for failed in self._failed)
            self._failed.clear()
        return text

    def _refit(self, data: bytes, suffix: str, notices: list[str]) -> bytes:
        """A table's rows in the header's columns, with a suffix to keep equal names apart."""
        columns = next(csv.reader([self._header.decode()], delimiter="\t"))
        table = csv.DictReader(io.StringIO(data.decode(), newline=""), delimiter="\t")
        if lost := [column for column in table.fieldnames or () if column not in columns]:
            notices.append(f"left out: columns that the first piece lacks ({', '.join(lost)})")
        return tsv_bytes(
            [row.get(column, "") + (suffix if column == "piece" else "") for column in columns]
            for row in table
        )
