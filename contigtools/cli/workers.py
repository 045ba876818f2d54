"""A map over a stream on several cores: in order, and with only a few items in memory."""

import multiprocessing
import os
import signal
import sys
from collections.abc import Callable, Iterator
from concurrent.futures import Future, ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from queue import Queue
from threading import Thread
from typing import Any, TypeVar

from contigtools.errors import InputError

Item = TypeVar("Item")
Value = TypeVar("Value")

_ITEMS_AHEAD_PER_JOB = 4
_function: Callable[[Any], Any]  # in a worker; inherited by fork, so it may be a closure


def parallel_map(
    function: Callable[[Item], Value], items: Iterator[Item], jobs: int
) -> Iterator[Value]:
    """A thread waits for the items, of which there is at least one, so no result waits for them."""
    pool = ProcessPoolExecutor(
        jobs, multiprocessing.get_context("fork"), _start_worker, (function,)
    )
    futures: Queue[Future[Value] | Exception | None] = Queue(_ITEMS_AHEAD_PER_JOB * jobs)

    def feed() -> None:
        try:
            for item in items:
                futures.put(pool.submit(_call, item))
            futures.put(None)
        except Exception as error:
            futures.put(error)

    finished = False
    try:
        futures.put(pool.submit(_call, next(items)))  # forks the workers before any thread runs
        Thread(target=feed, daemon=True).start()
        while (future := futures.get()) is not None:
            if isinstance(future, Exception):
                raise future
            yield future.result()
        finished = True
    except BrokenProcessPool:
        raise InputError("a worker was killed, perhaps for lack of memory; try --jobs 1") from None
    finally:
        pool.shutdown(wait=finished)


def _start_worker(function: Callable[[Any], Any]) -> None:
    global _function
    _function = function
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    signal.signal(signal.SIGTERM, signal.SIG_DFL)
    os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())  # do not hold the pipe open
    Thread(target=_end_with_parent, daemon=True).start()


def _end_with_parent() -> None:
    parent = multiprocessing.parent_process()
    assert parent
    parent.join()
    os._exit(1)


def _call(item: Any) -> Any:
    return _function(item)
