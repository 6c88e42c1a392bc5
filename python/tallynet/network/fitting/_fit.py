"""Fitting the numbers of a network to cases."""

import copy
from collections.abc import Iterable
from typing import Any, Literal, Self

from tallynet import _core
from tallynet._support.arguments import check_progress, real, whole
from tallynet._support.executors import Executor
from tallynet._support.progress import Progress
from tallynet.network.fitting._result import Fit
from tallynet.network.fitting._ties import Parameters, maximiser


class Fitting:
    __slots__ = ()
    core: _core.Network

    def fit(
        self,
        cases: Any,
        prior: float = 1,
        fixed: Iterable[Parameters] = (),
        tied: Iterable[Iterable[Parameters]] = (),
        weights: Any = None,
        starts: int = 1,
        max_iterations: int = 500,
        tolerance: float = 1e-6,
        seed: int = 0,
        *,
        prior_from: Literal["uniform", "network"] = "uniform",
        carry: str | Iterable[str] = (),
        separator: str | None = None,
        encoding: str = "utf-8",
        threads: int | None = None,
        memory: float | None = None,
        progress: Progress | None = None,
        executor: Executor | None = None,
    ) -> Fit[Self]:
        """Fits the tables and the gates' numbers to a table or a file. This network stays as it is.

        Complete rows are counted, and gaps and hidden variables are handled by EM. A zero in this
        network stays zero.

        prior: pseudo-rows for each row of a table; 0 gives the maximum likelihood. They are spread
            evenly or, with `prior_from="network"`, as this network's numbers are.
        fixed: what keeps its numbers: "node", ("node", "leak") or ("node", "links", "parent").
        tied: groups that share their numbers: ["a", "b"] or [("count", "sensitivity")].
        weights: how often each row occurs: a column's name, or a number for each row.
        starts: the first is this network's numbers, and the others are random. The best is kept.
        tolerance: EM stops once three iterations gain no more than this for each row.
        """
        from tallynet.network.cases._weights import case_chunks
        from tallynet.network.fitting._training import training_rows

        check_progress(progress)
        search = em_options(starts, max_iterations, tolerance, seed)
        core = _core.Network(self.core)
        step = maximiser(core, prior, prior_from, fixed, tied)
        chunks = case_chunks(core, cases, weights, carry, separator, encoding)
        with training_rows(core, chunks, threads, progress) as rows:

            def expect(current: _core.Network) -> Any:
                return rows.expect(self._with_core(current), memory, executor)

            fitted, log_likelihood, history, converged = step.fit(
                rows.weight, rows.counts, expect if rows.incomplete else None, rows.hidden, *search
            )
        hidden = [*map(core.name, rows.hidden)]
        return Fit(self._with_core(fitted), log_likelihood, history, converged, rows.weight, hidden)

    def _with_core(self, core: _core.Network) -> Self:
        """A network of this class that wraps another C++ network."""
        network = copy.copy(self)
        network.core = core  # type: ignore[misc]
        return network


def em_options(
    starts: int, max_iterations: int, tolerance: float, seed: int
) -> tuple[int, int, float, int]:
    return (
        whole("starts", starts, least=1),
        whole("max_iterations", max_iterations, least=1),
        real("tolerance", tolerance),
        whole("seed", seed, 64),
    )
