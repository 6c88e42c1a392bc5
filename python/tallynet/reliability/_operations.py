"""Every operation of an Open-PSA expression: its arguments, its value and how it is sampled."""

from collections.abc import Callable, Container
from functools import reduce
from statistics import NormalDist
from typing import NamedTuple

import numpy as np

from tallynet.reliability import _laws
from tallynet.reliability._laws import Numbers
from tallynet.reliability._terms import MANY


class Operation(NamedTuple):
    counts: Container[int]  # How many arguments it may have.
    value: Callable[..., Numbers]  # For a deviate, its mean.
    rule: str = ""  # What `obeys` asks of the arguments.
    obeys: Callable[..., Numbers] = lambda *_: True
    draw: Callable[..., Numbers] | None = None  # Takes a generator and a size first.


def _folded(function: Callable[..., Numbers]) -> Operation:
    return Operation(MANY, lambda *values: reduce(function, values))


def _switch(*values: Numbers) -> Numbers:
    result = values[-1]
    for condition, value in reversed(values[:-1]):
        result = np.where(condition != 0, value, result)
    return result


def _histogram_mean(start: Numbers, *bins: Numbers) -> Numbers:
    starts = [start, *(end for end, _ in bins)]
    total = sum((end - begin) * value for begin, (end, value) in zip(starts, bins, strict=False))
    return total / (starts[-1] - start)


def _draw_histogram(
    random: np.random.Generator, size: int, start: Numbers, *bins: Numbers
) -> Numbers:
    place = random.uniform(start, bins[-1][0], size)
    return _switch(*((place <= end, value) for end, value in bins), bins[-1][1])


def _draw_lognormal(random: np.random.Generator, size: int, *values: Numbers) -> Numbers:
    """From the mean, the error factor and its level, or from the logarithm's mean and sigma."""
    if len(values) == 2:
        return random.lognormal(values[0], values[1], size)
    mean, error_factor, level = values
    sigma = np.log(error_factor) / np.vectorize(NormalDist().inv_cdf)(level)
    return mean * random.lognormal(-(sigma**2) / 2, sigma, size)


def _is_sound_test(*values: Numbers) -> Numbers:
    if len(values) < 11:
        return (reduce(np.minimum, values) >= 0) & (values[-3] > 0)
    interval, _, on_test, duration, _, coverage, bad_restart = values[3:10]
    fits = (reduce(np.maximum, (on_test, coverage, bad_restart)) <= 1) & (duration <= interval)
    return (reduce(np.minimum, values) >= 0) & (interval > 0) & fits


_UNARY = {"neg": "negative", "not": "logical_not", "abs": "abs", "sqrt": "sqrt"}
_UNARY |= {"acos": "arccos", "asin": "arcsin", "atan": "arctan"}
_UNARY |= {name: name for name in ("cos", "cosh", "sin", "sinh", "tan", "tanh")}
_UNARY |= {name: name for name in ("exp", "log", "log10", "ceil", "floor")}
_BINARY = {"mod": "fmod", "pow": "power", "eq": "equal", "df": "not_equal", "lt": "less"}
_BINARY |= {"gt": "greater", "leq": "less_equal", "geq": "greater_equal"}
_FOLDED = {"add": "add", "sub": "subtract", "mul": "multiply", "div": "divide", "min": "minimum"}
_FOLDED |= {"max": "maximum", "and": "logical_and", "or": "logical_or"}

OPERATIONS = {
    **{tag: Operation([1], getattr(np, name)) for tag, name in _UNARY.items()},
    **{tag: Operation([2], getattr(np, name)) for tag, name in _BINARY.items()},
    **{tag: _folded(getattr(np, name)) for tag, name in _FOLDED.items()},
    "pi": Operation([0], lambda: np.pi),
    "mean": Operation(MANY, lambda *values: sum(values) / len(values)),
    "ite": Operation([3], lambda test, then, otherwise: np.where(test != 0, then, otherwise)),
    "switch": Operation(MANY, _switch),
    "exponential": Operation(
        [2], _laws.exponential, "a rate of 0 or more", lambda rate, _: rate >= 0
    ),
    "GLM": Operation(
        [4],
        _laws.glm,
        "a probability and two rates of 0 or more",
        lambda start, rate, repair, _: (start >= 0) & (start <= 1) & (rate >= 0) & (repair >= 0),
    ),
    "Weibull": Operation(
        [4],
        _laws.weibull,
        "a scale and a shape above 0",
        lambda scale, shape, *_: (scale > 0) & (shape > 0),
    ),
    "periodic-test": Operation(
        [4, 5, 11],
        _laws.periodic_test,
        "no negative argument, no probability over 1, and an interval that is above 0 and holds"
        " the test",
        _is_sound_test,
    ),
    "uniform-deviate": Operation(
        [2],
        lambda low, high: (low + high) / 2,
        "its lower bound first",
        lambda low, high: low <= high,
        lambda random, size, low, high: random.uniform(low, high, size),
    ),
    "normal-deviate": Operation(
        [2],
        lambda mean, _: mean,
        "a standard deviation of 0 or more",
        lambda _, sigma: sigma >= 0,
        lambda random, size, mean, sigma: random.normal(mean, sigma, size),
    ),
    "lognormal-deviate": Operation(
        [2, 3],
        lambda first, second, *level: first if level else np.exp(first + second**2 / 2),
        "a mean of 0 or more, an error factor of 1 or more, and a level between 0.5 and 1",
        lambda first, second, *level: (
            (first >= 0) & (second >= 1) & (abs(level[0] - 0.75) < 0.25) if level else second >= 0
        ),
        _draw_lognormal,
    ),
    "gamma-deviate": Operation(
        [2],
        lambda shape, scale: shape * scale,
        "a shape and a scale above 0",
        lambda shape, scale: (shape > 0) & (scale > 0),
        lambda random, size, shape, scale: random.gamma(shape, scale, size),
    ),
    "beta-deviate": Operation(
        [2],
        lambda alpha, beta: alpha / (alpha + beta),
        "two shapes above 0",
        lambda alpha, beta: (alpha > 0) & (beta > 0),
        lambda random, size, alpha, beta: random.beta(alpha, beta, size),
    ),
    "histogram": Operation(
        MANY[1:],
        _histogram_mean,
        "bounds that rise",
        lambda start, *bins: np.diff(np.broadcast_arrays(start, *(b[0] for b in bins)), axis=0) > 0,
        _draw_histogram,
    ),
}
