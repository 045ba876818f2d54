"""The --bars option."""

import re
import sys
from typing import Annotated

from typer import Option

from contigtools.errors import InputError

Bars = Annotated[
    str | None, Option("--bars", metavar="RANGE", help="Only these bars: 12, 12-16 or 12-.")
]


def bar_range(text: str) -> tuple[int, int]:
    """The first and the last bar's number."""
    match = re.fullmatch(r"\s*(\d{0,9})\s*(?:([-\N{EN DASH}:])\s*(\d{0,9})\s*)?", text)
    if match and (match[1] or match[3]):
        first = int(match[1] or 0)
        last = int(match[3] or sys.maxsize) if match[2] else first
        if first <= last:
            return first, last
    raise InputError(f"--bars takes a bar or a rising range, as in 12, 12-16 or 12-, not {text!r}")
