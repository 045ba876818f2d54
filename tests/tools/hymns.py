"""Measures `--for satb` on the Open Hymnal: python -m tests.tools.hymns FOLDER.

FOLDER is a clone of github.com/mzealey/openhymnal. Each hymn in four single lines is written as
two staves of MusicXML: chords wherever two voices move together, a unison as one notehead, the
words once, and no voice labels. Every third hymn is for choosing settings; the others are reported.
"""

import argparse
from bisect import bisect_left
from collections import Counter, defaultdict
from itertools import pairwise
from pathlib import Path

import contigtools
from contigtools.formats.musicxml import tags
from contigtools.music.keys import fifths_of

VOICES = [(1, 0), (1, 1), (2, 0), (2, 1)]  # staff and layer


def four_part_hymns(folder):
    """Each path, with its piece and its four lines."""
    for path in sorted(Path(folder).glob("Complete/*/*.abc")):
        piece = next(contigtools.read(path))
        lines = defaultdict(list)
        for note in piece.notes:
            lines[note.part, note.layer].append(note)
        pairs = [pair for line in lines.values() for pair in pairwise(line)]
        if sorted(lines) == VOICES and all(
            a.onset + a.duration <= b.onset > a.onset for a, b in pairs
        ):
            yield path, piece, [lines[voice] for voice in VOICES]


def heads_of(line):
    """By time: the head, its note, and its ties."""
    found = {}
    for note in line:
        time = note.onset
        for index, head in enumerate(note.heads):
            found[time] = (
                head,
                note,
                ["stop"] * (index > 0) + ["start"] * (index < len(note.heads) - 1),
            )
            time += head.duration
    return found


def closed_score(piece, lines, stems=False):
    """With `stems`, voices that cross or part company have a stem each, as in a hymnal."""
    times = sorted({0, piece.length, *(barline.time for barline in piece.barlines)})
    signs = {(sign.time, sign.kind): sign.text for sign in piece.signs}
    title = next(text for key, text in piece.references if key == "OTL")
    parts = []
    for number, clef in enumerate(("G</sign><line>2", "F</sign><line>4")):
        upper, lower = map(heads_of, lines[2 * number : 2 * number + 2])
        measures = []
        for bar, (start, end) in enumerate(pairwise(times)):
            xml = f"<divisions>{piece.ticks_per_quarter}</divisions>" * (not bar)
            if (start, "key_signature") in signs:
                xml += f"<key><fifths>{fifths_of(signs[start, 'key_signature'])}</fifths></key>"
            if (start, "meter") in signs:
                count, unit = signs[start, "meter"].split("/")
                xml += f"<time><beats>{count}</beats><beat-type>{unit}</beat-type></time>"
            xml += f"<clef><sign>{clef}</line></clef>" * (not bar)
            xml = f"<attributes>{xml}</attributes>" + _bar(upper, lower, start, end, stems)
            measures.append(f"<measure number='{bar}'>{xml}</measure>")
        parts.append(f"<part id='P{number}'>{''.join(measures)}</part>")
    listed = "".join(f"<score-part id='P{n}'><part-name/></score-part>" for n in (0, 1))
    return (
        f"<score-partwise><work>{tags.tag('work-title', title)}</work>"
        f"<part-list>{listed}</part-list>{''.join(parts)}</score-partwise>"
    ).encode(errors="replace")


def _bar(upper, lower, start, end, stems):
    """Notes stand in order of time and pitch, so that the file's order tells nothing."""
    xml, now = "", start
    for time in sorted(time for time in {*upper, *lower} if start <= time < end):
        struck = [
            (*line[time], stem) for line, stem in ((upper, "up"), (lower, "down")) if time in line
        ]
        shapes = {(note.onset, tuple(h.duration for h in note.heads)) for _, note, *_ in struck}
        is_chord = len(struck) == 2 and len(shapes) == 1
        is_chord &= not (stems and struck[0][1].pitch < struck[-1][1].pitch)
        lyrics = next((head.lyrics for head, *_ in struck if head.lyrics), ())
        marks = struck[0][0].marks
        if is_chord and struck[0][1].pitch == struck[1][1].pitch:
            del struck[1]
        struck.sort(key=lambda each: (each[1].pitch, each[0].duration))
        for index, (head, note, ties, stem) in enumerate(struck):
            joins = is_chord and index > 0
            if not joins:
                xml += _move(time - now)
                now = time + head.duration
            shape, modification, _ = tags.value(head.rhythm)
            has_words = not index if is_chord else bool(head.lyrics)
            xml += (
                f"<note>{'<chord/>' * joins}{tags.pitch(note.spelling)}"
                f"<duration>{head.duration}</duration>"
                + "".join(f"<tie type='{tie}'/>" for tie in ties)
                + shape
                + modification
                + f"<stem>{stem}</stem>" * (stems and not is_chord)
                + f"<notations>{tags.marks(marks, head.rhythm)[0]}</notations>" * (not index)
                + tags.lyrics(lyrics if is_chord else head.lyrics) * has_words
                + "</note>"
            )
        for line, other in (upper, lower), (lower, upper):
            if time in line and not any(t <= time < t + h.duration for t, (h, *_) in other.items()):
                length = line[time][0].duration
                xml += f"{_move(time - now)}<note><rest/><duration>{length}</duration></note>"
                now = time + length
    return xml + _move(end - now)


def _move(ticks):
    way = "forward" if ticks > 0 else "backup"
    return f"<{way}><duration>{abs(ticks)}</duration></{way}>" if ticks else ""


def wrong_notes(lines, found, scale):
    """How many of the source's notes are missing from their voice, or of ours are spurious."""
    ours, theirs = (
        Counter(
            (v, n.onset * k, n.duration * k, n.pitch) for v, own in enumerate(each) for n in own
        )
        for each, k in zip((found, lines), scale, strict=True)
    )
    return max((ours - theirs).total(), (theirs - ours).total())


def syllables_short(tune, line):
    """Between two syllables that the line strikes with the tune, each of its notes can carry one.

    Only syllables during which it sounds count. Its own words count as carried.
    """
    sung, own = heads_of(tune), heads_of(line)
    attacks = [note.onset for note in line]
    short = 0
    for verse in range(max(len(head.lyrics) for head, *_ in sung.values())):
        times = [
            time
            for time, (head, *_) in sung.items()
            if any(head.lyrics[verse : verse + 1])
            and any(n.onset < time + head.duration and time < n.onset + n.duration for n in line)
        ]
        carried = [time for time, (head, *_) in own.items() if any(head.lyrics[verse : verse + 1])]
        bounds = [0, *(time for time in times if time in attacks), float("inf")]

        def count(among, start, stop):
            return bisect_left(among, stop) - bisect_left(among, start)

        could = sum(min(count(times, *span), count(attacks, *span)) for span in pairwise(bounds))
        short += max(could - len(carried), 0)
    return short


def lines_of(result):
    return [[note for note in result.notes if note.voice == voice] for voice in (1, 2, 3, 4)]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder")
    parser.add_argument("--choosing", action="store_true", help="the hymns for choosing settings")
    parser.add_argument("--save", type=Path, help="a folder for the two-staff scores")
    parser.add_argument("--list", action="store_true", help="name the hymns with a fault")
    options = parser.parse_args()
    hymns = list(four_part_hymns(options.folder))
    hymns = [hymn for index, hymn in enumerate(hymns) if (index % 3 == 0) == options.choosing]
    print("source\thymns\tevery note right\tnotes right\tno singer short")
    for source in "chords", "chords and stems", "ABC":
        totals = Counter()
        for path, piece, lines in hymns:
            data = path if source == "ABC" else closed_score(piece, lines, "stems" in source)
            if options.save and source == "chords":
                (options.save / f"{path.stem}.musicxml").write_bytes(data)
            result = contigtools.separate(data, players="satb")
            found = [sorted(line, key=lambda note: note.onset) for line in lines_of(result)]
            scale = piece.ticks_per_quarter, result.piece.ticks_per_quarter
            wrong = wrong_notes(lines, found, scale)
            printed = sum(bool(head.lyrics) for head, *_ in heads_of(lines[0]).values())
            printed -= sum(bool(head.lyrics) for head, *_ in heads_of(found[0]).values())
            short = max(printed, 0) + sum(syllables_short(found[0], line) for line in found[1:])
            totals.update(right=not wrong, wrong=wrong, notes=len(piece.notes), whole=not short)
            if options.list and (wrong or short):
                print(f"  {path.stem}: {wrong} notes, {short} syllables")
        right = f"{totals['right']} ({totals['right'] / len(hymns):.1%})"
        notes = f"{1 - totals['wrong'] / totals['notes']:.2%}"
        print(source, len(hymns), right, notes, totals["whole"], sep="\t")


if __name__ == "__main__":
    main()
