"""XML files, parsed by expat within limits. Each element knows its line."""

from collections.abc import Collection, Iterator, Mapping
from typing import Any, NoReturn
from xml.etree.ElementTree import Element, TreeBuilder
from xml.parsers import expat

from tallynet._core import suggest_name
from tallynet._support.progress import Progress
from tallynet.errors import FormatError, TooLarge

MOST_TREE_TAGS = 1 << 23
SPARE_TAGS = 1 << 19
TAGS_PER_NODE = 64
TAGS_PER_STATE = 8
MOST_DEPTH = 1000
MOST_TAG_BYTES = 1 << 24
MOST_DECLARED_ATTRIBUTES = 100
_PIECE = 1 << 18
_ENDS_EARLY = {
    expat.errors.codes[expat.errors.XML_ERROR_NO_ELEMENTS],
    expat.errors.codes[expat.errors.XML_ERROR_UNCLOSED_TOKEN],
}

Containers = Mapping[str, Collection[str]]
"""The elements that grow with the file, listed under their parent's tag, all in lower case.

The parent of the root is "".
"""


def line_of(element: Element) -> int:
    """The line of the start tag. It is kept under the name "", which no real attribute has."""
    return int(element.get("", 0))


def attributes_of(element: Element) -> dict[str, str]:
    """The attributes that the file gives."""
    return {name: value for name, value in element.items() if name}


class Document:
    """The bytes of one file, read in the encoding that it declares unless one is given."""

    def __init__(
        self, data: bytes, file: str, progress: Progress | None = None, encoding: str | None = None
    ) -> None:
        self.first_comment = ""
        self._data = data
        self._file = file
        self._progress = progress
        self._encoding = encoding
        self._most_tags = SPARE_TAGS

    def root(self) -> Element:
        """The whole file as one tree."""
        self._most_tags = MOST_TREE_TAGS
        [(_, root)] = self.items({})
        return root

    def items(self, containers: Containers) -> Iterator[tuple[str, Element]]:
        """Each whole element in a container, with the container's tag in lower case.

        Containers are emptied as they fill, so the file is never held as one tree. A container is
        itself an item, after its contents.
        """
        builder = TreeBuilder()
        top = builder.start("", {})
        parser = self._guarded_parser()

        def start(tag: str, attributes: dict[str, Any]) -> None:
            attributes[""] = parser.CurrentLineNumber
            builder.start(tag, attributes)

        def note_comment(text: str) -> None:
            self.first_comment = self.first_comment or text

        parser.CommentHandler = note_comment
        parser.StartElementHandler = start
        parser.EndElementHandler = builder.end
        parser.CharacterDataHandler = builder.data
        tags, size = 0, len(self._data)
        for offset in range(0, size + 1, _PIECE):
            self._feed(parser, offset)
            self._check_depth(top, parser.CurrentLineNumber)
            yield from _drain(top, containers, is_open=offset + _PIECE <= size)
            tags += self._data.count(b"<", offset, offset + _PIECE)
            if tags > self._most_tags:
                message = f"{self._file} has over {self._most_tags} tags, too many for its nodes"
                raise TooLarge(message, tags, self._most_tags)
            if self._progress is not None and offset > 0:
                self._progress("reading", offset, size)

    def count_node(self, states: int) -> None:
        """Each node entitles the file to more tags, so that mere filler is refused early."""
        self._most_tags += TAGS_PER_NODE + TAGS_PER_STATE * states

    def fail(self, line: int, cause: str) -> NoReturn:
        raise FormatError.at(self._file, line, cause) from None

    def only(self, element: Element, tag: str) -> Element:
        """The one child with this tag."""
        found = element.findall(tag)
        if len(found) != 1:
            self.fail(line_of(element), f"<{element.tag}> needs one <{tag}>, but has {len(found)}")
        return found[0]

    def look_up(self, line: int, names: list[str], known: dict[str, int]) -> list[int]:
        """The numbers of the variables or states with these names."""
        try:
            return [known[name] for name in names]
        except KeyError as error:
            name = error.args[0]
            self.fail(line, f"unknown name {name[:80]!r}{suggest_name(name, list(known))}")

    def _guarded_parser(self) -> expat.XMLParserType:
        parser = expat.ParserCreate(self._encoding)
        parser.buffer_text = True
        parser.specified_attributes = True  # Defaults from a DTD would be copied to every element.
        declared = 0

        def refuse(cause: str) -> NoReturn:
            self.fail(parser.CurrentLineNumber, cause)

        def refuse_entity(*_: object) -> None:
            refuse("XML entities are not read, since they can expand without bound")

        def count_attribute(*_: object) -> None:
            nonlocal declared
            declared += 1
            if declared > MOST_DECLARED_ATTRIBUTES:
                refuse(f"the DTD declares over {MOST_DECLARED_ATTRIBUTES} attributes")

        parser.EntityDeclHandler = parser.SkippedEntityHandler = refuse_entity
        parser.AttlistDeclHandler = count_attribute
        return parser

    def _feed(self, parser: expat.XMLParserType, start: int) -> None:
        stop = start + _PIECE
        try:
            parser.Parse(self._data[start:stop], stop > len(self._data))
        except expat.ExpatError as error:
            cause = f"malformed XML: {expat.ErrorString(error.code)}"
            if stop > len(self._data) and error.code in _ENDS_EARLY:
                cause += "; is the file truncated?"
            self.fail(error.lineno, cause)
        except FormatError:
            raise
        except (LookupError, ValueError) as error:
            cause = f"the declared encoding cannot be read ({error})"
            self.fail(1, f"{cause}; save it as UTF-8, or for a network give encoding= (--encoding)")
        # Expat scans an unfinished tag again with each piece.
        if start - parser.CurrentByteIndex > MOST_TAG_BYTES:
            message = f"{self._file} has a tag or comment of over {MOST_TAG_BYTES} bytes"
            raise TooLarge(message, start - parser.CurrentByteIndex, MOST_TAG_BYTES)

    def _check_depth(self, element: Element, line: int) -> None:
        for _ in range(MOST_DEPTH + 1):
            if len(element) == 0:
                return
            element = element[-1]
        self.fail(line, f"elements are nested over {MOST_DEPTH} deep")


def _drain(
    container: Element, containers: Containers, is_open: bool
) -> Iterator[tuple[str, Element]]:
    """Takes out what has been read whole. The last child of an open container may be unfinished."""
    tag = container.tag.lower()
    inner = containers.get(tag, ())
    children = container[:]
    unfinished = children[-1] if is_open and children else None
    del container[: len(children) - (unfinished is not None)]
    for child in children:
        if child.tag.lower() in inner:
            yield from _drain(child, containers, child is unfinished)
        if child is not unfinished:
            yield tag, child
