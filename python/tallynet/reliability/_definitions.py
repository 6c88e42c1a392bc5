"""What a plant is made of, and how it is built in Python."""

from collections.abc import Iterable, Mapping, Set
from typing import Any

import numpy as np

from tallynet._core import suggest_name
from tallynet._support.arguments import whole
from tallynet.errors import ModelError
from tallynet.reliability._common_cause import FIRST_LEVEL, joint_failures
from tallynet.reliability._event_trees import tree_of
from tallynet.reliability._expressions import expression
from tallynet.reliability._terms import (
    CONNECTIVES,
    Defined,
    Definition,
    Expression,
    Term,
    bounds_fault,
    events_in,
    named,
    names_in,
)

_EVENT_KINDS = ("gate", "basic-event", "house-event", "member", "joint-failure")
_NAME_SPACES = (
    "event",
    "parameter",
    "CCF-group",
    "initiating-event",
    "event-tree",
    "rule",
    "sequence",
)


def name_space(kind: str) -> str:
    """Events of all kinds share their names. Each other kind has its own."""
    return "event" if kind in _EVENT_KINDS else kind


def _listed(items: object) -> tuple[object, ...]:
    is_many = np.iterable(items) and not isinstance(items, str | Term)
    return tuple(items) if is_many else (items,)  # type: ignore[arg-type]


def _names(what: str, items: object) -> tuple[object, ...]:
    if isinstance(items, Mapping):
        raise ModelError(
            f"{what} must be a list of names, not a mapping, whose values would be lost"
        )
    return tuple(sorted(items, key=str)) if isinstance(items, Set) else _listed(items)


def _pairs(what: str, mapping: Any) -> Iterable[tuple[Any, Any]]:
    if not hasattr(mapping, "items"):
        raise ModelError(f"{what} must be a mapping, not {mapping!r}")
    return list(mapping.items())


def _factors(group: str, model: str, given: Any) -> tuple[object, ...]:
    """A dict or a Series goes by its labels, which are the levels."""
    first = FIRST_LEVEL[model]
    if not hasattr(given, "items") and not isinstance(given, Set):
        return _listed(given)
    by_level = {} if isinstance(given, Set) else dict(given.items())
    levels = range(first, first + len(given))
    if set(by_level) != set(levels):
        wanted = f"as a list, or labelled with their levels from {first} upwards"
        raise ModelError(f"group {group!r}: give the factors {wanted}")
    return tuple(by_level[level] for level in levels)


def _truth(what: str, value: object) -> bool:
    if not isinstance(value, bool | np.bool_):
        raise ModelError(f"{what} must be True or False, not {value!r}")
    return bool(value)


def _check_label(label: object) -> None:
    if not isinstance(label, str):
        raise ModelError(f"a label must be a string, not {label!r}")


class Definitions:
    """The base of `Plant`. A method that adds returns the name; a refused one changes nothing."""

    def __init__(self) -> None:
        self._defined: Defined = {space: {} for space in _NAME_SPACES}
        # Fault trees and components by path, and the model's own label under ().
        self._containers: dict[tuple[str, ...], Definition] = {}

    @property
    def tops(self) -> list[str]:
        """The gates that no other gate uses."""
        gates = [event for event in self._defined["event"].values() if event.kind == "gate"]
        used = {name for gate in gates for name in events_in(gate.body)}
        return [gate.key for gate in gates if gate.key not in used]

    @property
    def basic_events(self) -> list[str]:
        """The independent events. A common-cause group has one for each way in which it fails."""
        events = self._defined["event"].items()
        return [name for name, event in events if event.kind in ("basic-event", "joint-failure")]

    @property
    def initiating_events(self) -> list[str]:
        """Those that start an event tree."""
        return [name for name, event in self._defined["initiating-event"].items() if event.body]

    def label(self, event: str) -> str:
        """The description of an event or a gate, or ""."""
        return self._find("event", event).label

    def add_parameter(self, name: str, value: Expression, label: str = "") -> Term:
        """Returns the parameter for use in expressions. All its uses share each random draw."""
        self._add(Definition("parameter", name, self._expression(name, value), label))
        return named("parameter", name)

    def add_event(self, name: str, probability: Expression, label: str = "") -> str:
        """A basic event: a number, or a law such as `exponential(rate)`."""
        return self._add(
            Definition("basic-event", name, self._expression(name, probability), label)
        )

    def add_house_event(self, name: str, value: bool, label: str = "") -> str:
        """A switch that is known to be on or off."""
        return self._add(Definition("house-event", name, _truth(repr(name), value), label))

    def add_gate(
        self,
        name: str,
        connective: str,
        inputs: str | Iterable[str],
        label: str = "",
        *,
        min: int | None = None,
        max: int | None = None,
    ) -> str:
        """A gate on events and gates that exist.

        The connectives are "and", "or", "not", "xor", "iff", "nand", "nor", "imply", "atleast",
        which takes `min`, and "cardinality", which takes `min` and `max`.
        """
        if not isinstance(connective, str) or connective not in CONNECTIVES:
            raise ModelError(f"the connectives are {', '.join(CONNECTIVES)}, not {connective!r}")
        counts, needed = CONNECTIVES[connective]
        arguments = tuple(self._find("event", event).key for event in _names("inputs", inputs))
        if connective == "imply" and isinstance(inputs, Set):
            raise ModelError(f"gate {name!r}: 'imply' needs its inputs in order, not as a set")
        if len(arguments) not in counts:
            raise ModelError(f"gate {name!r}: {connective!r} cannot take {len(arguments)} inputs")
        bounds = {key: value for key, value in (("min", min), ("max", max)) if value is not None}
        if tuple(bounds) != needed:
            wanted = " and ".join(f"{key}=" for key in needed) or "neither min= nor max="
            raise ModelError(f"gate {name!r}: {connective!r} takes {wanted}")
        attributes = tuple((key, str(whole(key, value))) for key, value in bounds.items())
        formula = Term(connective, arguments, attributes)
        if fault := bounds_fault(formula):
            raise ModelError(f"gate {name!r}: {fault}")
        return self._add(Definition("gate", name, formula, label))

    def add_common_cause(
        self,
        name: str,
        members: Iterable[str],
        probability: Expression,
        label: str = "",
        *,
        beta: Expression | None = None,
        mgl: Iterable[Expression] | None = None,
        alpha: Iterable[Expression] | None = None,
        phi: Iterable[Expression] | None = None,
    ) -> str:
        """Adds the members, which are new events that can fail together.

        `probability` is each member's total, from all causes. Give one model: the factor `beta`,
        the Greek letters `mgl` from level 2, or the factors `alpha` or `phi` from level 1.
        A dict or a Series of factors is labelled with the levels.
        """
        models = {"beta-factor": beta, "MGL": mgl, "alpha-factor": alpha, "phi-factor": phi}
        given = [(model, value) for model, value in models.items() if value is not None]
        if len(given) != 1:
            raise ModelError(f"group {name!r}: give one of beta=, mgl=, alpha= and phi=")
        [(model, value)] = given
        factors = tuple(self._expression(name, factor) for factor in _factors(name, model, value))
        numbers = [factor for factor in factors if isinstance(factor, float)]
        if alpha is not None and len(numbers) == len(factors) and abs(sum(numbers) - 1) > 0.05:
            raise ModelError(f"group {name!r}: the alpha factors start at level 1, and sum to 1")
        keys = tuple(self._new_name("event", member) for member in _names("members", members))
        body = Term(model, (keys, self._expression(name, probability), factors))
        group = Definition("CCF-group", self._new_name("CCF-group", name), body, label)
        _check_label(label)
        self._expand(group, [Definition("member", key, None) for key in keys])
        return self._add(group)

    def add_event_tree(self, name: str, sequences: Mapping[str, Mapping[str, bool]]) -> str:
        """An initiating event and its tree. Each sequence lists the gates on its path, in order,
        with True for one that occurs: {"safe": {"trip": False}, "damage": {"trip": True}}.
        Several trees may end in sequences of the same name.
        """
        paths = {
            self._sequence(sequence): [
                (self._find("event", gate).key, _truth(f"{gate!r} in {sequence!r}", occurs))
                for gate, occurs in _pairs(f"the path of {sequence!r}", path)
            ]
            for sequence, path in _pairs("the sequences", sequences)
        }
        if not paths:
            raise ModelError(f"the event tree {name!r} needs a sequence")
        body = tree_of(paths)
        self._new_name("initiating-event", name)
        self._add(Definition("event-tree", name, body))
        for sequence in paths:
            end = Definition("sequence", sequence, Term("block"))
            self._defined["sequence"].setdefault(sequence, end)
        return self._add(
            Definition("initiating-event", name, Term("block", (named("event-tree", name),)))
        )

    def set_event(self, name: str, value: Expression | bool) -> None:
        """Gives a basic event a new probability, or a house event a new value."""
        old = self._find("event", name)
        if old.kind not in ("basic-event", "house-event"):
            raise ModelError(f"{name!r} is not a basic or house event with a value of its own")
        is_house = old.kind == "house-event"
        body = _truth(repr(name), value) if is_house else self._expression(name, value)
        self._defined["event"][name] = old._replace(body=body, file="")

    def set_parameter(self, name: str, value: Expression) -> None:
        old = self._find("parameter", name)
        self._defined["parameter"][name] = old._replace(body=self._expression(name, value), file="")

    def _find(self, space: str, name: object) -> Definition:
        known = self._defined[space]
        if not isinstance(name, str) or name not in known:
            hint = suggest_name(str(name), [*known])
            raise ModelError(f"there is no {space.replace('-', ' ')} named {name!r}{hint}")
        return known[name]

    def _sequence(self, name: str) -> str:
        """As in a file, trees may share a sequence that has no instructions."""
        known = self._defined["sequence"].get(name)
        return name if known and not known.body.arguments else self._new_name("sequence", name)

    def _new_name(self, space: str, name: object) -> str:
        if not isinstance(name, str) or not name:
            raise ModelError(f"a name must be a string that is not empty, not {name!r}")
        if name != name.strip():  # A file would give it back as another name.
            raise ModelError(f"the name {name!r} must not start or end with a space")
        if name in self._defined[space]:
            raise ModelError(f"the {space.replace('-', ' ')} {name!r} already exists")
        return name

    def _expression(self, owner: str, value: object) -> Expression:
        checked = expression(f"the value of {owner!r}", value)
        for parameter in names_in(checked, "parameter"):
            self._find("parameter", parameter)
        return checked

    def _add(self, definition: Definition) -> str:
        space = name_space(definition.kind)
        _check_label(definition.label)
        self._defined[space][self._new_name(space, definition.key)] = definition
        return definition.key

    def _expand(self, group: Definition, members: list[Definition]) -> None:
        """Defines the members of a group, and the independent events that fail them."""
        failures = joint_failures(group)
        causes: dict[str, list[str]] = {member.key: [] for member in members}
        for name, failed in failures.items():
            self._new_name("event", name)
            for key in failed:
                causes[key].append(name)
        for name, failed in failures.items():
            how = "alone" if len(failed) == 1 else "by a common cause"
            label = f"{', '.join(failed)} {how}"
            self._add(Definition("joint-failure", name, (group.key, len(failed)), label))
        for member in members:
            body = Term("or", tuple(causes[member.key]))
            self._defined["event"][member.key] = member._replace(kind="member", body=body)
