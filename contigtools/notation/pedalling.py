"""Pedal marks from MIDI's damper pedal. Each stands at the note whose sound it catches or ends."""

from __future__ import annotations

from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence

from contigtools.music.piece import Direction, Piece

_CONTROL, _DAMPER, _HALF_WAY = 0xB0, 64, 64


def pedal_marks(
    source: Piece, score: Piece, parts: tuple[int, ...], positions: Sequence[int]
) -> list[Direction]:
    """For the notes at `positions`, which have the events' time in `source` and bars in `score`."""
    presses = list(_presses(source, positions))
    if not presses:
        return []
    pairs = [(source.notes[position], score.notes[position]) for position in positions]
    strokes = sorted(
        (note.onset, written.onset, note.onset + note.duration) for note, written in pairs
    )
    struck = [stroke[0] for stroke in strokes]
    onsets = sorted({written.onset for _, written in pairs})
    written_ends = {written.onset: written.onset for _, written in pairs}
    for _, written in pairs:
        written_ends[written.onset] = max(
            written_ends[written.onset], written.onset + written.duration
        )

    def next_onset(after: int) -> int:
        at = bisect_right(onsets, after)
        return onsets[at] if at < len(onsets) else written_ends[after]

    spans: list[tuple[int, int]] = []
    for down, up in presses:
        caught = bisect_right(struck, down) - 1  # a pianist presses just after the note
        if caught < 0 or strokes[caught][2] <= down:
            caught += 1
        last = bisect_left(struck, up) - 1
        if caught > last:
            continue
        _, start, _ = strokes[caught]
        _, onset, released = strokes[last]
        # Lifted while the last key is down, the pedal was changed on that note.
        is_changed = onset > start and up - struck[last] < (released - struck[last]) / 2
        end = onset if is_changed else next_onset(onset)
        if spans and start < spans[-1][1]:
            earlier, _ = spans.pop()
            spans += [(earlier, start)] * (earlier < start)
        spans.append((start, end))
    return [
        Direction(time, "pedal", text, parts)
        for start, end in spans
        if start < end
        for time, text in ((start, "ped"), (end, "Xped"))
    ]


def _presses(piece: Piece, positions: Sequence[int]) -> Iterator[tuple[int, int]]:
    """When the pedal goes down and comes up, on the channel that has the first of the notes."""
    touch = piece.notes[positions[0]].touch
    down = None
    for time, _, data, _, port in piece.midi_events or ():
        if touch and (port, *data[:2]) == (
            touch.channel // 16,
            _CONTROL | touch.channel % 16,
            _DAMPER,
        ):
            if data[2] >= _HALF_WAY and down is None:
                down = time
            elif data[2] < _HALF_WAY and down is not None:
                yield down, time
                down = None
    if down is not None:
        yield down, piece.length
