"""Reading files that may be gzipped, and writing files all or nothing."""

import gzip
import io
import os
import zlib
from collections.abc import Generator, Iterator
from contextlib import contextmanager
from io import BufferedIOBase

from tallynet._core import Draft
from tallynet.errors import FormatError, ModelError, TooLarge

FilePath = str | os.PathLike[str]

MOST_UNPACKED_BYTES = 1 << 30
MOST_LINE_LENGTH = 1 << 24
_BLOCK_LENGTH = 1 << 18
# gzip shrinks real tables 5- to 50-fold, and a file made to exhaust memory about 1000-fold.
_MOST_PACKING = 200
_FREELY_UNPACKED = 1 << 26


def format_suffix(path: FilePath) -> str:
    """The lower-case suffix that names the format: '.bif' for 'Alarm.BIF.gz'."""
    return os.path.splitext(os.fspath(path).lower().removesuffix(".gz"))[1]


def is_gzipped(path: FilePath) -> bool:
    return os.fspath(path).lower().endswith(".gz")


@contextmanager
def open_to_read(path: FilePath) -> Iterator[BufferedIOBase]:
    """The file's bytes as a stream, unpacked if its name ends in .gz."""
    try:
        with gzip.open(path) if is_gzipped(path) else open(path, "rb") as stream:
            yield stream
    except (gzip.BadGzipFile, EOFError, zlib.error) as error:
        raise FormatError.at(path, 0, f"damaged or truncated gzip data ({error})") from None


def read_bytes(path: FilePath) -> bytes:
    """The whole file. Refuses a gzipped one that unpacks to over MOST_UNPACKED_BYTES."""
    with open_to_read(path) as stream:
        if not is_gzipped(path):
            return stream.read()
        # The first pass keeps only a small file, so that a bomb costs no memory.
        piece = 1 << 24
        start = stream.read(piece)
        if len(start) < piece:
            return start
        size = stream.seek(MOST_UNPACKED_BYTES + 1)
        if size > MOST_UNPACKED_BYTES:
            message = f"{path} unpacks to over {MOST_UNPACKED_BYTES >> 30} GiB; unpack it first"
            raise TooLarge(message, size, MOST_UNPACKED_BYTES)
        stream.seek(0)
        return stream.read(size)


def text_blocks(path: FilePath, encoding: str = "utf-8") -> Generator[str, None, None]:
    """The file's text in blocks of whole lines, each ending in '\\n', without a byte-order mark."""
    try:
        "a".encode(encoding)
    except (LookupError, TypeError, ValueError):
        raise ModelError(f"encoding must be a name such as 'cp1252', not {encoding!r}") from None
    advice = "name its encoding with encoding= (--encoding), or save it as UTF-8"
    not_text = FormatError.at(path, 0, f"this is not {encoding.upper()} text; {advice}")
    with open_to_read(path) as raw, io.TextIOWrapper(raw, encoding) as stream:  # type: ignore[type-var]
        total = 0
        while True:
            try:
                start, rest = stream.read(_BLOCK_LENGTH), stream.readline(MOST_LINE_LENGTH)
            except UnicodeError:
                raise not_text from None
            if not start:
                return
            if len(rest) == MOST_LINE_LENGTH:
                message = f"{path} has a line of over {MOST_LINE_LENGTH:,} characters"
                raise TooLarge(message, len(rest), MOST_LINE_LENGTH)
            # Files that were joined end to end may have a mark at the start of each.
            block = (start + rest).removeprefix("\ufeff").replace("\n\ufeff", "\n")
            if "\0" in block:
                raise FormatError.at(path, 0, f"remove its NUL characters, or {advice}")
            total += len(block)
            if total > _FREELY_UNPACKED and is_gzipped(path):
                allowed = _MOST_PACKING * os.lseek(raw.fileno(), 0, os.SEEK_CUR)
                if total > allowed:
                    message = f"{path} unpacks to over {_MOST_PACKING} times its size"
                    raise TooLarge(f"{message}; unpack it first", total, allowed)
            yield block if block.endswith("\n") else block + "\n"


@contextmanager
def open_to_replace(path: FilePath) -> Iterator[BufferedIOBase]:
    """A stream that becomes the file only if the block succeeds; packed if the name ends in .gz."""
    draft = Draft(os.fsencode(path))
    try:
        with open(draft.descriptor(), "wb", closefd=False) as stream:
            if is_gzipped(path):
                with gzip.GzipFile("", "wb", 6, stream, mtime=0) as packed:
                    yield packed
            else:
                yield stream
        draft.commit()
    finally:
        draft.discard()
