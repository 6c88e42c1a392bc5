"""Network files: BIF, Hugin NET, UAI, XMLBIF, GeNIe XDSL, Netica, DSC and tallynet's own .tnet."""

import codecs
import os

from tallynet import _core
from tallynet._support.files import FilePath, read_bytes
from tallynet._support.progress import Progress
from tallynet.errors import FormatError, ModelError, ModelFormatError
from tallynet.formats._pgmpy import from_pgmpy, to_pgmpy
from tallynet.formats._pyagrum import from_pyagrum, to_pyagrum
from tallynet.network import MarkovNetwork, Model, Network, core_of, from_core
from tallynet.network._saving import FORMATS as FORMATS
from tallynet.network._saving import READ_FORMATS as READ_FORMATS
from tallynet.network._saving import format_for, format_named, to_bytes

# The names that tallynet itself exports. The others are used as `tallynet.formats.dumps`.
__all__ = [
    "from_pgmpy",
    "from_pyagrum",
    "read",
    "read_evidence",
    "read_query",
    "to_pgmpy",
    "to_pyagrum",
]

ORDERS = {
    "standard": _core.EntryOrder.Standard,
    "pyagrum": _core.EntryOrder.PyAgrum,
    "pgmpy": _core.EntryOrder.Pgmpy,
}


def read(
    path: FilePath,
    format: str | None = None,
    *,
    order: str | None = None,
    normalise: bool = False,
    encoding: str = "utf-8",
    progress: Progress | None = None,
) -> Network | MarkovNetwork:
    """The network in a file, which is unpacked if its name ends in .gz.

    Args:
        format: One of READ_FORMATS. By default the file's suffix tells it.
        order: "standard", "pyagrum" or "pgmpy": the order of a table's entries in UAI and XDSL.
            Without it, a file that may not be in the standard order is refused.
        normalise: Takes each row as weights, and divides it by its sum.
        encoding: Of the text. With the default, XML is read in the encoding that it declares.
    """
    chosen = format_for(path, format)
    data = _decoded(read_bytes(path), encoding, path)
    return _parse(data, chosen, os.fspath(path), order, normalise, progress)


def write(
    network: Model,
    path: FilePath,
    format: str | None = None,
    *,
    gates: bool = True,
    progress: Progress | None = None,
) -> None:
    """The same as `network.write`."""
    Model(core_of(network)).write(path, format, gates=gates, progress=progress)


def loads(
    data: bytes | str, format: str = "tnet", *, order: str | None = None, normalise: bool = False
) -> Network | MarkovNetwork:
    """The network in the contents of a file."""
    if not isinstance(data, bytes | str):
        raise ModelError(f"the data must be bytes or text, not a {type(data).__name__}")
    return _parse(data, format_named(format), "<text>", order, normalise, None)


def dumps(network: Model, format: str = "tnet", *, gates: bool = True) -> bytes:
    """The contents of the file that `network.write` would make."""
    return to_bytes(core_of(network), format_named(format), gates)


def read_evidence(path: FilePath, network: Model | None = None) -> dict[str, str]:
    """The findings of a UAI evidence file, as {variable: state}.

    The file holds numbers, which are also the names in a UAI model. Given a `network`, they are
    taken as positions in it and turned into its names.
    """
    findings = _core.parse_evidence(read_bytes(path), os.fsencode(path))
    if network is None:
        return {str(variable): str(state) for variable, state in findings}
    core = core_of(network)
    for variable, state in findings:
        if variable >= len(core) or state >= core.size(variable):
            cause = f"the network has no variable {variable} with a state {state}"
            raise FormatError.at(path, 0, cause)
    return {core.name(variable): core.state_name(variable, state) for variable, state in findings}


def read_query(path: FilePath, network: Model | None = None) -> list[str]:
    """The variables of a UAI query file, which a marginal MAP maximises.

    They are named as in `read_evidence`.
    """
    variables = _core.parse_query(read_bytes(path), os.fsencode(path))
    if network is None:
        return [*map(str, variables)]
    core = core_of(network)
    if (last := max(variables, default=-1)) >= len(core):
        raise FormatError.at(path, 0, f"the network has no variable {last}")
    return [*map(core.name, variables)]


def _decoded(data: bytes, encoding: str, path: FilePath) -> bytes | str:
    """The parsers take UTF-8 as it is."""
    try:
        return data if codecs.lookup(encoding).name == "utf-8" else data.decode(encoding)
    except (LookupError, TypeError):
        raise ModelError(f"{encoding!r} is not the name of a text encoding") from None
    except UnicodeError as error:
        raise ModelFormatError.at(path, 0, f"the file is not in {encoding} ({error})") from None


def _parse(
    data: bytes | str,
    format: _core.Format,
    file: str,
    order: str | None,
    normalise: bool,
    progress: Progress | None,
) -> Network | MarkovNetwork:
    if order is not None and order not in list(ORDERS):
        raise ModelError(f"the order must be one of {', '.join(ORDERS)}, not {order!r}")
    entry_order = _core.EntryOrder.Unstated if order is None else ORDERS[order]
    text = data.encode(errors="surrogatepass") if isinstance(data, str) else data
    try:
        if format not in (_core.Format.XmlBif, _core.Format.Xdsl):
            name = os.fsencode(file)
            return from_core(
                _core.parse_model(text, format, name, entry_order, normalise, progress)
            )
        from tallynet._support.xml import Document
        from tallynet.formats._xml_network import parse_xml

        # Text that has been decoded no longer is in the encoding that it declares.
        document = Document(text, file, progress, "utf-8" if isinstance(data, str) else None)
        return from_core(parse_xml(document, entry_order, normalise))
    except FormatError as error:
        raise ModelFormatError(str(error), error.file, error.line) from None
