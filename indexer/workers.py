"""Spreads the parsing of many files over the processor's cores."""

from __future__ import annotations

import gc
import os
import signal
import threading
from collections.abc import Callable, Iterator, Sequence
from typing import TYPE_CHECKING, TypeVar

from opref.repos.errors import SetupError

if TYPE_CHECKING:
    from concurrent.futures import ProcessPoolExecutor

Item = TypeVar("Item")
Result = TypeVar("Result")

#: More would wait for the process that takes their results, and each needs 50 MB.
_MOST_WORKERS = 3
#: Fewer files than this are parsed before workers would have started.
_FEWEST_ITEMS = 400
_BATCH = 32


def worker_count(items: int) -> int:
    """0 when the work is best done in this process."""
    affinity = getattr(os, "sched_getaffinity", None)
    cores = len(affinity(0)) if affinity else os.cpu_count() or 1
    return min(cores, _MOST_WORKERS) if cores > 1 and items >= _FEWEST_ITEMS else 0


def spread(function: Callable[[Item], Result], items: Sequence[Item]) -> Iterator[Result]:
    """As `map`. The workers end with the last result, or with this process however it ends."""
    from concurrent.futures import BrokenExecutor

    started = _start(function, items)
    if started is None:
        yield from map(function, items)
        return
    pool, results = started
    try:
        yield from results
    except BrokenExecutor as error:
        raise SetupError(
            "worker-killed",
            "a process that was parsing files was killed, perhaps for lack of memory",
            "Free some memory, and sync again.",
        ) from error
    finally:
        pool.shutdown(cancel_futures=True)


def _start(
    function: Callable[[Item], Result], items: Sequence[Item]
) -> tuple[ProcessPoolExecutor, Iterator[Result]] | None:
    """None where processes do not pay, or cannot be had, as in a sandbox without semaphores."""
    if not (count := worker_count(len(items))):
        return None
    from concurrent.futures import ProcessPoolExecutor
    from multiprocessing import get_context

    # Without this, a `signal.py` in the user's folder would stand in for Python's own.
    os.environ["PYTHONSAFEPATH"] = "1"
    try:
        # A forked worker would hold on to the store's lock.
        pool = ProcessPoolExecutor(count, get_context("spawn"), _prepare, (gc.get_threshold()[0],))
        return pool, pool.map(function, items, chunksize=_BATCH)
    except (OSError, NotImplementedError):
        return None


def _prepare(garbage_threshold: int) -> None:
    gc.set_threshold(garbage_threshold)
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=_end_with_parent, daemon=True).start()


def _end_with_parent() -> None:
    from multiprocessing import parent_process

    if parent := parent_process():
        parent.join()
        os._exit(1)
