"""Runs native work on a thread of its own, so that the caller's can show progress and take Ctrl+C."""

import concurrent.futures
import logging
import time
from collections.abc import Callable, Iterable
from typing import Any, TypeVar

from . import _native

Progress = bool | Callable[[str, float], object]
T = TypeVar("T")

_SECONDS_BETWEEN_LOOKS = 0.1
_SECONDS_BEFORE_A_BAR = 1.5


class _Bar:
    """Appears only once a call has taken a while."""

    def __init__(self) -> None:
        self._start = time.monotonic()
        self._bar: Any = None
        self._step = ""

    def __call__(self, step: str, share: float) -> None:
        if time.monotonic() - self._start < _SECONDS_BEFORE_A_BAR:
            return
        from tqdm.auto import tqdm  # slow to import

        if step != self._step:
            self.close()
            self._step = step
            self._bar = tqdm(total=100, desc=step, leave=False, bar_format="{l_bar}{bar}| {elapsed}")
        self._bar.update(int(100 * share) - self._bar.n)

    def close(self) -> None:
        if self._bar is not None:
            self._bar.close()


def wait_for(work: Callable[[], T], task: _native.Task, progress: Progress) -> T:
    """Any exception on this thread, such as KeyboardInterrupt, stops the work before it is passed on."""
    bar = _Bar()
    show = bar if progress is True else progress

    def report() -> None:
        step, share = task.latest()
        if step and callable(show):
            show(step, share)

    with concurrent.futures.ThreadPoolExecutor(1) as thread:
        try:
            future = thread.submit(work)
            while not concurrent.futures.wait([future], _SECONDS_BETWEEN_LOOKS).done:
                report()
        except BaseException:
            task.stop()
            raise
        finally:
            bar.close()
    result = future.result()
    if show is not bar:
        report()
    return result


def tell(notices: Iterable[str]) -> None:
    for notice in notices:
        logging.getLogger("cellreel").warning("%s", notice)
