"""Gives the notes of a chord to voices that would otherwise rest."""

from collections.abc import Container, Sequence

from contigtools.separation.texture import moments


def spread(
    ranks: list[int],
    count: int,
    onsets: Sequence[float],
    ends: Sequence[float],
    fixed: Container[int] = (),
) -> list[int]:
    """New ranks for a texture's notes: none joins another in a voice while some voice is free.

    The nearest free voice helps out, and the notes that start then are dealt again from the top.
    """
    ranks = list(ranks)
    for held, starting in moments(onsets, ends):
        sounding = [ranks[note] for note in held + starting]
        if len(set(sounding)) in (count, len(sounding)):
            continue
        free = set(range(count)).difference(sounding)
        movable = [note for note in starting if note not in fixed]
        places = [ranks[note] for note in movable]
        is_dealt = False
        while free:
            moves = [
                (abs(rank - other), -other, at)
                for at, rank in enumerate(places)
                if sounding.count(rank) > 1
                for other in free
            ]
            if not moves:
                break
            _, other, at = min(moves)
            sounding.remove(places[at])
            places[at], is_dealt = -other, True
            free.remove(-other)
        for note, rank in zip(movable, sorted(places)) if is_dealt else ():
            ranks[note] = rank
    return ranks
