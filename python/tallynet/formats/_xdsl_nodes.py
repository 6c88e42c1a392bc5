"""What one node's element in an XDSL file says."""

from itertools import pairwise
from typing import NamedTuple
from xml.etree.ElementTree import Element

from tallynet._core import interval_names, to_identifier
from tallynet._support.xml import Document, line_of
from tallynet.formats._genie import Notes, attribute_notes, property_notes

# The element that holds the numbers of each kind of node.
_CONTENTS = {
    "cpt": "probabilities",
    "deterministic": "resultingstates",
    "noisymax": "parameters",
    "decision": None,
    "utility": "utilities",
    "mau": "weights",
}
_REFUSED = {"equation": "continuous (equation)", "noisyadder": "noisy-adder"}
_OWN_PROPERTIES = ("tallynet_name", "tallynet_state_", "tallynet_reversed", "tallynet_position")


class Definition(NamedTuple):
    """A node's parents and numbers, as text."""

    line: int
    kind: str
    parents: list[str]
    contents: str
    strengths: str


class Node(NamedTuple):
    position: float  # In the declared order, which tallynet notes where GeNIe's must differ.
    name: str
    states: list[str]
    state_ids: list[str]
    is_reversed: bool
    temporal_type: str  # "plate" and so on; "" outside a temporal network and off its plate.
    notes: Notes
    definition: Definition


def read_definition(document: Document, element: Element) -> Definition:
    kind, line, identifier = element.tag, line_of(element), element.get("id", "")
    if kind not in _CONTENTS:
        cause = f"{identifier!r} is a {_REFUSED.get(kind, kind)} node, which cannot be read"
        document.fail(line, cause)
    if kind == "mau" and element.find("weights") is None:
        document.fail(line, f"{identifier!r} joins utilities by a formula; only weights are read")
    tag = _CONTENTS[kind]
    contents = document.only(element, tag).text if tag else None
    parents, strengths = element.findtext("parents", ""), element.findtext("strengths", "")
    return Definition(line, kind, parents.split(), contents or "", strengths)


def read_node(document: Document, element: Element) -> Node:
    definition = read_definition(document, element)
    notes = property_notes(element)
    own = dict(notes)
    notes = [note for note in notes if not note[0].startswith(_OWN_PROPERTIES)]
    if len(element.attrib) > 2:  # Its id, its line and more.
        notes += attribute_notes(element, "node", "id", "dynamic")
    ids = states = [state.get("id", "") for state in element.findall("state")]
    if not ids or not all(ids):
        values = _numeric_states(document, element, len(ids))
        states = [id or value for id, value in zip(ids or [""] * len(values), values, strict=True)]
        ids = [id or str(number) for number, id in enumerate(ids or [""] * len(values))]
    else:
        if own:
            states = [_name(id, own.get(f"tallynet_state_{id}")) for id in ids]
        if bounds := element.findtext("intervals"):
            notes.append(("intervals", bounds))
    position = own.get("tallynet_position", "")
    return Node(
        float(position) if position.isdecimal() else float("inf"),
        _name(element.get("id", ""), own.get("tallynet_name")),
        states,
        ids,
        "tallynet_reversed" in own,
        element.get("dynamic", ""),
        notes,
        definition,
    )


def _name(identifier: str, original: str | None) -> str:
    """The name that tallynet turned into this identifier, unless it was renamed since."""
    if original is not None and identifier.startswith(to_identifier(original)):
        return original
    return identifier


def _numeric_states(document: Document, element: Element, count: int) -> list[str]:
    """States without ids are intervals or point values, or else are only numbered."""
    names = [*map(str, range(count))]
    for child in element:
        words = (child.text or "").split()
        if child.tag == "intervals":
            try:
                bounds = [*map(float, words)]
            except ValueError as error:
                document.fail(line_of(child), f"the intervals must be numbers ({error})")
            if not all(low <= high for low, high in pairwise(bounds)):
                document.fail(line_of(child), "the bounds of the intervals must rise")
            names = interval_names(bounds)
        elif child.tag.endswith("values"):
            names = words
    if count not in (0, len(names)):
        cause = f"{element.get('id')!r} has {count} states but {len(names)} intervals or values"
        document.fail(line_of(element), cause)
    return names
