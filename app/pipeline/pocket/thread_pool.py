"""Shares a frame's work among threads. The kernels release the GIL."""

from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor, wait

Task = Callable[[int], object]
"""It is given the number of the thread that runs it, from 0."""


class ThreadPool:
    """The caller's own thread is the first. Idle ones sleep, and end when this is collected."""

    def __init__(self, count: int) -> None:
        self.count = count
        self._pool = ThreadPoolExecutor(max(count - 1, 1), "renderer")

    def run(self, tasks: Iterable[Task]) -> None:
        """Each thread takes the next task as soon as it is free. Returns when all are done."""
        waiting = iter(list(tasks))

        def work(thread: int) -> None:
            for task in waiting:
                task(thread)

        helpers = [self._pool.submit(work, thread) for thread in range(1, self.count)]
        try:
            work(0)
        finally:
            wait(helpers)
        for helper in helpers:
            helper.result()
