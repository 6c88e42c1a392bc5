"""Enumeration in NumPy, from the definitions of the node kinds. It shares no code with the core.

Nothing is checked or normalised here, so a parameter can be moved to find a derivative.
"""

from functools import cached_property

import numpy as np

import tallynet as tn


def true_state(states):
    """Where a two-state node is on, and where a parent counts unless a state is named."""
    return next((at for at, s in enumerate(states) if s.lower() in ("1", "true", "yes")), 1)


def split(parent):
    return (parent, None) if isinstance(parent, str) else parent


def mentions(kind):
    if isinstance(kind, tn.Not):
        return [kind.parent]
    return list(
        next((getattr(kind, f) for f in ("parents", "links", "terms") if hasattr(kind, f)), [])
    )


def parent_names(kind):
    return [split(parent)[0] for parent in mentions(kind)]


def counts(parent, states):
    """1 in the state in which the parent counts, and 0 in the others."""
    name, state = split(parent)
    counted = true_state(states[name]) if state is None else states[name].index(state)
    return (np.arange(len(states[name])) == counted).astype(float)


def combine(operator, start, inputs):
    """{total: its probability given the parents}. An input is {amount: P(amount | its state)}."""
    totals = {total: np.array(chance, dtype=np.longdouble) for total, chance in start.items()}
    for amounts in inputs:
        before, totals = totals, {}
        for so_far, table in before.items():
            for amount, chances in amounts.items():
                total = operator(so_far, amount)
                totals[total] = totals.get(total, 0) + np.multiply.outer(table, chances)
    return totals


def add(first, second):
    return first + second


def collect(totals, row_of):
    return sum(np.multiply.outer(table, row_of(total)) for total, table in totals.items())


def leak_amounts(leak):
    return {0: 1.0} if leak is None else dict(enumerate(leak))


def counting_table(kind, own, states, two_states):
    size = len(kind.parents)
    inputs = []
    for parent, hit, rest in zip(
        kind.parents,
        np.broadcast_to(kind.sensitivity, size),
        np.broadcast_to(kind.specificity, size),
        strict=True,
    ):
        on = counts(parent, states)
        inputs.append({0: np.where(on, 1 - hit, rest), 1: np.where(on, hit, 1 - rest)})
    totals = combine(add, leak_amounts(kind.leak), inputs)
    if isinstance(kind, tn.Exactly):
        return collect(totals, lambda total: two_states(total == kind.count))
    if isinstance(kind, tn.AtLeast):
        return collect(totals, lambda total: two_states(total >= kind.count))
    rows = np.eye(len(own)) if kind.output is None else kind.output
    return collect(totals, lambda total: rows[total])


def term_amounts(parent, weight, states):
    name, state = split(parent)
    if isinstance(weight, list):
        return weight
    if state is None and all(s.lstrip("-").isdigit() for s in states[name]):
        return [weight * int(s) for s in states[name]]
    return [weight * int(on) for on in counts(parent, states)]


def sum_table(kind, own, states, two_states):
    inputs = []
    for parent, weight in kind.terms.items():
        amounts = term_amounts(parent, weight, states)
        reading = np.asarray((kind.noise or {}).get(split(parent)[0], np.eye(len(amounts))))
        inputs.append({a: reading[:, np.equal(amounts, a)].sum(axis=1) for a in set(amounts)})
    totals = combine(add, leak_amounts(kind.leak), inputs)
    if len(kind.thresholds) == 1:
        return collect(totals, lambda total: two_states(total >= kind.thresholds[0]))
    rows = np.eye(len(own)) if kind.output is None else kind.output
    if kind.thresholds:
        return collect(totals, lambda total: rows[sum(total >= t for t in kind.thresholds)])
    return collect(totals, lambda total: rows[total - min(totals)])


def logic_table(kind, states, two_states):
    is_and = isinstance(kind, tn.And | tn.NoisyAnd)
    links = getattr(kind, "links", None) or dict.fromkeys(mentions(kind), 1.0)
    leak = getattr(kind, "leak", 0.0)
    inputs = []
    for parent, link in links.items():
        fires = link * (1 - counts(parent, states) if is_and else counts(parent, states))
        inputs.append({0: 1 - fires, 1: fires})
    totals = combine(max, {0: 1 - leak, 1: leak}, inputs)
    turns_off = is_and or isinstance(kind, tn.Not)
    return collect(totals, lambda fired: two_states(bool(fired) != turns_off))


def graded_table(kind, own):
    operator, rest = (max, 0) if isinstance(kind, tn.NoisyMax) else (min, len(own) - 1)
    start = {rest: 1.0} if kind.leak is None else dict(enumerate(kind.leak))
    inputs = [dict(enumerate(np.transpose(link))) for link in kind.links.values()]
    return collect(combine(operator, start, inputs), lambda state: np.eye(len(own))[state])


def table_of(kind, own, states):
    """P(node | parents), for a node with the states `own`."""

    def two_states(on):
        return np.eye(2)[true_state(own) if on else 1 - true_state(own)]

    if isinstance(kind, tn.Bernoulli):
        return kind.probability * two_states(True) + (1 - kind.probability) * two_states(False)
    if isinstance(kind, tn.Table):
        return np.asarray(kind.values, dtype=float)
    if isinstance(kind, tn.Count | tn.Exactly | tn.AtLeast):
        return counting_table(kind, own, states, two_states)
    if isinstance(kind, tn.Sum):
        return sum_table(kind, own, states, two_states)
    if isinstance(kind, tn.NoisyMax | tn.NoisyMin):
        return graded_table(kind, own)
    return logic_table(kind, states, two_states)


class Oracle:
    """A product of (variables, table) factors over `states`, which maps names to state names."""

    def __init__(self, states, factors, number=float):
        self.number = number
        self.states = states
        self.names = list(states)
        self.factors = [(scope, np.asarray(table, dtype=number)) for scope, table in factors]

    def spread(self, variables, table):
        """The table with an axis for every variable of the model."""
        axes = [self.names.index(name) for name in variables]
        shape = [len(self.states[name]) if name in variables else 1 for name in self.names]
        return np.transpose(table, np.argsort(axes)).reshape(shape)

    def product(self, factors):
        whole = np.ones([1] * len(self.names), dtype=self.number)
        for variables, table in factors:
            whole = np.multiply(whole, self.spread(variables, table), order="C")
        return np.broadcast_to(whole, [len(states) for states in self.states.values()])

    @cached_property
    def prior(self):
        return self.product(self.factors)

    def weights(self, evidence):
        """The evidence as factors."""
        return [
            (
                [name],
                np.array(getattr(value, "weights", None) or np.equal(self.states[name], value)),
            )
            for name, value in evidence.items()
        ]

    def joint(self, evidence):
        """P(all variables, evidence)"""
        return self.prior * self.product(self.weights(evidence))

    def marginal(self, joint, variables):
        kept = [name for name in self.names if name in variables]
        table = joint.reshape(1, -1)  # The axes kept so far, by those still to come.
        for name, states in self.states.items():
            table = table.reshape(len(table), len(states), -1)
            table = table.reshape(-1, table.shape[2]) if name in kept else table.sum(axis=1)
        table = table.reshape([len(self.states[name]) for name in kept])
        return table.transpose([kept.index(name) for name in variables])
