"""Arguments and options that several commands share."""

from typing import Annotated

from typer import Argument, Exit, Option, echo

from contigtools.formats import InputFormat, TimeUnit
from contigtools.music.text import check_encoding

Files = Annotated[
    list[str] | None,
    Argument(
        metavar="[FILE]...", help="Scores in any input format. None, or -, is standard input."
    ),
]
From = Annotated[
    InputFormat | None,
    Option("--from", help="The input's format, if it is not to be recognised by content."),
]
Encoding = Annotated[
    str | None,
    Option(
        "--encoding",
        metavar="NAME",
        callback=check_encoding,
        help="Of text in a file that declares none: latin1, cp1251, ... [default: bytes are kept]",
    ),
]
Unit = Annotated[
    TimeUnit | None,
    Option("--time-unit", help="The unit of a TSV's times, where its header does not state it."),
]
Mono = Annotated[
    bool,
    Option("--mono", help="First reduce each part to one line, as benchmarks do."),
]
Jobs = Annotated[
    int | None,
    Option("--jobs", "-j", min=1, metavar="N", help="Worker processes. [default: one a core]"),
]
OutputFile = Annotated[
    str | None,
    Option("--output", "-o", metavar="FILE", help="Write to FILE, in the format of its ending."),
]
PolicyName = Annotated[
    str,
    Option(
        "--policy",
        metavar="NAME|FILE",
        help="neural, ga1, simcw, simims, a weights file from vsep-train, or a model file.",
        autocompletion=lambda: ["neural", "ga1", "simcw", "simims"],
    ),
]
Stop = Annotated[
    float,
    Option(
        "--stop", min=0, max=1, metavar="SHARE", help="Make only this share of the connections."
    ),
]
MinConfidence = Annotated[
    float,
    Option("--min-confidence", min=0, max=1, metavar="P", help="Cut every link less sure than P."),
]
Voices = Annotated[
    int | None,
    Option("--voices", min=1, metavar="N", help="The number of voices. [default: estimated]"),
]
Double = Annotated[
    bool,
    Option("--double", help="Give a notehead that two voices share to both."),
]
UseStaves = Annotated[
    bool,
    Option("--use-staves", help="Let the source's staves and stems count as evidence."),
]
Piano = Annotated[
    bool,
    Option("--piano", help="Find two hands, with voices that may hold chords, on a grand staff."),
]
Lines = Annotated[
    bool,
    Option("--lines", help="One note at a time in every voice. With too few voices, notes go."),
]
Players = Annotated[
    str | None,
    Option(
        "--for",
        metavar="LIST",
        help="Who performs, from the top: satb and its like, or flute,oboe,clarinet,bassoon.",
    ),
]
Parts = Annotated[
    list[str] | None,
    Option(
        "--part",
        metavar="NAME|N",
        help="Separate this instrument or part, and pass the rest through. May be repeated.",
    ),
]
Merge = Annotated[
    bool,
    Option("--merge", help="Take all instruments together, instead of each on its own."),
]
Split = Annotated[
    bool,
    Option("--split", help="A file for each voice, with -o DIR/; else a kern segment for each."),
]
Rehearsal = Annotated[
    bool,
    Option("--rehearsal", help="MIDI for each voice, with the others soft and repeats played out."),
]
Color = Annotated[
    bool,
    Option("--color", help="Colour the voices in kern, for Verovio Humdrum Viewer."),
]


def _print_version(wanted: bool) -> None:
    if wanted:
        from importlib.metadata import version

        echo(f"contigtools {version('contigtools')}")
        raise Exit


def overview(
    version: Annotated[
        bool, Option("--version", callback=_print_version, is_eager=True, help="Show the version.")
    ] = False,
) -> None:
    """Split polyphonic music into voices. Each command also runs under its own name."""
