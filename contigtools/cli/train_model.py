"""What `make model` runs: train the neural policy, or fine-tune it on the user's scores."""

import os
import shutil
import sys
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from contextlib import contextmanager
from importlib import import_module
from importlib.util import find_spec
from multiprocessing import get_context
from pathlib import Path
from typing import Annotated, Literal

from typer import Option

from contigtools.cli import messages
from contigtools.errors import InputError
from contigtools.streams.saving import check_writable, save

# glibc would give every large tensor back to the system, and spend a third of the time on that.
_KEEP_MEMORY = dict.fromkeys(("MALLOC_MMAP_THRESHOLD_", "MALLOC_TRIM_THRESHOLD_"), str(2**30))


def command(
    output: Annotated[Path, Option("--output", "-o", help="The model to write, ending in .npz.")],
    corpus: Annotated[Path, Option(help="The folder that `make corpus` fills.")] = Path("corpus"),
    network: Annotated[
        Literal["lines", "review", "timing", "piano"],
        Option(help="The voices' model, from nothing or from its review on; beats; or hands."),
    ] = "lines",
    fine_tune: Annotated[
        Path | None,
        Option(metavar="FOLDER", help="Start from the packaged model, and train on these scores."),
    ] = None,
    open_data: Annotated[
        bool, Option("--open-data", help="Train the voices' model on CC0 and CC BY music alone.")
    ] = False,
    seed: Annotated[int, Option(min=0, metavar="N", help="Fixes every random draw.")] = 1,
    steps: Annotated[
        int | None, Option(min=1, metavar="N", help="Train for this many steps instead.")
    ] = None,
) -> None:
    """Train the neural policy. Run it again after an interruption, and it goes on.

    \b
    Examples:
      contigtools train-model --fine-tune motets/ -o motets.npz
      connect --policy motets.npz new-motet.krn
    """
    from contigtools.separation.policy import MODEL_ENDING

    if output.suffix != MODEL_ENDING:
        raise InputError(f"a model's name must end in {MODEL_ENDING}", file=str(output))
    if not find_spec("torch"):
        raise InputError("training needs PyTorch: `make model` installs it, as the `train` extra")
    if (fine_tune or open_data) and network != "lines":
        option = "--fine-tune" if fine_tune else "--open-data"
        raise InputError(f"{option} is for --network lines, not for {network}")
    if fine_tune and open_data:
        raise InputError("--fine-tune starts from the packaged model, which --open-data rules out")
    check_writable(output)  # before the hours of work
    output.parent.mkdir(parents=True, exist_ok=True)
    os.environ.update(_KEEP_MEMORY)
    if network == "timing" or network == "piano":
        recipe = import_module(f"contigtools.training.{network}.recipe")
        with (
            _kept_until_done(output, f"{network}-{seed}-{steps or 'all'}") as folder,
            ProcessPoolExecutor(1, get_context("spawn")) as pool,
        ):
            checkpoint = folder / "network.checkpoint"
            training = pool.submit(recipe.model_file, corpus, seed, steps, checkpoint, _say)
            save(output, training.result())
    else:
        from contigtools.training.lines.corpus import fingerprint, read_corpus, read_own_scores
        from contigtools.training.lines.schedule import model_file

        music = read_own_scores(fine_tune) if fine_tune else read_corpus(corpus, open_data)
        start = "tuning" if fine_tune else network
        with _kept_until_done(output, fingerprint(music, start, seed, steps)) as folder:
            save(output, model_file(music, start, seed, steps, folder, _say))
    messages.notice(f"wrote {output}")


@contextmanager
def _kept_until_done(output: Path, run: str) -> Iterator[Path]:
    """A folder for the stages and checkpoints of that run. It outlasts an interruption."""
    folder = output.with_name(f"{output.stem}-{run}.stages")
    folder.mkdir(exist_ok=True)
    yield folder
    shutil.rmtree(folder)


def _say(line: str) -> None:
    print(line, file=sys.stderr, flush=True)
