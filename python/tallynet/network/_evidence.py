"""What a query accepts as evidence."""

from collections.abc import Mapping
from copy import copy
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from tallynet import _core
from tallynet.errors import EvidenceError
from tallynet.network._labels import Axis, by_label, has_labels

NamedEvidence = Mapping[Any, Any]
"""For each observed variable a state's name, a number, a Boolean, an interval, a set of any of
those, or a `Likelihood`."""

Evidence = NamedEvidence | tuple[NDArray[np.integer[Any]], NDArray[np.integer[Any]]]
"""Evidence by name, or the positions of the observed variables and those of their states."""


def findings(evidence: NamedEvidence | None) -> dict[Any, Any]:
    if evidence is None:
        return {}
    if not hasattr(evidence, "items"):
        raise EvidenceError(f"expected a mapping from variables to their states, not {evidence!r}")
    found = dict(evidence.items())
    if len(found) < len(evidence):  # The index of a Series may repeat.
        raise EvidenceError("a variable is named twice")
    return found


def variable_and_state(argument: str, given: object) -> tuple[str, object]:
    if not (isinstance(given, tuple | list) and len(given) == 2):
        raise EvidenceError(f"`{argument}` must be a (variable, state) pair, not {given!r}")
    return given[0], given[1]


class Likelihood:
    """Soft evidence: a weight for each state, such as P(the reading | state). Not normalised.

    A list goes in the order of the states, and a dict or a Series by its labels.
    """

    __slots__ = ("weights",)

    def __init__(self, weights: ArrayLike | Mapping[Any, float]) -> None:
        self.weights: Any
        if has_labels(weights):
            self.weights = copy(weights)
            return
        try:
            self.weights = by_label(weights, [Axis("state", None)], "it").tolist()
        except (TypeError, ValueError) as error:
            raise EvidenceError(
                f"a likelihood must be numbers, one for each state: {error}"
            ) from None

    def _weights_for(self, variable: str, states: _core.States) -> list[float]:
        """The bindings call this when they meet a likelihood in evidence."""
        if not has_labels(self.weights):
            return list(self.weights)
        try:
            return list(by_label(self.weights, [Axis(variable, states)], "it").tolist())
        except (TypeError, ValueError) as error:
            raise EvidenceError(f"the likelihood of {variable!r}: {error}") from None

    def __repr__(self) -> str:
        return f"Likelihood({self.weights})"
