"""A table of non-negative numbers over named variables."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tallynet import _core
from tallynet.errors import ModelError
from tallynet.network._arguments import check_order, checked_name, listed, read_only, state_names
from tallynet.network._evidence import NamedEvidence, findings
from tallynet.network._labels import Axis, by_label
from tallynet.network._nodes import Numbers


class Potential:
    """`values` has an axis for each variable. States are "0", "1", ... unless `states` names them.

    A dict, Series or DataFrame is matched by its labels, which also name the states.
    A potential never changes; each operation gives a new one.
    """

    __slots__ = ("core",)

    def __init__(
        self,
        variables: Iterable[str],
        values: Numbers,
        states: Mapping[str, Iterable[object]] | None = None,
    ) -> None:
        try:
            check_order(variables, "the variables")
            names = [*map(checked_name, listed(variables))]
            named = {name: state_names(given) for name, given in dict(states or {}).items()}
            if unknown := named.keys() - names:
                raise ValueError(f"it has no variable {unknown.pop()!r}")
            axes = [
                Axis(name, _core.States(named[name]) if name in named else None) for name in names
            ]
            array = by_label(values, axes, "it")
        except (TypeError, ValueError) as error:
            raise ModelError(f"the potential over {variables!r}: {error}") from None
        declared = [
            (axis.name, size if axis.states is None else axis.states.names())
            for axis, size in zip(axes, array.shape, strict=True)
        ]
        self.core = _core.Potential(declared, array)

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
        """The entries, with an axis for each variable; read-only."""
        return read_only(self.core.values())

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
        """Drops each variable that is in one state. A set or a likelihood weighs its entries."""
        core = self.core
        model = _core.Model.of_variables(core.declarations())
        for name, value in findings(evidence).items():
            variable = model.index(name)
            state, weights = model.finding(variable, value)
            if state < 0:
                core = core.weigh(str(name), weights)
            else:
                core = core.observe(str(name), model.state_name(variable, state))
        return self._of(core)

    def normalised(self) -> Potential:
        return self._of(self.core.normalised())

    def __reduce__(self) -> tuple[Any, ...]:
        named = {name: s for name, s in self.core.declarations() if not isinstance(s, int)}
        return Potential, (self.variables, self.values, named)

    def __repr__(self) -> str:
        return f"Potential({self.variables},\n{np.array2string(self.values, separator=', ')})"
