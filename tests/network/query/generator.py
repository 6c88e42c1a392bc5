"""Seeded random networks that mix every kind of node, with exact zeros, and evidence for them."""

import math
from functools import cached_property

import numpy as np

import tallynet as tn
from network.query.oracle import Oracle, parent_names, table_of, term_amounts
from tallynet.formats import loads

TWO_STATES = (["0", "1"], ["0", "1"], ["0", "1"], ["no", "yes"], ["True", "False"])


def numbered(count, first=0):
    return [str(first + state) for state in range(count)]


class Recipe:
    """A network and, node by node, what it was made from."""

    def __init__(self, seed, tiny=0.0):
        self.tiny = tiny  # The share of numbers that are scaled far down.
        self.rng = np.random.default_rng(seed)
        self.states = {}
        self.kinds = {}
        self.net = tn.Network()

    @cached_property
    def oracle(self):
        factors = [
            ([*parent_names(kind), name], table_of(kind, self.states[name], self.states))
            for name, kind in self.kinds.items()
        ]
        return Oracle(self.states, factors, np.longdouble if self.tiny else float)

    @property
    def size(self):
        return math.prod(map(len, self.states.values()))

    def add(self, kind, states):
        name = f"v{len(self.kinds)}"
        self.net.add(name, kind, states)
        self.kinds[name], self.states[name] = kind, states
        return name

    def pick(self, options):
        return options[self.rng.integers(len(options))]

    def sometimes(self, chance):
        return self.rng.random() < chance

    def some(self, names, least, most):
        count = self.rng.integers(min(least, len(names)), min(most, len(names)) + 1)
        return self.rng.permutation(list(names))[:count].tolist()

    def scales(self, shape=()):
        return 10.0 ** (-self.rng.uniform(50, 200, shape) * (self.rng.random(shape) < self.tiny))

    def chance(self):
        if self.sometimes(self.tiny):
            return 10.0 ** -self.rng.uniform(50, 200)
        return (
            self.pick([0.0, 1.0, 1e-17]) if self.sometimes(0.15) else self.rng.uniform(0.05, 0.95)
        )

    def rows(self, *shape):
        zeros = self.pick([0, 0, 0.3, 1])
        values = self.rng.uniform(0.05, 1, shape) * (self.rng.random(shape) >= zeros)
        values *= self.scales(shape)
        values += (values.sum(axis=-1, keepdims=True) == 0) * np.eye(shape[-1])[
            self.rng.integers(shape[-1], size=shape[:-1])
        ]
        return values / values.sum(axis=-1, keepdims=True)

    def mention(self, name):
        states = self.states[name]
        if states in TWO_STATES and self.sometimes(0.85):
            return name
        return name, self.pick(states)

    def noise(self, count):
        form = self.pick(["none", "shared", "shared", "each"])
        if form == "each":
            return [self.chance() for _ in range(count)]
        return 1.0 if form == "none" else self.chance()

    def leak(self):
        return self.rows(self.pick([2, 3])) if self.sometimes(0.25) else None

    def table(self, parents):
        states = self.pick(
            [*TWO_STATES, ["low", "mid", "high"], numbered(3), numbered(4), ["only"]]
        )
        shape = [len(self.states[parent]) for parent in parents]
        return tn.Table(self.rows(*shape, len(states)), parents), states

    def count(self, parents):
        arguments = (
            [self.mention(parent) for parent in parents],
            *([self.noise(len(parents)) for _ in "pq"] if self.sometimes(0.7) else [1.0, 1.0]),
            leak := self.leak(),
        )
        totals = len(parents) + (1 if leak is None else len(leak))
        if self.sometimes(0.6):
            kind = self.pick([tn.Exactly, tn.AtLeast])
            return kind(int(self.rng.integers(totals)), *arguments), self.pick(TWO_STATES)
        if self.sometimes(0.3):
            return tn.Count(*arguments, output=self.rows(totals, 3)), numbered(3)
        return tn.Count(*arguments), numbered(totals)

    def logic(self, parents):
        named = [self.mention(parent) for parent in parents]
        kind = self.pick([tn.And, tn.Or, tn.NoisyOr, tn.NoisyOr, tn.NoisyAnd])
        states = self.pick(TWO_STATES)
        if len(named) == 1 and self.sometimes(0.5):
            return tn.Not(named[0]), states
        if kind in (tn.And, tn.Or):
            return kind(named), states
        shared = self.chance() if self.sometimes(0.3) else None
        links = {parent: shared or self.chance() for parent in named}
        return kind(links, self.pick([0.0, self.chance()])), states

    def graded(self, parents):
        kind, width = self.pick([tn.NoisyMax, tn.NoisyMin]), self.pick([2, 3, 4])
        links = {parent: self.rows(len(self.states[parent]), width) for parent in parents}
        if self.sometimes(0.7):
            for link in links.values():
                link[self.rng.integers(len(link))] = np.eye(width)[0 if kind is tn.NoisyMax else -1]
        return kind(links, self.rows(width) if self.sometimes(0.5) else None), numbered(width)

    def sum(self, parents):
        terms, noise = {}, {}
        for parent in parents:
            states, weight = self.states[parent], int(self.rng.integers(-2, 4))
            if self.sometimes(0.2):
                terms[parent] = self.rng.integers(-2, 3, len(states)).tolist()
            else:
                terms[parent if states[-1].isdigit() else self.mention(parent)] = weight
            if self.sometimes(0.25):
                noise[parent] = self.rows(len(states), len(states))
        leak = self.leak()
        amounts = [term_amounts(parent, weight, self.states) for parent, weight in terms.items()]
        least = sum(map(min, amounts))
        totals = sum(map(max, amounts)) - least + (1 if leak is None else len(leak))
        kind = tn.Sum(terms, noise=noise, leak=leak)
        if self.sometimes(0.35):
            kind.output = self.rows(totals, 2)
            return kind, numbered(2)
        if self.sometimes(0.55):
            kind.thresholds = sorted({*(least + self.rng.integers(totals + 1, size=2)).tolist()})
            return kind, numbered(3) if len(kind.thresholds) == 2 else self.pick(TWO_STATES)
        return kind, numbered(totals, least)

    def gate(self, parents):
        """A gate, now and then written out as a table for the engine to find again."""
        kind, states = self.pick([self.count, self.count, self.logic, self.graded, self.sum])(
            parents
        )
        if self.sometimes(0.12):
            kind = tn.Table(table_of(kind, states, self.states), parents)
        return kind, states

    def grow(self, make, most_size):
        """Adds the first of a few tries that keeps the joint table small enough."""
        for _ in range(6):
            kind, states = make()
            if self.size * len(states) <= most_size:
                return self.add(kind, states)
        return None


def mixed(seed, most_size=20_000, tiny=0.0):
    """A few nodes of any kind, each with a few parents."""
    recipe = Recipe([seed, 1], tiny)

    def node():
        parents = recipe.some(recipe.states, recipe.pick([0, 1, 2]), 5)
        if not parents and recipe.sometimes(0.5):
            return tn.Bernoulli(recipe.chance()), recipe.pick(TWO_STATES)
        if recipe.sometimes(0.35 if parents else 0.9):
            return recipe.table(parents[:3])
        return recipe.gate(parents)

    for _ in range(recipe.rng.integers(3, 12)):
        recipe.grow(node, most_size)
    return recipe


def wide(seed, most_size=100_000, tiny=0.0):
    """Gates of 5 to 14 parents that share parents, some of which are alike or have a cause."""
    recipe = Recipe([seed, 2], tiny)
    cause = recipe.add(*recipe.table([])) if recipe.sometimes(0.5) else None
    usual = tn.Bernoulli(0.3)
    if cause and recipe.sometimes(0.6):
        usual = tn.Table(recipe.rows(len(recipe.states[cause]), 2), [cause])
    alike = recipe.pick([0, 0.5, 1])

    def component():
        if recipe.sometimes(alike):
            return usual, numbered(2)
        if recipe.sometimes(0.3):
            return recipe.table(recipe.some(recipe.states, 0, 1))
        return tn.Bernoulli(recipe.chance()), recipe.pick(TWO_STATES)

    for _ in range(recipe.rng.integers(6, 15)):
        recipe.grow(component, most_size // 8)
    for _ in range(recipe.rng.integers(1, 6)):
        recipe.grow(lambda: recipe.gate(recipe.some(recipe.states, 5, 14)), most_size)
    recipe.grow(lambda: recipe.table(list(recipe.states)[-1:]), most_size)
    return recipe


def long_sums(seed):
    """Sums of variables with so many states that their leaves are sparse."""
    recipe = Recipe([seed, 5])
    many = recipe.add(tn.Table(recipe.rows(33)), numbered(33))
    coin = recipe.add(tn.Bernoulli(recipe.chance()), numbered(2))
    step = int(recipe.rng.integers(1, 4))
    total = recipe.add(tn.Sum({many: 1, coin: step}), numbered(33 + step))
    if recipe.sometimes(0.5):
        recipe.add(tn.Sum({total: 1, coin: 1}), numbered(34 + step))
    else:
        recipe.add(tn.Sum({total: 2, many: -1, coin: 5}, thresholds=[12, 40]), numbered(3))
        recipe.add(*recipe.table([total]))
    return recipe


def underflowing(seed):
    """Products fall far below the smallest double. The oracle needs a wider type for them."""
    return (mixed if seed % 3 else wide)(seed, most_size=10_000, tiny=0.5)


def markov(seed):
    recipe = Recipe([seed, 3])
    states = {f"v{at}": numbered(recipe.pick([1, 2, 2, 3, 4])) for at in range(8)}
    factors = []
    for _ in range(recipe.rng.integers(1, 12)):
        scope = recipe.some(states, 0, 4)
        shape = [len(states[name]) for name in scope]
        values = recipe.rng.uniform(0.1, 5, shape) * (recipe.rng.random(shape) > 0.1)
        factors.append((scope, values if np.any(values) else values + 1))
    recipe.net = tn.MarkovNetwork([tn.Potential(*factor) for factor in factors])
    recipe.states = {name: states[name] for name in recipe.net}
    recipe.oracle = Oracle(recipe.states, factors)
    return recipe


def unnormalised(seed):
    """A directed model whose rows need not sum to 1, as a UAI file may hold."""
    recipe = Recipe([seed, 4])
    recipe.states = {name: numbered(recipe.pick([2, 3])) for name in numbered(7)}
    factors = []
    for node in range(7):
        scope = [*recipe.some(numbered(node), 0, 3), str(node)]
        table = recipe.rows(*(len(recipe.states[name]) for name in scope))
        scale = recipe.rng.uniform(0.5, 2, (*table.shape[:-1], 1))
        factors.append((scope, table * scale if recipe.sometimes(0.4) else table))
    words = ["BAYES", 7, *map(len, recipe.states.values()), 7]
    words += [word for scope, _ in factors for word in (len(scope), *scope)]
    words += [word for _, table in factors for word in (table.size, *table.ravel().tolist())]
    recipe.net = loads(" ".join(map(str, words)), "uai", order="standard")
    recipe.oracle = Oracle(recipe.states, factors)
    return recipe


FAMILIES = {
    "mixed": mixed,
    "wide": wide,
    "long_sums": long_sums,
    "markov": markov,
    "unnormalised": unnormalised,
}
if np.finfo(np.longdouble).minexp < -16000:
    FAMILIES["underflowing"] = underflowing


def evidence_for(recipe, names=None, soft=0.2):
    """Mostly the states of one draw from the model; sometimes any states, which may not fit."""
    rng, oracle = recipe.rng, recipe.oracle
    if names is None:
        late = recipe.some(oracle.names[-4:], 0, 4)
        names = list(dict.fromkeys(late + recipe.some(oracle.names, 0, 3)))
    sums = oracle.prior.ravel().cumsum()
    at = np.searchsorted(sums, rng.random() * sums[-1])
    if recipe.sometimes(0.25):
        at = rng.integers(len(sums))
    elif recipe.tiny:
        at = rng.choice(np.flatnonzero(oracle.prior))
    drawn = dict(zip(oracle.names, np.unravel_index(at, oracle.prior.shape), strict=True))
    evidence = {}
    for name in names:
        states = oracle.states[name]
        if recipe.sometimes(soft):
            weights = rng.uniform(0.1, 3, len(states)) * (rng.random(len(states)) > 0.25)
            weights[drawn[name]] = 0.7
            evidence[name] = tn.Likelihood(weights)
        else:
            evidence[name] = states[drawn[name]]
    return evidence
