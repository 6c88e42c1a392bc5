"""Queries as tasks for an executor."""

import math
import pickle
from collections.abc import Iterator
from itertools import product
from typing import Any

import numpy as np

from tallynet import _core
from tallynet._support.executors import Executor, map_tasks
from tallynet._support.progress import Progress
from tallynet.errors import ImpossibleEvidence, ModelError
from tallynet.network._evidence import Likelihood
from tallynet.network._posterior import Posterior
from tallynet.network.cases._rows import States


class Job:
    """What the tasks of one call share. The network is pickled once, not once a task.

    `options` are the method, the memory, the threads and the time limit of each task.
    """

    def __init__(self, network: object, query: _core.Query, *options: Any) -> None:
        self.network, self.targets = pickle.dumps(network), query.targets()
        self.method, self.memory, self.threads, self.time_limit = options

    def query(self, evidence: dict[str, Any] | None = None) -> _core.Query:
        core = pickle.loads(self.network).core
        targets = None if self.targets is None else _core.Positions(self.targets)
        return _core.Query(
            core, evidence, targets, self.method, self.memory, self.threads, None, self.time_limit
        )

    def infer(self, evidence: dict[str, Any]) -> Any:
        """None if the evidence is impossible."""
        try:
            return self.query(evidence).infer()
        except ImpossibleEvidence:
            return None

    def infer_batch(self, states: States) -> Any:
        return self.query().infer_batch(*states)


def _evidence_of_parts(
    core: _core.Model, query: _core.Query, split: list[int]
) -> Iterator[tuple[dict[str, Any], float]]:
    """The evidence for each joint state of the `split` variables, and the log of its weight.

    The weight is that of any likelihoods on those variables, which the states replace.
    """
    findings = query.findings()
    evidence = {
        core.name(variable): Likelihood(weights) if weights else core.state_name(variable, state)
        for variable, state, weights in findings
    }
    likelihoods = {variable: weights for variable, _, weights in findings if weights}
    for states in product(*(range(core.size(variable)) for variable in split)):
        fixed = list(zip(split, states, strict=True))
        weights = [likelihoods[variable][s] for variable, s in fixed if variable in likelihoods]
        if all(weights):
            named = {core.name(variable): core.state_name(variable, s) for variable, s in fixed}
            yield evidence | named, sum(map(math.log, weights))


def infer_in_parts(
    query: _core.Query,
    job: Job,
    executor: Executor,
    parts: int,
    progress: Progress | None,
) -> Posterior:
    """Observes a few more variables in each of their joint states, and mixes the answers."""
    core = query.variables()
    if not isinstance(parts, int) or not 1 <= parts <= 1 << 20:
        raise ModelError(f"parts must be a whole number from 1 to 2^20, not {parts!r}")
    # An approximation's parts could have negative weights, so it runs whole.
    split = [] if job.method == "rank-one" else query.split(parts)
    cases = list(_evidence_of_parts(core, query, split))
    answers = map_tasks(executor, job.infer, (evidence for evidence, _ in cases))
    mixed: Posterior | None = None
    for done, ((_, log_weight), answer) in enumerate(zip(cases, answers, strict=True), 1):
        if answer is not None:
            part = Posterior(core, *answer)
            part.log_evidence += log_weight
            mixed = part if mixed is None else _mix(mixed, part)
        if progress is not None:
            progress("parts", done, len(cases))
    if mixed is None:
        raise ImpossibleEvidence("the evidence has probability zero")
    return mixed


def _mix(mixed: Posterior, part: Posterior) -> Posterior:
    total = float(np.logaddexp(mixed.log_evidence, part.log_evidence))
    old, new = (math.exp(each.log_evidence - total) for each in (mixed, part))
    # Dividing by the weights' own sum keeps a certain state at exactly 1.
    mixed.probabilities[:] = (old * mixed.probabilities + new * part.probabilities) / (old + new)
    mixed.log_evidence = total
    mixed._figures = mixed.stats.then(part.stats)
    return mixed
