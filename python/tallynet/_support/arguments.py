"""Checks of plain arguments, whose errors name them.

A number is tested for its built-in type first, which is far quicker than for the abstract one.
"""

from numbers import Integral, Real

from tallynet.errors import ModelError


def whole(name: str, value: object, bits: int = 31, least: int = 0) -> int:
    if not isinstance(value, (int, Integral)) or not least <= int(value) < 1 << bits:
        span = f"from {least} to 2^{bits} - 1"
        raise ModelError(f"{name} must be a whole number {span}, not {value!r}")
    return int(value)


def real(name: str, value: object) -> float:
    if not isinstance(value, (float, Real)):
        raise ModelError(f"{name} must be a number, not {value!r}")
    return float(value)


def probability(name: str, value: object) -> float:
    if not 0 <= (number := real(name, value)) <= 1:
        raise ModelError(f"{name} must be from 0 to 1, not {value}")
    return number


def check_progress(progress: object) -> None:
    """For a call that reports from Python; the core checks those that it is given."""
    if progress is not None and not callable(progress):
        raise ModelError(f"progress must be a function of (stage, done, total), not {progress!r}")
