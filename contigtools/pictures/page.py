"""One self-contained web page: the engraved score above the piano roll, to hear and to correct."""

from __future__ import annotations

import json
import re
import shlex
from base64 import b64encode
from collections import Counter
from collections.abc import Callable
from dataclasses import replace
from hashlib import sha256
from html import escape
from importlib.resources import files
from itertools import accumulate
from pathlib import PurePath
from string import Template
from typing import Any

from contigtools.formats import Output, table
from contigtools.formats.tsv.cells import pin_cells
from contigtools.music import meter
from contigtools.music.piece import Part, Piece
from contigtools.music.rhythm import quarters_of
from contigtools.music.text import decoded, printable
from contigtools.music.voices import Separation
from contigtools.notation.palette import voice_color
from contigtools.pictures import labels, svg
from contigtools.pictures.engraving import Engraving, EngravingError, engrave
from contigtools.pictures.roll import Roll, Stroke, short_step
from contigtools.separation.policy import DEFAULT_POLICY, names_a_model
from contigtools.timing.interpolation import through

_SCRIPTS = ("elements", "music", "player", "clefs", "sheet", "overview", "page")
_SHORT_STEP = 16  # the width of a quick note when there is no score to follow
_LEAD_IN = 10  # room for grace notes
_END_MARGIN = 40
_GRACE_SECONDS = 0.06
_WRITTEN_VELOCITY = 80

Place = Callable[[float], float]


def write(roll: Roll, *, contigs: bool = False, order: bool = False, links: bool = True) -> Output:
    """The options say what is shown at first. If engraving fails, the report says so."""
    message = score = ""
    try:
        starting = [stroke for stroke in roll.strokes if stroke.start >= roll.start]
        positions = {stroke.position for stroke in starting or roll.strokes}
        engraving = engrave(roll.score, roll.separation, positions)
        x = _under_the_noteheads(roll, engraving)
        score, width, report = engraving.svg, engraving.width, engraving.report
    except EngravingError as error:
        message = f"the score is not shown: {error}"
        report = roll.score.report.plus(None, message)
        x = svg.scaled(roll.start, _SHORT_STEP / short_step(roll), 2 * svg.AXIS_WIDTH)
        width = round(x(roll.end)) + _END_MARGIN

    system = svg.System(roll, x, svg.pitch_range(roll), contigs=True, order=order)
    opening = f'<svg height="{system.height}" {svg.FONT} fill="{labels.GREY}" aria-hidden="true"'

    def picture(width: int, shapes: str) -> str:
        return f'{opening} width="{width}" viewBox="0 0 {width} {system.height}">{shapes}</svg>'

    shapes = "\n".join(system.shapes(links=True))
    left = round(x(roll.start)) - _LEAD_IN  # a note held from before the chosen bars is cut here
    frame = f'x="{left}" width="{width}" viewBox="{left} 0 {width} {system.height}"'
    lines, column, rows = _pin_table(roll.piece, roll.separation)
    notes = _notes(roll, x, rows)
    used = {stroke.line for stroke in roll.strokes}
    voices = _voice_count(roll)
    file_name = _file_name(roll.piece)
    data = {
        "kind": roll.kind,
        "voices": voices,
        "colors": {line: voice_color(line) for line in sorted({*used, *range(1, voices + 1)})},
        "legend": labels.legend(roll),
        "showContigs": contigs or order or roll.kind == "fragment",
        "showLinks": links,
        "endX": round(x(roll.end), 1),
        "fields": list(notes[0]),
        "notes": [list(note.values()) for note in notes],
        "table": lines,
        "pinColumn": column,
        "fileName": file_name,
    }
    script = "\n".join(_asset(f"{name}.js") for name in _SCRIPTS)
    composer = next((text for key, text in roll.piece.references if key == "COM"), "")
    texts = {
        "kind": roll.kind,
        "title": roll.title,
        "caption": " · ".join(filter(None, [composer, labels.caption(roll)])),
        "message": message[:1].upper() + message[1:],
        "command": _command(roll, voices, file_name),
    }
    page = Template(_asset("page.html")).substitute(
        {name: escape(printable(text)) for name, text in texts.items()},
        style=_asset("page.css"),
        script=script,
        script_hash="sha256-" + b64encode(sha256(script.encode()).digest()).decode(),
        score=score,
        axis=picture(svg.AXIS_WIDTH, system.axis()),
        roll=picture(width, f"<svg {frame}>{shapes}</svg>"),
        data=json.dumps(data, separators=(",", ":")).replace("<", "\\u003c"),
    )
    return Output(page.encode(), report)


def _asset(name: str) -> str:
    return (files(__package__) / "assets" / name).read_text("utf-8")


def _under_the_noteheads(roll: Roll, engraving: Engraving) -> Place:
    """Stretches the roll's time so that each onset lies under its first notehead."""
    chords: dict[int, tuple[float, float]] = {}
    for stroke in _first_strokes(roll).values():
        written, head = roll.score.notes[stroke.position], engraving.heads.get(stroke.position)
        if written.duration and head is not None and stroke.start >= roll.start:
            time, x = chords.get(written.onset, (stroke.start, head))
            chords[written.onset] = min(time, stroke.start), min(x, head)
    first = min(chords.values(), default=(roll.end, engraving.width / 2))
    lead_in = roll.start, max(first[1] - 12 * (first[0] - roll.start), 3.0 * svg.AXIS_WIDTH)
    points = [*chords.values(), (roll.end, engraving.width - 8.0)]
    return through([lead_in, *points] if first[0] > roll.start else points)


def _first_strokes(roll: Roll) -> dict[int, Stroke]:
    return {stroke.position: stroke for stroke in reversed(roll.strokes)}


def _notes(roll: Roll, x: Place, rows: dict[int, int]) -> list[dict[str, Any]]:
    """What the page's script knows of each note, in the order in which they sound."""
    piece, score = roll.piece, roll.score
    seconds, bars, meters = meter.seconds(piece), meter.Bars(score), meter.Meters(score)
    links = {link.after: link for link in roll.links}
    several_parts = len({note.part for note in piece.notes}) > 1
    notes = []
    for position, stroke in _first_strokes(roll).items():
        note, link = piece.notes[position], links.get(stroke)
        on = max(seconds(note.onset) + _GRACE_SECONDS * note.grace_order, 0)
        off = seconds(note.onset + note.duration) if note.duration else on + _GRACE_SECONDS
        onset = score.notes[position].onset
        bar, ticks = bars.locate(onset)
        line = f"{roll.kind.capitalize()} {labels.line_name(roll, stroke.line)}"
        contig = roll.separation.contigs[position]
        part = printable(piece.parts.get(note.part, Part()).name) or f"part {note.part}"
        notes.append(
            {
                "index": position,
                "voice": stroke.line,
                "pin": note.pin,
                "pitch": note.pitch,
                "velocity": note.touch.velocity if note.touch else _WRITTEN_VELOCITY,
                "on": round(on, 3),
                "off": round(off, 3),
                "x": round(x(max(stroke.start, roll.start)), 1),
                "name": labels.pitch_name(roll, stroke),
                "bar": bar,
                "beat": _beat(ticks / score.ticks_per_quarter, meters.at(onset)),
                "time": labels.minutes(on) if roll.performed else "",
                "line": f"{line} of contig {contig}" if roll.kind == "fragment" else line,
                "part": part if several_parts and note.part else "",
                "previous": link and link.before.position,
                "confidence": roll.separation.confidences[position],
                "unsure": int(bool(link and link.unsure)),
                "wrong": int(bool(link and link.wrong)),
                "row": rows[position],
            }
        )
    return sorted(notes, key=lambda note: (note["on"], -note["pitch"]))


def _beat(quarters: float, signature: str) -> str:
    """Counted as musicians do: from 1, in the note value that the meter's lower number names."""
    numerator, denominator = quarters_of(signature.partition("/")[2] or "4")
    return f"{round(1 + quarters * denominator / numerator, 2):g}"


def _pin_table(piece: Piece, separation: Separation) -> tuple[list[str], int, dict[int, int]]:
    """The lines of the piece's table, the place of the pin column, and each note's line.

    The table is written with each note's position for a pin, which finds its line.
    """
    numbered = [replace(note, pin=position + 1) for position, note in enumerate(piece.notes)]
    lines = decoded(table.write(replace(piece, notes=numbered), separation).data).split("\n")
    header = next(number for number, line in enumerate(lines) if line.startswith("**"))
    column = lines[header].split("\t").index("**pin")
    rows = {}
    for number, line in enumerate(lines):
        if line and line[0] not in "!*=":
            cells = line.split("\t")
            position = int(cells[column]) - 1
            rows[position] = number
            cells[column] = pin_cells([piece.notes[position].pin], ".")[0]
            lines[number] = "\t".join(cells)
    return lines, column, rows


def _voice_count(roll: Roll) -> int:
    """How many voices a note can be pinned to."""
    notes = roll.piece.notes
    if roll.kind == "voice":
        return max(*roll.separation.voices, *(note.pin for note in notes))
    changes = Counter[int]()
    for note in notes:
        changes[note.onset] += 1
        changes[note.onset + note.duration] -= 1
    return max(1, *accumulate(changes[time] for time in sorted(changes)))


def _file_name(piece: Piece) -> str:
    """A name that browsers keep as it is, and that is no option to a command."""
    stem = re.sub(r"[^\w.-]+", "-", PurePath(piece.name).stem.removesuffix("-pinned"))
    return f"{stem.strip('-.')[:80] or 'piece'}-pinned.table"


def _command(roll: Roll, voices: int, file_name: str) -> str:
    """The `connect` command that repeats this separation on the saved table."""
    words = ["connect", file_name]
    separation = roll.separation
    if names_a_model(separation.policy):
        if separation.policy != DEFAULT_POLICY:
            words += ["--policy", separation.policy]
        if roll.kind == "voice" and not separation.groups:
            words += ["--voices", str(voices)]
    if separation.used_staves:
        words.append("--use-staves")
    return shlex.join(words)
