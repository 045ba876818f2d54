"""The `contigtools batch` command: `connect` for each score in a tree that has changed."""

import hashlib
import json
import os
from contextlib import suppress
from pathlib import Path
from stat import S_ISREG
from typing import Annotated, NamedTuple

from typer import Argument, Option

import contigtools
from contigtools.cli import messages, options
from contigtools.cli.connect import Renderer
from contigtools.cli.runner import attempt, spread
from contigtools.errors import InputError
from contigtools.formats import Output, OutputFormat
from contigtools.formats.tsv.sheet import tsv_bytes
from contigtools.music.piece import Piece
from contigtools.music.text import printable
from contigtools.pipeline.policies import load_policy
from contigtools.separation.policy import DEFAULT_POLICY
from contigtools.separation.separating import separate
from contigtools.separation.settings import Settings
from contigtools.streams.cutting import cut
from contigtools.streams.folders import SCORE_ENDINGS, scores_under
from contigtools.streams.joining import Joiner, check_holds_several
from contigtools.streams.saving import ENDINGS, replacing

SUMMARY = "summary.tsv"
RECORDS = ".contigtools"  # a file for each score that is done, so an interrupt loses nothing


class Row(NamedTuple):
    """A score's line in the summary."""

    file: str
    status: str
    output: str = ""
    pieces: str = ""
    notes: str = ""
    voices: str = ""  # the most in one piece
    message: str = ""


def command(
    source: Annotated[str, Argument(metavar="IN", help="A folder of scores.")],
    target: Annotated[str, Argument(metavar="OUT", help="The folder for the results.")],
    policy: options.PolicyName = DEFAULT_POLICY,
    stop: options.Stop = 1.0,
    min_confidence: options.MinConfidence = 0.0,
    voices: options.Voices = None,
    double: options.Double = False,
    use_staves: options.UseStaves = False,
    piano: options.Piano = False,
    parts: options.Parts = None,
    merge: options.Merge = False,
    split: options.Split = False,
    color: options.Color = False,
    to: Annotated[OutputFormat, Option(help="The output's format.")] = "kern",
    encoding: options.Encoding = None,
    mono: options.Mono = False,
    jobs: options.Jobs = None,
) -> None:
    """Separate a tree of scores, redoing only what has changed.

    OUT gets the same tree, and summary.tsv with a row for each score.
    """
    settings = Settings(
        load_policy(policy, piano=piano),
        stop,
        min_confidence,
        voices,
        double,
        use_staves,
        tuple(parts or ()),
        merge or mono,
    )
    render = Renderer(settings, to, split, color)
    inputs, outputs = Path(source).expanduser(), Path(target).expanduser()
    if not inputs.is_dir():
        raise InputError("not a folder", file=source)
    if inputs.resolve().is_relative_to(outputs.resolve()):
        raise InputError("OUT must not be IN or hold it: results would overwrite scores")
    scores = list(scores_under(inputs, outputs))
    if not scores:
        raise InputError(f"no file ends in {' '.join(sorted(SCORE_ENDINGS))}", file=source)
    (outputs / RECORDS).mkdir(parents=True, exist_ok=True)

    recipe = f"{settings, to, split, color, mono, encoding}{_program_state(policy)}"
    batch = Batch(inputs, outputs, set(scores), recipe, render, to, mono, encoding)
    rows, redone = [], 0
    bar = messages.progress("files", len(scores))
    for row, is_new in spread(batch.update, iter(scores), jobs, bar):
        rows.append(row)
        redone += is_new
        if row.status == "failed":
            messages.fail(row.message)
    with replacing(outputs / SUMMARY) as file:
        file.write(tsv_bytes([Row._fields, *rows]))
    messages.notice(
        f"{redone} separated, {len(rows) - redone - messages.failures} up to date,"
        f" {messages.failures} failed; see {outputs / SUMMARY}"
    )


class Batch(NamedTuple):
    inputs: Path
    outputs: Path
    scores: set[Path]  # relative to `inputs`
    recipe: str  # all that a result depends on besides its score
    render: Renderer
    format: OutputFormat
    mono: bool
    encoding: str | None

    def update(self, score: Path) -> tuple[Row, bool]:
        """Bring one score's result up to date. Gives its row, and whether it was made anew."""
        ending = ENDINGS[self.format][0]
        result = score if score.suffix == ending else score.with_name(score.name + ending)
        record = self.outputs / RECORDS / hashlib.sha256(bytes(result)).hexdigest()
        try:
            if result == Path(SUMMARY) or (result != score and result in self.scores):
                raise InputError(f"its result's name, {result}, is taken", file=_shown(score))
            stamp = self._stamp(score)
            with suppress(OSError, ValueError):
                done = json.loads(record.read_bytes())
                if done["stamp"] == stamp and (self.outputs / result).is_file():
                    return Row(*done["row"]), False
            record.unlink(missing_ok=True)
            (self.outputs / result).unlink(missing_ok=True)  # a stale result must not stay
            data, row = self._separate(score, result)
        except InputError as error:
            return Row(_shown(score), "failed", message=printable(str(error))), False
        (self.outputs / result).parent.mkdir(parents=True, exist_ok=True)
        with replacing(self.outputs / result) as file:
            file.write(data)
        record.write_text(json.dumps({"stamp": stamp, "row": row}))
        return row, True

    def _stamp(self, score: Path) -> str:
        try:
            if not S_ISREG((self.inputs / score).stat().st_mode):  # a named pipe would block
                raise InputError("not a regular file", file=_shown(score))
            with open(self.inputs / score, "rb") as file:
                digest = hashlib.file_digest(file, "sha256")
        except OSError as error:
            raise InputError(str(error.strerror).lower(), file=_shown(score)) from None
        digest.update(os.fsencode(self.recipe))
        return digest.hexdigest()

    def _separate(self, score: Path, result: Path) -> tuple[bytes, Row]:
        sizes: list[tuple[int, int]] = []  # the notes and the voices of each piece

        def work(piece: Piece) -> Output:
            separated = separate(piece, self.render.settings)
            sizes.append((len(separated.piece.notes), len(set(separated.separation.voices))))
            return self.render.written(separated)

        joiner = Joiner(self.format)
        data = bytearray()
        notices: list[str] = []
        with open(self.inputs / score, "rb") as file:
            for source in cut(file, _shown(score), encoding=self.encoding):
                if not source.last:
                    check_holds_several(self.format, source.file)
                outcome = attempt(work, self.mono, source)
                if outcome.value is None:
                    raise InputError(outcome.failure)
                data += b"".join(joiner.add(outcome.name, outcome.value.data, outcome.last))
                notices += outcome.notices
        message = printable("; ".join(dict.fromkeys(notices)))
        notes, voices = zip(*sizes, strict=True)
        counts = str(len(sizes)), str(sum(notes)), str(max(voices))
        return bytes(data), Row(_shown(score), "ok", _shown(result), *counts, message)


def _shown(path: Path) -> str:
    """With `./` in front, a name can be neither a spreadsheet's formula nor a command's option."""
    return printable(f"./{path}")


def _program_state(policy: str) -> list[tuple[int, int]]:
    """Changes when this package or the policy's file does."""
    package = Path(contigtools.__file__).parent
    files = [*package.rglob("*.py"), *package.rglob("*.npz"), Path(policy)]
    return [
        (file.stat().st_size, file.stat().st_mtime_ns) for file in sorted(files) if file.is_file()
    ]
