from math import fsum
from random import Random

import pytest

from contigtools.formats.weights import write
from contigtools.metrics.evaluation import evaluate
from contigtools.training.paper import genetic
from contigtools.training.paper.fitness import Trial
from tests.tools.shortcuts import separated
from tests.tools.textures import random_piece


def test_generations_have_the_papers_sizes_and_the_best_is_never_lost():
    batches = []

    def measure(solutions):
        batches.append(solutions)
        return [solution[3] for solution in solutions]

    best = [fitness for _, fitness in genetic.evolve(measure, generations=3, seed=1)]
    assert [len(batch) for batch in batches] == [60 + 240, 20 + 240, 20 + 240, 20]
    assert best == sorted(best) and best[-1] > best[0]
    solutions = [solution for batch in batches for solution in batch]
    assert all(min(s) >= 0 and fsum(s) == pytest.approx(1) for s in solutions)

    first, mutants, children = batches[0][:60], batches[0][60:], batches[1][:20]
    for index, mutant in enumerate(mutants):
        assert sum(a != b for a, b in zip(mutant, first[index // 4])) == 2
    couples = {
        tuple((x + y) / 2 for x, y in zip(a, b)): (a, b) for a in batches[0] for b in batches[0]
    }
    parents = {parent for child in children for parent in couples[child]}
    assert len(parents) == 40
    assert parents > set(sorted(batches[0], key=lambda solution: -solution[3])[:30])


@pytest.mark.parametrize("fitness", ["f1", "accuracy", "s_o", "s_u"])
def test_the_fitness_is_what_connect_and_vsep_eval_would_give(fitness, tmp_path):
    random = Random(fitness)
    piece = random_piece(random, voices=4, notes=40)
    solutions = [tuple(random.random() ** 3 for _ in range(20)) for _ in range(12)]
    for weights, counts in zip(solutions, Trial(piece).run(solutions, fitness), strict=True):
        (tmp_path / "w.tsv").write_bytes(write(weights))
        piece = separated(piece, str(tmp_path / "w.tsv"))
        assert getattr(counts, fitness) == pytest.approx(
            getattr(evaluate(piece, piece.recorded).counts, fitness)
        )


@pytest.fixture
def score(tmp_path):
    notes = random_piece(Random(1), voices=3, notes=14).notes
    rows = [f"{n.onset}\t{n.duration}\t{n.pitch}\t{n.part}\n" for n in notes]
    (tmp_path / "score.tsv").write_text("onset\tduration\tpitch\tpart\n" + "".join(rows))


@pytest.mark.usefixtures("score")
def test_the_seed_alone_fixes_the_file(run):
    def train(options):
        return run(f"vsep-train --generations 1 --fitness s_o {options} score.tsv").stdout

    assert train("--seed 5 -j 1") == train("--seed 5 -j 3") != train("--seed 6 -j 1")


@pytest.mark.usefixtures("score")
def test_connect_reads_the_best_and_the_worst_weights_from_a_pipe(run):
    def f1(options):
        weights = f"<(vsep-train -j 1 --generations 1 {options} score.tsv)"
        result = run(f"connect --policy {weights} score.tsv | vsep-eval --to tsv | cut -f 6")
        score = float(result.stdout.split()[-1])
        assert f"to {score:.2%}" in result.stderr
        return score

    assert f1("") > f1("--minimise")


@pytest.mark.usefixtures("score")
@pytest.mark.parametrize(
    ("command", "message"),
    [
        ("vsep-train score.tsv absent.krn -o w.tsv", "not trained"),
        ("cut -f 1-3 score.tsv | vsep-train -o w.tsv", "source part of every note"),
        ("head -2 score.tsv | vsep-train -o w.tsv", "nothing to learn"),
    ],
)
def test_unfit_scores_are_refused_and_nothing_is_written(run, tmp_path, command, message):
    assert message in run(command, status=1).stderr
    assert [path.name for path in tmp_path.iterdir()] == ["score.tsv"]
