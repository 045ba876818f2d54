"""The `vsep-train` command."""

from typing import Annotated, Literal, get_args

from typer import Option

from contigtools.cli import messages
from contigtools.cli.options import Files, From, Jobs, Mono, OutputFile
from contigtools.cli.output import choose_format, open_output
from contigtools.cli.runner import Reading, cores, results
from contigtools.cli.workers import parallel_map
from contigtools.errors import InputError
from contigtools.formats import weights
from contigtools.metrics.counts import Counts
from contigtools.separation.paper.weights import Weights
from contigtools.training.paper.fitness import Fitness, Trial
from contigtools.training.paper.genetic import evolve

Format = Literal["tsv"]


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
        trials = list(results(Trial, Reading(files, from_, mono, jobs)))
        if messages.failures:
            raise InputError("not trained: mend or leave out the scores named above")
        if not any(trial.has_choices for trial in trials):
            raise InputError("nothing to learn from: no score has contigs to connect in two ways")

        def measure(solutions: list[Weights]) -> list[float]:
            totals = _totals(trials, solutions, fitness, jobs or cores())
            return [sign * (getattr(total, fitness) or 0.0) for total in totals]

        history: list[tuple[Weights, float]] = []
        with messages.progress("generations", generations) as advance:
            for best in evolve(measure, generations, seed):
                if history:
                    advance()
                history.append(best)
        (_, first), (solution, last) = history[0], history[-1]
        write(weights.write(solution))
    messages.notice(
        f"{fitness} on the training scores went from {abs(first):.2%} to {abs(last):.2%}"
    )


def _totals(
    trials: list[Trial], solutions: list[Weights], fitness: Fitness, jobs: int
) -> list[Counts]:
    """Each solution's counts, added in the order of the pieces whatever the number of workers."""
    shares = -(-jobs // len(trials))  # with few pieces, the solutions are divided too
    tasks = [(piece, share) for piece in range(len(trials)) for share in range(shares)]

    def run(task: tuple[int, int]) -> list[Counts]:
        piece, share = task
        return trials[piece].run(solutions[share::shares], fitness)

    done = map(run, tasks) if jobs == 1 else parallel_map(run, iter(tasks), jobs)
    totals = [Counts()] * len(solutions)
    for (_, share), counts in zip(tasks, done, strict=True):
        totals[share::shares] = map(Counts.__add__, totals[share::shares], counts)
    return totals
