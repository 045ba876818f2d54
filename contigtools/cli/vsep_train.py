"""The `vsep-train` command."""

from collections.abc import Callable, Iterator
from functools import partial
from itertools import product
from typing import Annotated, Literal, get_args

from typer import Option

from contigtools.cli import messages
from contigtools.cli.options import Encoding, Files, From, Jobs, Mono, OutputFile, Unit
from contigtools.cli.output import choose_format, open_output
from contigtools.cli.runner import Reading, cores, mapping, results
from contigtools.errors import InputError
from contigtools.formats import Hints, weights
from contigtools.metrics.counts import Counts
from contigtools.separation.paper.weights import Weights
from contigtools.training.paper.fitness import Fitness, Trial
from contigtools.training.paper.genetic import evolve

Format = Literal["tsv"]
Task = tuple[int, list[Weights]]  # a piece's position, and the solutions to try on it


def command(
    files: Files = None,
    seed: Annotated[int, Option(min=0, metavar="N", help="Fixes every random draw.")] = 1,
    generations: Annotated[
        int, Option(min=0, metavar="N", help="Generations after the random first one.")
    ] = 36,
    fitness: Annotated[Fitness, Option(help="The measure, pooled over the scores.")] = "f1",
    minimise: Annotated[
        bool, Option("--minimise", "--minimize", help="Look for the worst weights instead.")
    ] = False,
    to: Annotated[Format | None, Option(help="The output's format. [default: tsv]")] = None,
    output: OutputFile = None,
    from_: From = None,
    encoding: Encoding = None,
    time_unit: Unit = None,
    mono: Mono = False,
    jobs: Jobs = None,
) -> None:
    """Learn the paper's weights from scores that have a part for each voice.

    \b
    Examples:
      vsep-train --mono motets/*.krn -o motets.tsv
      connect --policy motets.tsv new-motet.krn
    """
    choose_format(to, output, get_args(Format))
    sign = -1 if minimise else 1
    with open_output(output) as write:  # a bad path is refused before the work, not after it
        trials = list(results(Trial, Reading(files, from_, mono, jobs, Hints(encoding, time_unit))))
        if messages.failures:
            raise InputError("not trained: mend or leave out the scores named above")
        if not any(trial.has_choices for trial in trials):
            raise InputError("nothing to learn from: no score has contigs to connect in two ways")

        history: list[tuple[Weights, float]] = []
        workers = jobs or cores()
        with mapping(partial(_run, trials, fitness), workers) as run:

            def measure(solutions: list[Weights]) -> list[float]:
                totals = _totals(run, len(trials), solutions, workers)
                return [sign * (getattr(total, fitness) or 0.0) for total in totals]

            bests = evolve(measure, generations, seed)
            history.append(next(bests))  # workers fork before the bar's thread starts
            with messages.progress("generations", generations) as advance:
                for best in bests:
                    advance()
                    history.append(best)
        (_, first), (solution, last) = history[0], history[-1]
        write(weights.write(solution))
    messages.notice(
        f"{fitness} on the training scores went from {abs(first):.2%} to {abs(last):.2%}"
    )


def _run(trials: list[Trial], fitness: Fitness, task: Task) -> list[Counts]:
    piece, solutions = task
    return trials[piece].run(solutions, fitness)


def _totals(
    run: Callable[[Iterator[Task]], Iterator[list[Counts]]],
    pieces: int,
    solutions: list[Weights],
    jobs: int,
) -> list[Counts]:
    """Each solution's counts, added in the order of the pieces whatever the number of workers."""
    shares = -(-jobs // pieces)  # with few pieces, the solutions are divided too
    tasks = list(product(range(pieces), range(shares)))
    done = run((piece, solutions[share::shares]) for piece, share in tasks)
    totals = [Counts()] * len(solutions)
    for (_, share), counts in zip(tasks, done, strict=True):
        totals[share::shares] = map(Counts.__add__, totals[share::shares], counts)
    return totals
