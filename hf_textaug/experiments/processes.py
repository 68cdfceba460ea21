"""The processes that share a study's runs: this machine's workers, or those of a launcher."""

import os
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures.process import BrokenProcessPool
from contextlib import contextmanager
from typing import Any

import datasets
import torch
from joblib import Parallel, delayed

from ..errors import TextAugError


def _end_with(parent: int) -> None:
    """Workers would outlive a study that was killed."""

    def watch() -> None:
        while os.getppid() == parent:
            time.sleep(1)
        os._exit(1)

    threading.Thread(target=watch, daemon=True).start()


def each_call(
    function: Callable[..., None], arguments: Sequence[tuple[Any, ...]], workers: int
) -> Iterator[None]:
    """Yield as each call ends. joblib's workers need no `__main__` guard, and take classes from a notebook."""
    pool = Parallel(
        workers, return_as="generator_unordered", batch_size=1, initializer=_end_with, initargs=(os.getpid(),)
    )
    try:
        if arguments:
            yield from pool(delayed(function)(*given) for given in arguments)
    except BrokenProcessPool as error:
        raise TextAugError(
            "A worker died, perhaps for lack of memory. Run it again with --workers 1; finished runs are kept."
        ) from error


@contextmanager
def quietly(one_thread: bool) -> Iterator[None]:
    """No bars but the study's own. With one thread, a result does not depend on the number of workers."""
    threads, bars = torch.get_num_threads(), datasets.is_progress_bar_enabled()
    torch.set_num_threads(1 if one_thread else threads)
    datasets.disable_progress_bars()
    try:
        yield
    finally:
        torch.set_num_threads(threads)
        if bars:
            datasets.enable_progress_bars()
