"""Wall time and peak memory of shell commands."""

import os
import subprocess
import sys
import time
from pathlib import Path
from statistics import median
from typing import NamedTuple

MOST_RUNS = 15
ROOT = Path(__file__).parents[3]
ENVIRONMENT = os.environ | {"PATH": f"{Path(sys.executable).parent}:{os.environ['PATH']}"}


class Timing(NamedTuple):
    seconds: float  # the median
    megabytes: float  # the peak of the largest process


def run(command):
    """One run's timing; None if the command fails."""
    start = time.perf_counter()
    process = subprocess.Popen(
        ["bash", "-o", "pipefail", "-c", command],
        stdin=subprocess.DEVNULL,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
        env=ENVIRONMENT,
    )
    _, status, usage = os.wait4(process.pid, 0)
    seconds = time.perf_counter() - start
    process.returncode = os.waitstatus_to_exitcode(status)
    megabytes = usage.ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)
    return None if process.returncode else Timing(seconds, megabytes)


def measure(commands, seconds, least_runs=1):
    """A timing for each command. They take turns, until each has used up its `seconds`."""
    runs = {command: [] for command in commands}
    for turn in range(MOST_RUNS):
        for command, done in runs.items():
            if all(done) and (turn < least_runs or sum(one.seconds for one in done) < seconds):
                done.append(run(command))
    return [_summary(runs[command]) for command in commands]


def _summary(runs):
    if not all(runs):
        return None
    seconds, megabytes = zip(*runs)
    return Timing(median(seconds), max(megabytes))
