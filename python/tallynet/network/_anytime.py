"""`method="anytime"`: the best answer that fits a time limit, with its error."""

import pickle
from collections.abc import Mapping
from typing import Any, NamedTuple

from tallynet import _core
from tallynet._support.arguments import whole
from tallynet._support.executors import Executor, map_tasks, slots_of
from tallynet._support.progress import Progress
from tallynet.errors import ModelError, TooLarge
from tallynet.network._answers import Explanation, Samples
from tallynet.network._posterior import Errors, Posterior
from tallynet.network._results import Figures, Stats


class Settings(NamedTuple):
    memory: float | None
    threads: int | None
    progress: Progress | None
    time_limit: float | None
    seed: int
    exact: bool

    def query(self, core: _core.Model, evidence: Any, targets: Any) -> _core.AnytimeQuery:
        seed = whole("seed", self.seed, bits=63)
        return _core.AnytimeQuery(core, evidence, targets, *self[:4], seed, self.exact)


def is_anytime(method: str, exact: bool, others: tuple[str, ...] = ("tally",)) -> bool:
    """Checks a query's `method=` and `exact=`."""
    if method != "anytime" and method not in others:
        known = ", ".join(map(repr, others))
        raise ModelError(f"the method must be {known} or 'anytime', not {method!r}")
    if not exact and method != "anytime":
        raise ModelError("exact=False goes with method='anytime'")
    return method == "anytime"


def _posterior(variables: _core.Model, fields: Any, figures: Figures) -> Posterior:
    *numbers, approximate = fields[:5]
    return Posterior(variables, *numbers, figures, approximate, [], Errors(*fields[5:]))  # type: ignore[call-arg]


def infer(query: _core.AnytimeQuery) -> Posterior:
    return _posterior(query.variables(), *query.infer())


def _run(task: tuple[bytes, Any, list[int] | None, Settings]) -> Any:
    network, evidence, positions, settings = task
    targets = None if positions is None else _core.Positions(positions)
    try:
        return settings.query(pickle.loads(network).core, evidence, targets).infer()
    except TooLarge as error:  # Another run may have found an assignment.
        return error


def infer_on(
    executor: Executor, parts: int, network: Any, evidence: Any, targets: Any, settings: Settings
) -> Posterior:
    """Independent runs, as many as can go side by side, each for the whole time limit."""
    query = settings.query(network.core, evidence, targets)
    runs = min(whole("parts", parts, least=1), slots_of(executor))
    plain = dict(evidence) if isinstance(evidence, Mapping) else evidence
    shared = pickle.dumps(network), plain, query.targets()
    alone = settings._replace(threads=settings.threads or 1, progress=None)
    seeds = [(settings.seed * runs + run) % 2**63 for run in range(runs)]
    tasks = [(*shared, alone._replace(seed=seed)) for seed in seeds]
    answers = []
    for answer in map_tasks(executor, _run, tasks):
        answers.append(answer)
        if settings.progress is not None:
            settings.progress("parts", len(answers), runs)
    found = [answer for answer in answers if not isinstance(answer, TooLarge)]
    if not found:
        raise answers[0]
    *pooled, converged = _core.pool_estimates([fields for fields, _ in found])
    return _posterior(query.variables(), (*pooled, converged and len(found) == runs), found[0][1])


def explain(query: _core.AnytimeQuery) -> Explanation:
    variables, states, log_probability, figures, optimal, error = query.explain()
    core = query.variables()
    pairs = zip(variables, states, strict=True)
    assignment = {core.name(variable): core.state_name(variable, s) for variable, s in pairs}
    return Explanation(assignment, log_probability, Stats(*figures), optimal, error)


def sample(query: _core.AnytimeQuery, count: int) -> Samples:
    draws, approximate, converged = query.sample(count)
    targets = query.targets() or range(len(draws))
    return Samples(query.variables(), targets, draws, approximate, converged)
