"""
The compiled core of tallynet. Use it through the tallynet package.
"""

from __future__ import annotations

import collections.abc
import typing

import numpy
import numpy.typing

__all__: list[str] = [
    "Format",
    "GateKind",
    "Model",
    "Network",
    "NodeList",
    "Potential",
    "Query",
    "SparseTensor",
    "TableReader",
    "TnsReader",
    "add_bernoullis",
    "add_observed_counts",
    "boolean_cp",
    "boolean_errors",
    "boolean_predict",
    "boolean_product",
    "boolean_tucker",
    "border_rank_upper_bound",
    "columns_of",
    "cp_apr",
    "distinct_cells",
    "encode_texts",
    "format_of",
    "held_out_likelihood",
    "infer_grids",
    "instruction_set",
    "join_rows",
    "markov_network",
    "nearest_names",
    "parse_evidence",
    "parse_model",
    "poisson_objective",
    "poisson_predict",
    "print_model",
    "rank_lower_bound",
    "rank_one_exact",
    "rank_one_fit",
    "rank_one_sequence",
    "rank_one_tensor",
    "rank_one_vandermonde",
    "sort_naturally",
    "split_counts",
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
    """

    And: typing.ClassVar[GateKind]
    AtLeast: typing.ClassVar[GateKind]
    Count: typing.ClassVar[GateKind]
    Custom: typing.ClassVar[GateKind]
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
    def observe(self, name: str, value: typing.Any) -> Potential: ...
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
    def gate_kind(self, factor: typing.SupportsInt | typing.SupportsIndex) -> GateKind | None: ...
    def index(self, name: typing.Any) -> int: ...
    def name(self, variable: typing.SupportsInt | typing.SupportsIndex) -> str: ...
    def names(self) -> list[str]: ...
    def parents(self, variable: typing.SupportsInt | typing.SupportsIndex) -> list[str]: ...
    def scope(self, factor: typing.SupportsInt | typing.SupportsIndex) -> list[int]: ...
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
    def table(
        self, factor: typing.SupportsInt | typing.SupportsIndex
    ) -> numpy.typing.NDArray[numpy.float64]: ...
    @property
    def is_bayesian(self) -> bool: ...

class Network(Model):
    @typing.overload
    def __init__(self) -> None: ...
    @typing.overload
    def __init__(self, model: Model) -> None: ...
    def add_bernoulli(
        self,
        name: str,
        states: collections.abc.Sequence[str],
        probability: typing.SupportsFloat | typing.SupportsIndex,
    ) -> None: ...
    def add_count(
        self,
        name: str,
        states: collections.abc.Sequence[str],
        kind: GateKind,
        count: typing.SupportsInt | typing.SupportsIndex,
        parents: collections.abc.Sequence[tuple[str, typing.Any]],
        sensitivity: collections.abc.Sequence[typing.SupportsFloat | typing.SupportsIndex],
        specificity: collections.abc.Sequence[typing.SupportsFloat | typing.SupportsIndex],
        leak: collections.abc.Sequence[typing.SupportsFloat | typing.SupportsIndex],
        output: collections.abc.Sequence[typing.SupportsFloat | typing.SupportsIndex],
    ) -> None: ...
    def add_graded(
        self,
        name: str,
        states: collections.abc.Sequence[str],
        kind: GateKind,
        links: collections.abc.Sequence[
            tuple[str, collections.abc.Sequence[typing.SupportsFloat | typing.SupportsIndex]]
        ],
        leak: collections.abc.Sequence[typing.SupportsFloat | typing.SupportsIndex],
    ) -> None: ...
    def add_logic(
        self,
        name: str,
        states: collections.abc.Sequence[str],
        kind: GateKind,
        parents: collections.abc.Sequence[tuple[str, typing.Any]],
        links: collections.abc.Sequence[typing.SupportsFloat | typing.SupportsIndex],
        leak: typing.SupportsFloat | typing.SupportsIndex,
    ) -> None: ...
    def add_sum(
        self,
        name: str,
        states: collections.abc.Sequence[str],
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
    ) -> None: ...
    def add_table(
        self,
        name: str,
        states: collections.abc.Sequence[str],
        parents: collections.abc.Sequence[str],
        values: typing.Annotated[numpy.typing.ArrayLike, numpy.float64],
    ) -> None: ...
    def compress(
        self,
        tolerance: typing.SupportsFloat | typing.SupportsIndex,
        threads: int | None,
        progress: typing.Any,
    ) -> tuple[Network, list[int], list[float], float]: ...
    def intervene(self, settings: collections.abc.Sequence[tuple[str, str]]) -> Network: ...

class Query:
    def __init__(
        self,
        model: Model,
        evidence: typing.Any,
        targets: typing.Any,
        method: typing.Any,
        memory: typing.Any,
        threads: int | None,
        progress: typing.Any,
    ) -> None: ...
    def explain(
        self, names: typing.Any
    ) -> tuple[list[tuple[str, str]], float, tuple[float, float, float, float, float]]: ...
    def findings(self) -> list[tuple[int, int, list[float]]]: ...
    def gradient(
        self, of: tuple[typing.Any, typing.Any] | None
    ) -> tuple[
        float,
        list[list[tuple[str, int, float | numpy.typing.NDArray[numpy.float64]]]],
        tuple[float, float, float, float, float],
    ]: ...
    def infer(
        self,
    ) -> tuple[
        bytes, bytes, bytes, float, tuple[float, float, float, float, float], bool, list[str]
    ]: ...
    def infer_batch(
        self,
        variables: collections.abc.Sequence[typing.SupportsInt | typing.SupportsIndex],
        states: typing.Annotated[numpy.typing.ArrayLike, numpy.int32],
    ) -> tuple[
        list[int],
        list[numpy.typing.NDArray[numpy.float64]],
        numpy.typing.NDArray[numpy.float64],
        tuple[float, float, float, float, float],
    ]: ...
    def joint(
        self, names: typing.Any
    ) -> tuple[
        list[int],
        numpy.typing.NDArray[numpy.float64],
        float,
        tuple[float, float, float, float, float],
    ]: ...
    def plan(
        self,
    ) -> tuple[
        tuple[float, float, float, float, float],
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

class Format:
    """
    Members:

      Bif

      Net

      Uai

      Tnet

      XmlBif

      Xdsl
    """

    Bif: typing.ClassVar[Format]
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

class NodeList:
    def __init__(self) -> None: ...
    def declare(self, name: str, states: collections.abc.Sequence[str], reversed: bool) -> None: ...
    def finish(self) -> Network: ...
    def parse_table(
        self,
        node: typing.SupportsInt | typing.SupportsIndex,
        parents: collections.abc.Sequence[typing.SupportsInt | typing.SupportsIndex],
        entries: str,
    ) -> None: ...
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

class TableReader:
    def __init__(
        self,
        file: str,
        separator: str,
        width: typing.SupportsInt | typing.SupportsIndex,
        wanted: collections.abc.Sequence[typing.SupportsInt | typing.SupportsIndex],
        keep_empty_rows: bool,
        counted: bool,
        line: typing.SupportsInt | typing.SupportsIndex,
    ) -> None: ...
    def read(self, text: bytes, last: bool) -> int:
        """
        Returns the bytes used.
        """
    def take(
        self,
    ) -> tuple[
        list[tuple[numpy.typing.NDArray[numpy.int32], list[str]]],
        numpy.typing.NDArray[numpy.int64],
        numpy.typing.NDArray[numpy.float64],
    ]:
        """
        The columns as (codes, texts), each row's line, and any counts.
        """
    @property
    def line(self) -> int: ...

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
    core_shape: tuple[
        typing.SupportsInt | typing.SupportsIndex,
        typing.SupportsInt | typing.SupportsIndex,
        typing.SupportsInt | typing.SupportsIndex,
    ]
    | None,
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
def columns_of(rows: collections.abc.Sequence[dict]) -> dict: ...
def cp_apr(
    tensor: SparseTensor,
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
    threads: int | None,
    progress: typing.Any,
) -> dict: ...
def distinct_cells(cells: list) -> tuple[numpy.typing.NDArray[numpy.int32], list]: ...
def encode_texts(
    cells: numpy.ndarray,
) -> tuple[numpy.typing.NDArray[numpy.int32], list[str]] | None:
    """
    (codes, texts) for an array of str objects, else None.
    """

def format_of(path: bytes) -> Format: ...
def held_out_likelihood(
    model: tuple[
        typing.Annotated[numpy.typing.ArrayLike, numpy.float64],
        collections.abc.Sequence[typing.Annotated[numpy.typing.ArrayLike, numpy.float64]],
    ],
    tensor: SparseTensor,
    threads: int | None,
    progress: typing.Any,
) -> float: ...
def infer_grids(
    cell_prefix: str,
    count_prefix: str,
    grids: typing.Annotated[numpy.typing.ArrayLike, numpy.int8],
    rows: typing.Annotated[numpy.typing.ArrayLike, numpy.int32],
    probability: typing.SupportsFloat | typing.SupportsIndex,
    total: typing.SupportsInt | typing.SupportsIndex | None,
    threads: int | None,
    memory: typing.Any,
    progress: typing.Any,
) -> tuple[
    numpy.typing.NDArray[numpy.float64], float, tuple[float, float, float, float, float]
]: ...
def instruction_set() -> str:
    """
    The kernels in use: 'baseline', 'avx2' or 'avx512'.
    """

def join_rows(
    columns: collections.abc.Sequence[
        tuple[
            typing.Annotated[numpy.typing.ArrayLike, numpy.float64],
            typing.Annotated[numpy.typing.ArrayLike, numpy.int64],
            tuple,
        ]
    ],
    rows: typing.SupportsInt | typing.SupportsIndex,
    separator: str,
) -> bytes:
    """
    Each column is (numbers, codes, texts), with either numbers or codes empty.
    """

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

def parse_evidence(data: bytes, file: bytes) -> list[tuple[int, int]]: ...
def parse_model(data: bytes, format: Format, file: bytes, progress: typing.Any) -> Model: ...
def poisson_objective(
    model: tuple[
        typing.Annotated[numpy.typing.ArrayLike, numpy.float64],
        collections.abc.Sequence[typing.Annotated[numpy.typing.ArrayLike, numpy.float64]],
    ],
    tensor: SparseTensor,
    threads: int | None,
    progress: typing.Any,
) -> float: ...
def poisson_predict(
    model: tuple[
        typing.Annotated[numpy.typing.ArrayLike, numpy.float64],
        collections.abc.Sequence[typing.Annotated[numpy.typing.ArrayLike, numpy.float64]],
    ],
    cells: typing.Annotated[numpy.typing.ArrayLike, numpy.int32],
    threads: int | None,
    progress: typing.Any,
) -> numpy.typing.NDArray[numpy.float64]: ...
def print_model(model: Model, format: Format, write: typing.Any, progress: typing.Any) -> None: ...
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
