"""Findings, and other settings of the form NAME=VALUE, on the command line."""

import argparse
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from tallynet.cli._options import add_repeatable
from tallynet.errors import EvidenceError
from tallynet.formats import read_evidence
from tallynet.network import Likelihood, Model
from tallynet.network.cases._matching import StateMatcher


def add_evidence(parser: argparse.ArgumentParser) -> None:
    add_repeatable(
        parser, "-e", "--evidence", metavar="NAME=STATE", help="an observation; may be repeated"
    )
    add_repeatable(parser, "--likelihood", metavar="NAME=W,W,...", help="a weight for each state")
    parser.add_argument("--evidence-file", type=Path, metavar="FILE", help="a UAI evidence file")


def _split(network: Model, text: str, form: str) -> tuple[str, str]:
    """Either side may hold '=' too, so the cut is the first that follows a variable's name."""
    cuts = [at for at, letter in enumerate(text) if letter == "="]
    if not cuts:
        raise EvidenceError(f"expected {form}, not {text!r}")
    for cut in cuts:
        if text[:cut] in network:
            return text[:cut], text[cut + 1 :]
    return text[: cuts[0]].strip(), text[cuts[0] + 1 :]


def _one_each(pairs: Iterable[tuple[str, Any]]) -> dict[str, Any]:
    values: dict[str, Any] = {}
    for name, value in pairs:
        if values.setdefault(name, value) != value:
            raise EvidenceError(f"{name!r} is given as both {values[name]!r} and {value!r}")
    return values


def settings_of(network: Model, words: Iterable[str], form: str) -> dict[str, str]:
    """The value for each name. `form`, such as NAME=COST, is for the error message."""
    return _one_each(_split(network, word, form) for word in words)


def finding_of(network: Model, word: str) -> tuple[str, str]:
    """Reads NAME=STATE as a cell of a table is read. The query judges what matches no state."""
    name, text = _split(network, word, "NAME=STATE")
    variable = network.core.index(name)
    state = StateMatcher(network.core, variable).text(text)
    return name, text if state < 0 else network.core.state_name(variable, state)


def evidence_of(network: Model, args: argparse.Namespace) -> dict[str, Any]:
    findings: list[tuple[str, Any]] = []
    if args.evidence_file:
        findings += read_evidence(args.evidence_file, network).items()
    findings += (finding_of(network, word) for word in args.evidence)
    for name, weights in settings_of(network, args.likelihood, "NAME=W,W,...").items():
        findings.append((name, Likelihood(weights.split(","))))
    return _one_each(findings)
