"""Every query of a network. The work is done in C++."""

from collections.abc import Iterable
from typing import Any, Literal, overload

from tallynet import _core
from tallynet._support.arguments import whole
from tallynet._support.executors import Executor
from tallynet._support.progress import Progress
from tallynet.errors import ModelError
from tallynet.network import _anytime
from tallynet.network._answers import Explanation, Gradient, Joint, Plan, Samples
from tallynet.network._batch import BatchPosterior, infer_cases
from tallynet.network._evidence import Evidence, variable_and_state
from tallynet.network._posterior import Posterior
from tallynet.network._results import Stats
from tallynet.network._spread import Job, infer_in_parts
from tallynet.network.cases._encoding import encode_table

Method = Literal["tally", "moral", "rank-one", "anytime"]
Names = str | Iterable[str]


class Queries:
    """Each query takes these keywords:

    - `threads`: the most to use; every core by default.
    - `memory`: the budget for tables, in bytes; half the free memory by default.
    - `time_limit`: in seconds. Without one, a query of over a minute warns before it starts.
    - `progress`: called with (stage, done, total) about 20 times a second during a long call.

    Each raises EvidenceError for a name that does not fit, ImpossibleEvidence for evidence of
    probability zero, and TooLarge, before allocating, when no plan fits the limits.

    `infer`, `sample`, `mpe` and `marginal_map` also take `method="anytime"`. It is exact if that
    fits the time limit, 10 seconds by default, and otherwise gives its best answer by then.
    `exact=False` makes it approximate in any case.
    """

    __slots__ = ("core",)
    core: _core.Model

    def infer(
        self,
        evidence: Evidence | None = None,
        targets: Names | _core.Positions | None = None,
        threads: int | None = None,
        memory: float | None = None,
        *,
        method: Method = "tally",
        time_limit: float | None = None,
        seed: int = 0,
        exact: bool = True,
        progress: Progress | None = None,
        executor: Executor | None = None,
        parts: int = 16,
    ) -> Posterior:
        """The posterior of each target, all by default, and log P(evidence).

        "moral" and "rank-one" are the methods of Vomlel's paper; only the latter is approximate.
        An `executor` runs the query as about `parts` smaller ones, each within `memory`.
        """
        core = self.core
        if _anytime.is_anytime(method, exact, ("tally", "moral", "rank-one")):
            settings = _anytime.Settings(memory, threads, progress, time_limit, seed, exact)
            if executor is None:
                return _anytime.infer(settings.query(core, evidence, targets))
            return _anytime.infer_on(executor, parts, self, evidence, targets, settings)
        query = _core.Query(core, evidence, targets, method, memory, threads, progress, time_limit)
        if executor is None:
            return Posterior(query.variables(), *query.infer())
        job = Job(self, query, method, memory, threads, time_limit)
        return infer_in_parts(query, job, executor, parts, progress)

    def plan(
        self,
        evidence: Evidence | None = None,
        targets: Names | None = None,
        threads: int | None = None,
        memory: float | None = None,
        *,
        method: Method = "tally",
        time_limit: float | None = None,
        progress: Progress | None = None,
    ) -> Plan:
        """What `infer` would do and cost. A plan over the budget is described, not refused."""
        if method == "anytime":
            raise ModelError("the anytime method has no plan; its cost is its time limit")
        query = _core.Query(
            self.core, evidence, targets, method, memory, threads, progress, time_limit
        )
        figures, order, cliques, edges, fill_edges, total_clique_size = query.plan()
        names = query.variables().names()
        return Plan(
            Stats(*figures),
            total_clique_size,
            [names[variable] for variable in order],
            [[names[variable] for variable in clique] for clique in cliques],
            [(names[a], names[b]) for a, b in edges],
            [(names[a], names[b]) for a, b in fill_edges],
        )

    def infer_batch(
        self,
        cases: Any,
        targets: Names | None = None,
        threads: int | None = None,
        memory: float | None = None,
        *,
        carry: Names = (),
        separator: str | None = None,
        encoding: str = "utf-8",
        time_limit: float | None = None,
        progress: Progress | None = None,
        executor: Executor | None = None,
    ) -> BatchPosterior:
        """`infer` for each row of a table, a file, a mapping of columns or a list of dicts.

        A table is from pandas, Polars or Arrow. None, NaN and an empty cell mean unobserved. Other
        columns are carried into the result; one that nearly matches a variable is an error, unless
        `carry` names it.
        """
        query = _core.Query(
            self.core, None, targets, "tally", memory, threads, progress, time_limit
        )
        job = None if executor is None else Job(self, query, "tally", memory, threads, time_limit)
        table = encode_table(self.core, cases, carry, separator, encoding)
        return infer_cases(query, table, job, executor, progress)

    def joint(
        self,
        variables: Names,
        evidence: Evidence | None = None,
        *,
        threads: int | None = None,
        memory: float | None = None,
        time_limit: float | None = None,
        progress: Progress | None = None,
    ) -> Joint:
        """The joint posterior of a few variables."""
        core = self.core
        query = _core.Query(core, evidence, None, "tally", memory, threads, progress, time_limit)
        indices, probabilities, log_evidence, figures = query.joint(variables)
        core = query.variables()
        states = {core.name(variable): core.states(variable) for variable in indices}
        shaped = probabilities.reshape([*map(core.size, indices)])
        return Joint(states, shaped, log_evidence, Stats(*figures))

    @overload
    def mpe(
        self, evidence: Evidence | None = None, *, k: None = None, **options: Any
    ) -> Explanation: ...
    @overload
    def mpe(
        self, evidence: Evidence | None = None, *, k: int, **options: Any
    ) -> list[Explanation]: ...
    def mpe(
        self, evidence: Evidence | None = None, *, k: int | None = None, **options: Any
    ) -> Explanation | list[Explanation]:
        """`marginal_map` of all variables, observed ones included."""
        return self.marginal_map(None, evidence, k=k, **options)

    @overload
    def marginal_map(
        self,
        variables: Names | None,
        evidence: Evidence | None = None,
        *,
        k: None = None,
        **options: Any,
    ) -> Explanation: ...
    @overload
    def marginal_map(
        self, variables: Names | None, evidence: Evidence | None = None, *, k: int, **options: Any
    ) -> list[Explanation]: ...
    def marginal_map(  # type: ignore[misc]
        self,
        variables: Names | None,
        evidence: Evidence | None = None,
        *,
        k: int | None = None,
        method: Literal["tally", "anytime"] = "tally",
        seed: int = 0,
        exact: bool = True,
        threads: int | None = None,
        memory: float | None = None,
        time_limit: float | None = None,
        progress: Progress | None = None,
    ) -> Explanation | list[Explanation]:
        """The most probable state of some variables together, with all others summed out.

        With `k`, a list of the k most probable, best first; fewer if no more are possible.
        """
        if _anytime.is_anytime(method, exact):
            if k is not None and whole("k", k, least=1) > 1:
                raise ModelError(f"the anytime method finds one explanation, not k={k}")
            settings = _anytime.Settings(memory, threads, progress, time_limit, seed, exact)
            found = _anytime.explain(settings.query(self.core, evidence, variables))
            return found if k is None else [found]
        query = _core.Query(
            self.core, evidence, variables, "tally", memory, threads, progress, time_limit
        )
        answers = query.explain(1 if k is None else whole("k", k, least=1))
        best = [Explanation(states, score, Stats(*figures)) for states, score, figures in answers]
        return best[0] if k is None else best

    def sample(
        self,
        count: int,
        evidence: Evidence | None = None,
        targets: Names | None = None,
        *,
        method: Literal["tally", "anytime"] = "tally",
        seed: int = 0,
        exact: bool = True,
        threads: int | None = None,
        memory: float | None = None,
        time_limit: float | None = None,
        progress: Progress | None = None,
    ) -> Samples:
        """Exact, independent draws from the posterior. A seed fixes them.

        Those of the anytime method may be `approximate`, and are then not independent.
        """
        count, seed = whole("count", count, bits=63), whole("seed", seed, bits=63)
        if _anytime.is_anytime(method, exact):
            settings = _anytime.Settings(memory, threads, progress, time_limit, seed, exact)
            return _anytime.sample(settings.query(self.core, evidence, targets), count)
        query = _core.Query(
            self.core, evidence, targets, "tally", memory, threads, progress, time_limit
        )
        draws = query.sample(count, seed)
        return Samples(query.variables(), query.targets() or range(len(draws)), draws)

    def gradient(
        self,
        evidence: Evidence | None = None,
        of: tuple[str, object] | None = None,
        *,
        threads: int | None = None,
        memory: float | None = None,
        time_limit: float | None = None,
        progress: Progress | None = None,
    ) -> Gradient:
        """The derivatives of log P(evidence), or of the posterior of `of` = (variable, state)."""
        of = None if of is None else variable_and_state("of", of)
        query = _core.Query(
            self.core, evidence, None, "tally", memory, threads, progress, time_limit
        )
        value, derivatives, figures = query.gradient(of)
        names = query.variables() if self.core.is_bayesian else None
        return Gradient(value, derivatives, Stats(*figures), names)


def exact_query(
    core: _core.Model,
    evidence: Any = None,
    targets: Any = None,
    *,
    threads: int | None = None,
    memory: float | None = None,
    time_limit: float | None = None,
    progress: Progress | None = None,
) -> _core.Query:
    """The checked arguments of an exact query."""
    return _core.Query(core, evidence, targets, "tally", memory, threads, progress, time_limit)
