"""How time and memory grow with the notes, the voices and the pieces."""

from shlex import quote

from tests.tools.bench.groups import POLICIES, cell
from tests.tools.bench.timing import ROOT, measure, run


def make_up(file, *arguments):
    """In another process: its memory would count as our children's."""
    words = " ".join(map(str, arguments))
    run(f"PYTHONPATH={quote(str(ROOT))} python -m tests.tools.bench.made_up {words} > {file}")


def compared(heading, sizes, commands, least_runs=1):
    """`sizes` has a label for each of two names, which stand for the `{}` in the commands."""
    yield heading, *sizes.values(), "ratio"
    for label, command in commands.items():
        small, large = measure([command.replace("{}", str(name)) for name in sizes], 1, least_runs)
        ratio = f"{large.seconds / small.seconds:.1f}" if small and large else ""
        yield label, cell(small), cell(large), ratio


def policies(options):
    return {
        f"`{option}`" if option else "default policy": f"contigs {{}}.krn | connect {option}"
        for option in options
    }


def scale():
    sizes = {notes: f"{notes:,} notes" for notes in (20_000, 200_000)}
    for notes in sizes:
        make_up(f"{notes}.krn", "kern", 4, notes)
    options = [*POLICIES, "--policy simcw", "--policy simims", "--stop 0.75"]
    return compared("Four voices", sizes, policies(options))


def stages():
    sizes = {notes: f"{notes:,} notes" for notes in (5000, 50_000)}
    written = {"tsv": "tsv", "musicxml": "musicxml", "midi": "mid", "table": "hmd"}
    for notes in sizes:
        for form, ending in ("kern", "krn"), ("abc", "abc"), ("mei", "mei"), ("played", "txt"):
            make_up(f"{notes}.{ending}", form, 4, notes)
        make_up(f"{notes}-8.krn", "kern", 8, notes)
        for ending in written.values():
            run(f"connect --policy ga1 {notes}.krn -o {notes}.{ending}")
    endings = {"kern": "krn", **written, "mei": "mei", "abc": "abc"}
    commands = {f"reading {name}": f"contigs {{}}.{ending}" for name, ending in endings.items()}
    commands |= {f"writing {to}": f"connect --policy ga1 --to {to} {{}}.krn" for to in written}
    commands |= {
        "eight voices": "connect --to table {}-8.krn",
        "a performance": "connect --to table {}.txt",
        "`vsep-quantize`": "vsep-quantize {}.txt",
        "`--piano`, to MusicXML": "connect --piano --to musicxml {}.krn",
        "`--lines --voices 3`": "connect --lines --voices 3 --to table {}.krn",
    }
    return compared("Stage", sizes, commands)


def density():
    sizes = {voices: f"{voices} voices" for voices in (20, 40)}
    for voices in sizes:
        make_up(f"{voices}.krn", "kern", voices, 10_000)
    return compared("10,000 notes", sizes, policies(POLICIES))


def pieces():
    sizes = {count: f"{count:,} pieces" for count in (1000, 10_000)}
    for count in sizes:
        make_up(f"{count}.krn", "kern", 3, 30, count)
    return compared("30 notes each", sizes, policies([""]))
