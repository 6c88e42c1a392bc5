"""Expressions written in Python: failure laws, and uncertain numbers. Times are in hours.

Each argument is a number, a parameter from `Plant.add_parameter`, or an uncertain number.
"""

from tallynet._support.arguments import real
from tallynet.reliability._terms import Expression, Term

_TIME = Term("system-mission-time")


def expression(what: str, value: object) -> Expression:
    return value if isinstance(value, Term) else real(what, value)


def _term(tag: str, *arguments: Expression) -> Term:
    return Term(tag, tuple(expression(f"each argument of {tag}", value) for value in arguments))


def exponential(rate: Expression, time: Expression = _TIME) -> Term:
    """Fails at a constant rate and is not repaired. A `time` replaces the mission time."""
    return _term("exponential", rate, time)


def repairable(rate: Expression, repair_rate: Expression, on_demand: Expression = 0.0) -> Term:
    """Is repaired as soon as it fails, and starts failed with the probability `on_demand` (GLM)."""
    return _term("GLM", on_demand, rate, repair_rate, _TIME)


def weibull(scale: Expression, shape: Expression, shift: Expression = 0.0) -> Term:
    """Wears out if `shape` is over 1. It cannot fail before the time `shift`."""
    return _term("Weibull", scale, shape, shift, _TIME)


def periodic_test(
    rate: Expression,
    interval: Expression,
    first: Expression | None = None,
    repair_rate: Expression | None = None,
) -> Term:
    """Fails unseen until the next test, and is then repaired: at once, without a `repair_rate`.

    By default the first test comes after one interval.
    """
    repair = () if repair_rate is None else (repair_rate,)
    return _term("periodic-test", rate, *repair, interval, 0.0 if first is None else first, _TIME)


def lognormal(mean: Expression, error_factor: Expression, level: Expression = 0.95) -> Term:
    """The error factor is the quantile at `level` over the median."""
    return _term("lognormal-deviate", mean, error_factor, level)


def uniform(low: Expression, high: Expression) -> Term:
    return _term("uniform-deviate", low, high)


def normal(mean: Expression, standard_deviation: Expression) -> Term:
    return _term("normal-deviate", mean, standard_deviation)


def gamma(shape: Expression, scale: Expression) -> Term:
    return _term("gamma-deviate", shape, scale)


def beta(alpha: Expression, beta: Expression) -> Term:
    return _term("beta-deviate", alpha, beta)
