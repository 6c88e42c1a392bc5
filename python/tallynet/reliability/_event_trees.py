"""Builds and walks event trees, and works out the probabilities of their sequences."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from typing import Any

from tallynet.errors import ModelError, TooLarge
from tallynet.reliability._networks import NetworkBuilder, Settings, events_below, is_basic
from tallynet.reliability._terms import Defined, Definition, Formula, Term, events_in, named
from tallynet.reliability._values import Values

MOST_INSTRUCTIONS = 2_000_000


def tree_of(paths: dict[str, list[tuple[str, bool]]]) -> Term:
    """The body of an event tree, from each sequence's gates and whether they occur."""
    gates = dict.fromkeys(gate for path in paths.values() for gate, _ in path)
    body = [named("define-functional-event", gate) for gate in gates]
    body += [named("define-sequence", sequence) for sequence in paths]
    return Term("block", (*body, Term("initial-state", (_fork(paths),))))


def _fork(paths: dict[str, list[tuple[str, bool]]]) -> Term:
    """The rest of an event tree, from what is left of its sequences' paths."""
    firsts = {path[0][0] if path else None for path in paths.values()}
    if firsts == {None} and len(paths) == 1:
        return named("sequence", *paths)
    if len(firsts) > 1 or (gate := firsts.pop()) is None:
        raise ModelError(f"the sequences {', '.join(map(repr, paths))} do not part at one gate")
    ways = []
    for occurs, state in ((False, "success"), (True, "failure")):
        if rest := {name: path[1:] for name, path in paths.items() if path[0][1] == occurs}:
            collect = Term("collect-formula", (gate if occurs else Term("not", (gate,)),))
            ways.append(Term("path", (collect, _fork(rest)), (("state", state),)))
    return Term("fork", tuple(ways), (("functional-event", gate),))


@dataclass
class Path:
    """One way through an event tree, with all that it has collected."""

    tree: Definition
    states: dict[str, str]  # Of each functional event so far; the initiating event is under "".
    waiting: list[Term]  # The instructions still to be carried out, with the next one last.
    formulas: list[tuple[Formula, Settings]] = field(default_factory=list)
    settings: Settings = field(default_factory=dict)
    factor: float | None = None
    sequence: str = ""


def walk(defined: Defined, start: Definition, time: float) -> Iterator[Path]:
    """Every path from an initiating event to a sequence that links to no further tree."""
    branches = {
        (tree.key, part.get("name")): part  # The initial state has no name.
        for tree in defined["event-tree"].values()
        for part in tree.body.arguments
        if part.tag in ("define-branch", "initial-state")
    }
    paths = [Path(start, {"": start.key}, [start.body])]
    for _ in range(MOST_INSTRUCTIONS):
        if not paths:
            return
        path = paths[-1]
        if not path.waiting:
            yield paths.pop()
        elif (term := path.waiting.pop()).tag == "fork":
            paths[-1:] = [
                replace(
                    path,
                    states=path.states | {term.get("functional-event"): way.get("state")},
                    waiting=[*path.waiting, way],
                    formulas=[*path.formulas],
                )
                for way in reversed(term.arguments)
            ]
        else:
            path.waiting += reversed(_carry_out(term, path, defined, branches, time))
    message = f"the paths from {start.key!r} have over {MOST_INSTRUCTIONS} instructions in all"
    raise TooLarge(message, MOST_INSTRUCTIONS + 1, MOST_INSTRUCTIONS)


def _carry_out(
    term: Term, path: Path, defined: Defined, branches: dict[tuple[str, str], Term], time: float
) -> tuple[Term, ...]:
    """Returns the instructions that this one stands for."""
    name = term.get("name")
    if term.tag in ("if", "collect-expression"):
        value = float(Values(defined, time, states=path.states).of(term.arguments[0], path.tree))
        if term.tag == "if" and not math.isnan(value):
            return term.arguments[1:2] if value else term.arguments[2:]
        if not 0 <= value < math.inf:
            path.tree.fail(f"<{term.tag}> has the value {value}")
        path.factor = value * (1 if path.factor is None else path.factor)
    elif term.tag == "collect-formula":
        path.formulas.append((term.arguments[0], path.settings))
    elif term.tag in ("set-house-event", "set-gate"):
        path.settings = {**path.settings, name: term.arguments[0]}
    elif term.tag == "event-tree":
        path.tree = defined["event-tree"][name]
        return (branches[name, ""],)
    elif term.tag == "branch":
        return (branches[path.tree.key, name],)
    elif term.tag in ("sequence", "rule"):
        if term.tag == "sequence":
            path.sequence = name
        return (defined[term.tag][name].body,)
    else:
        return term.arguments
    return ()


def sequence_probabilities(
    defined: Defined, start: Definition, time: float, **options: Any
) -> dict[str, float]:
    """A sequence that several paths reach is their union. Paths that collect numbers are summed."""
    by_sequence: dict[str, list[Path]] = {}
    used: dict[str, None] = {}
    for path in walk(defined, start, time):
        by_sequence.setdefault(path.sequence, []).append(path)
        for formula, settings in path.formulas:
            for part in (formula, *settings.values()):
                used.update(dict.fromkeys(events_in(part)))
    events = events_below(defined, used)
    chances = Values(defined, time).chances([*filter(is_basic, events)])[0]
    builder = NetworkBuilder(defined, events, chances.tolist())

    terms: list[tuple[str, float, str]] = []  # A sequence, a factor and a node.
    for sequence, paths in by_sequence.items():
        ways = [
            Term("and", tuple(builder.with_settings(*each) for each in path.formulas) or (True,))
            for path in paths
        ]
        if len(paths) > 1 and all(path.factor is None for path in paths):
            terms.append((sequence, 1.0, builder.add(Term("or", tuple(ways)), sequence)))
            continue
        for path, way in zip(paths, ways, strict=True):
            factor = 1.0 if path.factor is None else path.factor
            terms.append((sequence, factor, builder.add(way, sequence)))
    posterior = builder.network.infer(targets=[node for _, _, node in terms], **options)
    found = dict.fromkeys(by_sequence, 0.0)
    for sequence, factor, node in terms:
        found[sequence] += factor * float(posterior[node][1])
    return found
