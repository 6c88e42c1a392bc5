"""Exact inference in networks with counting nodes; count and Boolean tensor factorisation."""

from importlib import import_module
from typing import TYPE_CHECKING

from tallynet._core import instruction_set
from tallynet.errors import (
    Error,
    EvidenceError,
    FormatError,
    ImpossibleEvidence,
    ModelError,
    TooLarge,
)

__version__ = "0.2.0"

__all__ = [
    "And",
    "AtLeast",
    "BatchPosterior",
    "Bernoulli",
    "Block",
    "BooleanCP",
    "BooleanTucker",
    "Compression",
    "Count",
    "CrossValidation",
    "Decision",
    "Dynamic",
    "Error",
    "EvidenceError",
    "Exactly",
    "Explanation",
    "Facts",
    "Fit",
    "FormatError",
    "Gradient",
    "ImpossibleEvidence",
    "Influences",
    "Joint",
    "LearnedStructure",
    "Likelihood",
    "MarkovNetwork",
    "Model",
    "ModelError",
    "Network",
    "NoisyAnd",
    "NoisyMax",
    "NoisyMin",
    "NoisyOr",
    "Not",
    "Or",
    "Parts",
    "Plan",
    "PoissonModel",
    "Posterior",
    "Potential",
    "RankChoice",
    "Samples",
    "Sensitivities",
    "SparseTensor",
    "Stats",
    "Strategy",
    "Sum",
    "Table",
    "TooLarge",
    "Tracker",
    "Trajectory",
    "Utility",
    "as_tensor",
    "boolean_cp",
    "boolean_khatri_rao",
    "boolean_product",
    "boolean_tucker",
    "choose_rank",
    "cp_apr",
    "cross_validate",
    "discover_facts",
    "discretise",
    "experiments",
    "from_pgmpy",
    "from_pyagrum",
    "instruction_set",
    "learn_structure",
    "load_boolean",
    "load_facts",
    "load_poisson",
    "minesweeper",
    "rank_one",
    "read",
    "read_evidence",
    "read_query",
    "read_tensor",
    "reliability",
    "split_counts",
    "stability",
    "to_pgmpy",
    "to_pyagrum",
    "walk_and_merge",
]

# A name is looked for in this order, and each area that is tried gets loaded. Learning comes last
# because it loads pandas.
_AREAS = ("network", "formats", "tensor", "poisson", "boolean", "learning")

if TYPE_CHECKING:
    from tallynet import experiments, minesweeper, rank_one, reliability
    from tallynet.boolean import (
        Block,
        BooleanCP,
        BooleanTucker,
        Facts,
        boolean_cp,
        boolean_khatri_rao,
        boolean_product,
        boolean_tucker,
        discover_facts,
        load_boolean,
        load_facts,
        walk_and_merge,
    )
    from tallynet.formats import (
        from_pgmpy,
        from_pyagrum,
        read,
        read_evidence,
        read_query,
        to_pgmpy,
        to_pyagrum,
    )
    from tallynet.learning import (
        CrossValidation,
        Fit,
        LearnedStructure,
        cross_validate,
        discretise,
        learn_structure,
    )
    from tallynet.network import (
        And,
        AtLeast,
        BatchPosterior,
        Bernoulli,
        Compression,
        Count,
        Decision,
        Dynamic,
        Exactly,
        Explanation,
        Gradient,
        Influences,
        Joint,
        Likelihood,
        MarkovNetwork,
        Model,
        Network,
        NoisyAnd,
        NoisyMax,
        NoisyMin,
        NoisyOr,
        Not,
        Or,
        Plan,
        Posterior,
        Potential,
        Samples,
        Sensitivities,
        Stats,
        Strategy,
        Sum,
        Table,
        Tracker,
        Trajectory,
        Utility,
    )
    from tallynet.poisson import (
        Parts,
        PoissonModel,
        RankChoice,
        choose_rank,
        cp_apr,
        load_poisson,
        split_counts,
        stability,
    )
    from tallynet.tensor import SparseTensor, as_tensor, read_tensor
else:

    def __getattr__(name: str) -> object:
        """Loads an area when one of its names is first used, which keeps start-up short."""
        if name in (*_AREAS, "experiments", "minesweeper", "rank_one", "reliability"):
            return import_module(f"tallynet.{name}")
        if name in __all__:
            for area in map(__getattr__, _AREAS):
                if name in area.__all__:
                    globals()[name] = getattr(area, name)
                    return globals()[name]
        raise AttributeError(f"module 'tallynet' has no attribute {name!r}")


def __dir__() -> list[str]:
    return __all__
