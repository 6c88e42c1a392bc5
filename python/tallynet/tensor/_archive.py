"""The file that tensors and factorisations are saved in: an .npz with a JSON header."""

import io
import json
import zipfile
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any, BinaryIO

import numpy as np
from numpy.lib.format import read_array
from numpy.typing import NDArray

from tallynet._support.files import FilePath, is_gzipped, open_to_replace, read_bytes
from tallynet.errors import FormatError

VERSION = 2
_HEADER = "tallynet.json"


def save_archive(
    path: FilePath, kind: str, header: Mapping[str, Any], arrays: Mapping[str, NDArray[Any]]
) -> None:
    with open_to_replace(path) as stream:
        # A zip file is written with seeks, which a gzip stream cannot make.
        target = io.BytesIO() if is_gzipped(path) else stream
        with zipfile.ZipFile(target, "w") as archive:
            described = json.dumps({"kind": kind, "version": VERSION, **header})
            archive.writestr(zipfile.ZipInfo(_HEADER), described)
            for name, array in arrays.items():
                with archive.open(f"{name}.npy", "w", force_zip64=True) as member:
                    np.save(member, array, allow_pickle=False)
        if isinstance(target, io.BytesIO):
            stream.write(target.getbuffer())


def _open_to_seek(path: FilePath) -> BinaryIO:
    return io.BytesIO(read_bytes(path)) if is_gzipped(path) else open(path, "rb")


@contextmanager
def load_archive(
    path: FilePath, *kinds: str
) -> Iterator[tuple[dict[str, Any], dict[str, NDArray[Any]]]]:
    """The header and the arrays. A missing or unfit entry met in the block is a FormatError."""
    stream = _open_to_seek(path)
    try:
        with stream, zipfile.ZipFile(stream) as archive:
            if sum(member.file_size for member in archive.infolist()) > stream.seek(0, io.SEEK_END):
                raise ValueError("its members are compressed")
            header = json.loads(archive.read(_HEADER))
            if header["version"] not in range(1, VERSION + 1):
                cause = f"format version {header['version']}; this tallynet reads 1 to {VERSION}"
                raise FormatError.at(path, 0, cause)
            if header["kind"] not in kinds:
                cause = f"this holds a {header['kind']}, not a {' or '.join(kinds)}"
                raise FormatError.at(path, 0, cause)
            arrays = {
                name.removesuffix(".npy"): read_array(archive.open(name), allow_pickle=False)
                for name in archive.namelist()
                if name != _HEADER
            }
        yield header, arrays
    except FormatError:
        raise
    except (
        zipfile.BadZipFile,
        ArithmeticError,
        EOFError,
        LookupError,
        MemoryError,
        OSError,
        RuntimeError,
        TypeError,
        ValueError,
    ) as error:
        raise FormatError.at(path, 0, f"damaged, or not saved by tallynet ({error})") from None
