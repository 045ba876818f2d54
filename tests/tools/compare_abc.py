"""Compare our ABC reader with abc2midi, and sort the differences by cause.

    python -m tests.tools.compare_abc [--sample N] [--seed S] [FILE...]

Without files it takes the tunes that music21 bundles; a sample has N of each collection. Both
programs get the same text, less what abc2midi plays out: repeats, ornaments and accompaniment.
"""

import argparse
import random
import re
import subprocess
import sys
from collections import Counter, defaultdict
from fractions import Fraction
from importlib.util import find_spec
from pathlib import Path
from tempfile import TemporaryDirectory

import mido

from contigtools.errors import InputError
from contigtools.formats.abc.reader import read
from contigtools.formats.abc.values import scaled
from contigtools.streams.cutting import sources

ROUNDING = 0.03  # quarters
FIELD = r"\s*(?:[A-Za-z+]:(?![|:])|%)"
KEPT = r'"[^"]*"|\[[A-Za-z]:[^\]|]*\]|\(\d:\d?:?\d?'


def in_music(pattern, new):
    """A function that replaces `pattern` in lines of music, outside texts and fields."""

    def change(line):
        return re.sub(f"({KEPT})|{pattern}", lambda found: found[1] or new, line)

    return lambda text: "\n".join(
        line if re.match(FIELD, line) else change(line) for line in text.split("\n")
    )


def as_written(text):
    text = re.sub(r"(?m)^(P:|R:|%%MIDI (ratio|nobarlines)).*\n", "", text + "\n")
    text = in_music(r'\[\d[-,\d]*|\["[^"]*"(?![^|\[\]]*\])', " ")(text)
    text = in_music(r":*\|[|:\]]*\d[-,\d]*|:+\|[|:\]]*|\[?\|+:+|::", "|")(text)
    text = in_music(r"![^!\s|]+!|[.~HLMRT]", " ")(text)
    # Chords are struck together, and a>b is 3 to 1.
    text = re.sub(r"\[V:[^]]*\]", r"\g<0>[I:MIDI=chordattack 0]", text)
    settings = "%%MIDI chordattack 0\n%%MIDI ratio 3 1\n"
    return re.sub(r"(?m)^K:.*\n", lambda key: settings + key[0] + settings, text, count=1)


def mended(text):
    """Whole lines again, where a mail program has broken them."""
    return re.sub(
        r"(?m)(?:^(?!" + FIELD + r").+\n)+", lambda run: run[0].replace("\n", "") + "\n", text
    )


def spelled_out(found):
    """ "A>B/" as "A3/2B/4"."""
    first, length, between, sign, ahead, second, other = found.groups()
    short = Fraction(1, 2 ** len(sign))
    factors = (2 - short, short) if ">" in sign else (short, 2 - short)
    one, two = (
        Fraction(*scaled((1, 1), text)) * factor
        for text, factor in zip((length, other), factors, strict=True)
    )
    return f"{first}{one}{between}{ahead}{second}{two}"


def unbroken(text):
    note, between = r"([A-Ga-gz][,']*)([\d/]*)", r"((?:[\s()`uv_^=]|\"[^\"]*\"|\{[^}]*\})*)"
    for _ in range(4):
        text = re.sub(rf"{note}([\s)-]*)([<>]+){between}{note}", spelled_out, text)
    return text


def counted(text):
    """ "(3a2a (3gfg" as "(3:2:2a2a (3gfg"."""
    text = re.sub(r"(\(\d)\1", r"\1", text)
    return re.sub(r"\(3(?=(?:[^A-Ga-gz|(\"]*[A-Ga-gz]){2}[^A-Ga-gz|\"]*\(3)", "(3:2:2", text)


def evened(chord):
    note = r"([A-Ga-g][,']*)([\d/]*)"
    first = re.search(note, chord)
    return re.sub(note, lambda found: found[1] + first[2], chord)


def in_chords(change):
    return replacing(r"\[[^][|:]*[A-Ga-g][^][|:]*\]", lambda chord: change(chord[0]))


def replacing(pattern, new):
    return lambda text: re.sub(pattern, new, text)


# Where abc2midi departs from the standard or the page, and a rewriting that keeps our notes.
CAUSES = {
    "abc2midi: ignores > between unequal notes": unbroken,
    "abc2midi: takes 3/4 for a compound meter in (5, (7 and (9": replacing(
        r"\(([579])(?!:)", r"(\1:2"
    ),
    "abc2midi: ties the note before a grace note's tie": replacing(r"\}-|-\}", "}"),
    "abc2midi: skips what follows a line-break !": replacing(r"!", ""),
    "abc2midi: does not know German key names": replacing(
        r"(?m)^K: *(H|Es)$", lambda key: "K:" + {"H": "B", "Es": "Eb"}[key[1]]
    ),
    "abc2midi: skips an old +chord+": replacing(r"\+(\w+)\+", r"[\1]"),
    "abc2midi: reads text in the header as music": replacing(r"(?m)^N .*\n", ""),
    "abc2midi: shortens the note after ('": replacing(r"\('", "("),
    "abc2midi: cuts a voice's name at _": replacing(r"V: *\w+", lambda v: v[0].replace("_", "")),
    "file: a line broken within a note": mended,
    "file: a tuplet that the next cuts short": counted,
}

# Where no rewriting keeps our notes, both must agree once the suspect is taken out.
SUSPECTS = {
    "abc2midi: told to skip grace notes, skips their accidentals": replacing(r"\{[^}|]*\}", ""),
    "file: > within a chord": in_chords(lambda chord: re.sub(r">\d*", "", chord)),
    "abc2midi: gives a chord's notes the first one's length": in_chords(evened),
    "abc2midi: does not tie from an overlay to its voice": replacing(r"(&[^|\n]*)-( *\|)", r"\1\2"),
    "abc2midi: starts a voice that %%staves brings in at the first bar": replacing(
        r"(?m)^%%(staves|score).*\n", ""
    ),
}


def our_notes(text):
    piece = read(text.encode("latin-1"), "")
    quarter = piece.ticks_per_quarter
    notes = (note for note in piece.notes if note.duration)
    return sorted((note.pitch, note.onset / quarter, note.duration / quarter) for note in notes)


def their_notes(text):
    with TemporaryDirectory() as folder:
        source, result = Path(folder, "tune.abc"), Path(folder, "tune.mid")
        source.write_text(text, "latin-1")
        command = ["abc2midi", source, "-o", result, "-NFER", "-NGRA", "-NGUI", "-silent"]
        subprocess.run(command, capture_output=True, timeout=60)
        try:
            midi = mido.MidiFile(result)
        except (OSError, EOFError):
            return []
    notes, quarter = [], midi.ticks_per_beat
    for track in midi.tracks:
        time, sounding = 0, defaultdict(list)
        for message in track:
            time += message.time
            if message.type == "note_on" and message.velocity:
                sounding[message.note].append(time)
            elif message.type in ("note_on", "note_off") and sounding[message.note]:
                onset = sounding[message.note].pop(0)
                notes.append((message.note, (onset - 1) / quarter, (time - onset + 1) / quarter))
    return sorted(notes)


def differences(ours, theirs):
    """The notes that only one side has: onset, pitch, duration and side."""
    left, found = defaultdict(list), []
    for pitch, onset, duration in theirs:
        left[pitch].append((onset, duration))
    for pitch, onset, duration in ours:
        near = (n for n in left[pitch] if max(abs(n[0] - onset), abs(n[1] - duration)) < ROUNDING)
        if match := next(near, None):
            left[pitch].remove(match)
        else:
            found.append((onset, pitch, duration, "ours"))
    found += [(n[0], pitch, n[1], "abc2midi") for pitch, notes in left.items() for n in notes]
    return sorted(found)


def keeps(text, notes):
    try:
        return our_notes(text) == notes
    except InputError:
        return False


def verdict(text):
    """How the two compare on one tune, and a detail to print."""
    try:
        whole = our_notes(text)
        text = as_written(text)
        ours = our_notes(text)
    except InputError as error:
        return "refused", str(error)
    if whole != ours:
        return "not traced", "taking out repeats and ornaments changes our notes"
    causes = []
    found = differences(ours, their_notes(text))
    for cause, rewrite in [*CAUSES.items(), *SUSPECTS.items(), *CAUSES.items()]:
        if found and (changed := rewrite(text)) != text:
            ours = our_notes(changed) if cause in SUSPECTS else ours
            if keeps(changed, ours):
                text, before, found = changed, found, differences(ours, their_notes(changed))
                causes += [cause] * (found != before)
    if found:
        return "not traced", " ".join(f"{o:.2f}:{p}+{d:.2f} {side}" for o, p, d, side in found[:4])
    return causes[0] if causes else "the same", ""


def tunes(paths, sample, seed):
    groups = [paths]
    if not paths:
        corpus = Path(find_spec("music21").origin).with_name("corpus")
        groups = [sorted(map(str, folder.glob("*.abc"))) for folder in sorted(corpus.iterdir())]
    for group in groups:
        found = list(sources(group, "abc"))
        yield from random.Random(seed).sample(found, min(sample, len(found))) if sample else found


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", nargs="*")
    parser.add_argument("--sample", type=int)
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    counts = Counter()
    for source in tunes(options.files, options.sample, options.seed):
        kind, detail = verdict(source.content[1].decode("latin-1"))
        counts[kind] += 1
        if detail:
            print(f"{Path(source.name).name}\t{kind}\t{detail}", flush=True)
    for kind, count in counts.most_common():
        print(f"{count:6}  {kind}")
    return bool(counts["not traced"])


if __name__ == "__main__":
    sys.exit(main())
