"""Lays the words that a score prints once on the rhythm of each voice that sings them."""

from __future__ import annotations

from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import count, pairwise, takewhile
from operator import attrgetter
from statistics import mode
from typing import Any, NamedTuple

from contigtools.music.piece import Note, reading_order

REACH = 6  # quarter notes by which a syllable may move, as an echo does
NEIGHBOURS = 8  # and notes
# What placing a syllable is worth, and what that loses in each case.
SUNG, MISSED = 1.0, 0.6  # the voice sounds meanwhile, or it rests
MOVED, A_QUARTER = 0.35, 0.02  # the first is not lost again as an echo goes on
SLURRED, TIED, BROKEN = 0.05, 0.3, 0.55  # the last where a word or an entry would lack its start
MOST_JOINED = 8  # syllables under one note
_time = attrgetter("time")


@dataclass(slots=True)
class _Slot:
    """A notehead that can carry a syllable of each verse."""

    time: int
    end: int
    position: int  # of its note in the piece
    head: int  # above 0 if it is tied to the one before
    is_slurred: bool  # likewise
    texts: dict[int, str]  # by verse


class _Syllable(NamedTuple):
    time: int
    end: int
    verse: int
    text: str


def with_words(
    notes: Sequence[Note],
    voices: Sequence[int],
    positions: Iterable[int],
    quarter: int,
    *,
    is_choir: bool,
) -> dict[int, Note]:
    """By position, those of these notes whose words change.

    Each voice takes the words of its own staff first, then the others from the top. A choir also
    catches up on words that passed while it rested, and gets extenders.
    """
    lines = _slots(notes, voices, positions)
    printed = {voice: _syllables(slots) for voice, slots in lines.items()}
    staves = {v: mode(notes[slot.position].part for slot in slots) for v, slots in lines.items()}
    donors = [voice for voice in sorted(lines) if printed[voice]]
    changed: dict[int, Note] = {}
    for voice, slots in lines.items():
        offered = {(each.time, each.verse, each.text) for each in printed[voice]}
        for donor in sorted(donors, key=lambda donor: staves[donor] != staves[voice]):
            near = _between(printed[donor], slots[0].time - REACH * quarter, slots[-1].end)
            new = {each for each in near if (each.time, each.verse, each.text) not in offered}
            if new:
                _borrow(slots, near, new, quarter, MISSED * is_choir)
                offered.update((each.time, each.verse, each.text) for each in new)
        if is_choir:
            _add_extenders(slots)
        for slot in slots:
            note = changed.get(slot.position, notes[slot.position])
            lyrics = tuple(slot.texts.get(v, "") for v in range(max(slot.texts, default=-1) + 1))
            if lyrics != note.heads[slot.head].lyrics:
                heads = list(note.heads)
                heads[slot.head] = heads[slot.head]._replace(lyrics=lyrics)
                changed[slot.position] = replace(note, heads=tuple(heads))
    return changed


def _slots(
    notes: Sequence[Note], voices: Sequence[int], positions: Iterable[int]
) -> dict[int, list[_Slot]]:
    """By voice, one for each time. A chord's notes share its words, unless just sung."""
    heads: dict[int, dict[int, list[_Slot]]] = defaultdict(lambda: defaultdict(list))
    chords: dict[tuple[int, ...], list[_Slot]] = defaultdict(list)
    slurs: dict[int, set[int]] = defaultdict(set)  # those that are open in each voice
    for position in sorted(positions, key=lambda position: reading_order(notes[position])):
        note, voice = notes[position], voices[position]
        time = note.onset
        for index, head in enumerate(note.heads if note.duration else ()):
            texts = {verse: text for verse, text in enumerate(head.lyrics) if text}
            slot = _Slot(time, time + head.duration, position, index, bool(slurs[voice]), texts)
            heads[voice][time].append(slot)
            chords[time, slot.end, note.part, note.layer].append(slot)
            slurs[voice] ^= {end.number for end in head.spans if end.kind == "slur"}
            time = slot.end
    lines = {
        voice: [min(own[time], key=lambda s: (not s.texts, s.head)) for time in sorted(own)]
        for voice, own in heads.items()
    }
    beside: dict[int, list[set[tuple[int, str]]]] = defaultdict(list)  # the neighbours' syllables
    for before, after in (pair for line in lines.values() for pair in pairwise(line)):
        beside[id(before)].append(_bare(after.texts))
        beside[id(after)].append(_bare(before.texts))
    for chord in chords.values():
        texts = next((slot.texts for slot in chord if slot.texts), {})
        for slot in chord:
            if not slot.texts and _bare(texts) not in beside[id(slot)]:
                slot.texts = dict(texts)
    return lines


def _bare(texts: dict[int, str]) -> set[tuple[int, str]]:
    return {(verse, text.removesuffix("_")) for verse, text in texts.items()}


def _syllables(slots: list[_Slot]) -> list[_Syllable]:
    """Each lasts as long as its note, ties and all."""
    ends = {slot.position: slot.end for slot in slots}
    return [
        _Syllable(slot.time, ends[slot.position], verse, text.removesuffix("_"))
        for slot in slots
        for verse, text in slot.texts.items()
    ]


def _between(syllables: list[_Syllable], start: int, end: int) -> list[_Syllable]:
    return syllables[
        bisect_left(syllables, start, key=_time) : bisect_left(syllables, end, key=_time)
    ]


def _borrow(
    slots: list[_Slot], offer: list[_Syllable], new: set[_Syllable], quarter: int, missed: float
) -> None:
    closed = _own_passages(slots, offer, REACH * quarter)
    for verse in {each.verse for each in new}:
        text = [each for each in offer if each.verse == verse]
        places = _align(text, slots, closed, quarter, missed)
        filled = {i: slots[at] for i, at in sorted(places.items()) if verse not in slots[at].texts}
        for index, slot in filled.items():
            slot.texts[verse] = text[index].text
        unplaced = {i for i, each in enumerate(text) if i not in places and each in new}
        for index, slot in filled.items():  # those left over share a note, so that no word is lost
            for at in takewhile(unplaced.__contains__, count(index + 1)):
                sounding = slots[bisect_right(slots, text[at].time, key=_time) - 1]
                is_held = (
                    sounding.time <= text[at].time < sounding.end and id(sounding) not in closed
                )
                is_held &= slot.time == text[index].time or not _ends_a_clause(text[index].text)
                is_held &= missed > 0 and at - index < MOST_JOINED
                if not (is_held or slot.texts[verse].endswith("-")):
                    break
                slot.texts[verse] = _joined(slot.texts[verse], text[at].text)
                unplaced.remove(at)
            while slot.texts[verse].startswith("-") and (index := index - 1) in unplaced:
                slot.texts[verse] = _joined(text[index].text, slot.texts[verse])
                unplaced.remove(index)


def _ends_a_clause(text: str) -> bool:
    return text.rstrip("_\"'”’").endswith(tuple(",.;:!?"))


def _joined(first: str, second: str) -> str:
    if first.endswith("-"):
        return first[:-1] + second.removeprefix("-")
    return f"{first.removesuffix('_')} {second.removeprefix('-')}"


def _own_passages(slots: list[_Slot], offer: list[_Syllable], reach: int) -> set[int]:
    """The ids of the slots that have words of their own, or that hold such a word's last syllable.

    The notes after an own word are a melisma, unless they keep step with the words on offer.
    """
    sung = [at for at, slot in enumerate(slots) if slot.texts]
    times = {each.time for each in offer}
    closed: set[int] = set()
    for at, following in pairwise([*sung, len(slots)]):
        slot = slots[at]
        near = _between(offer, slot.time - reach, slot.time + reach + 1)
        heard = {(each.verse, each.text) for each in near}
        is_echo = any((v, text.removesuffix("_")) in heard for v, text in slot.texts.items())
        if is_echo and len(sung) <= len(times):
            continue
        run = list(_legato(slots, at, following))
        attacks = [each for each in run[1:] if not each.head]
        in_step = sum(each.time in times for each in attacks)
        least = max(4 if 2 * len(sung) > len(times) else 2, 2 * len(attacks) / 3)
        if in_step >= least and not any(text.endswith("-") for text in slot.texts.values()):
            run = [each for each in run if each.position == slot.position]
        closed.update(map(id, run))
    return closed


def _legato(slots: list[_Slot], start: int, stop: int) -> Iterator[_Slot]:
    """The slots from `start` until a rest."""
    for at in range(start, stop):
        yield slots[at]
        if at + 1 < stop and slots[at + 1].time > slots[at].end:
            return


def _align(
    text: list[_Syllable], slots: list[_Slot], closed: set[int], quarter: int, missed: float
) -> dict[int, int]:
    """The slot of each syllable that gets one: as many as can be, in order and near their times."""
    # The best way so far to fill the slots before each: its worth, and its pairs as a linked list.
    ways: list[tuple[float, Any]] = [(0, ())]
    for index, syllable in enumerate(text):
        here = bisect_left(slots, syllable.time, key=_time)
        is_sung = any(
            slot.time < syllable.end and slot.end > syllable.time
            for slot in slots[max(here - 1, 0) : here + 1]
        )
        first, stop = max(here - NEIGHBOURS, 0), min(here + NEIGHBOURS, len(slots))
        ways += [ways[-1]] * (stop + 1 - len(ways))
        best = ways[first]
        for at, (worth, pairs) in enumerate(ways[first:stop], first):
            slot, shift = slots[at], slots[at].time - syllable.time
            away, follows = abs(shift) / quarter, bool(pairs) and pairs[0] == index - 1
            gain = (SUNG if is_sung else missed) - TIED * bool(slot.head) - A_QUARTER * away
            if index and not follows and not _ends_a_clause(text[index - 1].text):
                gain -= BROKEN * (
                    syllable.text[0] == "-" or not at or slots[at - 1].end < slot.time
                )
            is_echo = follows and slots[pairs[1]].time - text[index - 1].time == shift > 0
            if away and not is_echo:
                gain -= MOVED + SLURRED * slot.is_slurred
            if (own := slot.texts.get(syllable.verse)) is not None:
                gain = SUNG * (1 + (away <= 1)) - A_QUARTER * away
                gain *= own.removesuffix("_") == syllable.text
            elif id(slot) in closed or (slot.head and away) or not (is_sung or missed):
                gain = 0
            if gain > 0 and away <= REACH and worth + gain > best[0]:
                best = worth + gain, (index, at, pairs)
            if best[0] > ways[at + 1][0]:
                ways[at + 1] = best
    places, chain = {}, ways[-1][1]
    while chain:
        index, places[index], chain = chain
    return places


def _add_extenders(slots: list[_Slot]) -> None:
    """After a word's last syllable, if the voice goes on without another of that verse."""
    for at, (slot, following) in enumerate(pairwise(slots)):
        for verse, text in slot.texts.items() if following.time <= slot.end else ():
            goes_on = not following.texts or any(verse in s.texts for s in slots[at + 2 : at + 4])
            if goes_on and verse not in following.texts and not text.endswith(("-", "_")):
                slot.texts[verse] += "_"
