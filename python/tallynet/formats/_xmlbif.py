"""XMLBIF 0.3, as JavaBayes, SamIam, Weka, AIspace, aGrUM and pgmpy write it."""

from collections.abc import Iterable
from xml.etree.ElementTree import Element

from tallynet._core import EntryOrder, NodeList, NodeType
from tallynet._support.xml import Document, line_of
from tallynet.errors import ModelError

_TYPES = {
    "nature": NodeType.Chance,
    "chance": NodeType.Chance,
    "discrete": NodeType.Chance,
    "decision": NodeType.Decision,
    "utility": NodeType.Utility,
}


def _text(element: Element) -> str:
    text = element.text or ""
    return text if element.get("xml:space") == "preserve" else text.strip(" \t\r\n")


def _to_upper_case(item: Element) -> None:
    for element in item.iter():
        element.tag = element.tag.upper()
        if "type" in element.attrib:
            element.set("TYPE", element.attrib["type"])


class _Reader:
    def __init__(self, document: Document, nodes: NodeList) -> None:
        self.line = 0  # Of the element that is being read.
        self._document = document
        self._nodes = nodes
        self._index: dict[str, int] = {}
        self._types: list[NodeType] = []
        self._postponed: list[Element] = []  # The tables that come before their variables.
        self._network_closed = False

    def read(self, container: str, element: Element) -> None:
        if not element.tag.isupper():
            _to_upper_case(element)
        self.line, tag = line_of(element), element.tag
        if self._network_closed and container == "network":
            raise ModelError("the file holds more than one network")
        if tag == "VARIABLE":
            self._declare(element)
        elif tag == "DEFINITION":
            self._define(element, may_wait=True)
        elif tag == "NETWORK" and container != "network":
            self._network_closed = True
        elif tag == "NAME":
            if _text(element) not in ("", "unknown"):
                self._nodes.add_notes(-1, [("name", _text(element))])
        elif tag == "PROPERTY":
            self._nodes.add_property(-1, _text(element))
        elif tag == "PROBABILITY":
            raise ModelError("<PROBABILITY> belongs to XMLBIF 0.2; only 0.3 can be read")
        elif container != "":
            raise ModelError(f"<{tag}> has no meaning in an XMLBIF network")

    def finish(self) -> None:
        for element in self._postponed:
            self.line = line_of(element)
            self._define(element, may_wait=False)

    def _declare(self, element: Element) -> None:
        if element.find("VALUE") is not None:
            raise ModelError("<VALUE> belongs to XMLBIF 0.2; only 0.3 can be read")
        name = _text(self._document.only(element, "NAME"))
        if (kind := element.get("TYPE", "nature").lower()) not in _TYPES:
            raise ModelError(f"{name!r} is a {kind} node, which cannot be read")
        if name in self._index:
            raise ModelError(f"{name!r} is declared twice")
        states = [*map(_text, element.findall("OUTCOME"))]
        self._index[name] = node = self._nodes.declare(name, _TYPES[kind], states, False)
        self._types.append(_TYPES[kind])
        self._add_properties(node, element)
        self._document.count_node(len(states))

    def _define(self, element: Element, may_wait: bool) -> None:
        document = self._document
        family = [*map(_text, (*element.findall("GIVEN"), document.only(element, "FOR")))]
        if may_wait and not all(map(self._index.__contains__, family)):
            self._postponed.append(element)
            return
        *parents, node = document.look_up(self.line, family, self._index)
        type = self._types[node]
        table = "" if type is NodeType.Decision else document.only(element, "TABLE").text or ""
        if type is NodeType.Utility:
            self._nodes.parse_utility(node, parents, table, 1.0)
        else:
            self._nodes.parse_table(node, parents, table, EntryOrder.Standard)
        self._add_properties(node, element)

    def _add_properties(self, node: int, element: Element) -> None:
        for note in element.findall("PROPERTY"):
            self._nodes.add_property(node, _text(note))


def read_xmlbif(document: Document, items: Iterable[tuple[str, Element]], nodes: NodeList) -> None:
    reader = _Reader(document, nodes)
    try:
        for container, element in items:
            reader.read(container, element)
        reader.finish()
    except ModelError as error:
        document.fail(reader.line, str(error))
