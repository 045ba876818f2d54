"""One self-contained web page: the engraved score above the piano roll, to hear and to correct."""

from __future__ import annotations

import json
from base64 import b64encode
from collections.abc import Callable, Iterator, Sequence
from hashlib import sha256
from html import escape
from importlib.resources import files
from string import Template

from contigtools.formats import Output
from contigtools.music import meter
from contigtools.music.piece import Part
from contigtools.music.places import Places, pitch_name
from contigtools.music.text import printable
from contigtools.music.voices import Separation
from contigtools.notation.keyboard import for_keyboards
from contigtools.pictures import labels, svg
from contigtools.pictures.editing import Facts, editing
from contigtools.pictures.engraving import Engraving, EngravingError, engrave
from contigtools.pictures.roll import Roll, Stroke, short_step
from contigtools.timing.interpolation import through

_SCRIPTS = (
    *("elements", "music", "edits", "swap", "table", "draft", "saver", "player", "transport"),
    *("clefs", "rings", "sheet", "overview", "list", "panel", "options", "keys", "page"),
)
_SHORT_STEP = 16  # the width of a quick note when there is no score to follow
_LEAD_IN = 10  # room for grace notes
_END_MARGIN = 40
_GRACE_SECONDS = 0.06
_WRITTEN_VELOCITY = 80

Place = Callable[[float], float]


def write(
    roll: Roll,
    *,
    contigs: bool = False,
    order: bool = False,
    links: bool = True,
    hands: bool = False,
    whole: Separation | None = None,
    earlier: Separation | None = None,
    options: Sequence[str] = (),
) -> Output:
    """The flags say what is shown at first. If engraving fails, the report says so.

    Corrections apply to whole voices, which a roll of streams or fragments needs as `whole`. Notes
    that were in another voice in `earlier` are marked. `options` go into the next page's command.
    """
    message = score = ""
    try:
        starting = [stroke for stroke in roll.strokes if stroke.start >= roll.start]
        positions = {stroke.position for stroke in starting or roll.strokes}
        notated = for_keyboards(roll.piece, roll.score, roll.separation)
        engraving = engrave(notated, roll.separation, positions)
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
    facts, edited = editing(roll.piece, whole or roll.separation, options)
    notes = [{**each, **more} for each, more in zip(_notes(roll, x, earlier), edited, strict=True)]
    notes.sort(key=lambda note: (note["on"], -note["pitch"]))
    lines = {stroke.line for stroke in roll.strokes} | {each["number"] for each in facts["voices"]}
    data = {
        **facts,
        "kind": roll.kind,
        "colors": {line: roll.color(line) for line in sorted(lines)},
        "legend": labels.legend(roll),
        "shown": {
            "contigs": contigs or order or roll.kind == "fragment",
            "links": links,
            "wrong": True,
            "hands": hands,
        },
        "endX": round(x(roll.end), 1),
        "fields": list(notes[0]),
        "notes": [list(note.values()) for note in notes],
    }
    script = "\n".join(_asset(f"{name}.js") for name in _SCRIPTS)
    composer = next((text for key, text in roll.piece.references if key == "COM"), "")
    texts = {
        "kind": roll.kind,
        "title": roll.title,
        "caption": " · ".join(filter(None, [composer, labels.caption(roll)])),
        "message": message[:1].upper() + message[1:],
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


def _notes(roll: Roll, x: Place, earlier: Separation | None) -> Iterator[Facts]:
    """What the page's script shows of each note. One that is not drawn has no x."""
    piece, score, separation = roll.piece, roll.score, roll.separation
    seconds, bars = meter.seconds(piece), meter.Bars(score)
    on_paper, as_played = Places(score), Places(piece)
    strokes, links = _first_strokes(roll), {link.after: link for link in roll.links}
    several_parts = len({note.part for note in piece.notes}) > 1
    for position, (note, written) in enumerate(zip(piece.notes, score.notes, strict=True)):
        stroke = strokes.get(position)
        link = stroke and links.get(stroke)
        on = max(seconds(note.onset) + _GRACE_SECONDS * note.grace_order, 0)
        off = seconds(note.onset + note.duration) if note.duration else on + _GRACE_SECONDS
        label = labels.line_name(roll, stroke.line) if stroke and roll.kind != "voice" else ""
        if roll.kind == "fragment":
            label += f" of contig {separation.contigs[position]}"
        part = printable(piece.parts.get(note.part, Part()).name) or f"part {note.part}"
        was = earlier.voices[position] if earlier else 0
        yield {
            "index": position,
            "line": stroke and stroke.line,
            "label": label,
            "pitch": note.pitch,
            "velocity": note.touch.velocity if note.touch else _WRITTEN_VELOCITY,
            "on": round(on, 3),
            "off": round(off, 3),
            "x": stroke and round(x(max(stroke.start, roll.start)), 1),
            "name": pitch_name(written),
            "bar": bars.locate(written.onset)[0],
            "place": on_paper.name(written.onset),
            "time": as_played.name(note.onset) if roll.performed else "",
            "part": part if several_parts and note.part else "",
            "previous": link and link.before.position,
            "confidence": separation.confidences[position],
            "unsure": int(bool(link and link.unsure)),
            "wrong": int(bool(link and link.wrong)),
            "was": 0 if was == separation.voices[position] else was,
        }
