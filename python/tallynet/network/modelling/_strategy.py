"""The result of `decide`."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any, Generic, TypeVar

import numpy as np
from numpy.typing import NDArray

from tallynet import _core
from tallynet._support.files import FilePath
from tallynet._support.views import MOST_SHOWN, frame_html, frame_text
from tallynet.errors import EvidenceError, ModelError
from tallynet.network._queries import Queries, exact_query
from tallynet.network._results import joint_states

if TYPE_CHECKING:
    import pandas as pd
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

Net = TypeVar("Net", bound=Queries)


@dataclass(frozen=True, repr=False, eq=False)
class Strategy(Generic[Net]):
    """The best policies. Each is a table over those known variables that can change the choice."""

    expected_utility: float
    network: Net
    """The network with each decision replaced by its policy, for ordinary queries."""
    _policies: list[tuple[int, list[int], NDArray[np.int32]]]
    """Each decision in order, the variables that its policy reads, and a choice for each row."""
    _unsolved: Net
    _evidence: dict[str, Any]
    _options: dict[str, Any]

    @cached_property
    def policies(self) -> dict[str, pd.DataFrame]:
        """For each decision in order, the choice in each situation."""
        import pandas as pd

        core = self._unsolved.core
        return {
            core.name(decision): pd.DataFrame(
                {core.name(decision): np.take(core.states(decision), choices)},
                joint_states(core, given),
            )
            for decision, given, choices in self._policies
        }

    @cached_property
    def utilities(self) -> dict[str, pd.DataFrame]:
        """For each decision, each choice's expected utility if the others keep to their policies.

        It is NaN in a situation that those policies never lead to.
        """
        import pandas as pd

        tables = {}
        for decision, given, _ in self._policies:
            core = _core.Network(self.network.core)
            name, choices = core.name(decision), core.states(decision)
            core.replace(name, _core.Kind.decision([]), None, "")
            asked = _core.Positions([*given, decision])
            values = _core.expected_utilities(
                exact_query(core, self._evidence, asked, **self._options)
            )
            columns = pd.Index(choices, name=name)
            tables[name] = pd.DataFrame(
                values.reshape(-1, len(choices)), joint_states(core, given), columns
            )
        return tables

    def value_of_observing(self, variable: str, before: str | None = None) -> float:
        """What it is worth to see a variable before a decision, by default the first."""
        core = _core.Network(self._unsolved.core)
        decisions = [core.name(decision) for decision, *_ in self._policies]
        before = next(iter(decisions), None) if before is None else before
        if before not in decisions:
            raise EvidenceError(
                f"`before` must be one of the decisions still to be made: {decisions}"
            )
        variable = core.name(core.index(variable))
        if variable in core.parents(core.index(before)):
            return 0.0
        try:
            core.add_arc((variable, None), before)
        except ModelError:
            raise EvidenceError(
                f"{variable!r} depends on the decision {before!r}, so it cannot be seen first; "
                "name a later one as `before`"
            ) from None
        informed, *_ = _core.decide(exact_query(core, self._evidence, **self._options))
        return max(informed - self.expected_utility, 0.0)

    def to_frame(self) -> pd.DataFrame:
        """A row for each choice in each situation that can arise."""
        import pandas as pd

        rows = []
        for name, table in self.utilities.items():
            known = [] if table.index.names == [None] else table.index.names
            for states, values, best in zip(
                table.index.to_frame().to_numpy(),
                table.to_numpy(),
                self.policies[name][name],
                strict=True,
            ):
                situation = ", ".join(map("{}={}".format, known, states))
                rows += [
                    (name, situation, choice, value, choice == best)
                    for choice, value in zip(table.columns, values, strict=True)
                    if not np.isnan(value)
                ]
        return pd.DataFrame(
            rows, columns=["decision", "situation", "choice", "expected_utility", "best"]
        )

    def plot(self, path: FilePath | None = None, ax: Axes | None = None) -> Figure:
        """The expected utility of the first choices of `to_frame`. The best have a star."""
        from tallynet.network.plots._ranking import plot_ranges

        frame = self.to_frame()
        labels = [
            f"{situation and situation + ': '}{decision}={choice}{' *' * best}"
            for decision, situation, choice, _, best in frame.to_numpy()
        ]
        return plot_ranges(labels, 0, frame["expected_utility"], 0, "expected utility", path, ax)

    def __repr__(self) -> str:
        table = frame_text(self.to_frame(), MOST_SHOWN)
        return f"expected utility {self.expected_utility:.10g}\n{table}"

    def _repr_html_(self) -> str:
        return frame_html(self.to_frame(), f"expected utility {self.expected_utility:.10g}")
