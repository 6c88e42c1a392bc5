"""From an XML file to a network. Its elements, not its suffix, tell XMLBIF from XDSL."""

from itertools import chain

from tallynet import _core
from tallynet._support.xml import Document, line_of
from tallynet.errors import ModelError
from tallynet.formats._xdsl import read_xdsl
from tallynet.formats._xmlbif import read_xmlbif

_CONTAINERS = {
    "": ("bif", "network", "smile", "opsa-mef"),
    "bif": ("network",),
    "smile": ("nodes", "extensions"),
    "extensions": ("genie",),
}


def parse_xml(document: Document, order: _core.EntryOrder, normalise: bool) -> _core.Model:
    items = document.items(_CONTAINERS)
    container, element = first = next(items)
    if "opsa-mef" in (container, element.tag):
        cause = "an Open-PSA file; read it with tn.reliability.read or `tallynet reliability`"
        document.fail(0, cause)
    if container == "":
        cause = f"expected nodes in <BIF> (XMLBIF) or <smile> (XDSL), found <{element.tag[:80]}>"
        document.fail(line_of(element), cause)
    nodes = _core.NodeList(normalise)
    if container in ("bif", "network"):
        read_xmlbif(document, chain([first], items), nodes)
    else:
        read_xdsl(document, chain([first], items), nodes, order)
    try:
        return nodes.finish()
    except ModelError as error:
        document.fail(0, str(error))
