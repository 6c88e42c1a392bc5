"""Reads files in the Open-PSA Model Exchange Format 2.0."""

import os
import warnings
from pathlib import Path
from xml.etree.ElementTree import Element

from tallynet._support.files import FilePath, read_bytes
from tallynet._support.xml import Document, attributes_of, line_of
from tallynet.errors import ModelFormatError
from tallynet.reliability._definitions import Definitions, name_space
from tallynet.reliability._grammar import MOST_DEPTH, Grammar, contents
from tallynet.reliability._networks import events_below
from tallynet.reliability._terms import Defined, Definition, Term, inputs_first, parts
from tallynet.reliability._units import check_units

_IN_FAULT_TREES = ("gate", "basic-event", "house-event", "parameter", "CCF-group")
_IN_MODELS = (*_IN_FAULT_TREES, "initiating-event", "event-tree", "rule")
# These only name groups of sequences for a report, so they change no probability.
_FOR_REPORTS = ("define-consequence", "define-consequence-group")


class Reader:
    """First every file is declared, and then, with all names known, each definition is read."""

    def __init__(self, plant: Definitions) -> None:
        self._plant = plant
        self._defined = plant._defined
        self._paths: Defined = {space: {} for space in self._defined}
        self._files: set[Path] = set()

    def declare_file(self, path: FilePath, around: Definition | None = None) -> None:
        if (resolved := Path(path).resolve()) in self._files:
            return
        self._files.add(resolved)
        file = os.fspath(path)
        root = Document(read_bytes(path), file).root()
        if root.tag != "opsa-mef":
            cause = f"this is not an Open-PSA model: it starts with <{root.tag}>, not <opsa-mef>"
            raise ModelFormatError.at(file, line_of(root), cause)
        if around is None:
            around = _described(root, Definition("model", root.get("name", ""), None))
            self._plant._containers.setdefault((), around)
        self._declare_contents(root, around._replace(file=file))

    def _declare_contents(self, element: Element, container: Definition) -> None:
        grammar = Grammar(container, self._defined, self._paths)
        for child in contents(element):
            kind = child.tag.removeprefix("define-")
            if child.tag == "model-data":
                if element.tag != "opsa-mef":
                    grammar.refuse(child, f"in <{element.tag}>")
                self._declare_contents(child, container)
            elif child.tag == "include":
                self._include(child, container, grammar)
            elif child.tag in ("define-fault-tree", "define-component"):
                inner = self._heading(child, kind, container)._replace(body=None)
                if len(inner.scope) > MOST_DEPTH:
                    grammar.fail(child, f"components are nested over {MOST_DEPTH} deep")
                self._plant._containers.setdefault((*inner.scope, inner.name), inner)
                self._declare_contents(child, inner)
            elif kind != child.tag and kind in (
                _IN_MODELS if container.kind == "model" else _IN_FAULT_TREES
            ):
                self._declare(child, kind, container)
            elif child.tag not in _FOR_REPORTS:
                grammar.refuse(child, f"in <{element.tag}>")

    def _include(self, element: Element, container: Definition, grammar: Grammar) -> None:
        folder = Path(container.file).parent
        path = folder / grammar.attribute(element, "file")
        if not path.resolve().is_relative_to(folder.resolve()) or not path.is_file():
            cause = f"{element.get('file')!r} is not a file in or below this file's folder"
            grammar.fail(element, f"{cause}; name it as a further file to read")
        self.declare_file(path, container)

    def _heading(self, element: Element, kind: str, container: Definition) -> Definition:
        """A definition whose body is still its element."""
        name, role = element.get("name", "").strip(), element.get("role")
        if not name or role not in (None, "public", "private"):
            cause = f"<{element.tag}> needs a name, and a role, if any, of public or private"
            raise ModelFormatError.at(container.file, line_of(element), cause)
        scope = () if container.kind == "model" else (*container.scope, container.name)
        private = container.private if role is None else role == "private"
        unit, place = element.get("unit", ""), (container.file, line_of(element))
        heading = Definition(kind, name, element, "", scope, private, (), unit, *place)
        return _described(element, heading)

    def _declare(self, element: Element, kind: str, container: Definition) -> None:
        new = self._heading(element, kind, container)
        space = name_space(kind)
        old = self._defined[space].get(new.key)
        if old and "member" in (old.kind, kind):
            member, other = (old, new) if old.kind == "member" else (new, old)
            if other.kind != "basic-event" or contents(other.body):
                where = f"{old.file}:{old.line}"
                new.fail(f"it is also defined at {where}; a common-cause group defines its members")
            new = other._replace(kind=member.kind)
        elif old and space == "sequence":
            # Trees may share an end state, if it has no instructions.
            if contents(old.body) or contents(element):
                new.fail(f"it is also defined at {old.file}:{old.line}")
        elif old:  # The format asks for a warning, and for the last definition to hold.
            message = f"{new.file}:{new.line}: {new.key!r} replaces the {old.kind} of that name"
            warnings.warn(f"{message} at {old.file}:{old.line}", stacklevel=2)
        self._defined[space][new.key] = self._paths[space][new.path] = new
        if kind == "event-tree":
            for sequence in element.findall("define-sequence"):
                self._declare(sequence, "sequence", container)
        if kind == "CCF-group":
            for listed in element.findall("members/*"):
                self._declare(listed, "member", container._replace(private=new.private))

    def finish(self) -> None:
        bodies = [
            (known, key, Grammar(definition, self._defined, self._paths).body(definition.body))
            for known in self._defined.values()
            for key, definition in known.items()
            if definition.kind != "member"
        ]
        for known, key, body in bodies:
            known[key] = known[key]._replace(body=body)
        events = self._defined["event"]
        for group in self._defined["CCF-group"].values():
            self._plant._expand(group, [events[key] for key in group.body.arguments[0]])
        for member in events.values():
            if isinstance(member.body, Element):
                member.fail("its common-cause group was replaced by one without it")
        events_below(self._defined, events)
        check_units(self._defined)
        _refuse_endless_walks(self._defined)


def _described(element: Element, definition: Definition) -> Definition:
    if element.find("label") is None and element.find("attributes") is None:
        return definition
    notes = element.findall("attributes/attribute")
    return definition._replace(
        label=" ".join(element.findtext("label", "").split()),
        notes=tuple(Term("attribute", (), tuple(attributes_of(note).items())) for note in notes),
    )


def _refuse_endless_walks(defined: Defined) -> None:
    """A branch, a rule or a link must not lead back to itself."""
    places: dict[str, tuple[Definition, Term]] = {}
    for kind in ("event-tree", "sequence", "rule"):
        for owner in defined[kind].values():
            places[f"{kind} {owner.key}"] = owner, owner.body
            for part in owner.body.arguments:
                if part.tag == "define-branch":
                    places[f"branch {part.get('name')} of {owner.key}"] = owner, part

    def next_places(place: str) -> list[str]:
        owner, body = places[place]
        return [
            f"{part.tag} {part.get('name')}" + (f" of {owner.key}" if part.tag == "branch" else "")
            for part in parts(body)
            if isinstance(part, Term) and part.tag in ("event-tree", "sequence", "rule", "branch")
        ]

    inputs_first(places, next_places, lambda place: places[place][0])
