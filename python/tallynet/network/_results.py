"""What the results of queries share."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import TYPE_CHECKING, Any, NamedTuple, TypeVar

from tallynet import _core
from tallynet.errors import EvidenceError

if TYPE_CHECKING:
    import pandas as pd

Value = TypeVar("Value")
Net = TypeVar("Net")
"""`Network`, for the results that hold one. Importing that class would make a circle."""
Figures = tuple[float, float, float, float, float, float, bool]
"""The fields of `Stats`, as the core gives them."""


class Stats(NamedTuple):
    """The cost of a query, as known before it runs.

    `reused` is no part of the cost, so a plan's stats equal those of the query that then runs it.
    """

    multiply_adds: float
    peak_bytes: float
    input_entries: float  # Of all tables before propagation.
    largest_table: float  # The entries of the largest table that propagation makes.
    slices: float  # How many times the plan runs, to stay within the memory budget.
    seconds: float = 0.0  # The predicted time of the run on one core, to a factor of three.
    reused: bool = False  # An earlier query had made the plan.

    def __eq__(self, other: object) -> bool:
        return self[:-1] == other[:-1] if isinstance(other, Stats) else NotImplemented

    def __ne__(self, other: object) -> bool:
        return not self == other

    def __hash__(self) -> int:
        return hash(self[:-1])

    def then(self, other: "Stats") -> "Stats":
        """The cost of this work followed by the other."""
        return Stats(
            self.multiply_adds + other.multiply_adds,
            max(self.peak_bytes, other.peak_bytes),
            max(self.input_entries, other.input_entries),
            max(self.largest_table, other.largest_table),
            self.slices + other.slices,
            self.seconds + other.seconds,
            self.reused and other.reused,
        )


class _NotInResult(EvidenceError, KeyError):
    __str__ = Exception.__str__


class ByVariable(Mapping[str, Value]):
    """A result that maps each target's name to something, in the order asked for.

    `_core` is a snapshot of the variables alone, so later edits of the network leave it right.
    """

    _core: _core.Model
    _targets: Sequence[int]
    _positions: dict[int, int] | None = None

    def _position(self, name: str) -> int:
        try:
            variable = self._core.index(name)
        except EvidenceError as error:
            raise _NotInResult(str(error)) from None
        if variable < len(self._targets) and self._targets[variable] == variable:
            return variable
        if self._positions is None:
            self._positions = {target: at for at, target in enumerate(self._targets)}
        if variable not in self._positions:
            raise _NotInResult(f"{name!r} was not among the targets of this query")
        return self._positions[variable]

    @property
    def variables(self) -> list[str]:
        """The targets' names."""
        return list(self)

    def states(self, variable: str) -> list[str]:
        return self._core.states(self._targets[self._position(variable)])

    def __iter__(self) -> Iterator[str]:
        return map(self._core.name, self._targets)

    def __len__(self) -> int:
        return len(self._targets)

    # Mapping would compare the arrays with ==, whose result has no truth value.
    __eq__ = object.__eq__
    __hash__ = object.__hash__

    def __getstate__(self) -> dict[str, Any]:
        declarations = [*map(self._core.declaration, self._targets)]
        return {**vars(self), "_core": declarations, "_targets": None, "_positions": None}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state)
        self._core = _core.Model.of_variables(state["_core"])
        self._targets = range(len(self._core))


def joint_states(core: _core.Model, variables: Iterable[int]) -> "pd.Index[Any]":
    """An index with a row for each joint state of these variables, the last varying fastest."""
    import pandas as pd

    levels = [pd.Index(core.states(variable), name=core.name(variable)) for variable in variables]
    if len(levels) > 1:
        return pd.MultiIndex.from_product(levels)
    return levels[0] if levels else pd.RangeIndex(1)
