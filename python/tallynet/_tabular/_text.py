"""A text file as a stream of blocks of whole lines."""

import gzip
import io
import math
import os
from collections.abc import Generator

from tallynet._files import FilePath, open_to_read
from tallynet.errors import FormatError, TooLarge

MOST_ROW_CHARACTERS = 1 << 24
_BLOCK_CHARACTERS = 1 << 18
# Real tables pack 5- to 50-fold, a bomb about 1000-fold.
_MOST_PACKING = 200
_FREELY_UNPACKED = 1 << 26


def _allowed_so_far(raw: io.BufferedIOBase) -> float:
    return (
        _MOST_PACKING * os.lseek(raw.fileno(), 0, os.SEEK_CUR)
        if isinstance(raw, gzip.GzipFile)
        else math.inf
    )


def text_blocks(path: FilePath) -> Generator[str, None, None]:
    """Yields blocks that fit in the cache. Every line ends in '\\n', whatever the file has."""
    with open_to_read(path) as raw, io.TextIOWrapper(raw, "utf-8-sig") as stream:  # type: ignore[type-var]
        total = 0
        try:
            while block := stream.read(_BLOCK_CHARACTERS):
                rest = stream.readline(MOST_ROW_CHARACTERS)
                if len(rest) == MOST_ROW_CHARACTERS:
                    message = f"{path} has a line of over {MOST_ROW_CHARACTERS:,} characters"
                    raise TooLarge(message, len(rest), MOST_ROW_CHARACTERS)
                block += rest
                if "\0" in block:
                    raise UnicodeError
                total += len(block)
                if total > _FREELY_UNPACKED and total > (allowed := _allowed_so_far(raw)):
                    message = f"{path} unpacks to over {_MOST_PACKING} times its size"
                    raise TooLarge(f"{message}; unpack it first", total, allowed)
                yield block if block.endswith("\n") else block + "\n"
        except UnicodeError:
            raise FormatError.at(path, 0, "this is not UTF-8 text; save it as UTF-8") from None
