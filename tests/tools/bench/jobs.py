"""Times the jobs that end in parts or in a piano score."""

from shutil import which

from tests.tools.bench.groups import cell, peer_cell, peer_timing
from tests.tools.bench.timing import measure, run

RAG = "corpus/reading/joplin/entertainer.krn"
QUARTET = "corpus/train/quartets/mozart-sq7078259.mxl"
WINDS = "--lines --for flute,oboe,clarinet,bassoon"
PERFORMANCES = {
    "a short performance": "corpus/test/performed/wtc2f06-1.mid",
    "a long one": "corpus/test/performed/wtc2f22-1.mid",
}


def jobs():
    run("connect corpus/test/chorales/chor200.krn --voices 2 -o hymn.musicxml")
    run(f"connect {QUARTET} -o quartet.mid")
    timed = {
        "`--for satb`, a hymn": ("hymn.musicxml", "--for satb --to musicxml"),
        "the same with `--split --rehearsal`": (
            "hymn.musicxml",
            "--for satb --split --rehearsal --to musicxml -o parts/",
        ),
        "`--lines --voices 4`, a rag": (RAG, "--lines --voices 4 --to musicxml"),
        "`--lines --for` four winds, a rag": (RAG, f"{WINDS} --to musicxml"),
        "`--part 2`, a quartet in MXL": (QUARTET, "--part 2 --to musicxml"),
        "`--part 2`, MIDI to MIDI": ("quartet.mid", "--part 2 --to midi"),
    }
    yield "Job", "partitura", "`connect`"
    for label, (file, options) in timed.items():
        peer = peer_timing(file)
        (ours,) = measure([f"connect {file} {options}"], seconds=0.7)
        yield label, peer_cell(peer), cell(ours, peer)


def notation():
    """Beside MuseScore's import of the same file, if it is installed."""
    program = next(filter(which, ("mscore3", "musescore3", "mscore", "musescore")), None)
    commands = "vsep-quantize", "connect --to musicxml", "connect --piano --to musicxml"
    yield "MIDI to notation", "MuseScore", *(f"`{command}`" for command in commands)
    for label, file in PERFORMANCES.items():
        theirs = f"QT_QPA_PLATFORM=offscreen {program} {file} -o theirs.musicxml"
        peer = measure([theirs], seconds=2)[0] if program else None
        ours = measure([f"{command} {file}" for command in commands], seconds=1)
        yield label, cell(peer) if peer else "not installed", *(cell(one, peer) for one in ours)
