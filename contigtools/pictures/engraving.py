"""An engraved score, and where its notes are. Verovio can crash or hang, so it runs apart."""

import re
import subprocess
import sys
from collections.abc import Collection
from pathlib import Path
from typing import NamedTuple

from contigtools.errors import InputError
from contigtools.formats.musicxml.writer import write
from contigtools.piece import Piece

ENGRAVER = [sys.executable, "-P", str(Path(__file__).with_name("engraver.py"))]
TIME_LIMIT = 60  # seconds
MOST_NOTES = 30_000  # more would stall the browser

_ROOT = re.compile(r'<svg viewBox="0 0 (\d+) (\d+)"')
_UNITS = re.compile(r'class="definition-scale"[^>]*viewBox="0 0 (\d+) ')
_MARGIN = re.compile(r'class="page-margin" transform="translate\((\d+)')
_HEAD = re.compile(r'<g id="n(\d+)-[^"]*" class="note"[^>]*>.*?translate\((-?\d+)')


class EngravingError(Exception):
    """Says why there is no score."""


class Engraving(NamedTuple):
    svg: str  # a notehead's id is "n", its note's position in the piece, "-" and more
    width: int
    heads: dict[int, float]  # the left edge of each note's first head, by position


def engrave(score: Piece, positions: Collection[int]) -> Engraving:
    """The bars of a notated piece that hold the notes at `positions`."""
    if len(positions) > MOST_NOTES:
        raise EngravingError(f"it would have over {MOST_NOTES:,} notes; choose some with --bars")
    try:
        musicxml = write(score, ids=True)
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
    return _measured(child.stdout.decode(errors="replace"))


def _measures(musicxml: bytes, positions: Collection[int]) -> list[str]:
    """The first and the last measure in which one of the notes starts."""
    starts: dict[int, int] = {}
    for part in musicxml.split(b"<part "):
        for number, measure in enumerate(part.split(b"<measure ")):
            for position in re.findall(rb'<note [^>]*id="n(\d+)-', measure):
                starts.setdefault(int(position), number)
    numbers = [starts[position] for position in positions]
    return [str(min(numbers)), str(max(numbers))]


def _measured(svg: str) -> Engraving:
    root, units, margin = _ROOT.match(svg), _UNITS.search(svg), _MARGIN.search(svg)
    lefts = _HEAD.findall(svg)
    if not (root and units and margin and lefts):
        raise EngravingError("the engraver drew no notes")
    width, height = map(int, root.groups())
    scale = width / int(units[1])
    heads = {int(position): (int(x) + int(margin[1])) * scale for position, x in reversed(lefts)}
    sized = f'<svg width="{width}" height="{height}" aria-hidden="true"{svg.removeprefix("<svg")}'
    return Engraving(sized, width, heads)
