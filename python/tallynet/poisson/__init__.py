"""CP-APR: a tensor of counts as Poisson draws from a sum of non-negative rank-one components."""

from tallynet.poisson._fit import cp_apr
from tallynet.poisson._model import PoissonModel, load_poisson
from tallynet.poisson._parts import Parts
from tallynet.poisson._rank import RankChoice, choose_rank, split_counts
from tallynet.poisson._stability import stability

__all__ = [
    "Parts",
    "PoissonModel",
    "RankChoice",
    "choose_rank",
    "cp_apr",
    "load_poisson",
    "split_counts",
    "stability",
]
