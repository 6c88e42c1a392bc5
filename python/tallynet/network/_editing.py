"""Adding, changing and removing the nodes of a Bayesian network."""

from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np

from tallynet import _core
from tallynet.errors import Error, ModelError
from tallynet.network._arguments import (
    Parent,
    checked_name,
    parent_and_state,
    state_names,
)
from tallynet.network._labels import is_plain
from tallynet.network._nodes import NodeDraft, NodeKind, Table, ordered_parents


class Editing:
    """Each edit works in place. One that is refused raises ModelError and changes nothing."""

    __slots__ = ()
    core: _core.Network

    def add(
        self,
        name: str,
        node: NodeKind,
        states: Iterable[object] | None = None,
        *,
        on: object = None,
    ) -> str:
        """Adds a node whose parents exist, and returns its name.

        The states are "0", "1", ... unless `states` names them, here or in the node, or the node's
        numbers have labels. `on` is the state in which the node is on and its children count it.
        A Bernoulli or a two-state gate needs it unless a state is named 1, true or yes.
        """
        self._put(name, node, states, on, replaces=False)
        return name

    def replace(
        self,
        name: str,
        node: NodeKind,
        states: Iterable[object] | None = None,
        *,
        on: object = None,
    ) -> None:
        """Gives a node new numbers, new parents or a new kind.

        It keeps its states and `on` unless others are given. Only a node without children can take
        other states. If only numbers change, later queries reuse the network's plans.
        """
        self._put(name, node, states, on, replaces=True)

    def _put(
        self,
        name: str,
        node: NodeKind,
        states: Iterable[object] | None,
        on: object,
        replaces: bool,
    ) -> None:
        core = self.core
        try:
            if not hasattr(node, "_to_core") or isinstance(node, type):
                raise TypeError(f"expected a kind of node such as Table(...), not {node!r}")
            states = node.states if states is None else states
            on = node.on if on is None else on
            names = None if states is None else state_names(states)
            checked_name(name)
            if isinstance(node, Table) and is_plain(node.values):
                # A short cut for the commonest node. The core declines a shape that is not exact.
                values, parents = np.asarray(node.values, float), ordered_parents(node.parents)
                if core.put_table(name, values, parents, names, on, replaces):
                    return
                node = Table(values, parents)  # The parents may have come from an iterator.
            named = None if names is None else _core.States(names)
            draft = NodeDraft(
                core, name, self._states_of(name) if replaces and not names else named
            )
            kind = node._to_core(draft)
            if replaces:
                core.replace(name, kind, named, _core.state_name(draft.states, on))
            else:
                core.add(name, kind, draft.states, _core.state_name(draft.states, on))
        except Error:
            raise
        except (TypeError, ValueError) as error:
            raise ModelError(f"node {name!r}: {error}") from None

    def _states_of(self, name: str) -> _core.States | None:
        found = self.core.find(node_name(name))
        return self.core.states_of(found) if found >= 0 else None

    def remove(self, name: str) -> None:
        """Removes a node that has no children."""
        self.core.remove(node_name(name))

    def add_arc(self, parent: Parent, child: str) -> None:
        """Gives a node a last parent, which starts with no effect.

        A table's rows are repeated, and a gate gets a link, weight or sensitivity of 0, for which
        And and Or become their noisy forms. `parent` may be a (name, state that counts) pair.
        """
        self.core.add_arc(_checked(parent_and_state, parent), node_name(child))

    def remove_arc(self, parent: str, child: str) -> None:
        """A gate loses that input, and a table is averaged over the parent's states."""
        self.core.remove_arc(node_name(parent), node_name(child))

    def rename(self, names: Mapping[str, str]) -> None:
        """Renames nodes by {old: new}, all at once, so two may swap names."""
        self.core.rename(
            {node_name(old): node_name(new) for old, new in _checked(dict, names).items()}
        )

    def rename_states(self, variable: str, names: Mapping[Any, object]) -> None:
        """Renames states by {old: new}. Each keeps its numbers, and the same one stays on."""
        states, pairs = self._states_of(variable), _checked(dict, names).items()
        renaming = {_core.state_name(states, old): node_name(str(new)) for old, new in pairs}
        self.core.rename_states(variable, renaming)


def _checked(convert: Any, value: object) -> Any:
    """Converts an argument, and raises ModelError if it has the wrong type."""
    try:
        return convert(value)
    except (TypeError, ValueError) as error:
        raise ModelError(f"cannot use {value!r}: {error}") from None


def node_name(name: object) -> str:
    return str(_checked(checked_name, name))
