"""Filtering a network over time, one step at a time."""

from typing import Any, NoReturn

from tallynet import _core
from tallynet.network._evidence import Evidence
from tallynet.network._posterior import Posterior
from tallynet.network._queries import Names, exact_query


class Tracker:
    """Filters one step at a time. Made by `Dynamic.track`; one thread at a time may use it."""

    def __init__(self, step: _core.Model, core: _core.Tracker) -> None:
        self._step, self._core = step, core

    def update(
        self, evidence: Evidence | None = None, targets: Names | None = None, **options: Any
    ) -> Posterior:
        """Moves on a step, and gives its posteriors. Impossible evidence changes nothing."""
        query = exact_query(self._step, evidence, targets, **options)
        return Posterior(query.variables(), *self._core.update(query))

    def copy(self) -> "Tracker":
        """An independent tracker with the same belief, such as for looking ahead."""
        return Tracker(self._step, self._core.copy())

    __copy__ = copy

    def __deepcopy__(self, memo: object) -> "Tracker":
        return self.copy()

    def __reduce__(self) -> NoReturn:
        raise TypeError("a Tracker cannot be pickled; keep its Dynamic and the steps instead")
