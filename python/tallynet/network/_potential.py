"""A table of non-negative numbers over named variables."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING, Any

from tallynet import _core
from tallynet._arrays import np
from tallynet.errors import ModelError
from tallynet.network._arguments import check_order, checked_name, listed, state_names
from tallynet.network._evidence import Likelihood, NamedEvidence, findings

if TYPE_CHECKING:
    from numpy.typing import ArrayLike, NDArray


class Potential:
    """`values` has an axis for each variable. States are "0", "1", ... unless `states` names them.

    A potential never changes; each operation gives a new one.
    """

    __slots__ = ("core",)

    def __init__(
        self,
        variables: Iterable[str],
        values: ArrayLike,
        states: Mapping[str, Iterable[object]] | None = None,
    ) -> None:
        try:
            check_order(variables, "the variables")
            names = [*map(checked_name, listed(variables))]
            array = np.asarray(values, dtype=float)
            named = {name: state_names(given) for name, given in dict(states or {}).items()}
        except (TypeError, ValueError) as error:
            raise ModelError(f"the potential over {variables!r}: {error}") from None
        if strangers := named.keys() - names:
            raise ModelError(f"the potential over {names} has no variable {strangers.pop()!r}")
        axes = list(zip(names, array.shape, strict=False))
        if len(names) != array.ndim or any(len(named[n]) != k for n, k in axes if n in named):
            raise ModelError(
                f"the potential over {names} has shape {array.shape}, "
                "but needs an axis for each variable with an entry for each state"
            )
        self.core = _core.Potential([(name, named.get(name, size)) for name, size in axes], array)

    @classmethod
    def _of(cls, core: _core.Potential) -> Potential:
        potential = cls.__new__(cls)
        potential.core = core
        return potential

    @property
    def variables(self) -> list[str]:
        return [name for name, _ in self.core.declarations()]

    @property
    def values(self) -> NDArray[np.float64]:
        """A copy of the entries, with an axis for each variable."""
        return self.core.values()

    def states(self, variable: str) -> list[str]:
        _, states = self.core.declarations()[self.core.axis(str(variable))]
        return [*map(str, range(states))] if isinstance(states, int) else states

    def __mul__(self, other: Potential) -> Potential:
        """The product, over this potential's variables and then the other's new ones."""
        if not isinstance(other, Potential):
            return NotImplemented
        return self._of(self.core.times(other.core))

    def sum_out(self, *variables: str | Iterable[str]) -> Potential:
        names = [str(name) for given in variables for name in listed(given)]
        return self._of(self.core.sum_out(names))

    def observe(self, evidence: NamedEvidence) -> Potential:
        """Slices each observed variable away; a `Likelihood` weighs its variable, which stays."""
        core = self.core
        for name, value in findings(evidence):
            if isinstance(value, Likelihood):
                core = core.weigh(str(name), value.weights)
            else:
                core = core.observe(str(name), value)
        return self._of(core)

    def normalised(self) -> Potential:
        return self._of(self.core.normalised())

    def __reduce__(self) -> tuple[Any, ...]:
        named = {name: s for name, s in self.core.declarations() if not isinstance(s, int)}
        return Potential, (self.variables, self.values, named)

    def __repr__(self) -> str:
        return f"Potential({self.variables},\n{np.array2string(self.values, separator=', ')})"
