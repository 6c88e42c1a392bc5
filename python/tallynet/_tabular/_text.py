"""A text file as a stream of blocks of whole lines."""

import codecs
import gzip
import io
import math
import os
from collections.abc import Generator
from contextlib import closing

from tallynet._files import FilePath, open_to_read
from tallynet.errors import FormatError, TooLarge

MOST_ROW_BYTES = 1 << 24
_BLOCK_BYTES = 1 << 18
# Real tables pack 5- to 50-fold, a bomb about 1000-fold.
_MOST_PACKING = 200
_FREELY_UNPACKED = 1 << 26


def _allowed_so_far(raw: io.BufferedIOBase) -> float:
    return (
        _MOST_PACKING * os.lseek(raw.fileno(), 0, os.SEEK_CUR)
        if isinstance(raw, gzip.GzipFile)
        else math.inf
    )


def _is_text(block: bytes) -> bool:
    try:
        block.decode()
    except UnicodeError:
        return False
    return b"\0" not in block


def byte_blocks(path: FilePath) -> Generator[bytes, None, None]:
    """Checked UTF-8, in blocks that fit in the cache. Every line ends in '\\n'."""
    # Latin-1 passes each byte through, so only the line endings change.
    with open_to_read(path) as raw, io.TextIOWrapper(raw, "latin-1") as stream:  # type: ignore[type-var]
        total = 0
        while start := stream.read(_BLOCK_BYTES):
            rest = stream.readline(MOST_ROW_BYTES)
            if len(rest) == MOST_ROW_BYTES:
                message = f"{path} has a line of over {MOST_ROW_BYTES:,} bytes"
                raise TooLarge(message, len(rest), MOST_ROW_BYTES)
            block = (start + rest).encode("latin-1").removeprefix(b"" if total else codecs.BOM_UTF8)
            if not _is_text(block):
                raise FormatError.at(path, 0, "this is not UTF-8 text; save it as UTF-8")
            total += len(block)
            if total > _FREELY_UNPACKED and total > (allowed := _allowed_so_far(raw)):
                message = f"{path} unpacks to over {_MOST_PACKING} times its size"
                raise TooLarge(f"{message}; unpack it first", total, allowed)
            yield block if block.endswith(b"\n") else block + b"\n"


def text_blocks(path: FilePath) -> Generator[str, None, None]:
    with closing(byte_blocks(path)) as blocks:
        yield from map(bytes.decode, blocks)
