"""What is timed. Each group yields the rows of one table, its heading first."""

from functools import cache
from pathlib import Path
from shlex import quote

from tests.tools.bench.timing import measure, run

PEER = f"python {quote(str(Path(__file__).with_name('peer.py')))}"
SMALL = "corpus/test/wtc-ii/wtc2f06.krn"
LARGE = "corpus/test/quartets/mozart-k387-01.krn"
CHOIRS = "corpus/test/choirs/pl-gd--ee-2628--007-016_stabile-annibale.krn"
TO_MEI = f"import verovio; t = verovio.toolkit(); t.loadFile('{SMALL}'); print(t.getMEI())"
FAILS = "**fails**"
POLICIES = ("", "--policy ga1")


def cell(timing, peer=None):
    if timing is None:
        return FAILS
    ratio = f" **{peer.seconds / timing.seconds:.1f}×**" if peer else ""
    return f"{timing.seconds:.3g} s{ratio}, {timing.megabytes:.0f} MB"


@cache
def peer_timing(files):
    return measure([f"{PEER} {files}"], seconds=3)[0]


def peer_cell(timing):
    return cell(timing) if timing else "cannot read it"


def pipelines(inputs, seconds, least_runs):
    yield "`contigs \\| connect`", "partitura", "default policy", "`--policy ga1`"
    for label, files in inputs.items():
        ours = [f"contigs {files} | connect {policy}" for policy in POLICIES]
        peer, *timings = measure([f"{PEER} {files}", *ours], seconds, least_runs)
        yield label, peer_cell(peer), *(cell(timing, peer) for timing in timings)


def headline():
    inputs = {
        "one fugue (wtc1f02)": "corpus/train/wtc-i/wtc1f02.krn",
        "the 48 fugues": "corpus/train/wtc-i/*.krn corpus/test/wtc-ii/*.krn",
    }
    return pipelines(inputs, seconds=8, least_runs=3)


def repertoire():
    inputs = {
        "a chorale (no. 100)": "corpus/test/chorales/chor100.krn",
        "36 chorales": "corpus/test/chorales/*.krn",
        "a piece for double choir": CHOIRS,
        "a quartet movement (K. 387)": LARGE,
        "a rag (Maple Leaf)": "corpus/reading/joplin/mapleleaf.krn",
        "a sonata movement (K. 333)": "corpus/reading/mozart-sonatas/sonata13-1.krn",
    }
    return pipelines(inputs, seconds=2, least_runs=1)


def on_both_sizes(heading, commands):
    """Commands with `{}` for the score, beside partitura's separation of the same score."""
    yield heading, "a fugue (wtc2f06)", "a quartet movement (K. 387)"
    peers = [peer_timing(SMALL), peer_timing(LARGE)]
    yield "partitura, separating", *map(peer_cell, peers)
    for label, command in commands.items():
        timings = measure([command.replace("{}", score) for score in (SMALL, LARGE)], seconds=0.7)
        yield label, *map(cell, timings, peers)


def commands():
    lines = ["contigs", "connect", "score-conn", "vsep-eval", "vsep-train --generations 1"]
    lines += ["vsep-show", "vsep-show --to svg", "vsep-show --to html"]
    api = "python -c 'import sys, contigtools; contigtools.separate(sys.argv[1]).voices' {}"
    timed = {f"`{line}`": line + " {}" for line in lines} | {"Python: `separate(path)`": api}
    return on_both_sizes("Command", timed)


def outputs():
    formats = ("kern", "table", "tsv", "musicxml", "mxl", "midi")
    return on_both_sizes("Output", {f"`--to {to}`": f"connect --to {to} {{}}" for to in formats})


def piano():
    movement = "corpus/test/piano/beethoven_piano_sonatas_09-1.mxl"
    peer = peer_timing(movement)
    yield "A sonata movement (Beethoven, op. 14 no. 1)", "partitura", "`connect --piano`"
    for to in "tsv", "midi", "kern", "musicxml":
        (timing,) = measure([f"connect --piano --to {to} {movement}"], seconds=0.7)
        yield f"`--to {to}`", peer_cell(peer), cell(timing, peer)


def inputs():
    for source, name in ((SMALL, "small"), (LARGE, "large")):
        run(f"contigs {source} -o {name}.hmd && contigs {source} -o {name}.tsv")
    run(f"python -c {quote(TO_MEI)} > small.mei")
    Path("tune.abc").write_text(
        "X:1\nL:1/8\nK:G\nV:1\n" + "GABc dedB|" * 32 + "\nV:2\n" + "G,4 D4|" * 32
    )
    files = {
        "table, a fugue": "small.hmd",
        "table, a quartet movement": "large.hmd",
        "TSV, a fugue": "small.tsv",
        "TSV, a quartet movement": "large.tsv",
        "MusicXML, a fugue": "corpus/reading/keyboard-fugues/wtc1f11.musicxml",
        "MXL, a whole quartet": "corpus/train/quartets/saint-georges-sq8437280.mxl",
        "MIDI, a fugue": "corpus/reading/keyboard-fugues/wtc1f11.mid",
        "MIDI, a performance": "corpus/test/performed/wtc2f22-1.mid",
        "MEI, a fugue": "small.mei",
        "ABC, 32 bars": "tune.abc",
    }
    yield "Input", "partitura", "`connect --to tsv`"
    for label, file in files.items():
        peer = None if file.endswith((".hmd", ".tsv", ".abc")) else peer_timing(file)
        yield (
            label,
            peer_cell(peer),
            cell(*measure([f"connect --to tsv {file}"], seconds=0.7), peer),
        )
