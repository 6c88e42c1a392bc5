"""
The compiled core of tallynet. Use it through the tallynet package.
"""

from __future__ import annotations

import collections.abc
import typing

import numpy
import numpy.typing

__all__: list[str] = [
    "INFERENCE_RIDGE",
    "MOST_LEARNED_STATES",
    "AnytimeQuery",
    "Call",
    "CutSets",
    "Derivatives",
    "Draft",
    "Dynamic",
    "EntryOrder",
    "Format",
    "GateKind",
    "Kind",
    "LinkScorer",
    "Maximiser",
    "Model",
    "Network",
    "NodeList",
    "NodeType",
    "Notes",
    "PlantOptions",
    "PoissonShard",
    "Positions",
    "Potential",
    "Query",
    "SparseTensor",
    "States",
    "TnsReader",
    "TopEvent",
    "Tracker",
    "add_bernoullis",
    "add_observed_counts",
    "boolean_cp",
    "boolean_errors",
    "boolean_predict",
    "boolean_product",
    "boolean_tucker",
    "border_rank_upper_bound",
    "count_complete_rows",
    "cp_apr",
    "decide",
    "distinct_cells",
    "expect",
    "expected_utilities",
    "find_anomalies",
    "fit_slices",
    "format_of",
    "free_memory",
    "held_out_likelihood",
    "independent",
    "instruction_set",
    "interval_names",
    "join_numbers",
    "learn_structure",
    "markov_network",
    "nearest_names",
    "parameter_blocks",
    "parse_evidence",
    "parse_model",
    "parse_query",
    "poisson_at_cells",
    "poisson_objective",
    "pool_estimates",
    "print_model",
    "rank_lower_bound",
    "rank_one_exact",
    "rank_one_fit",
    "rank_one_sequence",
    "rank_one_tensor",
    "rank_one_vandermonde",
    "sensitivity",
    "share_memory",
    "sort_naturally",
    "split_counts",
    "state_name",
    "suggest_name",
    "thread_limit",
    "to_identifier",
    "walk_and_merge",
]

class GateKind:
    """
    Members:

      Custom

      Count

      Exactly

      AtLeast

      And

      Or

      Not

      NoisyOr

      NoisyAnd

      NoisyMax

      NoisyMin

      Sum

      Decision
    """

    And: typing.ClassVar[GateKind]
    AtLeast: typing.ClassVar[GateKind]
    Count: typing.ClassVar[GateKind]
    Custom: typing.ClassVar[GateKind]
    Decision: typing.ClassVar[GateKind]
    Exactly: typing.ClassVar[GateKind]
    NoisyAnd: typing.ClassVar[GateKind]
    NoisyMax: typing.ClassVar[GateKind]
    NoisyMin: typing.ClassVar[GateKind]
    NoisyOr: typing.ClassVar[GateKind]
    Not: typing.ClassVar[GateKind]
    Or: typing.ClassVar[GateKind]
    Sum: typing.ClassVar[GateKind]
    __members__: typing.ClassVar[dict[str, GateKind]]
    @typing.overload
    def __eq__(self, other: GateKind) -> bool: ...
    @typing.overload
    def __eq__(self, other: typing.Any) -> bool: ...
    def __getstate__(self) -> int: ...
    def __hash__(self) -> int: ...
    def __index__(self) -> int: ...
    def __init__(self, value: typing.SupportsInt | typing.SupportsIndex) -> None: ...
    def __int__(self) -> int: ...
    @typing.overload
    def __ne__(self, other: GateKind) -> bool: ...
    @typing.overload
    def __ne__(self, other: typing.Any) -> bool: ...
    def __repr__(self) -> str: ...
    def __setstate__(self, state: typing.SupportsInt | typing.SupportsIndex) -> None: ...
    def __str__(self) -> str: ...
    @property
    def name(self) -> str: ...
    @property
    def value(self) -> int: ...

class States:
    @typing.overload
    def __init__(self, names: collections.abc.Sequence[str]) -> None: ...
    @typing.overload
    def __init__(self, count: typing.SupportsInt | typing.SupportsIndex) -> None: ...
    def __len__(self) -> int: ...
    def find(self, label: typing.Any) -> int: ...
    def names(self) -> list[str]: ...

class Positions:
    def __init__(
        self, variables: typing.Annotated[numpy.typing.ArrayLike, numpy.int32]
    ) -> None: ...

class Notes:
    def __init__(
        self,
        label: str,
        comment: str,
        position: typing.Annotated[
            collections.abc.Sequence[typing.SupportsFloat | typing.SupportsIndex], "FixedSize(2)"
        ]
        | None,
        properties: collections.abc.Sequence[tuple[str, str]],
    ) -> None: ...
    @property
    def comment(self) -> str: ...
    @property
    def label(self) -> str: ...
    @property
    def position(self) -> typing.Annotated[list[float], "FixedSize(2)"] | None: ...
    @property
    def properties(self) -> list[tuple[str, str]]: ...

class Potential:
    def __init__(
        self,
        variables: collections.abc.Sequence[
            tuple[str, typing.SupportsInt | typing.SupportsIndex | collections.abc.Sequence[str]]
        ],
        values: typing.Annotated[numpy.typing.ArrayLike, numpy.float64],
    ) -> None: ...
    def axis(self, name: str) -> int: ...
    def declarations(self) -> list[tuple[str, int | list[str]]]: ...
    def normalised(self) -> Potential: ...
    def observe(self, name: str, state: str) -> Potential: ...
    def sum_out(self, names: collections.abc.Sequence[str]) -> Potential: ...
    def times(self, other: Potential) -> Potential: ...
    def values(self) -> numpy.typing.NDArray[numpy.float64]: ...
    def weigh(
        self,
        name: str,
        likelihood: collections.abc.Sequence[typing.SupportsFloat | typing.SupportsIndex],
    ) -> Potential: ...

class Model:
    @staticmethod
    def of_variables(
        variables: collections.abc.Sequence[
            tuple[str, typing.SupportsInt | typing.SupportsIndex | collections.abc.Sequence[str]]
        ],
    ) -> Model: ...
    def __init__(self, potentials: collections.abc.Sequence[Potential]) -> None: ...
    def __len__(self) -> int: ...
    def declaration(
        self, variable: typing.SupportsInt | typing.SupportsIndex
    ) -> tuple[str, int | list[str]]: ...
    def factor_count(self) -> int: ...
    def find(self, name: str) -> int: ...
    def find_state(
        self, variable: typing.SupportsInt | typing.SupportsIndex, value: typing.Any
    ) -> int: ...
    def finding(
        self, variable: typing.SupportsInt | typing.SupportsIndex, value: typing.Any
    ) -> tuple[int, list[float]]: ...
    def gate_kind(self, factor: typing.SupportsInt | typing.SupportsIndex) -> GateKind | None: ...
    def index(self, name: typing.Any) -> int: ...
    def name(self, variable: typing.SupportsInt | typing.SupportsIndex) -> str: ...
    def names(self) -> list[str]: ...
    def notes(self, name: str) -> Notes: ...
    def parents(self, variable: typing.SupportsInt | typing.SupportsIndex) -> list[str]: ...
    def scope(self, factor: typing.SupportsInt | typing.SupportsIndex) -> list[int]: ...
    def set_notes(self, name: str, notes: Notes) -> None: ...
    def size(self, variable: typing.SupportsInt | typing.SupportsIndex) -> int: ...
    def state(
        self, variable: typing.SupportsInt | typing.SupportsIndex, value: typing.Any
    ) -> int: ...
    def state_name(
        self,
        variable: typing.SupportsInt | typing.SupportsIndex,
        state: typing.SupportsInt | typing.SupportsIndex,
    ) -> str: ...
    def states(self, variable: typing.SupportsInt | typing.SupportsIndex) -> list[str]: ...
    def states_of(self, variable: typing.SupportsInt | typing.SupportsIndex) -> States: ...
    def states_of_numbers(
        self,
        variable: typing.SupportsInt | typing.SupportsIndex,
        numbers: typing.Annotated[numpy.typing.ArrayLike, numpy.float64],
    ) -> numpy.typing.NDArray[numpy.int32]: ...
    def table(
        self, factor: typing.SupportsInt | typing.SupportsIndex
    ) -> numpy.typing.NDArray[numpy.float64]: ...
    def utilities(self) -> list[tuple[str, list[int]]]: ...
    @property
    def is_bayesian(self) -> bool: ...

class Kind:
    @staticmethod
    def bernoulli(probability: typing.SupportsFloat | typing.SupportsIndex) -> Kind: ...
    @staticmethod
    def count(
        model: Model,
        kind: GateKind,
        count: typing.SupportsInt | typing.SupportsIndex,
        parents: collections.abc.Sequence[tuple[str, typing.Any]],
        sensitivity: collections.abc.Sequence[typing.SupportsFloat | typing.SupportsIndex],
        specificity: collections.abc.Sequence[typing.SupportsFloat | typing.SupportsIndex],
        leak: collections.abc.Sequence[typing.SupportsFloat | typing.SupportsIndex],
        output: collections.abc.Sequence[typing.SupportsFloat | typing.SupportsIndex],
    ) -> Kind: ...
    @staticmethod
    def decision(parents: collections.abc.Sequence[str]) -> Kind: ...
    @staticmethod
    def graded(
        kind: GateKind,
        links: collections.abc.Sequence[
            tuple[str, collections.abc.Sequence[typing.SupportsFloat | typing.SupportsIndex]]
        ],
        leak: collections.abc.Sequence[typing.SupportsFloat | typing.SupportsIndex],
    ) -> Kind: ...
    @staticmethod
    def logic(
        model: Model,
        kind: GateKind,
        parents: collections.abc.Sequence[tuple[str, typing.Any]],
        links: collections.abc.Sequence[typing.SupportsFloat | typing.SupportsIndex],
        leak: typing.SupportsFloat | typing.SupportsIndex,
    ) -> Kind: ...
    @staticmethod
    def sum(
        model: Model,
        parents: collections.abc.Sequence[tuple[str, typing.Any]],
        details: collections.abc.Sequence[
            tuple[
                typing.SupportsInt | typing.SupportsIndex,
                collections.abc.Sequence[typing.SupportsInt | typing.SupportsIndex],
                collections.abc.Sequence[typing.SupportsFloat | typing.SupportsIndex],
            ]
        ],
        thresholds: collections.abc.Sequence[typing.SupportsInt | typing.SupportsIndex],
        leak: collections.abc.Sequence[typing.SupportsFloat | typing.SupportsIndex],
        output: collections.abc.Sequence[typing.SupportsFloat | typing.SupportsIndex],
    ) -> Kind: ...
    @staticmethod
    def table(
        values: typing.Annotated[numpy.typing.ArrayLike, numpy.float64],
        parents: collections.abc.Sequence[str],
    ) -> Kind: ...
    @staticmethod
    def utility(
        values: typing.Annotated[numpy.typing.ArrayLike, numpy.float64],
        parents: collections.abc.Sequence[str],
    ) -> Kind: ...

class Network(Model):
    @typing.overload
    def __init__(self) -> None: ...
    @typing.overload
    def __init__(self, model: Model) -> None: ...
    def add(self, name: str, kind: Kind, states: States | None, on: str) -> None: ...
    def add_arc(self, parent: tuple[str, typing.Any], child: str) -> None: ...
    def children(self, name: str) -> list[str]: ...
    def compress(
        self,
        tolerance: typing.SupportsFloat | typing.SupportsIndex,
        threads: int | None,
        progress: typing.Any,
    ) -> tuple[Network, list[int], list[float], float]: ...
    def intervene(self, settings: collections.abc.Sequence[tuple[str, str]]) -> Network: ...
    def node(self, name: str) -> tuple[str, dict]: ...
    def parent_states(self, name: str, parent: str) -> States: ...
    def put_table(
        self,
        name: str,
        values: typing.Annotated[numpy.typing.ArrayLike, numpy.float64],
        parents: collections.abc.Sequence[str],
        states: collections.abc.Sequence[str] | None,
        on: typing.Any,
        replaces: bool,
    ) -> bool: ...
    def remove(self, name: str) -> None: ...
    def remove_arc(self, parent: str, child: str) -> None: ...
    def rename(self, names: collections.abc.Mapping[str, str]) -> None: ...
    def rename_states(self, name: str, names: collections.abc.Mapping[str, str]) -> None: ...
    def replace(self, name: str, kind: Kind, states: States | None, on: str) -> None: ...
    def topological_order(self) -> list[int]: ...
    def totals(self, name: str, kind: Kind) -> States: ...

class Derivatives:
    def lists(self) -> list[list[tuple[str, int, float | numpy.typing.NDArray[numpy.float64]]]]: ...

class Call:
    pass

class Query(Call):
    def __init__(
        self,
        model: Model,
        evidence: typing.Any,
        targets: typing.Any,
        method: typing.Any,
        memory: typing.Any,
        threads: int | None,
        progress: typing.Any,
        time_limit: typing.Any = None,
    ) -> None: ...
    def explain(
        self, count: typing.SupportsInt | typing.SupportsIndex
    ) -> list[tuple[dict, float, tuple[float, float, float, float, float, float, bool]]]: ...
    def findings(self) -> list[tuple[int, int, list[float]]]: ...
    def gradient(
        self, of: tuple[typing.Any, typing.Any] | None
    ) -> tuple[float, Derivatives, tuple[float, float, float, float, float, float, bool]]: ...
    def infer(
        self,
    ) -> tuple[
        numpy.typing.NDArray[numpy.int32],
        numpy.typing.NDArray[numpy.uint64],
        numpy.typing.NDArray[numpy.float64],
        float,
        tuple[float, float, float, float, float, float, bool],
        bool,
        list[str],
    ]: ...
    def infer_batch(
        self,
        variables: typing.Annotated[numpy.typing.ArrayLike, numpy.int32],
        states: typing.Annotated[numpy.typing.ArrayLike, numpy.int32],
        row_starts: typing.Annotated[numpy.typing.ArrayLike, numpy.uint64] | None = None,
    ) -> tuple[
        list[int],
        list[numpy.typing.NDArray[numpy.float64]],
        numpy.typing.NDArray[numpy.float64],
        tuple[float, float, float, float, float, float, bool],
    ]: ...
    def joint(
        self, names: typing.Any
    ) -> tuple[
        list[int],
        numpy.typing.NDArray[numpy.float64],
        float,
        tuple[float, float, float, float, float, float, bool],
    ]: ...
    def plan(
        self,
    ) -> tuple[
        tuple[float, float, float, float, float, float, bool],
        list[int],
        list[list[int]],
        list[tuple[int, int]],
        list[tuple[int, int]],
        float,
    ]: ...
    def sample(
        self,
        count: typing.SupportsInt | typing.SupportsIndex,
        seed: typing.SupportsInt | typing.SupportsIndex,
    ) -> numpy.typing.NDArray[numpy.int32]: ...
    def split(self, parts: typing.SupportsInt | typing.SupportsIndex) -> list[int]: ...
    def targets(self) -> list[int] | None: ...
    def variables(self) -> Model: ...

class Maximiser:
    def __init__(
        self,
        network: Network,
        prior: typing.SupportsFloat | typing.SupportsIndex,
        prior_from_network: bool,
        fixed: collections.abc.Sequence[typing.SupportsInt | typing.SupportsIndex],
        tied: collections.abc.Sequence[
            collections.abc.Sequence[typing.SupportsInt | typing.SupportsIndex]
        ],
    ) -> None: ...
    def fit(
        self,
        rows: typing.SupportsFloat | typing.SupportsIndex,
        counts: typing.Annotated[numpy.typing.ArrayLike, numpy.float64],
        expect: typing.Any,
        hidden: collections.abc.Sequence[typing.SupportsInt | typing.SupportsIndex],
        starts: typing.SupportsInt | typing.SupportsIndex,
        max_iterations: typing.SupportsInt | typing.SupportsIndex,
        tolerance: typing.SupportsFloat | typing.SupportsIndex,
        seed: typing.SupportsInt | typing.SupportsIndex,
    ) -> tuple[Network, float, list[float], bool]:
        """
        `counts` are those of the complete rows. expect(network) gives the counts and
        the log-likelihood of the others, if there are any.
        """

class AnytimeQuery:
    def __init__(
        self,
        model: Model,
        evidence: typing.Any,
        targets: typing.Any,
        memory: typing.Any,
        threads: int | None,
        progress: typing.Any,
        time_limit: typing.Any,
        seed: typing.SupportsInt | typing.SupportsIndex,
        exact: bool,
    ) -> None: ...
    def explain(
        self,
    ) -> tuple[
        list[int],
        list[int],
        float,
        tuple[float, float, float, float, float, float, bool],
        bool,
        float,
    ]: ...
    def infer(
        self,
    ) -> tuple[
        tuple[
            numpy.typing.NDArray[numpy.int32],
            numpy.typing.NDArray[numpy.uint64],
            numpy.typing.NDArray[numpy.float64],
            float,
            bool,
            numpy.typing.NDArray[numpy.float64],
            float,
            bool,
        ],
        tuple[float, float, float, float, float, float, bool],
    ]: ...
    def sample(
        self, count: typing.SupportsInt | typing.SupportsIndex
    ) -> tuple[numpy.typing.NDArray[numpy.int32], bool, bool]: ...
    def targets(self) -> list[int] | None: ...
    def variables(self) -> Model: ...

class PlantOptions:
    def __init__(
        self,
        threads: int | None = None,
        memory: typing.Any = None,
        time_limit: typing.Any = None,
        progress: typing.Any = None,
    ) -> None: ...

class CutSets:
    def count_by_order(self) -> list[list[int]]: ...
    def likeliest(
        self, count: typing.SupportsInt | typing.SupportsIndex
    ) -> list[tuple[list[int], float]]: ...

class TopEvent:
    def __init__(self, network: Model, top: str, events: collections.abc.Sequence[str]) -> None: ...
    def cut_sets(
        self,
        chances: typing.Annotated[numpy.typing.ArrayLike, numpy.float64],
        max_order: typing.SupportsInt | typing.SupportsIndex | None,
        cutoff: typing.SupportsFloat | typing.SupportsIndex,
        options: PlantOptions,
    ) -> CutSets: ...
    def importance(
        self,
        chances: typing.Annotated[numpy.typing.ArrayLike, numpy.float64],
        options: PlantOptions,
    ) -> tuple[
        float,
        numpy.typing.NDArray[numpy.float64],
        numpy.typing.NDArray[numpy.float64],
        numpy.typing.NDArray[numpy.float64],
    ]: ...
    def probabilities(
        self,
        chances: typing.Annotated[numpy.typing.ArrayLike, numpy.float64],
        options: PlantOptions,
    ) -> numpy.typing.NDArray[numpy.float64]: ...

class Dynamic:
    def __init__(
        self,
        step: Network,
        previous: collections.abc.Sequence[
            tuple[
                typing.SupportsInt | typing.SupportsIndex, typing.SupportsInt | typing.SupportsIndex
            ]
        ],
    ) -> None: ...
    def fit(
        self,
        call: Call,
        sequences: collections.abc.Sequence[
            tuple[
                typing.Annotated[numpy.typing.ArrayLike, numpy.int32],
                typing.Annotated[numpy.typing.ArrayLike, numpy.int32],
            ]
        ],
        maximiser: Maximiser,
        starts: typing.SupportsInt | typing.SupportsIndex,
        max_iterations: typing.SupportsInt | typing.SupportsIndex,
        tolerance: typing.SupportsFloat | typing.SupportsIndex,
        seed: typing.SupportsInt | typing.SupportsIndex,
    ) -> tuple[Network, float, list[float], bool]: ...
    def follow(
        self,
        call: Call,
        steps: tuple[
            typing.Annotated[numpy.typing.ArrayLike, numpy.int32],
            typing.Annotated[numpy.typing.ArrayLike, numpy.int32],
        ],
        smooths: bool,
    ) -> tuple[
        list[int],
        list[numpy.typing.NDArray[numpy.float64]],
        numpy.typing.NDArray[numpy.float64],
        tuple[float, float, float, float, float, float, bool],
    ]: ...
    def unroll(
        self, steps: typing.SupportsInt | typing.SupportsIndex
    ) -> tuple[Network, numpy.typing.NDArray[numpy.int32]]: ...

class Tracker:
    def __init__(self, chain: Dynamic) -> None: ...
    def copy(self) -> Tracker: ...
    def update(
        self, call: Call
    ) -> tuple[
        numpy.typing.NDArray[numpy.int32],
        numpy.typing.NDArray[numpy.uint64],
        numpy.typing.NDArray[numpy.float64],
        float,
        tuple[float, float, float, float, float, float, bool],
        bool,
        list[str],
    ]: ...

class Draft:
    def __init__(self, path: bytes) -> None: ...
    def commit(self) -> None: ...
    def descriptor(self) -> int: ...
    def discard(self) -> None: ...

class Format:
    """
    Members:

      Bif

      Net

      Uai

      Tnet

      XmlBif

      Xdsl

      Dne

      Dsc
    """

    Bif: typing.ClassVar[Format]
    Dne: typing.ClassVar[Format]
    Dsc: typing.ClassVar[Format]
    Net: typing.ClassVar[Format]
    Tnet: typing.ClassVar[Format]
    Uai: typing.ClassVar[Format]
    Xdsl: typing.ClassVar[Format]
    XmlBif: typing.ClassVar[Format]
    __members__: typing.ClassVar[dict[str, Format]]
    @typing.overload
    def __eq__(self, other: Format) -> bool: ...
    @typing.overload
    def __eq__(self, other: typing.Any) -> bool: ...
    def __getstate__(self) -> int: ...
    def __hash__(self) -> int: ...
    def __index__(self) -> int: ...
    def __init__(self, value: typing.SupportsInt | typing.SupportsIndex) -> None: ...
    def __int__(self) -> int: ...
    @typing.overload
    def __ne__(self, other: Format) -> bool: ...
    @typing.overload
    def __ne__(self, other: typing.Any) -> bool: ...
    def __repr__(self) -> str: ...
    def __setstate__(self, state: typing.SupportsInt | typing.SupportsIndex) -> None: ...
    def __str__(self) -> str: ...
    @property
    def name(self) -> str: ...
    @property
    def value(self) -> int: ...

class EntryOrder:
    """
    Members:

      Unstated

      Standard

      PyAgrum

      Pgmpy
    """

    Pgmpy: typing.ClassVar[EntryOrder]
    PyAgrum: typing.ClassVar[EntryOrder]
    Standard: typing.ClassVar[EntryOrder]
    Unstated: typing.ClassVar[EntryOrder]
    __members__: typing.ClassVar[dict[str, EntryOrder]]
    @typing.overload
    def __eq__(self, other: EntryOrder) -> bool: ...
    @typing.overload
    def __eq__(self, other: typing.Any) -> bool: ...
    def __getstate__(self) -> int: ...
    def __hash__(self) -> int: ...
    def __index__(self) -> int: ...
    def __init__(self, value: typing.SupportsInt | typing.SupportsIndex) -> None: ...
    def __int__(self) -> int: ...
    @typing.overload
    def __ne__(self, other: EntryOrder) -> bool: ...
    @typing.overload
    def __ne__(self, other: typing.Any) -> bool: ...
    def __repr__(self) -> str: ...
    def __setstate__(self, state: typing.SupportsInt | typing.SupportsIndex) -> None: ...
    def __str__(self) -> str: ...
    @property
    def name(self) -> str: ...
    @property
    def value(self) -> int: ...

class NodeType:
    """
    Members:

      Chance

      Decision

      Utility
    """

    Chance: typing.ClassVar[NodeType]
    Decision: typing.ClassVar[NodeType]
    Utility: typing.ClassVar[NodeType]
    __members__: typing.ClassVar[dict[str, NodeType]]
    @typing.overload
    def __eq__(self, other: NodeType) -> bool: ...
    @typing.overload
    def __eq__(self, other: typing.Any) -> bool: ...
    def __getstate__(self) -> int: ...
    def __hash__(self) -> int: ...
    def __index__(self) -> int: ...
    def __init__(self, value: typing.SupportsInt | typing.SupportsIndex) -> None: ...
    def __int__(self) -> int: ...
    @typing.overload
    def __ne__(self, other: NodeType) -> bool: ...
    @typing.overload
    def __ne__(self, other: typing.Any) -> bool: ...
    def __repr__(self) -> str: ...
    def __setstate__(self, state: typing.SupportsInt | typing.SupportsIndex) -> None: ...
    def __str__(self) -> str: ...
    @property
    def name(self) -> str: ...
    @property
    def value(self) -> int: ...

class NodeList:
    def __init__(self, weights: bool) -> None: ...
    def add_notes(
        self,
        node: typing.SupportsInt | typing.SupportsIndex,
        entries: collections.abc.Sequence[tuple[str, str]],
    ) -> None: ...
    def add_property(self, node: typing.SupportsInt | typing.SupportsIndex, text: str) -> None: ...
    def declare(
        self, name: str, type: NodeType, states: collections.abc.Sequence[str], reversed: bool
    ) -> int: ...
    def finish(self) -> Network: ...
    def hold(self, node: typing.SupportsInt | typing.SupportsIndex) -> None: ...
    def later(self, node: typing.SupportsInt | typing.SupportsIndex) -> int: ...
    def parse_table(
        self,
        node: typing.SupportsInt | typing.SupportsIndex,
        parents: collections.abc.Sequence[typing.SupportsInt | typing.SupportsIndex],
        entries: str,
        order: EntryOrder,
    ) -> None: ...
    def parse_utility(
        self,
        node: typing.SupportsInt | typing.SupportsIndex,
        parents: collections.abc.Sequence[typing.SupportsInt | typing.SupportsIndex],
        values: str,
        weight: typing.SupportsFloat | typing.SupportsIndex,
    ) -> None: ...
    def previous(self, node: typing.SupportsInt | typing.SupportsIndex) -> int: ...
    def set_deterministic(
        self,
        node: typing.SupportsInt | typing.SupportsIndex,
        parents: collections.abc.Sequence[typing.SupportsInt | typing.SupportsIndex],
        results: collections.abc.Sequence[typing.SupportsInt | typing.SupportsIndex],
    ) -> None: ...
    def set_noisy_max(
        self,
        node: typing.SupportsInt | typing.SupportsIndex,
        parents: collections.abc.Sequence[typing.SupportsInt | typing.SupportsIndex],
        strengths: str,
        rows: str,
    ) -> None: ...
    def set_table(
        self,
        node: typing.SupportsInt | typing.SupportsIndex,
        parents: collections.abc.Sequence[typing.SupportsInt | typing.SupportsIndex],
        entries: typing.Annotated[numpy.typing.ArrayLike, numpy.float64],
    ) -> None: ...

class SparseTensor:
    def __init__(
        self,
        columns: collections.abc.Sequence[numpy.ndarray],
        values: typing.Annotated[numpy.typing.ArrayLike, numpy.float64] | None,
        shape: collections.abc.Sequence[typing.SupportsInt | typing.SupportsIndex],
    ) -> None: ...
    def fill(self, dense: typing.Annotated[numpy.typing.ArrayLike, numpy.float64]) -> None:
        """
        Writes the nonzeros into a C-ordered array of doubles.
        """
    @property
    def indices(self) -> numpy.typing.NDArray[numpy.int32]: ...
    @property
    def shape(self) -> list[int]: ...
    @property
    def values(self) -> numpy.typing.NDArray[numpy.float64]: ...

class TnsReader:
    def __init__(self, file: str) -> None: ...
    def finish(
        self, shape: collections.abc.Sequence[typing.SupportsInt | typing.SupportsIndex]
    ) -> SparseTensor: ...
    def read(self, lines: bytes) -> None: ...

class PoissonShard:
    def __init__(
        self,
        tensor: SparseTensor,
        missing: tuple[
            collections.abc.Sequence[
                collections.abc.Sequence[
                    collections.abc.Sequence[typing.SupportsInt | typing.SupportsIndex]
                ]
            ],
            typing.Annotated[numpy.typing.ArrayLike, numpy.int32],
        ],
        threads: int | None,
    ) -> None: ...
    def margins(self) -> tuple[list, list, float]: ...
    def sums(
        self,
        model: tuple[
            typing.Annotated[numpy.typing.ArrayLike, numpy.float64],
            collections.abc.Sequence[typing.Annotated[numpy.typing.ArrayLike, numpy.float64]],
        ],
        mode: typing.SupportsInt | typing.SupportsIndex,
        threads: int | None,
    ) -> tuple[numpy.typing.NDArray[numpy.float64], float]: ...

class LinkScorer:
    def __init__(
        self,
        factors: collections.abc.Sequence[
            tuple[
                typing.Annotated[numpy.typing.ArrayLike, numpy.int64],
                typing.Annotated[numpy.typing.ArrayLike, numpy.int32],
            ]
        ],
        core: typing.Annotated[numpy.typing.ArrayLike, numpy.int32],
        tensor: SparseTensor,
        threads: int | None,
        progress: typing.Any,
    ) -> None: ...
    def score(
        self,
        cells: typing.Annotated[numpy.typing.ArrayLike, numpy.int32],
        threads: int | None,
        progress: typing.Any,
    ) -> numpy.typing.NDArray[numpy.float64]: ...
    def suggest(
        self,
        count: typing.SupportsInt | typing.SupportsIndex,
        threads: int | None,
        progress: typing.Any,
    ) -> tuple[numpy.typing.NDArray[numpy.int32], numpy.typing.NDArray[numpy.float64]]:
        """
        The cells, and their scores.
        """

def add_bernoullis(
    network: Network,
    prefix: str,
    unknown: typing.Annotated[numpy.typing.ArrayLike, numpy.bool],
    probabilities: typing.Annotated[numpy.typing.ArrayLike, numpy.float64],
) -> numpy.typing.NDArray[numpy.int32]: ...
def add_observed_counts(
    network: Network,
    prefix: str,
    counts: typing.Annotated[numpy.typing.ArrayLike, numpy.int32],
    sources: typing.Annotated[numpy.typing.ArrayLike, numpy.int32],
    rows: typing.Annotated[numpy.typing.ArrayLike, numpy.int32],
    sensitivity: typing.SupportsFloat | typing.SupportsIndex,
    specificity: typing.SupportsFloat | typing.SupportsIndex,
) -> numpy.typing.NDArray[numpy.int32]: ...
def boolean_cp(
    tensor: SparseTensor,
    rank: typing.SupportsInt | typing.SupportsIndex | None,
    method: typing.SupportsInt | typing.SupportsIndex,
    search: tuple[
        typing.SupportsFloat | typing.SupportsIndex,
        typing.SupportsFloat | typing.SupportsIndex,
        typing.SupportsInt | typing.SupportsIndex,
        typing.SupportsInt | typing.SupportsIndex,
        typing.SupportsInt | typing.SupportsIndex,
    ],
    threads: int | None,
    progress: typing.Any,
) -> tuple[
    list[tuple[numpy.typing.NDArray[numpy.int64], numpy.typing.NDArray[numpy.int32]]],
    numpy.typing.NDArray[numpy.int32],
    int,
    int,
    float,
    float,
]:
    """
    Factors, core, missed ones, false ones, bits and objective.
    """

def boolean_errors(
    factors: collections.abc.Sequence[
        tuple[
            typing.Annotated[numpy.typing.ArrayLike, numpy.int64],
            typing.Annotated[numpy.typing.ArrayLike, numpy.int32],
        ]
    ],
    core: typing.Annotated[numpy.typing.ArrayLike, numpy.int32],
    tensor: SparseTensor,
    threads: int | None,
    progress: typing.Any,
) -> tuple[int, int]:
    """
    Missed ones and false ones.
    """

def boolean_predict(
    factors: collections.abc.Sequence[
        tuple[
            typing.Annotated[numpy.typing.ArrayLike, numpy.int64],
            typing.Annotated[numpy.typing.ArrayLike, numpy.int32],
        ]
    ],
    core: typing.Annotated[numpy.typing.ArrayLike, numpy.int32],
    cells: typing.Annotated[numpy.typing.ArrayLike, numpy.int32],
    threads: int | None,
    progress: typing.Any,
) -> numpy.typing.NDArray[numpy.uint8]: ...
def boolean_product(
    a: typing.Annotated[numpy.typing.ArrayLike, numpy.uint8],
    b: typing.Annotated[numpy.typing.ArrayLike, numpy.uint8],
) -> numpy.typing.NDArray[numpy.uint8]: ...
def boolean_tucker(
    tensor: SparseTensor,
    core_shape: collections.abc.Sequence[typing.SupportsInt | typing.SupportsIndex] | None,
    search: tuple[
        typing.SupportsFloat | typing.SupportsIndex,
        typing.SupportsFloat | typing.SupportsIndex,
        typing.SupportsInt | typing.SupportsIndex,
        typing.SupportsInt | typing.SupportsIndex,
        typing.SupportsInt | typing.SupportsIndex,
    ],
    threads: int | None,
    progress: typing.Any,
) -> tuple[
    list[tuple[numpy.typing.NDArray[numpy.int64], numpy.typing.NDArray[numpy.int32]]],
    numpy.typing.NDArray[numpy.int32],
    int,
    int,
    float,
    float,
]:
    """
    Factors, core, missed ones, false ones, bits and objective.
    """

def border_rank_upper_bound(
    ell: typing.SupportsInt | typing.SupportsIndex, k: typing.SupportsInt | typing.SupportsIndex
) -> int: ...
def count_complete_rows(
    network: Network,
    variables: typing.Annotated[numpy.typing.ArrayLike, numpy.int32],
    states: typing.Annotated[numpy.typing.ArrayLike, numpy.int32],
    weights: typing.Annotated[numpy.typing.ArrayLike, numpy.float64],
    threads: int | None,
) -> tuple[
    numpy.typing.NDArray[numpy.float64],
    numpy.typing.NDArray[numpy.uint64],
    numpy.typing.NDArray[numpy.float64],
]: ...
def cp_apr(
    counts: SparseTensor
    | tuple[
        collections.abc.Sequence[
            tuple[
                collections.abc.Sequence[typing.Annotated[numpy.typing.ArrayLike, numpy.float64]],
                collections.abc.Sequence[typing.Annotated[numpy.typing.ArrayLike, numpy.float64]],
                typing.SupportsFloat | typing.SupportsIndex,
            ]
        ],
        collections.abc.Callable,
    ],
    rank: typing.SupportsInt | typing.SupportsIndex,
    accelerated: bool,
    seed: typing.SupportsInt | typing.SupportsIndex,
    starts: typing.SupportsInt | typing.SupportsIndex,
    screen_from: typing.SupportsInt | typing.SupportsIndex | None,
    init: tuple[
        typing.Annotated[numpy.typing.ArrayLike, numpy.float64],
        collections.abc.Sequence[typing.Annotated[numpy.typing.ArrayLike, numpy.float64]],
    ]
    | None,
    regroupings: typing.SupportsInt | typing.SupportsIndex | None,
    max_iterations: typing.SupportsInt | typing.SupportsIndex,
    inner_iterations: typing.SupportsInt | typing.SupportsIndex,
    tolerance: typing.SupportsFloat | typing.SupportsIndex,
    time_limit: typing.SupportsFloat | typing.SupportsIndex,
    missing: tuple[
        collections.abc.Sequence[
            collections.abc.Sequence[
                collections.abc.Sequence[typing.SupportsInt | typing.SupportsIndex]
            ]
        ],
        typing.Annotated[numpy.typing.ArrayLike, numpy.int32],
    ],
    threads: int | None,
    progress: typing.Any,
) -> dict: ...
def decide(
    call: Call,
) -> tuple[float, list[tuple[int, list[int], numpy.typing.NDArray[numpy.int32]]], Network]: ...
def distinct_cells(cells: list) -> tuple[numpy.typing.NDArray[numpy.int32], list]: ...
def expect(
    network: Network,
    variables: typing.Annotated[numpy.typing.ArrayLike, numpy.int32],
    states: typing.Annotated[numpy.typing.ArrayLike, numpy.int32],
    weights: typing.Annotated[numpy.typing.ArrayLike, numpy.float64],
    memory: typing.Any,
    threads: int | None,
    progress: typing.Any,
) -> tuple[numpy.typing.NDArray[numpy.float64], float]: ...
def expected_utilities(call: Call) -> numpy.typing.NDArray[numpy.float64]:
    """
    Given the call's targets.
    """

def find_anomalies(
    model: tuple[
        typing.Annotated[numpy.typing.ArrayLike, numpy.float64],
        collections.abc.Sequence[typing.Annotated[numpy.typing.ArrayLike, numpy.float64]],
    ],
    tensor: SparseTensor,
    by: collections.abc.Sequence[typing.SupportsInt | typing.SupportsIndex],
    count: typing.SupportsInt | typing.SupportsIndex,
    missing: tuple[
        collections.abc.Sequence[
            collections.abc.Sequence[
                collections.abc.Sequence[typing.SupportsInt | typing.SupportsIndex]
            ]
        ],
        typing.Annotated[numpy.typing.ArrayLike, numpy.int32],
    ],
    threads: int | None,
    progress: typing.Any,
) -> tuple[numpy.typing.NDArray[numpy.int32], numpy.typing.NDArray[numpy.float64]]: ...
def fit_slices(
    model: tuple[
        typing.Annotated[numpy.typing.ArrayLike, numpy.float64],
        collections.abc.Sequence[typing.Annotated[numpy.typing.ArrayLike, numpy.float64]],
    ],
    tensor: SparseTensor,
    mode: typing.SupportsInt | typing.SupportsIndex,
    missing: tuple[
        collections.abc.Sequence[
            collections.abc.Sequence[
                collections.abc.Sequence[typing.SupportsInt | typing.SupportsIndex]
            ]
        ],
        typing.Annotated[numpy.typing.ArrayLike, numpy.int32],
    ],
    threads: int | None,
    progress: typing.Any,
) -> numpy.typing.NDArray[numpy.float64]: ...
def format_of(path: bytes) -> Format: ...
def free_memory() -> int:
    """
    The bytes that this thread may count on.
    """

def held_out_likelihood(
    model: tuple[
        typing.Annotated[numpy.typing.ArrayLike, numpy.float64],
        collections.abc.Sequence[typing.Annotated[numpy.typing.ArrayLike, numpy.float64]],
    ],
    tensor: SparseTensor,
    threads: int | None,
) -> float: ...
def independent(model: Model, a: typing.Any, b: typing.Any, given: typing.Any) -> bool: ...
def instruction_set() -> str:
    """
    The kernels in use: 'baseline', 'avx2' or 'avx512'.
    """

def interval_names(
    bounds: collections.abc.Sequence[typing.SupportsFloat | typing.SupportsIndex],
) -> list[str]: ...
def join_numbers(
    matrix: typing.Annotated[numpy.typing.ArrayLike, numpy.float64], separator: str
) -> list[str]:
    """
    Each row's numbers in the fewest digits that read back exactly. NaN is left empty.
    """

def learn_structure(
    variables: collections.abc.Sequence[tuple[str, collections.abc.Sequence[str]]],
    states: typing.Annotated[numpy.typing.ArrayLike, numpy.int32],
    bdeu: bool,
    sample_size: typing.SupportsFloat | typing.SupportsIndex,
    required: collections.abc.Sequence[
        tuple[typing.SupportsInt | typing.SupportsIndex, typing.SupportsInt | typing.SupportsIndex]
    ],
    forbidden: collections.abc.Sequence[
        tuple[typing.SupportsInt | typing.SupportsIndex, typing.SupportsInt | typing.SupportsIndex]
    ],
    tiers: collections.abc.Sequence[
        collections.abc.Sequence[typing.SupportsInt | typing.SupportsIndex]
    ],
    max_parents: typing.SupportsInt | typing.SupportsIndex,
    start: collections.abc.Sequence[
        tuple[typing.SupportsInt | typing.SupportsIndex, typing.SupportsInt | typing.SupportsIndex]
    ],
    gates: bool,
    effort: typing.SupportsFloat | typing.SupportsIndex,
    time_limit: typing.Any,
    prior: typing.SupportsFloat | typing.SupportsIndex,
    seed: typing.SupportsInt | typing.SupportsIndex,
    memory: typing.Any,
    threads: int | None,
    progress: typing.Any,
) -> tuple[Network, float, bool]: ...
def markov_network(
    variables: collections.abc.Sequence[tuple[str, collections.abc.Sequence[str]]],
    tables: collections.abc.Sequence[
        tuple[
            collections.abc.Sequence[typing.SupportsInt | typing.SupportsIndex],
            typing.Annotated[numpy.typing.ArrayLike, numpy.float64],
        ]
    ],
) -> Model: ...
def nearest_names(
    wanted: collections.abc.Sequence[tuple[str, typing.SupportsInt | typing.SupportsIndex]],
    candidates: collections.abc.Sequence[str],
) -> list[int]:
    """
    For each (name, most edits), the position of the nearest candidate, or -1.
    """

def parameter_blocks(model: Model) -> list[tuple[int, str, int]]:
    """
    The variable, the name and the parent (or -1) of each block of parameters.
    """

def parse_evidence(data: bytes, file: bytes) -> list[tuple[int, int]]: ...
def parse_model(
    data: bytes,
    format: Format,
    file: bytes,
    order: EntryOrder,
    normalise: bool,
    progress: typing.Any,
) -> Model: ...
def parse_query(data: bytes, file: bytes) -> list[int]: ...
def poisson_at_cells(
    model: tuple[
        typing.Annotated[numpy.typing.ArrayLike, numpy.float64],
        collections.abc.Sequence[typing.Annotated[numpy.typing.ArrayLike, numpy.float64]],
    ],
    cells: typing.Annotated[numpy.typing.ArrayLike, numpy.int32],
    smoothing: typing.SupportsFloat | typing.SupportsIndex | None,
    threads: int | None,
    progress: typing.Any,
) -> numpy.typing.NDArray[numpy.float64]: ...
def poisson_objective(
    model: tuple[
        typing.Annotated[numpy.typing.ArrayLike, numpy.float64],
        collections.abc.Sequence[typing.Annotated[numpy.typing.ArrayLike, numpy.float64]],
    ],
    tensor: SparseTensor,
    missing: tuple[
        collections.abc.Sequence[
            collections.abc.Sequence[
                collections.abc.Sequence[typing.SupportsInt | typing.SupportsIndex]
            ]
        ],
        typing.Annotated[numpy.typing.ArrayLike, numpy.int32],
    ],
    threads: int | None,
    progress: typing.Any,
) -> float: ...
def pool_estimates(
    runs: collections.abc.Sequence[
        tuple[
            typing.Annotated[numpy.typing.ArrayLike, numpy.int32],
            typing.Annotated[numpy.typing.ArrayLike, numpy.uint64],
            typing.Annotated[numpy.typing.ArrayLike, numpy.float64],
            typing.SupportsFloat | typing.SupportsIndex,
            bool,
            typing.Annotated[numpy.typing.ArrayLike, numpy.float64],
            typing.SupportsFloat | typing.SupportsIndex,
            bool,
        ]
    ],
) -> tuple[
    numpy.typing.NDArray[numpy.int32],
    numpy.typing.NDArray[numpy.uint64],
    numpy.typing.NDArray[numpy.float64],
    float,
    bool,
    numpy.typing.NDArray[numpy.float64],
    float,
    bool,
]: ...
def print_model(
    model: Model, format: Format, write: typing.Any, gates: bool, progress: typing.Any
) -> None: ...
def rank_lower_bound(
    ell: typing.SupportsInt | typing.SupportsIndex, k: typing.SupportsInt | typing.SupportsIndex
) -> int: ...
def rank_one_exact(
    ell: typing.SupportsInt | typing.SupportsIndex,
    k: typing.SupportsInt | typing.SupportsIndex,
    p: typing.SupportsFloat | typing.SupportsIndex,
    q: typing.SupportsFloat | typing.SupportsIndex,
) -> tuple[
    numpy.typing.NDArray[numpy.float64], numpy.typing.NDArray[numpy.float64], float, float, float
]: ...
def rank_one_fit(
    ell: typing.SupportsInt | typing.SupportsIndex,
    k: typing.SupportsInt | typing.SupportsIndex,
    p: typing.SupportsFloat | typing.SupportsIndex,
    q: typing.SupportsFloat | typing.SupportsIndex,
    ridge: typing.SupportsFloat | typing.SupportsIndex,
    seed: typing.SupportsInt | typing.SupportsIndex,
    stages: collections.abc.Sequence[
        tuple[
            typing.SupportsFloat | typing.SupportsIndex, typing.SupportsInt | typing.SupportsIndex
        ]
    ]
    | None,
    threads: int | None,
    progress: typing.Any,
) -> tuple[
    numpy.typing.NDArray[numpy.float64], numpy.typing.NDArray[numpy.float64], float, float, float
]: ...
def rank_one_sequence(
    ell: typing.SupportsInt | typing.SupportsIndex,
    k: typing.SupportsInt | typing.SupportsIndex,
    p: typing.SupportsFloat | typing.SupportsIndex,
    q: typing.SupportsFloat | typing.SupportsIndex,
) -> numpy.typing.NDArray[numpy.float64]: ...
def rank_one_tensor(
    ell: typing.SupportsInt | typing.SupportsIndex,
    k: typing.SupportsInt | typing.SupportsIndex,
    p: typing.SupportsFloat | typing.SupportsIndex,
    q: typing.SupportsFloat | typing.SupportsIndex,
) -> numpy.typing.NDArray[numpy.float64]: ...
def rank_one_vandermonde(
    ell: typing.SupportsInt | typing.SupportsIndex,
    k: typing.SupportsInt | typing.SupportsIndex,
    p: typing.SupportsFloat | typing.SupportsIndex,
    q: typing.SupportsFloat | typing.SupportsIndex,
    scale: typing.SupportsFloat | typing.SupportsIndex,
    alphas: collections.abc.Sequence[typing.SupportsFloat | typing.SupportsIndex],
) -> tuple[
    numpy.typing.NDArray[numpy.float64], numpy.typing.NDArray[numpy.float64], float, float, float
]: ...
def sensitivity(
    call: Call, variable: typing.Any, state: typing.Any
) -> tuple[
    float,
    list[tuple[int, str, int, int, int, int, bool]],
    numpy.typing.NDArray[numpy.float64],
    numpy.typing.NDArray[numpy.float64],
    numpy.typing.NDArray[numpy.float64],
]: ...
def share_memory(
    tasks: typing.SupportsInt | typing.SupportsIndex,
    most: typing.SupportsFloat | typing.SupportsIndex,
) -> tuple[int, float]:
    """
    Sets this thread's share of the free memory, and returns the share that it had.
    """

def sort_naturally(texts: list[str]) -> tuple[numpy.typing.NDArray[numpy.int32], list[str]]:
    """
    Each text's place, and the distinct texts with 'a9' before 'a10'.
    """

def split_counts(
    tensor: SparseTensor,
    held_out: typing.SupportsFloat | typing.SupportsIndex,
    seed: typing.SupportsInt | typing.SupportsIndex,
    threads: int | None,
    progress: typing.Any,
) -> tuple[SparseTensor, SparseTensor]: ...
def state_name(states: States | None, label: typing.Any) -> str: ...
def suggest_name(name: str, known: collections.abc.Sequence[str]) -> str: ...
def thread_limit(threads: int | None) -> int:
    """
    Checks a `threads=`, and gives every usable core for None.
    """

def to_identifier(name: str) -> str: ...
def walk_and_merge(
    tensor: SparseTensor,
    density: typing.SupportsFloat | typing.SupportsIndex,
    walks: typing.SupportsInt | typing.SupportsIndex,
    walk_length: typing.SupportsInt | typing.SupportsIndex,
    min_ones: typing.SupportsInt | typing.SupportsIndex,
    seed: typing.SupportsInt | typing.SupportsIndex,
    threads: int | None,
    progress: typing.Any,
) -> tuple[
    list[tuple[numpy.typing.NDArray[numpy.int64], numpy.typing.NDArray[numpy.int32]]],
    numpy.typing.NDArray[numpy.int64],
]:
    """
    The blocks' sides, and their ones.
    """

INFERENCE_RIDGE: float = 0.025
MOST_LEARNED_STATES: int = 255
