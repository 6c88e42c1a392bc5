"""Turns `prior=`, `fixed=` and `tied=` into the core's maximisation step."""

from collections import defaultdict
from collections.abc import Iterable
from typing import Any

from tallynet import _core
from tallynet._support.arguments import real
from tallynet.errors import ModelError
from tallynet.network._arguments import listed

Parameters = str | tuple[str, str] | tuple[str, str, str]
"""All the numbers of a node, those of one name such as "links", or those for one parent."""

_NAMES = ("table", "links", "leak", "sensitivity", "specificity", "inputs", "output")


def parameters_in(core: _core.Model, given: Any) -> list[Any]:
    """A list of `Parameters`, from one or many: ("a", "leak") is one, and ("a", "b") two."""
    items = listed(given)
    second = items[1] if len(items) > 1 else None
    is_one = isinstance(second, str) and second in _NAMES and core.find(second) < 0
    return [tuple(items)] if is_one else items


class _Blocks:
    """Finds the core's blocks of parameters by name. A block is a table, a leak or one link."""

    def __init__(self, core: _core.Network) -> None:
        self._core = core
        self._of_node: dict[int, dict[tuple[str, int], int]] = defaultdict(dict)
        for block, (variable, name, parent) in enumerate(_core.parameter_blocks(core)):
            self._of_node[variable][name, parent] = block

    def select(self, parameters: Any) -> list[int]:
        path = listed(parameters)
        if not 1 <= len(path) <= 3 or not all(isinstance(part, str) for part in path):
            raise ModelError(
                "expected 'node', ('node', 'leak') or ('node', 'links', 'parent'), "
                f"not {parameters!r}"
            )
        blocks = self._of_node[self._core.index(path[0])]
        if len(path) == 1:
            return list(blocks.values())
        parents = [*map(self._core.index, path[2:])]
        found = [
            at for (name, of), at in blocks.items() if name == path[1] and parents in ([], [of])
        ]
        if not found:
            wanted = " for ".join(map(repr, path[1:]))
            has = ", ".join(dict.fromkeys(name for name, _ in blocks)) or "none"
            raise ModelError(f"{path[0]!r} has no parameter {wanted}; its parameters are: {has}")
        return found

    def ties(self, group: Any) -> list[list[int]]:
        """Whole nodes are tied block by block. Named parameters all become one."""
        members = parameters_in(self._core, group)
        if not all(isinstance(member, str) for member in members):
            if any(isinstance(member, str) for member in members):
                raise ModelError(f"tie either whole nodes or named parameters, not both: {group!r}")
            return [[block for member in members for block in self.select(member)]]
        if len(members) < 2:
            raise ModelError(f"a tie needs two nodes, or a node and a parameter, not {group!r}")
        for other in members[1:]:
            self._check_alike(members[0], other)
        return [list(blocks) for blocks in zip(*map(self.select, members), strict=True)]

    def _check_alike(self, first: str, second: str) -> None:
        core = self._core
        nodes = core.index(first), core.index(second)
        kinds = [(core.gate_kind(v), [name for name, _ in self._of_node[v]]) for v in nodes]
        ours, theirs = map(core.parents, nodes)
        if kinds[0] != kinds[1] or len(ours) != len(theirs):
            cause = "they must be of one kind, with as many parents"
        elif ours != theirs and set(ours) == set(theirs):
            cause = "they list the same parents in different orders"
        else:
            return
        raise ModelError(f"cannot tie {first!r} to {second!r}: {cause}")


def maximiser(
    core: _core.Network,
    prior: float,
    prior_from: str,
    fixed: Iterable[Parameters],
    tied: Iterable[Iterable[Parameters]],
) -> _core.Maximiser:
    """The arguments are those of `Network.fit`."""
    if prior_from not in ("uniform", "network"):
        raise ModelError(f"prior_from must be 'uniform' or 'network', not {prior_from!r}")
    blocks = _Blocks(core)
    groups = listed(tied)
    if groups and all(isinstance(group, str) for group in groups):
        groups = [groups]
    return _core.Maximiser(
        core,
        real("prior", prior),
        prior_from == "network",
        [block for item in parameters_in(core, fixed) for block in blocks.select(item)],
        [tie for group in groups for tie in blocks.ties(group)],
    )
