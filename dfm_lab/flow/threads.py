"""Keeping each piece of torch's work on one thread."""

from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

import torch

MOST_THREADS = 4
"""More would only queue for the interpreter's lock."""


@contextmanager
def one_thread() -> Iterator[None]:
    """These networks are too small to gain from more, and one thread sums in the same order every time."""
    before = torch.get_num_threads()
    torch.set_num_threads(1)
    try:
        yield
    finally:
        torch.set_num_threads(before)


def share_out(work: Callable[[slice], None], blocks: Sequence[slice]) -> None:
    """Do independent blocks of work side by side, on no more threads than torch is allowed."""
    threads = min(torch.get_num_threads(), len(blocks), MOST_THREADS)
    with one_thread():
        if threads <= 1:
            for block in blocks:
                work(block)
        else:
            with ThreadPoolExecutor(threads, initializer=torch.set_num_threads, initargs=(1,)) as pool:
                list(pool.map(work, blocks))
