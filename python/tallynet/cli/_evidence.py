"""Findings on the command line."""

import argparse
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


def split_setting(network: Model, text: str) -> tuple[str, str]:
    """Splits NAME=VALUE, where either side may hold '=' too."""
    cuts = [at for at, letter in enumerate(text) if letter == "="]
    if not cuts:
        raise EvidenceError(f"expected NAME=STATE, not {text!r}")
    cut = next((at for at in cuts if text[:at] in network), None)
    return (
        (text[: cuts[0]].strip(), text[cuts[0] + 1 :])
        if cut is None
        else (text[:cut], text[cut + 1 :])
    )


def evidence_of(network: Model, args: argparse.Namespace) -> dict[str, Any]:
    core = network.core
    findings: list[tuple[str, Any]] = []
    if args.evidence_file:
        findings += read_evidence(args.evidence_file, network).items()
    for name, text in (split_setting(network, word) for word in args.evidence):
        variable = core.index(name)
        state = StateMatcher(core, variable).text(text)
        findings.append((name, text if state < 0 else core.state_name(variable, state)))
    for name, text in (split_setting(network, word) for word in args.likelihood):
        findings.append((name, Likelihood(text.split(","))))
    evidence: dict[str, Any] = {}
    for name, value in findings:
        if evidence.setdefault(name, value) != value:
            raise EvidenceError(f"{name!r} is given as both {evidence[name]!r} and {value!r}")
    return evidence
