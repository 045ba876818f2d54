"""The `contigtools batch` command: `connect` for each score in a tree that has changed."""

import errno
import hashlib
import os
from pathlib import Path
from stat import S_ISREG
from typing import Annotated, NamedTuple

from typer import Argument, Option

import contigtools
from contigtools.cli import messages, options
from contigtools.cli.connect import Renderer
from contigtools.cli.runner import attempt, spread
from contigtools.errors import InputError
from contigtools.formats import Hints, Output, OutputFormat
from contigtools.formats.tsv.sheet import as_text, tsv_bytes
from contigtools.music.piece import Piece
from contigtools.music.text import encoded, harmless
from contigtools.pipeline.settings import load_settings
from contigtools.separation.policy import DEFAULT_POLICY
from contigtools.separation.separating import separate
from contigtools.streams.cutting import cut
from contigtools.streams.first_ledger import take_over
from contigtools.streams.folders import SCORE_ENDINGS, scores_under
from contigtools.streams.joining import Joiner, check_holds_several
from contigtools.streams.ledger import Ledger, digest_of
from contigtools.streams.part_folders import PartNames
from contigtools.streams.saving import ENDINGS

SUMMARY = Path("summary.tsv")

_NO_ROOM = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)  # every later score would fail too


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
    lines: options.Lines = False,
    players: options.Players = None,
    parts: options.Parts = None,
    merge: options.Merge = False,
    split: options.Split = False,
    rehearsal: options.Rehearsal = False,
    color: options.Color = False,
    to: Annotated[OutputFormat, Option(help="The output's format.")] = "kern",
    encoding: options.Encoding = None,
    time_unit: options.Unit = None,
    mono: options.Mono = False,
    jobs: options.Jobs = None,
) -> None:
    """Separate a tree of scores, redoing only what has changed.

    OUT gets the same tree, and summary.tsv with a row for each score.
    """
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
    hands_out = rehearsal or (split and bool(players or to != "kern"))
    render = Renderer(settings, to, split and not hands_out, color, rehearsal)
    inputs, outputs = Path(source).expanduser(), Path(target).expanduser()
    if not inputs.is_dir():
        raise InputError("not a folder", file=source)
    if inputs.resolve().is_relative_to(outputs.resolve()):
        raise InputError("OUT must not be IN or hold it: results would overwrite scores")
    scores = list(scores_under(inputs, outputs, lambda why: messages.fail(messages.described(why))))
    if not scores:
        raise InputError(f"no file ends in {' '.join(sorted(SCORE_ENDINGS))}", file=source)
    ledger = Ledger(outputs, {os.path.realpath(inputs / score) for score in scores})
    ledger.create()
    take_over(ledger, SUMMARY)

    hints = Hints(encoding, time_unit)
    recipe = f"{settings, to, split, rehearsal, color, mono, hints}{_program_state(policy)}"
    batch = Batch(inputs, ledger, set(scores), recipe, render, to, mono, hints, hands_out)
    rows, redone = [], 0
    for done in spread(batch.prepare, iter(scores), jobs, messages.progress("files", len(scores))):
        rows.append(row := batch.keep(done))
        if row.status == "failed":
            messages.fail(row.message)
        elif done.data:
            redone += 1
    failed = sum(row.status == "failed" for row in rows)
    ledger.write(SUMMARY, tsv_bytes([Row._fields, *rows]))
    messages.notice(
        f"{redone} separated, {len(rows) - redone - failed} up to date,"
        f" {failed} failed; see {outputs / SUMMARY}"
    )


class Prepared(NamedTuple):
    """A worker's answer. Only the main process writes, so a worker can be ended at any time."""

    row: Row
    result: Path | None = None  # the file to write, or else to remove; None to touch nothing
    data: bytes = b""
    stamp: str = ""
    parts: dict[str, bytes] = {}  # by their paths in OUT


class Batch(NamedTuple):
    inputs: Path
    ledger: Ledger
    scores: set[Path]  # relative to `inputs`
    recipe: str  # all that a result depends on besides its score
    render: Renderer
    format: OutputFormat
    mono: bool
    hints: Hints
    hands_out: bool  # a folder of parts beside each result

    def prepare(self, score: Path) -> Prepared:
        """Separate one score, unless its result is up to date or something is in its way."""
        ending = ENDINGS[self.format][0]
        result = score if score.suffix == ending else score.with_name(score.name + ending)
        try:
            if result == SUMMARY or (result != score and result in self.scores):
                raise InputError(f"its result's name, {result}, is taken", file=_shown(score))
            earlier = self.ledger.recall(result)
            is_whole = all(self.ledger.recall(Path(part)) for part in earlier.get("parts", ()))
        except (InputError, OSError) as error:
            return Prepared(_failed(_shown(score), error))
        try:
            stamp = self._stamp(score)
            if earlier.get("stamp") == stamp and is_whole:
                return Prepared(Row(*earlier["row"]))
            data, row, parts = self._separate(score, result)
        except (InputError, OSError) as error:
            return Prepared(_failed(_shown(score), error), result)  # a stale result must not stay
        return Prepared(row, result, data, stamp, parts)

    def keep(self, done: Prepared) -> Row:
        try:
            for part in self.ledger.record(done.result).get("parts", ()) if done.result else ():
                if part not in done.parts:
                    self.ledger.remove(Path(part))
            for part, data in done.parts.items():
                self.ledger.write(Path(part), data)
            if done.result and done.data:
                notes = {"stamp": done.stamp, "row": done.row, "parts": list(done.parts)}
                self.ledger.write(done.result, done.data, **notes)
            elif done.result:
                self.ledger.remove(done.result)
        except (InputError, OSError) as error:
            if isinstance(error, OSError) and error.errno in _NO_ROOM:
                raise
            return _failed(done.row.file, error)
        return done.row

    def _stamp(self, score: Path) -> str:
        if not S_ISREG((self.inputs / score).stat().st_mode):  # a named pipe would block
            raise InputError("not a regular file", file=_shown(score))
        return hashlib.sha256(encoded(digest_of(self.inputs / score) + self.recipe)).hexdigest()

    def _separate(self, score: Path, result: Path) -> tuple[bytes, Row, dict[str, bytes]]:
        sizes: list[tuple[int, int]] = []  # the notes and the voices of each piece
        parts: dict[str, bytes] = {}
        names = PartNames(Path(f"{score}.parts"))

        def work(piece: Piece) -> Output:
            separated = separate(piece, self.render.settings)
            sizes.append((len(separated.piece.notes), len(set(separated.separation.voices))))
            if self.hands_out:
                files = names.of(self.render.parts(separated))
                parts.update((str(path), data) for path, data in files.items())
            return self.render.written(separated)

        joiner = Joiner(self.format)
        data = bytearray()
        notices: list[str] = []
        with open(self.inputs / score, "rb") as file:
            for source in cut(file, _shown(score), hints=self.hints):
                if not source.last:
                    check_holds_several(self.format, source.file)
                outcome = attempt(work, self.mono, source)
                if outcome.value is None:
                    raise InputError(outcome.failure)
                data += b"".join(joiner.add(outcome.name, outcome.value.data, outcome.last))
                notices += outcome.notices
        message = as_text(harmless("; ".join(dict.fromkeys(notices))))
        notes, voices = zip(*sizes, strict=True)
        counts = str(len(sizes)), str(sum(notes)), str(max(voices))
        return bytes(data), Row(_shown(score), "ok", _shown(result), *counts, message), parts


def _failed(file: str, error: InputError | OSError) -> Row:
    cause = str(error) if isinstance(error, InputError) else f"{error.strerror}".lower()
    message = cause if cause.startswith(file) else f"{file}: {cause}"
    return Row(file, "failed", message=harmless(message))


def _shown(path: Path) -> str:
    """With `./` in front, a name can be neither a spreadsheet's formula nor a command's option."""
    return harmless(f"./{path.as_posix()}")


def _program_state(policy: str) -> list[tuple[int, int]]:
    """Changes when this package or the policy's file does."""
    package = Path(contigtools.__file__).parent
    files = [*package.rglob("*.py"), *package.rglob("*.npz"), Path(policy)]
    return [
        (file.stat().st_size, file.stat().st_mtime_ns) for file in sorted(files) if file.is_file()
    ]
