"""Writing a network to a file, and pickling it. Reading is in `tallynet.formats`."""

import io
import os

from tallynet import _core
from tallynet._support.files import FilePath, is_gzipped, open_to_replace
from tallynet._support.progress import Progress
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


class Saving:
    """A base of every network."""

    __slots__ = ()
    core: _core.Model

    def write(
        self,
        path: FilePath,
        format: str | None = None,
        *,
        gates: bool = True,
        progress: Progress | None = None,
    ) -> None:
        """Saves the network with every digit, all or nothing, packed if the name ends in .gz.

        By default the file's suffix names the format. With `gates=False`, .tnet and XDSL too hold
        each gate as its table, which is all that pgmpy and pyAgrum read of XDSL.
        """
        chosen = format_for(path, format)
        with open_to_replace(path) as stream:
            _core.print_model(self.core, chosen, stream.write, gates, progress)

    def __getstate__(self) -> bytes:
        return to_bytes(self.core, _core.Format.Tnet)

    def __setstate__(self, state: bytes) -> None:
        order = _core.EntryOrder.Standard
        core = _core.parse_model(state, _core.Format.Tnet, b"<pickle>", order, False, None)
        self.core = _core.Network(core) if core.is_bayesian else core  # type: ignore[misc]
