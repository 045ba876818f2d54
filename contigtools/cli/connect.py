"""The `connect` command."""

from dataclasses import dataclass
from importlib import import_module
from typing import Annotated, get_args

from typer import Option

from contigtools.cli import options
from contigtools.cli.output import choose_format, write_pieces
from contigtools.cli.runner import Reading, results
from contigtools.errors import InputError
from contigtools.formats import Hints, Output, OutputFormat, PartFiles
from contigtools.music.piece import Piece
from contigtools.pipeline.settings import load_settings
from contigtools.pipeline.writing import write
from contigtools.separation.policy import DEFAULT_POLICY
from contigtools.separation.separating import Separated, separate
from contigtools.separation.settings import Settings
from contigtools.streams.part_folders import PartFolder, names_a_folder


def command(
    files: options.Files = None,
    policy: options.PolicyName = DEFAULT_POLICY,
    stop: options.Stop = 1.0,
    min_confidence: options.MinConfidence = 0.0,
    voices: options.Voices = None,
    double: options.Double = False,
    use_staves: options.UseStaves = False,
    piano: options.Piano = False,
    lines: options.Lines = False,
    players: options.Players = None,
    parts: options.Parts = None,
    merge: options.Merge = False,
    split: options.Split = False,
    rehearsal: options.Rehearsal = False,
    color: options.Color = False,
    to: Annotated[OutputFormat | None, Option(help="The output's format. [default: kern]")] = None,
    output: options.OutputFile = None,
    from_: options.From = None,
    encoding: options.Encoding = None,
    time_unit: options.Unit = None,
    mono: options.Mono = False,
    jobs: options.Jobs = None,
) -> None:
    """Join contigs into voices, or into shorter, safer streams.

    \b
    Examples:
      contigs fugue.krn | connect --stop 0.75
      connect band.mid --part Piano -o band.musicxml
      connect take.mid -o voices.mid
      connect --piano sonata.mid -o sonata.mxl
      connect hymn.musicxml --for satb --split --rehearsal --to musicxml -o parts/
      connect rag.mid --lines --for flute,oboe,clarinet,bassoon -o quartet.musicxml
    """
    folder = output if (split or rehearsal) and names_a_folder(output) else None
    if rehearsal and not folder:
        raise InputError("--rehearsal writes a file for each voice: give -o DIR/")
    format: OutputFormat = to or ("midi" if rehearsal else "kern")
    format = format if folder else choose_format(to, output, get_args(OutputFormat))
    settings = load_settings(
        policy,
        stop=stop,
        min_confidence=min_confidence,
        voices=voices,
        double=double,
        use_staves=use_staves,
        piano=piano,
        lines=lines,
        players=players,
        parts=parts,
        merge=merge,
        mono=mono,
    )
    render = Renderer(settings, format, split and not folder, color, rehearsal)
    if not files and format == "kern":  # load these while the previous command is still at work
        import_module("contigtools.formats.table")
        import_module("contigtools.formats.kern.writer")
        import_module("contigtools.notation.staves")
    inputs = Reading(files, from_, mono, jobs, Hints(encoding, time_unit))
    if not folder:
        write_pieces(render, inputs, format, output)
        return
    target = PartFolder(folder, [*(files or ()), "/dev/stdin"])
    for written in results(render.hand_out, inputs):
        target.add(written)


@dataclass(frozen=True, slots=True)
class Renderer:
    """Separates a piece and writes it."""

    settings: Settings
    format: OutputFormat
    split: bool
    color: bool
    rehearsal: bool = False

    def __post_init__(self) -> None:
        if self.color and self.format != "kern":
            raise InputError(f"--color is for kern output, not {self.format}")
        if self.split and self.format != "kern":
            raise InputError(f"--split writes {self.format} as a file for each voice: give -o DIR/")

    def __call__(self, piece: Piece) -> Output:
        return self.written(separate(piece, self.settings))

    def written(self, separated: Separated) -> Output:
        return write(*separated, self.format, split=self.split, color=self.color)

    def hand_out(self, piece: Piece) -> PartFiles:
        return self.parts(separate(piece, self.settings))

    def parts(self, separated: Separated) -> PartFiles:
        from contigtools.pipeline.handing_out import write_parts

        return write_parts(*separated, self.format, rehearsal=self.rehearsal, color=self.color)
