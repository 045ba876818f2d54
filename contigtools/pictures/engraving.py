"""An engraved score, and where its notes are. Verovio can crash or hang, so it runs apart."""

import json
import re
import subprocess
import sys
from collections.abc import Collection
from pathlib import Path
from typing import NamedTuple

from contigtools.errors import InputError
from contigtools.formats.musicxml.writer import write
from contigtools.music.piece import Piece
from contigtools.music.report import Report
from contigtools.music.voices import Separation
from contigtools.notation.staves import lay_out

ENGRAVER = [sys.executable, "-P", str(Path(__file__).with_name("verovio_filter.py"))]
TIME_LIMIT = 60  # seconds
MOST_NOTES = 30_000  # more would stall the browser

_FRAME = re.compile(
    r'<svg viewBox="0 0 (\d+) (\d+)"[^>]* id="(\w+)"'
    r'.*?"definition-scale"[^>]*viewBox="0 0 (\d+) '
    r'.*?"page-margin" transform="translate\((\d+)',
    re.DOTALL,
)
# A head is a glyph or, for a long, a polygon.
_HEAD = re.compile(
    r'id="n(\d+)-\d+" class="note"[^>]*><g class="notehead"[^>]*>'
    r'<[^>]*(?:translate\(|points=")(-?\d+)'
)


class EngravingError(Exception):
    """Says why there is no score."""


class Engraving(NamedTuple):
    svg: str  # systems to stand side by side; head k of the note at position i has the id "ni-k"
    width: int
    heads: dict[int, float]  # the left edge of each note's first head, by position
    report: Report


def engrave(score: Piece, separation: Separation, positions: Collection[int]) -> Engraving:
    """The bars of a notated piece that hold the notes at `positions`."""
    if len(positions) > MOST_NOTES:
        raise EngravingError(f"it would have over {MOST_NOTES:,} notes; choose some with --bars")
    try:
        musicxml, report = write(lay_out(score, separation), ids=True)
        measures = _measures(musicxml, positions) if len(positions) < len(score.notes) else []
        child = subprocess.run(
            [*ENGRAVER, *measures], input=musicxml, capture_output=True, timeout=TIME_LIMIT
        )
    except subprocess.TimeoutExpired:
        raise EngravingError(f"the engraver took more than {TIME_LIMIT} seconds") from None
    except (InputError, OSError) as error:
        raise EngravingError(str(error)) from None
    if child.returncode < 0:
        raise EngravingError(f"the engraver crashed (signal {-child.returncode})")
    if child.returncode:
        cause = child.stderr.decode(errors="replace").strip().rpartition("\n")[2]
        raise EngravingError(f"the engraver failed ({cause or child.returncode})")
    return _side_by_side(child.stdout, report)


def _measures(musicxml: bytes, positions: Collection[int]) -> list[str]:
    """The first and the last measure in which one of the notes starts."""
    starts: dict[int, int] = {}
    for part in musicxml.split(b"<part "):
        for number, measure in enumerate(part.split(b"<measure ")):
            for position in re.findall(rb'<note [^>]*id="n(\d+)-', measure):
                starts.setdefault(int(position), number)
    numbers = [starts[position] for position in positions]
    return [str(min(numbers)), str(max(numbers))]


def _side_by_side(output: bytes, report: Report) -> Engraving:
    try:
        pages = json.loads(output)
    except ValueError:
        pages = []
    sized, left = [], 0
    heads: dict[int, float] = {}
    for number, page in enumerate(pages):
        frame = _FRAME.match(page)
        if not frame:
            raise EngravingError("the engraver's output has an unknown form")
        width, height, units, margin = map(int, frame.group(1, 2, 4, 5))
        for position, x in _HEAD.findall(page):
            heads.setdefault(int(position), left + (int(x) + margin) * width / units)
        # All pages come with one id, which also ends their glyphs' ids: make each its own.
        rest = page.removeprefix("<svg").replace(frame[3], f"{frame[3]}p{number}")
        sized.append(f'<svg width="{width}" height="{height}"{rest}')
        left += width
    if not heads:
        raise EngravingError("the engraver drew no notes")
    return Engraving("".join(sized), left, heads, report)
