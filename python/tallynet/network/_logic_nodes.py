"""The gates that take a maximum: OR, AND and their noisy and graded forms."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, ClassVar

from tallynet import _core
from tallynet._support.columns import NUMBER
from tallynet.network._arguments import (
    Parent,
    Parents,
    checked_name,
    listed,
    pairs,
    parent_and_state,
)
from tallynet.network._nodes import NodeDraft, NodeKind, Numbers


@dataclass
class _Logic(NodeKind):
    parents: Parents
    _kind: ClassVar[_core.GateKind]

    def _to_core(self, draft: NodeDraft) -> _core.Kind:
        return _core.Kind.logic(
            draft.core, self._kind, [*map(parent_and_state, listed(self.parents))], [], 0.0
        )


class And(_Logic):
    """True when every parent counts."""

    _kind = _core.GateKind.And


class Or(_Logic):
    """True when any parent counts."""

    _kind = _core.GateKind.Or


@dataclass
class Not(NodeKind):
    """True when its parent does not count."""

    parent: Parent

    def _to_core(self, draft: NodeDraft) -> _core.Kind:
        return _core.Kind.logic(
            draft.core, _core.GateKind.Not, [parent_and_state(self.parent)], [], 0.0
        )


@dataclass
class _NoisyLogic(NodeKind):
    links: Mapping[Any, float]
    leak: float = 0.0
    _kind: ClassVar[_core.GateKind]

    def _to_core(self, draft: NodeDraft) -> _core.Kind:
        links = pairs(self.links, "the links")
        parents = [parent_and_state(parent) for parent, _ in links]
        chances = [float(link) for _, link in links]
        return _core.Kind.logic(draft.core, self._kind, parents, chances, float(self.leak))


class NoisyOr(_NoisyLogic):
    """P(false) = (1 - leak) * the product of (1 - link) over the parents that count."""

    _kind = _core.GateKind.NoisyOr


class NoisyAnd(_NoisyLogic):
    """P(true) = (1 - leak) * the product of (1 - link) over the parents that do not count."""

    _kind = _core.GateKind.NoisyAnd


@dataclass
class _Graded(NodeKind):
    links: Mapping[str, Numbers]
    leak: Numbers | None = None
    _kind: ClassVar[_core.GateKind]

    def _to_core(self, draft: NodeDraft) -> _core.Kind:
        def rows(values: Numbers, parents: list[str], what: str) -> list[float]:
            were_named = draft.states is not None
            array = draft.distributions(values, [*map(draft.axis, parents)], what)
            if not were_named and draft.states is not None:
                _check_grades(draft.states.names())
            if draft.states is None:  # The other links must be as wide.
                draft.states = _core.States(array.shape[-1])
            return list(array.ravel().tolist())

        links = [
            (parent, rows(table, [checked_name(parent)], f"the link from {parent!r}"))
            for parent, table in pairs(self.links, "the links")
        ]
        leak = [] if self.leak is None else rows(self.leak, [], "the leak")
        return _core.Kind.graded(self._kind, links, leak)


def _check_grades(labels: list[str]) -> None:
    """Labels give no order of grades unless they are numbers: a crosstab sorts them by letter."""
    numbers = [float(label) for label in labels if NUMBER.fullmatch(label)]
    if len(numbers) < len(labels) or numbers != sorted(numbers):
        raise ValueError(
            f"the labels {labels} do not tell the order of the grades; give it with states="
        )


class NoisyMax(_Graded):
    """Each parent proposes a state, and so does the leak; the node takes the last in its order.

    A link is a matrix P(proposed state | the parent's state), and `leak` is one such row. If they
    are labelled by words, `states` must give the order.
    """

    _kind = _core.GateKind.NoisyMax


class NoisyMin(_Graded):
    """As `NoisyMax`, but the node takes the proposal that comes first in its order."""

    _kind = _core.GateKind.NoisyMin
