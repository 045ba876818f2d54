"""The standard process pool over a stream: in order, and with only a few items in memory."""

import multiprocessing
import os
import signal
from collections.abc import Callable, Iterator
from concurrent.futures.process import BrokenProcessPool, ProcessPoolExecutor
from contextlib import contextmanager
from functools import partial
from itertools import islice
from queue import Queue
from threading import Thread
from typing import Any, TypeVar

from contigtools.errors import InputError

Item = TypeVar("Item")
Value = TypeVar("Value")

_ITEMS_AHEAD_PER_JOB = 8
_SECONDS_TO_SHUT_DOWN = 2  # a pool waits for ever for a value whose worker died while sending it

_function: Callable[[Any], Any]  # in a worker


@contextmanager
def parallel_map(
    function: Callable[[Item], Value], jobs: int
) -> Iterator[Callable[[Iterator[Item]], Iterator[Value]]]:
    """Gives a map of `function`, which is pickled once for each worker. Leaving ends them all."""
    pool = ProcessPoolExecutor(jobs, initializer=_start_worker, initargs=(function,))
    try:
        yield partial(_in_order, pool, _ITEMS_AHEAD_PER_JOB * jobs)
    except BrokenProcessPool:
        raise InputError("a worker was killed, perhaps for lack of memory; try --jobs 1") from None
    finally:
        for worker in multiprocessing.active_children():
            worker.kill()
        closing = Thread(target=pool.shutdown, daemon=True)
        closing.start()
        closing.join(_SECONDS_TO_SHUT_DOWN)


def _in_order(pool: ProcessPoolExecutor, ahead: int, items: Iterator[Any]) -> Iterator[Any]:
    """A thread draws the items, so that no finished value waits for the next item to arrive."""
    answers: Queue[Callable[[], Any] | Exception | None] = Queue(ahead)

    def submit(some: Iterator[Any]) -> None:
        for item in some:
            answers.put(pool.submit(_call, item).result)

    def submit_the_rest() -> None:
        try:
            submit(items)
            answers.put(None)
        except Exception as error:
            answers.put(error)

    submit(islice(items, 1))  # workers that fork do so now, while there is only one thread
    Thread(target=submit_the_rest, daemon=True).start()
    while answer := answers.get():
        if isinstance(answer, Exception):
            raise answer
        yield answer()


def _start_worker(function: Callable[[Any], Any]) -> None:
    global _function
    _function = function
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the parent ends us
    signal.signal(signal.SIGTERM, signal.SIG_DFL)
    Thread(target=_end_with_parent, daemon=True).start()


def _end_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)


def _call(item: Any) -> Any:
    return _function(item)
