"""Formulas, expressions and definitions, in the vocabulary of the Open-PSA format."""

from collections.abc import Callable, Container, Iterable, Iterator
from typing import Any, NamedTuple, NoReturn

from tallynet.errors import ModelError, ModelFormatError

MANY = range(1, 1 << 31)
# For each connective: how many arguments it may have, and its attributes.
CONNECTIVES: dict[str, tuple[Container[int], tuple[str, ...]]] = {
    **dict.fromkeys(("and", "or", "xor", "iff", "nand", "nor"), (MANY, ())),
    "not": ([1], ()),
    "imply": ([2], ()),
    "atleast": (MANY, ("min",)),
    "cardinality": (MANY, ("min", "max")),
}


class Term(NamedTuple):
    """An Open-PSA element, such as Term("atleast", ("a", "b", "c"), (("min", "2"),)).

    Among the arguments a string is an event, a bool a logical constant and a float a number.
    Every name is a key of the plant: a private one has its whole path.
    """

    tag: str
    arguments: tuple[Any, ...] = ()
    attributes: tuple[tuple[str, str], ...] = ()

    def get(self, attribute: str) -> str:
        return dict(self.attributes).get(attribute, "")


Formula = Term | str | bool
Expression = Term | float


def named(tag: str, name: str, *arguments: object) -> Term:
    return Term(tag, arguments, (("name", name),))


def bounds_fault(formula: Term) -> str:
    """Why a gate's count can never be met, or "". Such a slip would take risk out of the tree."""
    least, inputs = int(formula.get("min") or 0), len(formula.arguments)
    if least > inputs:
        return f"min is {least}, but there are only {inputs} inputs"
    return f"min is {least}, which is over max" if least > int(formula.get("max") or least) else ""


def parts(term: object) -> Iterator[Any]:
    """The term and everything inside it, in order."""
    waiting = [term]
    while waiting:
        yield (part := waiting.pop())
        if isinstance(part, Term):
            waiting.extend(reversed(part.arguments))


def names_in(term: object, tag: str) -> list[str]:
    return [part.get("name") for part in parts(term) if isinstance(part, Term) and part.tag == tag]


def events_in(formula: object) -> list[str]:
    if not isinstance(formula, Term):
        return [formula] if isinstance(formula, str) else []
    found = []
    for argument in formula.arguments:
        if isinstance(argument, str):
            found.append(argument)
        else:
            found += events_in(argument)
    return found


class Definition(NamedTuple):
    """`kind` is its tag without "define-", or else says its part in a common-cause group.

    A "member" is the OR of some of the group's events. Each of those is a "joint-failure", whose
    body is the group's key and how many members it fails.
    """

    kind: str
    name: str
    body: Any
    label: str = ""
    scope: tuple[str, ...] = ()  # The fault tree and the components that hold it.
    private: bool = False
    notes: tuple[Term, ...] = ()  # Its <attribute> elements.
    unit: str = ""
    file: str = ""
    line: int = 0

    @property
    def path(self) -> str:
        return ".".join((*self.scope, self.name))

    @property
    def key(self) -> str:
        return self.path if self.private else self.name

    def fail(self, cause: str) -> NoReturn:
        cause = f"{self.kind.replace('-', ' ')} {self.key!r}: {cause}"
        raise ModelFormatError.at(self.file, self.line, cause) if self.file else ModelError(cause)


Defined = dict[str, dict[str, Definition]]
"""By name space, such as "event" or "parameter", and then by key."""


def inputs_first(
    names: Iterable[str], inputs: Callable[[str], Iterable[str]], owner: Callable[[str], Definition]
) -> list[str]:
    """The names and all that they depend on, each after its inputs. Refuses a cycle."""
    done: dict[str, None] = {}
    path: dict[str, Iterator[str]] = {}
    rest = roots = iter(names)
    while True:
        for name in rest:
            if name in path:
                cycle = [*path][[*path].index(name) :]
                shown = cycle if len(cycle) <= 10 else [*cycle[:9], "...", cycle[-1]]
                owner(cycle[-1]).fail(f"it closes a cycle: {' -> '.join([*shown, name])}")
            if name not in done:
                rest = path[name] = iter(inputs(name))
                break
        else:
            if not path:
                return [*done]
            done[path.popitem()[0]] = None
            rest = next(reversed(path.values()), roots)
