"""The names of the file formats. `Model.write` writes them, and `tallynet.formats` reads them."""

import io
import os

from tallynet import _core
from tallynet._support.files import FilePath, is_gzipped
from tallynet.errors import ModelError

FORMATS = {
    "bif": _core.Format.Bif,
    "net": _core.Format.Net,
    "uai": _core.Format.Uai,
    "tnet": _core.Format.Tnet,
    "xmlbif": _core.Format.XmlBif,
    "xdsl": _core.Format.Xdsl,
}
READ_FORMATS = FORMATS | {"dne": _core.Format.Dne, "dsc": _core.Format.Dsc}


def format_named(format: str) -> _core.Format:
    if not isinstance(format, str) or format not in READ_FORMATS:
        raise ModelError(f"the format must be one of {', '.join(READ_FORMATS)}, not {format!r}")
    return READ_FORMATS[format]


def format_for(path: FilePath, format: str | None) -> _core.Format:
    """The format that is named, or else the one that the file's suffix tells."""
    if format is not None:
        return format_named(format)
    return _core.format_of(os.fsencode(path)[: -3 if is_gzipped(path) else None])


def to_bytes(core: _core.Model, format: _core.Format, gates: bool = True) -> bytes:
    stream = io.BytesIO()
    _core.print_model(core, format, stream.write, gates, None)
    return stream.getvalue()
