"""Gathers written noteheads into notes: merges ties, pairs slurs, orders grace notes."""

from collections import defaultdict
from itertools import groupby
from operator import itemgetter

from contigtools.errors import InputError
from contigtools.formats.kern.spines import Spine
from contigtools.formats.kern.tokens import Member
from contigtools.limits import MAX_SIMULTANEOUS_NOTES
from contigtools.music.drums import as_drum
from contigtools.music.piece import Head, Note, Piece, SpanEnd

HeadAt = tuple[Note, int]  # a note, and the index of one of its heads
Attack = tuple[Spine, Member, Head]


class NoteBuilder:
    def __init__(self, piece: Piece) -> None:
        self._piece = piece
        self._ties: dict[tuple[int, int], list[Note]] = {}  # open ties by end and pitch
        self._open_spans: dict[tuple[int, str, int], list[HeadAt]] = defaultdict(list)
        self._span_count = 0
        self._graces: list[tuple[int, int, int, Note]] = []

    def add(self, attacks: list[Attack], time: int, line: int) -> list[HeadAt]:
        """Take the heads of one record. Returns where each went."""
        continued = self._continued_notes(attacks, time)
        places = []
        for index, (spine, written, head) in enumerate(attacks):
            note = continued.get(index)
            if note:
                note.duration += head.duration
                note.heads += (head,)
            else:
                note = new_note(spine, written, head, time)
                if spine.percussion or written.kind == "unpitched":
                    as_drum(note, place=written.spelling)
                self._piece.notes.append(note)
                if written.tied_back:
                    self._piece.left_out["ties with one end"] += 1
                if not head.duration:
                    note.onset = max(time, spine.end)
                    self._graces.append((note.part, note.onset, -line, note))
            if written.tied_on:
                waiting = self._ties.setdefault((note.onset + note.duration, note.pitch), [])
                waiting.append(note)
                if len(waiting) > MAX_SIMULTANEOUS_NOTES:
                    raise InputError(f"more than {MAX_SIMULTANEOUS_NOTES} notes sound at once")
            places.append((note, len(note.heads) - 1))
        for (spine, written, _), place in zip(attacks, places, strict=True):
            if written.spans:
                self._add_spans(spine, written, place)
        return places

    def _continued_notes(self, attacks: list[Attack], time: int) -> dict[int, Note]:
        """A tie is closed in its own sub-spine if it can be, then in its part, then anywhere."""
        closing = [
            (head.duration, index, spine, self._ties.get((time, written.pitch), []))
            for index, (spine, written, head) in enumerate(attacks)
            if written.tied_back and head.duration
        ]
        closing.sort(key=itemgetter(0, 1))
        continued: dict[int, Note] = {}
        for strictness in (2, 1, 0) if closing else ():
            for _, index, spine, waiting in closing:
                place = (spine.track.part, spine.layer)[:strictness]
                for at, note in enumerate(() if index in continued else waiting):
                    if (note.part, note.layer)[:strictness] == place:
                        continued[index] = waiting.pop(at)
                        break
        return continued

    def _add_spans(self, spine: Spine, written: Member, place: HeadAt) -> None:
        # Ends first: "(4c)" closes one slur and opens the next.
        for sign in sorted(written.spans, key=lambda sign: sign.starts):
            opened = self._open_spans[spine.track.part, sign.kind, sign.elision]
            if sign.starts:
                opened.append(place)
            elif opened:
                recent = range(max(len(opened) - 8, 0), len(opened))
                best = max(recent, key=lambda at: (opened[at][0].layer == spine.layer, at))
                self._span_count += 1
                for (note, index), starts in (opened.pop(best), True), (place, False):
                    head = note.heads[index]
                    end = SpanEnd(sign.kind, self._span_count, starts)
                    replace_head(note, index, head._replace(spans=(*head.spans, end)))
            else:
                self._piece.left_out["slurs with one end"] += 1

    def finish(self) -> None:
        left_out = self._piece.left_out
        left_out["ties with one end"] += sum(map(len, self._ties.values()))
        left_out["slurs with one end"] += sum(map(len, self._open_spans.values()))
        self._graces.sort(key=lambda grace: grace[:3])
        for _, run in groupby(self._graces, key=lambda grace: grace[:2]):
            for order, (_, chord) in enumerate(groupby(run, key=lambda grace: grace[2]), 1):
                for *_, note in chord:
                    note.grace_order = -order


def new_note(spine: Spine, written: Member, head: Head, time: int) -> Note:
    track = spine.track
    return Note(
        time,
        head.duration,
        written.pitch,
        track.part,
        spine.layer,
        written.spelling,
        (head,),
        track.staves[0],
        written.stem,
    )


def replace_head(note: Note, index: int, head: Head) -> None:
    note.heads = (*note.heads[:index], head, *note.heads[index + 1 :])
