"""The notes tables of the DCML corpora, as ms3 writes them: a row for each notehead.

`quarterbeats` and `duration_qb` count quarter notes; `duration`, `mc_onset` and `mn_onset` count
whole notes. `mc` counts the bars as they are drawn, and `mn` is a bar's printed number.
"""

from collections import defaultdict
from itertools import groupby
from typing import NamedTuple

from contigtools.formats.tsv.cells import BLANKS, Columns, mapped
from contigtools.formats.tsv.names import KNOWN, Roles
from contigtools.formats.tsv.sheet import from_text, with_decimal_points
from contigtools.formats.tsv.times import read_times
from contigtools.limits import MAX_BARS, MAX_SPINES
from contigtools.music.keys import step_and_alter
from contigtools.music.meter import bar_quarters
from contigtools.music.piece import Barline, Note, Piece, Sign
from contigtools.music.pitch import SEMITONES, spell
from contigtools.music.rhythm import common_ticks
from contigtools.music.signs import SIGN_TEXTS
from contigtools.music.written.parts import WrittenNote
from contigtools.music.written.ties import merge_ties

_WHOLE_NOTES = ("duration", "mc_onset", "mn_onset")
_OF_ONE_HEAD = ("duration_qb", "nominal_duration", "scalar", "tied")  # untrue once ties are merged

Ticks = list[int | None]  # None for a blank


class _DrawnBar(NamedTuple):
    mc: int
    number: str
    meter: str
    ending: str
    start: int | None  # as stated; a first ending may have none
    full: int  # its length by the meter
    skipped: int  # of a full bar, before this one starts: in a pickup, or after a repeat sign
    rows: list[int]


def read_piece(name: str, columns: Columns, roles: Roles) -> Piece:
    onset, length = roles.onset, roles.length
    meters = columns.parse("timesig", _meter, "a meter such as 3/4")
    times, ticks = _times(columns, [onset, length, "mc_onset", "mn_onset"], meters)
    for at, duration in enumerate(times[length]):
        if duration is None or duration < 0:
            raise columns.refusal(length, columns.cells[length][at], "a number, and not negative")
    piece = Piece(name, ticks, [], source="dcml")
    onsets: Ticks = [None] * len(meters) if onset == "mc_onset" else times[onset]
    if {"mc_onset", "timesig"} <= columns.cells.keys():
        places = [place or 0 for place in times["mc_onset"]]
        for bar, start in _place_bars(piece, _bars(columns, onsets, times, meters, ticks)):
            for at in bar.rows:
                onsets[at] = start + places[at]
    piece.left_out["notes with no quarterbeats"] = onsets.count(None)
    extras = [key for key in columns.cells if key not in (*KNOWN, *_OF_ONE_HEAD)]
    piece.extra_columns = tuple(extras)
    extra_cells = zip(*(mapped(from_text, columns.cells[key]) for key in extras), strict=True)
    heads = _heads(columns, onsets, times[length], list(extra_cells))
    kept = set(map(id, merge_ties(sorted(heads, key=lambda h: h.note.onset), piece.left_out)))
    piece.notes = [head.note for head in heads if id(head.note) in kept]
    return piece


def _meter(cell: str) -> str:
    if cell.lower() not in BLANKS and not SIGN_TEXTS["meter"].fullmatch(cell):
        raise ValueError(cell)
    return "" if cell.lower() in BLANKS else cell


def _times(columns: Columns, names: list[str], meters: list[str]) -> tuple[dict[str, Ticks], int]:
    """Each column in ticks, and the ticks a quarter note."""
    stated = {name: columns.cells.get(name, [""] * len(meters)) for name in names}
    filled = {
        name: mapped(lambda cell: "0" if cell.lower() in BLANKS else cell, cells)
        for name, cells in stated.items()
    }
    numbers = Columns({**with_decimal_points({**filled}, columns.lines)}, columns.lines)
    base = common_ticks([1, *(bar_quarters(meter)[1] for meter in set(meters) if meter)])
    found, ticks, _ = read_times(numbers, list(stated), base)
    return {
        name: [
            None if cell.lower() in BLANKS else time * (4 if name in _WHOLE_NOTES else 1)
            for cell, time in zip(cells, column, strict=True)
        ]
        for (name, cells), column in zip(stated.items(), found, strict=True)
    }, ticks


def _bars(
    columns: Columns, onsets: Ticks, times: dict[str, Ticks], meters: list[str], ticks: int
) -> list[_DrawnBar]:
    counter = next((name for name in ("mc_playthrough", "mc") if name in columns.cells), "")
    rows: dict[int, list[int]] = defaultdict(list)
    for at, count in enumerate(columns.wholes(counter, 1, MAX_BARS) if counter else ()):
        rows[count].append(at)
    numbers, endings = columns.counts("mn"), columns.counts("volta")
    bars = []
    for count, own in sorted(rows.items()):
        at = own[0]
        onset, place = onsets[at], times["mc_onset"][at] or 0
        quarters, parts = bar_quarters(meters[at] or "4/4")
        start = None if onset is None else onset - place
        skipped = max((times["mn_onset"][at] or 0) - place, 0)
        labels = str(numbers[at] or ""), meters[at], str(endings[at] or "")
        bars.append(_DrawnBar(count, *labels, start, quarters * ticks // parts, skipped, own))
    return bars


def _place_bars(piece: Piece, bars: list[_DrawnBar]) -> list[tuple[_DrawnBar, int]]:
    """Draws the bars, and gives each one's start. One that states none follows the one before."""
    placed: list[tuple[_DrawnBar, int]] = []
    before, start, shift = _DrawnBar(0, "", "", "", 0, 0, 0, []), 0, 0
    for bar in bars:
        is_split = bar.skipped > before.skipped and bar.mc == before.mc + 1 > 1
        end = start + (bar.skipped if is_split else before.full) - before.skipped
        start = end + (bar.mc - before.mc - 1) * bar.full
        if bar.start is not None:
            shift = start - bar.start if before.start is None else shift
            start = max(bar.start + shift, 0)
        empty = range(end, start, bar.full or 1)[: bar.mc - before.mc - 1]
        piece.barlines += map(Barline, empty)
        if start or not bar.skipped:
            style = ":|!" if "" != before.ending != bar.ending != "" else "" if start else "-"
            piece.barlines.append(Barline(start, "" if bar.skipped else bar.number, style))
        if bar.meter not in ("", before.meter):
            piece.signs.append(Sign(start if placed else 0, "meter", bar.meter))
        if bar.ending != before.ending:
            piece.signs.append(Sign(start, "ending", bar.ending))
        placed.append((bar, start))
        before = bar
    piece.barlines.sort()
    piece.signs.sort(key=lambda sign: sign.time)
    return placed


def _heads(
    columns: Columns, onsets: Ticks, durations: Ticks, extras: list[tuple[str, ...]]
) -> list[WrittenNote]:
    """`tied` is 1 where a tie starts, 0 within it and -1 where it ends."""
    pitches, chords = columns.pitches("midi"), columns.counts("chord_id", high=10**9)
    staves = columns.counts("staff", 1, MAX_SPINES)
    voices = columns.counts("voice", 1, MAX_SPINES)
    ties, fifths = columns.optional("tied", -1, 1), columns.optional("tpc", -35, 35)
    heads, graces = [], []
    for at, onset in enumerate(onsets):
        if onset is None or onset < 0:
            continue
        note = Note(onset, durations[at] or 0, pitches[at], staves[at], max(voices[at] - 1, 0))
        note.spelling, note.staff = _spelling(note.pitch, fifths[at]), note.part
        note.extra = extras[at]
        voice = f"{staves[at]} {voices[at]}"
        heads.append(WrittenNote(note, voice, ties[at] in (0, -1), ties[at] in (0, 1)))
        if not note.duration:
            graces.append((voice, onset, -chords[at], note))
    graces.sort(key=lambda grace: grace[:3])
    for _, run in groupby(graces, key=lambda grace: grace[:2]):
        for order, (_, chord) in enumerate(groupby(run, key=lambda grace: grace[2]), 1):
            for *_, note in chord:
                note.grace_order = -order
    return heads


def _spelling(pitch: int, fifths: int | None) -> str:
    """From the place on the line of fifths, where C is 0; empty if that is another pitch."""
    if fifths is None:
        return ""
    step, alter = step_and_alter(fifths)
    octave, rest = divmod(pitch - alter - SEMITONES[step], 12)
    return "" if rest or abs(alter) > 3 else spell(step, alter, octave - 1)
