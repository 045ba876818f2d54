"""A map over a stream on several cores: in order, and with only a few items in memory.

Plain forks and pipes: importing `concurrent.futures` takes as long as separating two fugues, and
its workers outlive a parent that is killed.
"""

import os
import pickle
import signal
import sys
from collections.abc import Callable, Iterator
from contextlib import suppress
from queue import Queue, SimpleQueue
from threading import Lock, Thread
from typing import Any, BinaryIO, NamedTuple, TypeVar

from contigtools.errors import InputError

Item = TypeVar("Item")
Value = TypeVar("Value")

_ITEMS_AHEAD_PER_JOB = 8


class _Worker(NamedTuple):
    pid: int
    tasks: BinaryIO
    answers: BinaryIO

    def ask(self, item: object) -> Any:
        try:
            _send(item, self.tasks)
            return pickle.load(self.answers)
        except (OSError, EOFError, pickle.UnpicklingError):
            return InputError("a worker was killed, perhaps for lack of memory; try --jobs 1")


def parallel_map(
    function: Callable[[Item], Value], items: Iterator[Item], jobs: int
) -> Iterator[Value]:
    """Items and values are pickled; `function` is inherited, so it may be a closure."""
    workers = [_fork(function) for _ in range(jobs)]
    slots: Queue[SimpleQueue[Value | Exception]] = Queue(_ITEMS_AHEAD_PER_JOB * jobs)
    taking = Lock()

    def keep_busy(worker: _Worker) -> None:
        """Runs in a thread, so that no finished value waits for the next item to arrive."""
        while True:
            slot: SimpleQueue[Value | Exception] = SimpleQueue()
            try:
                with taking:
                    slots.put(slot)
                    item = next(items)
                slot.put(worker.ask(item))
            except Exception as error:  # StopIteration too
                slot.put(error)
                return

    try:
        for worker in workers:
            Thread(target=keep_busy, args=(worker,), daemon=True).start()
        while not isinstance(answer := slots.get().get(), StopIteration):
            if isinstance(answer, Exception):
                raise answer
            yield answer
    finally:
        for worker in workers:
            os.kill(worker.pid, signal.SIGTERM)
            with suppress(BrokenPipeError):
                worker.tasks.close()  # Python misses a signal that comes just before it waits
        for worker in workers:
            os.waitpid(worker.pid, 0)


def _fork(function: Callable[[Any], Any]) -> _Worker:
    task_reader, task_writer = os.pipe()
    answer_reader, answer_writer = os.pipe()
    if pid := os.fork():
        os.close(task_reader)
        os.close(answer_writer)
        return _Worker(pid, os.fdopen(task_writer, "wb"), os.fdopen(answer_reader, "rb"))
    try:  # until a signal, or until the parent's ends of the pipes close
        os.close(task_writer)
        os.close(answer_reader)
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())  # do not hold it open
        _serve(function, os.fdopen(task_reader, "rb"), os.fdopen(answer_writer, "wb"))
    finally:
        os._exit(0)


def _serve(function: Callable[[Any], Any], tasks: BinaryIO, answers: BinaryIO) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the parent ends us
    signal.signal(signal.SIGTERM, lambda *_: sys.exit())  # unwinds, so no partial file stays
    while True:
        item = pickle.load(tasks)
        try:
            answer = function(item)
        except Exception as error:
            answer = error
        _send(answer, answers)


def _send(message: object, pipe: BinaryIO) -> None:
    pipe.write(pickle.dumps(message))
    pipe.flush()
