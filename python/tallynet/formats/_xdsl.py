"""GeNIe's XDSL: tables, gates, influence diagrams and temporal networks."""

from collections import defaultdict
from collections.abc import Iterable
from xml.etree.ElementTree import Element

from tallynet._core import EntryOrder, NodeList, NodeType
from tallynet._support.xml import Document, line_of
from tallynet.errors import ModelError
from tallynet.formats._genie import Window
from tallynet.formats._xdsl_nodes import Definition, Node, read_definition, read_node

_TYPES = {"decision": NodeType.Decision, "utility": NodeType.Utility}
_UTILITIES = ("utility", "mau")
_FIRST_STEP_ONLY = ("anchor", "init")
_EVERY_STEP = ("plate", "terminal", "term")


def read_xdsl(
    document: Document, items: Iterable[tuple[str, Element]], nodes: NodeList, order: EntryOrder
) -> None:
    reader = _Reader(document, nodes)
    for container, element in items:
        reader.read(container, element)
    try:
        reader.build(order)
    except ModelError as error:
        document.fail(reader.line, str(error))


class _Reader:
    def __init__(self, document: Document, nodes: NodeList) -> None:
        self.line = 0  # Of the node that is being built.
        self._document = document
        self._nodes = nodes
        self._window = Window()
        self._found: dict[str, Node] = {}
        self._later: dict[str, Definition] = {}  # Those that hold after the first step.
        self._index: dict[str, int] = {}

    def read(self, container: str, element: Element) -> None:
        document = self._document
        if container == "nodes":
            if (identifier := element.get("id", "")) in self._found:
                document.fail(line_of(element), f"{identifier!r} is declared twice")
            self._found[identifier] = node = read_node(document, element)
            document.count_node(len(node.states))
            return
        self._window.read(container, element)
        for child in element if (container, element.tag) == ("smile", "dynamic") else ():
            identifier = child.get("id", "")
            if child.get("order") != "1" or identifier in self._later:
                cause = f"{identifier!r} looks back more than one step; unroll the network in GeNIe"
                document.fail(line_of(child), cause)
            self._later[identifier] = read_definition(document, child)

    def build(self, order: EntryOrder) -> None:
        nodes, found, window = self._nodes, self._found, self._window
        by_pyagrum = "created by pyAgrum" in self._document.first_comment
        if order == EntryOrder.Unstated and not (by_pyagrum or "aGrUM" in window.application):
            order = EntryOrder.Standard
        weights = self._utility_weights()
        nodes.add_notes(-1, window.network_notes())
        for identifier in sorted(found, key=lambda identifier: found[identifier].position):
            node = found[identifier]
            self.line, kind = node.definition[:2]
            if kind != "mau":
                type = _TYPES.get(kind, NodeType.Chance)
                number = nodes.declare(node.name, type, node.states, node.is_reversed)
                self._index[identifier] = number
                if notes := node.notes + window.node_notes(identifier, node.name):
                    nodes.add_notes(number, notes)
        for identifier, number in self._index.items():
            node = found[identifier]
            parents = self._look_up(node.definition, node.definition.parents)
            if node.definition.kind == "utility":
                nodes.parse_utility(number, parents, node.definition.contents, weights[identifier])
            else:
                self._define(number, parents, node, node.definition, order)
        if self._later or any(node.temporal_type for node in found.values()):
            self._add_later_steps()

    def _look_up(self, definition: Definition, identifiers: list[str]) -> list[int]:
        self.line = definition.line
        return self._document.look_up(self.line, identifiers, self._index)

    def _define(
        self, number: int, parents: list[int], node: Node, definition: Definition, order: EntryOrder
    ) -> None:
        line, kind, _, contents, strengths = definition
        if kind == "noisymax":
            self._nodes.set_noisy_max(number, parents, strengths, contents)
        elif kind == "deterministic":
            states = {state: position for position, state in enumerate(node.state_ids)}
            results = self._document.look_up(line, contents.split(), states)
            self._nodes.set_deterministic(number, parents, results)
        else:
            order = order if kind == "cpt" else EntryOrder.Standard
            self._nodes.parse_table(number, parents, contents, order)

    def _utility_weights(self) -> dict[str, float]:
        """How much each utility counts in the total, which <mau> nodes make a weighted sum."""
        shares: dict[str, float] = defaultdict(float)
        weights: dict[str, float] = {}
        for identifier, node in reversed(self._found.items()):  # GeNIe lists parents first.
            self.line, kind, parents, contents, _ = node.definition
            if kind in _UTILITIES:
                weights[identifier] = shares.pop(identifier, 1.0)
            if kind != "mau":
                continue
            try:
                pairs = list(zip(parents, map(float, contents.split()), strict=True))
            except ValueError:
                raise ModelError(f"{identifier!r} needs one weight for each parent") from None
            for parent, weight in pairs:
                earlier = None if parent in weights else self._found.get(parent)
                if earlier is None or earlier.definition.kind not in _UTILITIES:
                    raise ModelError(f"{parent!r} is not a utility above {identifier!r}")
                shares[parent] += weight * weights[identifier]
        return weights

    def _add_later_steps(self) -> None:
        """A node off the plate keeps its state. An anchor is a parent at the first step only."""
        found, nodes = self._found, self._nodes
        for identifier, definition in self._later.items():
            self._look_up(definition, [identifier])
        for identifier, node in found.items():
            self.line, kind, parents, _, _ = node.definition
            later = self._later.get(identifier)
            if kind == "decision" or kind in _UTILITIES:
                raise ModelError(f"{identifier!r} is a {kind} node in a temporal network")
            if node.temporal_type not in ("", *_FIRST_STEP_ONLY, *_EVERY_STEP):
                raise ModelError(f"{identifier!r} has the temporal type {node.temporal_type!r}")
            number = self._index[identifier]
            lasting = [p for p in parents if found[p].temporal_type not in _FIRST_STEP_ONLY]
            if later is not None:
                remembered = map(nodes.previous, self._look_up(later, later.parents))
                numbers = [*self._look_up(later, lasting), *remembered]
                self._define(nodes.later(number), numbers, node, later, EntryOrder.Standard)
            elif not node.temporal_type and "previous" not in dict(node.notes):
                nodes.hold(number)
            elif lasting != parents and node.temporal_type == "plate":
                raise ModelError(f"{identifier!r} has no table for the steps after the first")
