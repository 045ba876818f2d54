"""Measures `--lines` and `--voices`: python -m tests.tools.lines [--for LIST] FILE..."""

import argparse
from collections import Counter, defaultdict
from itertools import pairwise

import contigtools


def by_voice(result):
    voices = defaultdict(list)
    for note in sorted(result.notes, key=lambda note: note.onset):
        voices[note.voice] += [note] * bool(note.duration)
    return voices


def overlaps(result):
    pairs = (pair for line in by_voice(result).values() for pair in pairwise(line))
    return sum(a.onset + a.duration > b.onset for a, b in pairs)


def outer_notes(notes, choose):
    """The highest or lowest pitch that starts at each onset."""
    struck = defaultdict(list)
    for note in notes:
        struck[note.onset] += [note.pitch] * bool(note.duration)
    return {(onset, choose(pitches)) for onset, pitches in struck.items() if pitches}


def needless_chords(result, count):
    """Onsets at which a note joins another in its voice while some voice is silent."""
    starting, held, found = defaultdict(list), [], 0
    for note in result.notes:
        starting[note.onset] += [note] * bool(note.duration)
    for onset, notes in sorted(starting.items()):
        held = [note for note in held if note.onset + note.duration > onset] + notes
        sounding = Counter(note.voice for note in held)
        found += len(sounding) < count and any(sounding[note.voice] > 1 for note in notes)
    return found


def measure(piece, players=None, count=4):
    result = contigtools.separate(
        piece, lines=True, voices=None if players else count, players=players
    )
    kept = {(note.onset, note.pitch) for note in result.notes}
    tops, bottoms = outer_notes(piece.notes, max), outer_notes(piece.notes, min)
    quarter = piece.ticks_per_quarter
    steps = [
        abs(a.pitch - b.pitch)
        for voice, line in by_voice(result).items()
        for a, b in pairwise(line)
        if 1 < voice < count and b.onset - a.onset - a.duration < quarter
    ]
    return Counter(
        notes=len(piece.notes),
        kept=len(result.notes),
        overlaps=overlaps(result),
        onsets=len(tops),
        highest=len(tops & kept),
        lowest=len(bottoms & kept),
        steps=len(steps),
        leaps=sum(step > 12 for step in steps),
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", nargs="+")
    parser.add_argument("--for", dest="players", help="four players, in place of --voices 4")
    parser.add_argument("--chords", action="store_true", help="also run without --lines")
    options = parser.parse_args()
    total, worst = Counter(), 1
    for path in options.files:
        piece = next(contigtools.read(path))
        total.update(counts := measure(piece, options.players))
        worst = min(worst, counts["highest"] / counts["onsets"])
        if options.chords:
            total["chords"] += needless_chords(contigtools.separate(piece, voices=4), 4)
    print(f"files\t{len(options.files)}\noverlaps\t{total['overlaps']}")
    print(f"highest note kept\t{total['highest'] / total['onsets']:.2%} (worst file {worst:.2%})")
    print(f"lowest note kept\t{total['lowest'] / total['onsets']:.2%}")
    print(f"notes kept\t{total['kept'] / total['notes']:.2%}")
    print(f"inner voices' steps of over an octave\t{total['leaps'] / total['steps']:.2%}")
    if options.chords:
        print(f"without --lines, chords beside a resting voice\t{total['chords']}")


if __name__ == "__main__":
    main()
