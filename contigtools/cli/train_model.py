"""What `make model` runs: train the neural policy, or fine-tune it on the user's scores."""

import os
import sys
from concurrent.futures import Future, ProcessPoolExecutor
from importlib import import_module
from importlib.util import find_spec
from multiprocessing import get_context
from pathlib import Path
from typing import Annotated, Any, Literal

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
        Literal["lines", "ensembles", "timing", "piano"],
        Option(help="The voices' networks, their last stages alone, the beats', or the hands'."),
    ] = "lines",
    fine_tune: Annotated[
        Path | None,
        Option(metavar="FOLDER", help="Start from the packaged model, and train on these scores."),
    ] = None,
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
    if fine_tune and network != "lines":
        raise InputError(f"--fine-tune is for --network lines, not for {network}")
    check_writable(output)  # before the hours of work
    output.parent.mkdir(parents=True, exist_ok=True)
    os.environ.update(_KEEP_MEMORY)
    if network in ("lines", "ensembles"):
        _train_lines(output, corpus, fine_tune, seed, steps, whole=network == "lines")
    else:
        _train_alone(network, output, corpus, seed, steps)
    messages.notice(f"wrote {output}")


def _train_alone(network: str, output: Path, corpus: Path, seed: int, steps: int | None) -> None:
    """A network whose folder in `training` has a recipe with a `model_file` function."""
    model_file = import_module(f"contigtools.training.{network}.recipe").model_file
    checkpoint = output.with_name(f"{output.stem}-{network}-{seed}-{steps or 'all'}.checkpoint")
    with ProcessPoolExecutor(1, get_context("spawn")) as pool:
        save(output, pool.submit(model_file, corpus, seed, steps, checkpoint, _say).result())
    checkpoint.unlink(missing_ok=True)


def _train_lines(
    output: Path, corpus: Path, fine_tune: Path | None, seed: int, steps: int | None, whole: bool
) -> None:
    """Unless `whole`, only the stages that follow the two long trainings."""
    from contigtools.networks import files
    from contigtools.separation.neural.model import ENSEMBLES, PERFORMANCES, SCORES, load_weights
    from contigtools.training.lines import recipe as recipes
    from contigtools.training.lines.corpus import fingerprint, read_corpus, read_own_scores

    collections = read_own_scores(fine_tune) if fine_tune else read_corpus(corpus)
    checkpoints = []
    with ProcessPoolExecutor(len(recipes.RECIPES), get_context("spawn")) as pool:

        def begin(recipe: recipes.Recipe, start: Any = None) -> Future[Any]:
            recipe = recipe._replace(steps=steps or recipe.steps)
            run_name = fingerprint(collections, recipe, seed, whole)
            checkpoints.append(output.with_name(f"{output.stem}-{run_name}.checkpoint"))
            return pool.submit(
                recipes.train, recipe, collections, seed, checkpoints[-1], _say, start
            )

        if fine_tune:
            runs = {each.name: begin(each, load_weights(each.name)) for each in recipes.FINE_TUNING}
        elif whole:
            runs = {each.name: begin(each) for each in recipes.RECIPES}
        else:
            runs = {
                SCORES: pool.submit(
                    recipes.recount, load_weights(SCORES), SCORES, collections, seed
                ),
                PERFORMANCES: pool.submit(load_weights, PERFORMANCES),
            }
        if not fine_tune:
            runs[ENSEMBLES] = begin(recipes.FOR_ENSEMBLES, runs[SCORES].result())
    save(output, files.to_bytes({name: run.result() for name, run in runs.items()}, seed=seed))
    for checkpoint in checkpoints:
        checkpoint.unlink(missing_ok=True)


def _say(line: str) -> None:
    print(line, file=sys.stderr, flush=True)
