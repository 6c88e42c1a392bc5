"""From an XML file to a network. Its elements, not its suffix, tell XMLBIF from XDSL."""

from itertools import chain

from tallynet import _core
from tallynet._progress import Progress
from tallynet.errors import FormatError, ModelError
from tallynet.formats._xdsl import read_xdsl
from tallynet.formats._xml import Document, line_of
from tallynet.formats._xmlbif import read_xmlbif


def parse_xml(data: bytes, file: str, progress: Progress | None) -> _core.Model:
    try:
        return _parse(Document(data, file, progress, lines=False))
    except FormatError:  # Noting each element's line is slow, so it waits for a fault.
        return _parse(Document(data, file, progress, lines=True))


def _parse(document: Document) -> _core.Model:
    items = document.items()
    container, element = first = next(items)
    if container == "":
        cause = f"expected nodes in <BIF> (XMLBIF) or <smile> (XDSL), found <{element.tag[:80]}>"
        document.fail(line_of(element), cause)
    nodes = _core.NodeList()
    reader = read_xmlbif if container in ("bif", "network") else read_xdsl
    reader(document, chain([first], items), nodes)
    try:
        return nodes.finish()
    except ModelError as error:
        document.fail(0, str(error))
