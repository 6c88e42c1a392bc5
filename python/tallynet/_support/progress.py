"""The `progress=` argument of long calls."""

import sys
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager

Progress = Callable[[str, float, float], object]
"""Called with (stage, done, total) about 20 times a second; total is 0 while unknown."""


@contextmanager
def progress_bar() -> Iterator[Progress]:
    """A `progress=` callback that draws on standard error, if that is a terminal."""
    bar = None
    with ExitStack() as stack:

        def show(stage: str, done: float, total: float) -> None:
            nonlocal bar
            if not sys.stderr.isatty():  # Spares a script the loading of tqdm.
                return
            if bar is None:
                from tqdm import tqdm

                bar = stack.enter_context(tqdm(leave=False, unit_scale=True))
            bar.set_description(stage, refresh=False)
            bar.total = total or None
            bar.update(done - bar.n)

        yield show
