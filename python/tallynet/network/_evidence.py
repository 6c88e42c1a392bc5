"""What a query accepts as evidence."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING, Any

from tallynet._arrays import np
from tallynet.errors import EvidenceError

if TYPE_CHECKING:
    from numpy.typing import ArrayLike, NDArray

NamedEvidence = Mapping[Any, Any]
"""For each observed variable a state's name, a number, a Boolean or a `Likelihood`."""

Evidence = NamedEvidence | tuple["NDArray[np.integer[Any]]", "NDArray[np.integer[Any]]"]
"""Evidence by name, or the positions of the observed variables and those of their states."""


def findings(evidence: NamedEvidence) -> Iterable[tuple[Any, Any]]:
    if not hasattr(evidence, "items"):
        raise EvidenceError(f"expected a mapping from variables to their states, not {evidence!r}")
    return evidence.items()


class Likelihood:
    """Soft evidence: a weight for each state, such as P(the reading | state). Not normalised."""

    __slots__ = ("weights",)

    def __init__(self, weights: ArrayLike) -> None:
        try:
            array = np.asarray(weights, dtype=float)
        except (TypeError, ValueError) as error:
            raise EvidenceError(f"a likelihood must be a list of numbers: {error}") from None
        if array.ndim != 1 or array.size == 0:
            raise EvidenceError(f"a likelihood needs one weight for each state, not {weights!r}")
        self.weights: list[float] = array.tolist()

    def __repr__(self) -> str:
        return f"Likelihood({self.weights})"
