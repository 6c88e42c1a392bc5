"""From the elements of an Open-PSA file to terms, with every name resolved."""

from collections.abc import Callable, Container
from typing import Any, NoReturn
from xml.etree.ElementTree import Element

from tallynet._core import suggest_name
from tallynet._support.xml import line_of
from tallynet.errors import ModelFormatError
from tallynet.reliability._common_cause import FIRST_LEVEL
from tallynet.reliability._operations import OPERATIONS
from tallynet.reliability._terms import (
    CONNECTIVES,
    MANY,
    Defined,
    Definition,
    Expression,
    Formula,
    Term,
    bounds_fault,
    named,
)
from tallynet.reliability._units import TIME_BASES

MOST_DEPTH = 250
_TRUTHS = {"true": True, "1": True, "false": False, "0": False}
_ANY = range(1 << 31)


def contents(element: Element) -> list[Element]:
    """The children that are more than description."""
    return [child for child in element if child.tag not in ("label", "attributes")]


class Grammar:
    """Reads the inside of one definition. `paths` has every definition under its whole path."""

    def __init__(self, owner: Definition, defined: Defined, paths: Defined) -> None:
        self._owner = owner
        self._defined = defined
        self._paths = paths
        self._depth = 0
        self._local: dict[str, set[str]] = {}  # An event tree's functional events and branches.

    def fail(self, element: Element, cause: str) -> NoReturn:
        raise ModelFormatError.at(self._owner.file, line_of(element), cause)

    def refuse(self, element: Element, place: str) -> NoReturn:
        self.fail(element, f"<{element.tag}> is not supported {place}")

    def attribute(self, element: Element, name: str) -> str:
        value = element.get(name, "").strip()
        if not value:
            self.fail(element, f"<{element.tag}> needs the attribute {name!r}")
        return value

    def body(self, element: Element) -> Any:
        """What the element of a definition holds, as its `Definition.body`."""
        kind = self._owner.kind
        if kind == "gate":
            return self._read(element, self.formula, [1])[0]
        if kind == "parameter":
            return self._read(element, self.expression, [1])[0]
        if kind == "basic-event":
            return next(iter(self._read(element, self.expression, [0, 1])), None)
        if kind == "house-event":
            if "value" in element.attrib or (element.text or "").strip():
                self.fail(element, 'a house event takes its value as <constant value="true"/>')
            return any(self._read(element, self._truth, [0, 1]))
        if kind == "CCF-group":
            return self._group(element)
        if kind == "event-tree":
            for tag in ("functional-event", "branch"):
                defining = element.findall(f"define-{tag}")
                self._local[tag] = {self.attribute(each, "name") for each in defining}
                if len(self._local[tag]) < len(defining):
                    self.fail(element, f"two <define-{tag}> of this tree have the same name")
            self._only(element, "initial-state")
            return Term("block", self._read(element, self._tree_part))
        instructions = self._read(element, self._instruction)
        if kind == "initiating-event":
            if element.get("event-tree") is None:
                return None
            tree = self._find(element, "event-tree", "event-tree").key
            instructions += (named("event-tree", tree),)
        return Term("block", instructions)

    def _read(
        self, element: Element, read: Callable[[Element], Any], counts: Container[int] = _ANY
    ) -> tuple[Any, ...]:
        children = contents(element)
        if len(children) not in counts:
            self.fail(element, f"<{element.tag}> cannot have {len(children)} arguments")
        self._depth += 1
        if self._depth > MOST_DEPTH:
            self.fail(element, f"elements are nested over {MOST_DEPTH} deep")
        found = tuple(map(read, children))
        self._depth -= 1
        return found

    def _only(self, element: Element, tag: str) -> Element:
        if len(found := element.findall(tag)) != 1:
            self.fail(element, f"<{element.tag}> needs one <{tag}>, but has {len(found)}")
        return found[0]

    def _find(self, element: Element, space: str, attribute: str = "name") -> Definition:
        """Looks for the name in the containers around the owner, the innermost first."""
        name = self.attribute(element, attribute)
        paths, scope = self._paths[space], self._owner.scope
        for depth in range(len(scope), 0, -1):
            if found := paths.get(".".join((*scope[:depth], name))):
                return found
        if found := self._defined[space].get(name) or paths.get(name):
            return found
        hint = suggest_name(name, [*self._defined[space]])
        self.fail(element, f"the {space.replace('-', ' ')} {name!r} is not defined{hint}")

    def _event(self, element: Element, kind: str | None) -> str:
        event = self._find(element, "event")
        if kind not in (None, "basic-event" if event.kind == "member" else event.kind):
            self.fail(element, f"{event.key!r} is used as a {kind} but defined as a {event.kind}")
        return event.key

    def _truth(self, element: Element) -> bool:
        if element.tag not in ("constant", "bool"):
            self.refuse(element, "as a Boolean constant")
        if (text := self.attribute(element, "value")) not in _TRUTHS:
            self.fail(element, f"{text!r} is neither true nor false")
        return _TRUTHS[text]

    def _whole(self, element: Element, name: str) -> int:
        if not (text := self.attribute(element, name)).isdecimal() or len(text) > 9:
            self.fail(element, f"{name} must be a whole number of 0 or more, not {text!r}")
        return int(text)

    def formula(self, element: Element) -> Formula:
        tag = element.tag
        if tag in ("basic-event", "gate", "house-event", "event"):
            if len(element):
                self.refuse(element[0], f"inside <{tag}>")
            return self._event(element, element.get("type") if tag == "event" else tag)
        if tag == "constant":
            return self._truth(element)
        if tag not in CONNECTIVES:
            self.refuse(element, "in a formula")
        counts, bounds = CONNECTIVES[tag]
        attributes = tuple((name, str(self._whole(element, name))) for name in bounds)
        if "max" in element.attrib and "max" not in bounds:
            self.fail(element, f"<{tag}> takes no max; <cardinality> does")
        formula = Term(tag, self._read(element, self.formula, counts), attributes)
        if bounds and (fault := bounds_fault(formula)):
            self.fail(element, fault)
        return formula

    def expression(self, element: Element) -> Expression:
        tag = element.tag
        if tag in ("float", "int"):
            self._refuse_other_times(element)
            try:
                return float(self.attribute(element, "value").replace("_", "?"))
            except ValueError:
                self.fail(element, f"{element.get('value')!r} is not a number")
        if tag == "bool":
            return float(self._truth(element))
        if tag in ("parameter", "system-mission-time"):
            return self._quantity(element)
        if tag == "test-initiating-event":
            return named(tag, self._find(element, "initiating-event").key)
        if tag == "test-functional-event":
            return Term(
                tag, (), tuple((key, self.attribute(element, key)) for key in ("name", "state"))
            )
        if tag not in OPERATIONS:
            self.refuse(element, "in an expression")
        children = contents(element)
        pairs = {"switch": ("case", children[:-1]), "histogram": ("bin", children[1:])}

        def argument(child: Element) -> Expression:
            if tag not in pairs or child not in pairs[tag][1]:
                return self.expression(child)
            if child.tag != pairs[tag][0]:
                self.refuse(child, f"in the place of a <{pairs[tag][0]}>")
            return Term(child.tag, self._read(child, self.expression, [2]))

        return Term(tag, self._read(element, argument, OPERATIONS[tag].counts))

    def _refuse_other_times(self, element: Element) -> None:
        if TIME_BASES.get(unit := element.get("unit", ""), "hours") != "hours":
            self.fail(element, f"times are in hours; convert this number from {unit}")

    def _quantity(self, element: Element) -> Term:
        parameter = self._find(element, "parameter") if element.tag == "parameter" else None
        unit = parameter.unit if parameter else "hours"
        if not unit:
            self._refuse_other_times(element)
        elif element.get("unit", unit) != unit:
            self.fail(element, f"this is in {unit}, and is not converted to {element.get('unit')}")
        return named("parameter", parameter.key) if parameter else Term(element.tag)

    def _group(self, element: Element) -> Term:
        model = self.attribute(element, "model")
        if model not in FIRST_LEVEL:
            self.fail(element, f"the models are {', '.join(FIRST_LEVEL)}, not {model!r}")
        factors: list[Element] = []
        for child in contents(element):
            if child.tag not in ("members", "distribution", "factors", "factor"):
                self.refuse(child, "in a common-cause group")
            factors += {"factors": contents(child), "factor": [child]}.get(child.tag, [])
        by_level = {}
        level = FIRST_LEVEL[model] - 1
        for factor in factors:
            if factor.tag != "factor":
                self.refuse(factor, "among factors")
            has_level = "level" in factor.attrib and model != "beta-factor"
            level = self._whole(factor, "level") if has_level else level + 1
            by_level[level] = self._read(factor, self.expression, [1])[0]
        levels = range(FIRST_LEVEL[model], FIRST_LEVEL[model] + len(factors))
        if set(by_level) != set(levels):
            self._owner.fail(f"it needs one factor for each level from {levels.start} upwards")
        members = self._read(self._only(element, "members"), lambda each: self._event(each, None))
        [total] = self._read(self._only(element, "distribution"), self.expression, [1])
        return Term(model, (members, total, tuple(by_level[level] for level in levels)))

    def _tree_part(self, element: Element) -> Term:
        if element.tag == "initial-state":
            return Term(element.tag, self._branch(element))
        if element.tag not in ("define-branch", "define-functional-event", "define-sequence"):
            self.refuse(element, "in an event tree")
        name = self.attribute(element, "name")
        if element.tag == "define-branch":
            return named(element.tag, name, *self._branch(element))
        labels = (
            Term("label", (), (("", label.text or ""),)) for label in element.findall("label")
        )
        return named(element.tag, name, *labels)

    def _branch(self, element: Element) -> tuple[Term, ...]:
        """Instructions, and then a fork or an end."""
        last = contents(element)[-1:]
        return self._read(
            element,
            lambda child: self._end(child) if child in last else self._instruction(child),
            MANY,
        )

    def _end(self, element: Element) -> Term:
        if element.tag == "sequence":
            return named("sequence", self._find(element, "sequence").key)
        if element.tag not in ("fork", "branch"):
            self.fail(
                element, f"a branch ends in a fork, a sequence or a branch, not <{element.tag}>"
            )
        kind = "branch" if element.tag == "branch" else "functional-event"
        name = self.attribute(element, "name" if kind == "branch" else kind)
        if name not in self._local[kind]:
            self.fail(element, f"the {kind.replace('-', ' ')} {name!r} is not defined in this tree")
        if kind == "branch":
            return named(kind, name)
        return Term("fork", self._read(element, self._path, MANY), ((kind, name),))

    def _path(self, element: Element) -> Term:
        if element.tag != "path":
            self.refuse(element, "in a fork")
        return Term("path", self._branch(element), (("state", self.attribute(element, "state")),))

    def _instruction(self, element: Element) -> Term:
        tag = element.tag
        if tag == "rule" or (tag == "event-tree" and self._owner.kind in ("sequence", "rule")):
            return named(tag, self._find(element, tag).key)
        if tag == "block":
            return Term(tag, self._read(element, self._instruction))
        if tag in ("collect-formula", "collect-expression"):
            read = self.formula if tag == "collect-formula" else self.expression
            return Term(tag, self._read(element, read, [1]))
        if tag == "if":
            readers = iter((self.expression, self._instruction, self._instruction))
            return Term(tag, self._read(element, lambda child: next(readers)(child), [2, 3]))
        if tag not in ("set-house-event", "set-gate"):
            self.refuse(element, "as an instruction here")
        if (direction := element.get("direction", "forward")) != "forward":
            self.fail(
                element, f"<{tag}> is supported only forward, not with direction {direction!r}"
            )
        value = self._read(element, self.formula if tag == "set-gate" else self._truth, [1])
        return named(tag, self._event(element, tag.removeprefix("set-")), *value)
