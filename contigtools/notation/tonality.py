"""Finds the keys of a piece, for its signatures and key designations.

A key is a place on the line of fifths and a mode. It explains a bar by its own scale or, for a
small cost, by that of a key close to it: so only a lasting move to a distant key is a change.
"""

from __future__ import annotations

from operator import attrgetter

import numpy as np

from contigtools.music.keys import fifths_of, key_of, signature_of
from contigtools.music.meter import Bars
from contigtools.music.piece import Piece, Sign
from contigtools.networks.layers import Floats

# Rough shares of the notes in a key, by fifths above its major tonic: C G D A E B F# ... F.
_MAJOR = (18, 19, 14, 10, 14, 9, 1.5, 0.6, 1, 0.4, 1, 10.5)
_MINOR = (13, 4, 11, 19, 19, 13, 2, 1.2, 7, 1.2, 1, 8)
_KEYS = [(fifths, minor) for minor in (False, True) for fifths in range(-5, 7)]
_FIFTHS, _IS_MINOR = np.array(_KEYS).T
_PROFILES = np.log([np.roll(_MINOR if minor else _MAJOR, fifths) for fifths, minor in _KEYS])
_DISTANCES = np.abs((_FIFTHS[:, None] - _FIFTHS + 6) % 12 - 6)
_NOTES_A_BAR = 8  # that a bar counts for at most
_VISIT = (0.25, 0.25)  # nats a bar: to be in another key, and for each fifth that it lies away
_CHANGE = 18.0
_FINAL_BASS = 5.0  # for ending on the tonic
_OPENING = 4  # bars that count for their own key alone, and twice
_STATED = 0.15  # nats a bar for C major, which sequencers write unless told otherwise


def with_keys(piece: Piece) -> list[Sign]:
    """The piece's signs, with a signature and a key at the start and wherever they change."""
    starts = Bars(piece).starts
    signs = [sign for sign in piece.signs if sign.kind not in ("key_signature", "key")]
    stated = {sign.time: sign.text for sign in piece.signs if sign.kind == "key_signature"}
    keys = {sign.time: sign.text for sign in piece.signs if sign.kind == "key"}
    fits = _fits(piece, starts)
    if any(stated.values()) or keys:
        times = sorted({0, *stated, *keys})
        bars = np.searchsorted(starts, times).tolist()
        signature = ""
        for time, first, stop in zip(times, bars, [*bars[1:], None], strict=True):
            signature = stated.get(time, signature)
            key = keys.get(time) or _key_under(signature, fits[first:stop].sum(0))
            signs += [Sign(time, "key_signature", signature)] * (time in stated or not time)
            signs.append(Sign(time, "key", key))
    else:
        fits += _STATED * bool(stated) * (_FIFTHS == 0)
        for bar, (fifths, minor) in _sections(fits):
            signs.append(Sign(starts[bar], "key_signature", signature_of(fifths)))
            signs.append(Sign(starts[bar], "key", key_of(fifths, minor)))
    return sorted(signs, key=attrgetter("time"))


def _fits(piece: Piece, starts: list[int]) -> Floats:
    """A row a bar and a column a key."""
    onsets, lengths, pitches = np.array([(n.onset, n.duration, n.pitch) for n in piece.notes]).T
    bars = np.searchsorted(starts, onsets, "right") - 1
    counts = np.zeros((len(starts), 12))
    np.add.at(counts, (bars, 7 * pitches % 12), np.sqrt(lengths / piece.ticks_per_quarter))
    counts *= np.minimum(_NOTES_A_BAR / (counts.sum(1, keepdims=True) + 1e-9), 1.5)
    own = counts @ _PROFILES.T
    costs = _VISIT[0] * (1 - np.eye(len(_KEYS))) + _VISIT[1] * _DISTANCES**1.5
    fits: Floats = np.stack([(own - row).max(1) for row in costs], 1)
    fits[bars.min() : bars.min() + _OPENING] += own[bars.min() : bars.min() + _OPENING]
    bass = pitches[onsets + lengths > onsets.max() - (lengths == 0).all()].min(initial=127)
    fits[-1] += _FINAL_BASS * ((7 * bass - _FIFTHS - 3 * _IS_MINOR) % 12 == 0)
    fits -= 0.005 * np.abs(_FIFTHS)
    return fits


def _key_under(signature: str, fits: Floats) -> str:
    """Old music may have a flat or a sharp fewer than its key."""
    fifths = fifths_of(signature)
    offsets = (_FIFTHS - fifths + 6) % 12 - 6
    best = int((fits - _CHANGE / 2 * offsets**2).argmax())
    return key_of(fifths + int(offsets[best]), bool(_IS_MINOR[best]))


def _sections(fits: Floats) -> list[tuple[int, tuple[int, bool]]]:
    """The first bar and the key of each, by the Viterbi algorithm."""
    scores, changes = fits[0], []
    for fit in fits[1:]:
        leader = int(scores.argmax())
        moves = scores < scores[leader] - _CHANGE
        changes.append((leader, moves))
        scores = np.where(moves, scores[leader] - _CHANGE, scores) + fit
    key, found = int(scores.argmax()), []
    for bar, (leader, moves) in reversed(list(enumerate(changes, 1))):
        if moves[key]:
            found.append((bar, _KEYS[key]))
            key = leader
    return [(0, _KEYS[key]), *reversed(found)]
