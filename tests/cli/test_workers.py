"""The commands under each way of starting a worker: macOS and Windows can only spawn."""

import os
import signal
from itertools import count, islice

import pytest

from contigtools.cli.workers import parallel_map
from tests.tools.counterpoint import compose

SPAWN = """
import multiprocessing, os
multiprocessing.set_start_method("spawn", force=True)
del os.fork
"""


@pytest.fixture
def spawning(tmp_path):
    """What to put before a command so that it spawns its workers and cannot fork."""
    (tmp_path / "site").mkdir()
    (tmp_path / "site/sitecustomize.py").write_text(SPAWN)
    (tmp_path / "in").mkdir()
    for seed, name in enumerate("ab"):
        (tmp_path / f"in/{name}.krn").write_text(compose(seed, 3, 30).kern())
    return f"env PYTHONPATH=site{os.pathsep}{os.environ.get('PYTHONPATH', 'site')}"


@pytest.mark.parametrize(
    "command",
    [
        "contigs -j {} in/*",
        "connect -j {} in/*",
        "score-conn --policy ga1 -j {} in/*",
        "vsep-eval --policy ga1 --to json -j {} in/*",
        "vsep-eval --policy ga1 --reference in -j {} in/*",
        "vsep-show --policy ga1 --reference in -j {} in/*",
        "vsep-train --generations 1 -j {} in/*",
        "contigtools batch --policy ga1 -j {} in out && cat out/* && rm -r out",
    ],
)
def test_spawned_workers_give_the_same_bytes(run, spawning, command):
    alone, spawned = run(command.format(1)), run(f"{spawning} {command.format(2)}")
    assert alone.stdout and (spawned.stdout, spawned.stderr) == (alone.stdout, alone.stderr)


def test_spawned_workers_end_quietly_with_their_command(run, start, spawning):
    assert run(f"{spawning} contigs -j 2 {'in/* ' * 99} | head -1", status=141).stderr == ""
    process = start(f"{spawning} contigs -j 2 in/a.krn -")
    process.stdout.readline()
    process.send_signal(signal.SIGINT)
    assert process.stderr.read() == b""  # ends only when the workers have


def test_an_endless_stream_is_drawn_only_a_little_ahead():
    numbers = count()
    with parallel_map(str, 2) as values_of:
        assert list(islice(values_of(numbers), 50)) == list(map(str, range(50)))
    assert next(numbers) < 100
