import subprocess
import sys

DEAF_WORKERS = """
import signal
from contigtools.cli.workers import parallel_map

def square(number):
    signal.signal(signal.SIGTERM, signal.SIG_IGN)
    return number**2

print(*parallel_map(square, iter(range(6)), 3))
"""


def test_the_map_ends_though_idle_workers_miss_their_signal():
    command = [sys.executable, "-c", DEAF_WORKERS]
    assert subprocess.check_output(command, timeout=60) == b"0 1 4 9 16 25\n"
