"""Writes a plant as one file in the Open-PSA Model Exchange Format 2.0."""

import re
from typing import Any
from xml.etree.ElementTree import Element, SubElement, indent, tostring

from tallynet._support.files import FilePath, open_to_replace
from tallynet.errors import ModelError
from tallynet.reliability._common_cause import FIRST_LEVEL
from tallynet.reliability._terms import Defined, Definition

_NOT_IN_XML = re.compile("[\0-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")
_DATA = ("basic-event", "house-event", "parameter")


class Writer:
    def __init__(self, defined: Defined, containers: dict[tuple[str, ...], Definition]) -> None:
        self._defined = defined
        self._containers = containers
        self._private_names = {
            each.name for known in defined.values() for each in known.values() if each.private
        }
        self._root = Element("opsa-mef")
        self._elements: dict[tuple[str, ...], Element] = {}

    def write(self, path: FilePath) -> None:
        if model := self._containers.get(()):
            _describe(self._root, model)
        for space in ("initiating-event", "event-tree", "rule", "event", "CCF-group", "parameter"):
            for definition in self._defined[space].values():
                if definition.kind != "joint-failure":
                    self._define(definition)
        indent(self._root)
        text = tostring(self._root, encoding="unicode")
        if found := _NOT_IN_XML.search(text):
            raise ModelError(f"a name or a label has {found[0]!r}, which XML cannot hold")
        with open_to_replace(path) as stream:
            stream.write(f'<?xml version="1.0" encoding="UTF-8"?>\n{text}\n'.encode())

    def _container(self, scope: tuple[str, ...]) -> Element:
        if scope not in self._elements:
            if not scope:
                element = SubElement(self._root, "model-data")
            elif len(scope) == 1:
                element = SubElement(self._root, "define-fault-tree", name=scope[0])
            else:
                element = SubElement(self._container(scope[:-1]), "define-component")
            if scope and scope in self._containers:
                _describe(element, self._containers[scope])
            self._elements[scope] = element
        return self._elements[scope]

    def _define(self, definition: Definition) -> None:
        kind, body, scope = definition.kind, definition.body, definition.scope
        if kind == "member":  # Its group defines it. Only a description needs a place of its own.
            if not definition.label and not definition.notes:
                return
            kind, body = "basic-event", None
        if kind == "gate" and not scope:
            scope = ("fault-tree",)
        parent = self._container(scope) if scope or kind in _DATA else self._root
        element = SubElement(parent, f"define-{kind}")
        _describe(element, definition)
        if definition.private:
            element.set("role", "private")
        if kind == "CCF-group":
            self._group(element, definition)
        elif kind in ("gate", *_DATA):
            if body is not None:
                self._term(element, body)
        elif body is not None:
            terms = [*body.arguments]
            if kind == "initiating-event":
                element.set("event-tree", terms.pop().get("name"))
            for term in terms:
                self._term(element, term)

    def _group(self, element: Element, group: Definition) -> None:
        model = group.body.tag
        members, total, factors = group.body.arguments
        element.set("model", model)
        listed = SubElement(element, "members")
        for member in members:
            SubElement(listed, "basic-event", name=self._defined["event"][member].name)
        self._term(SubElement(element, "distribution"), total)
        listed = SubElement(element, "factors")
        first = len(members) if model == "beta-factor" else FIRST_LEVEL[model]
        for level, factor in enumerate(factors, first):
            self._term(SubElement(listed, "factor", level=str(level)), factor)

    def _reference(self, space: str, key: str) -> str:
        """A public name that a private one might hide is written with its path."""
        definition = self._defined[space][key]
        return definition.path if definition.name in self._private_names else key

    def _term(self, parent: Element, term: Any) -> None:
        if isinstance(term, bool):
            SubElement(parent, "constant", value=str(term).lower())
        elif isinstance(term, float):
            SubElement(parent, "float", value=repr(term).replace("inf", "INF"))
        elif isinstance(term, str):
            kind = self._defined["event"][term].kind
            if kind == "joint-failure":
                cause = "the format cannot name one of the events that a common-cause group makes"
                raise ModelError(f"{term!r} is an input of a gate or an event tree, but {cause}")
            tag = kind if kind in ("gate", "house-event") else "basic-event"
            SubElement(parent, tag, name=self._reference("event", term))
        elif term.tag == "label":
            SubElement(parent, "label").text = term.get("")
        else:
            element = SubElement(parent, term.tag, dict(term.attributes))
            arguments = term.arguments
            if term.tag == "parameter":
                element.set("name", self._reference("parameter", term.get("name")))
            elif term.tag == "define-sequence":
                arguments += self._defined["sequence"][term.get("name")].body.arguments
            for argument in arguments:
                self._term(element, argument)


def _describe(element: Element, definition: Definition) -> None:
    for name, value in (("name", definition.name), ("unit", definition.unit)):
        if value:
            element.set(name, value)
    if definition.label:
        SubElement(element, "label").text = definition.label
    if definition.notes:
        SubElement(element, "attributes").extend(
            Element(note.tag, dict(note.attributes)) for note in definition.notes
        )
