"""Several pieces' files joined into one stream, which `cutting` can take apart again."""

from collections.abc import Iterator

from contigtools.errors import InputError
from contigtools.music.text import encoded, harmless
from contigtools.streams.cutting import FAILED, SEGMENT
from contigtools.streams.tables import JoinedTables

HUMDRUM = ("kern", "table")

_OPENING = SEGMENT + b": "


def check_holds_several(format: str, file: str = "") -> None:
    if format not in (*HUMDRUM, "tsv", "terminal"):
        raise InputError(f"{format} output holds one piece, and the input has several", file=file)


class Joiner:
    """Humdrum pieces get SEGMENT lines if there are several; tables go under one header."""

    def __init__(self, format: str) -> None:
        self._format = format
        self._is_first = True
        self._tables: JoinedTables | None = None

    def add(self, name: str, data: bytes | None, last: bool) -> Iterator[bytes]:
        """What to write for this piece's file, which is None if the piece failed.

        Humdrum ends with the start of the next piece. That tells a reader that the piece so far
        is whole and, if the writer dies, that the stream is not.
        """
        is_first, self._is_first = self._is_first, False
        if (is_first and last) or self._format not in (*HUMDRUM, "tsv"):
            yield data or b""
        elif self._format == "tsv":
            self._tables = self._tables or JoinedTables()
            self._tables.add(harmless(name), data)
            if last:
                yield from self._tables.joined()
        else:
            label = encoded(harmless(name)) + b"\n"
            data = FAILED + label if data is None else data
            rest = data[len(_OPENING) :] if data.startswith(_OPENING) else label + data
            yield _OPENING * is_first + rest + _OPENING * (not last)
