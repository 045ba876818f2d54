"""python -m tests.tools.fuzz FORMAT SECONDS [FILE...]

Damages the files, or the test cases of that format, for that much CPU time. Anything but a sound
result or an InputError is printed with the seed that makes it.
"""

import signal
import sys
import time
import traceback
from itertools import count
from pathlib import Path

from tests.tools.fuzz.trial import own_samples, try_seed

PATIENCE = 10  # seconds of CPU time for one input


def stalled(*_):
    raise TimeoutError


def main(format, seconds, *files):
    samples = [Path(name).read_bytes() for name in files] or own_samples(format)
    signal.signal(signal.SIGPROF, stalled)
    accepted, faults = 0, set()
    for seed in count():
        if time.process_time() > float(seconds):
            break
        signal.setitimer(signal.ITIMER_PROF, PATIENCE)
        try:
            accepted += try_seed(format, samples, seed)
        except Exception as error:
            place = traceback.extract_tb(error.__traceback__)[-1]
            fault = f"{Path(place.filename).name}:{place.lineno} {type(error).__name__}"
            if fault not in faults:
                print(f"seed {seed}: {fault} {str(error)[:100]}", flush=True)
            faults.add(fault)
    signal.setitimer(signal.ITIMER_PROF, 0)
    print(f"{format}: {seed} inputs, {accepted} accepted, {len(faults)} kinds of fault")
    return bool(faults)


sys.exit(main(*sys.argv[1:]))
