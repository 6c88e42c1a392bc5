"""The values of a plant's expressions, for many times or many random samples at once."""

from collections.abc import Container, Iterable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tallynet.reliability._common_cause import shares
from tallynet.reliability._laws import Numbers
from tallynet.reliability._operations import OPERATIONS
from tallynet.reliability._terms import Defined, Definition, Term, inputs_first, names_in


def parameters_of(
    defined: Defined, terms: Iterable[object], known: Container[str] = ()
) -> list[str]:
    """Those that the terms depend on and that are not yet known, each after its own inputs."""
    parameters = defined["parameter"]

    def needs(term: object) -> list[str]:
        return [name for name in names_in(term, "parameter") if name not in known]

    wanted = [name for term in terms for name in needs(term)]
    return inputs_first(wanted, lambda name: needs(parameters[name].body), parameters.__getitem__)


class Values:
    """Without `random` each deviate is its mean; with it, each is drawn `rows` times.

    `states` is for an event tree: the state of each functional event on the path so far, and the
    initiating event under "".
    """

    def __init__(
        self,
        defined: Defined,
        time: Numbers,
        rows: int = 1,
        random: np.random.Generator | None = None,
        states: dict[str, str] | None = None,
    ) -> None:
        self.clipped = 0  # How many samples took a probability out of [0, 1].
        self._defined = defined
        self._time = time
        self._rows = rows
        self._random = random
        self._states = states
        self._parameters: dict[str, Numbers] = {}
        self._groups: dict[str, dict[int, Numbers]] = {}

    def chances(self, events: list[Definition]) -> NDArray[np.float64]:
        """The probabilities of basic events, as rows x events."""
        table = np.empty((len(events), self._rows))
        with np.errstate(all="ignore"):
            for place, event in enumerate(events):
                table[place] = self._chance(event)
        if self._random is not None:
            self.clipped = int(((table < 0) | (table > 1)).any(axis=0).sum())
            table = table.clip(0, 1)
        for place, row in np.argwhere(~((table >= 0) & (table <= 1)))[:1]:
            events[place].fail(f"its probability must be from 0 to 1, not {table[place, row]}")
        return table.T

    def of(self, expression: object, owner: Definition) -> Numbers:
        with np.errstate(all="ignore"):
            return self._value(expression, owner)

    def _chance(self, event: Definition) -> Numbers:
        if event.kind == "joint-failure":
            group, level = event.body
            if group not in self._groups:
                self._groups[group] = self._by_level(self._defined["CCF-group"][group])
            return self._groups[group][level]
        if event.body is None:
            event.fail("it has no probability")
        return event.body if isinstance(event.body, float) else self._value(event.body, event)

    def _by_level(self, group: Definition) -> dict[int, Numbers]:
        total, *factors = values = [
            self._value(term, group) for term in (group.body.arguments[1], *group.body.arguments[2])
        ]
        if self._random is None:
            if not all(np.all((value >= 0) & (value <= 1)) for value in values):
                group.fail("its probability and its factors must be from 0 to 1")
            if group.body.tag == "phi-factor" and np.any(abs(sum(factors) - 1) > 1e-4):
                group.fail("its phi factors must sum to 1")
        return {level: share * total for level, share in shares(group, factors).items()}

    def _value(self, term: Any, owner: Definition) -> Numbers:
        if not isinstance(term, Term):
            return np.float64(term)
        if term.tag == "system-mission-time":
            return self._time
        if term.tag == "parameter":
            return self._parameter(term)
        if term.tag.startswith("test-"):
            if self._states is None:
                owner.fail(f"<{term.tag}> is supported only in the instructions of an event tree")
            if term.tag == "test-initiating-event":
                return np.float64(self._states[""] == term.get("name"))
            return np.float64(self._states.get(term.get("name")) == term.get("state"))
        arguments = [self._value(argument, owner) for argument in term.arguments]
        if term.tag in ("case", "bin"):
            return arguments
        operation = OPERATIONS[term.tag]
        # A draw, such as a negative rate, may break a rule that its mean obeys. That is no error:
        # the probability is cut to [0, 1] at the end.
        if (self._random is None or operation.draw) and not np.all(operation.obeys(*arguments)):
            owner.fail(f"{term.tag} needs {operation.rule}")
        if self._random is not None and operation.draw:
            return operation.draw(self._random, self._rows, *arguments)
        return np.asarray(operation.value(*arguments), float)

    def _parameter(self, reference: Term) -> Numbers:
        for name in parameters_of(self._defined, [reference], known=self._parameters):
            parameter = self._defined["parameter"][name]
            self._parameters[name] = self._value(parameter.body, parameter)
        return self._parameters[reference.get("name")]
