"""Units are never converted, so a law whose arguments disagree about them is refused."""

from math import prod

from tallynet.reliability._terms import Defined, Definition, Term, named, parts
from tallynet.reliability._values import Values, parameters_of

TIME_BASES = {"hours": "hours", "hours-1": "hours", "years": "years", "years-1": "years"}
TIME_BASES |= {"fit": "billions of hours"}
_LAWS = ("exponential", "GLM", "Weibull", "periodic-test")
_DEVIATES = ("lognormal-deviate", "normal-deviate", "uniform-deviate")
# No step of a conversion from years or fit is by less, so a smaller factor keeps the unit.
_MONTHS_IN_A_YEAR = 12


def _unit(term: object, owner: Definition, known: dict[str, str], values: Values) -> str:
    """The term's unit of time, or "" if it shows none. `known` has those of the parameters."""
    if not isinstance(term, Term):
        return ""
    if term.tag == "parameter":
        return known[term.get("name")]
    if term.tag == "system-mission-time":
        return "hours"
    units = [_unit(argument, owner, known, values) for argument in term.arguments]
    found = [unit for unit in units if unit in TIME_BASES]
    if found and term.tag in ("add", "sub", "min", "max", "mean", *_DEVIATES):
        return min(found, key=lambda unit: TIME_BASES[unit] == "hours")
    if len(found) == 1 and (term.tag == "mul" or (term.tag == "div" and units[0] in found)):
        others = (x for x, unit in zip(term.arguments, units, strict=True) if unit not in found)
        factor = prod(values.of(other, owner) for other in others)
        return found[0] if 1 / _MONTHS_IN_A_YEAR < factor < _MONTHS_IN_A_YEAR else ""
    return ""


def check_units(defined: Defined) -> None:
    """Also refuses a cycle of parameters."""
    parameters = defined["parameter"]
    ordered = parameters_of(defined, [named("parameter", key) for key in parameters])
    if all(TIME_BASES.get(each.unit, "hours") == "hours" for each in parameters.values()):
        return
    known: dict[str, str] = {}
    values = Values(defined, 0.0, states={"": ""})
    for parameter in map(parameters.__getitem__, ordered):
        known[parameter.key] = parameter.unit or _unit(parameter.body, parameter, known, values)
    for owner in (each for space in defined.values() for each in space.values()):
        for law in parts(owner.body):
            if isinstance(law, Term) and law.tag in _LAWS:
                used = {_unit(each, owner, known, values) for each in law.arguments} & {*TIME_BASES}
                if "fit" in used:  # Nobody gives a time in billions of hours.
                    used.add("hours")
                if len({TIME_BASES[unit] for unit in used}) > 1:
                    mixed = " and ".join(sorted(used))
                    owner.fail(f"<{law.tag}> mixes {mixed}; give its parameters in hours")
