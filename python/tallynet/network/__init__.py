"""Bayesian and Markov networks, the kinds of node, and the results of queries."""

from importlib import import_module
from typing import TYPE_CHECKING

from tallynet.network._evidence import Likelihood
from tallynet.network._model import Model
from tallynet.network._network import MarkovNetwork, Network
from tallynet.network._network import core_of as core_of
from tallynet.network._network import from_core as from_core
from tallynet.network._posterior import Posterior
from tallynet.network._potential import Potential
from tallynet.network._results import Stats

__all__ = [
    "And",
    "AtLeast",
    "BatchPosterior",
    "Bernoulli",
    "Compression",
    "Count",
    "Exactly",
    "Explanation",
    "Gradient",
    "Joint",
    "Likelihood",
    "MarkovNetwork",
    "Model",
    "Network",
    "NoisyAnd",
    "NoisyMax",
    "NoisyMin",
    "NoisyOr",
    "Not",
    "Or",
    "Plan",
    "Posterior",
    "Potential",
    "Samples",
    "Stats",
    "Sum",
    "Table",
]

if TYPE_CHECKING:
    from tallynet.network._answers import Compression, Explanation, Gradient, Joint, Plan, Samples
    from tallynet.network._batch import BatchPosterior
    from tallynet.network._logic_nodes import And, NoisyAnd, NoisyMax, NoisyMin, NoisyOr, Not, Or
    from tallynet.network._nodes import Bernoulli, Table
    from tallynet.network._sum_nodes import AtLeast, Count, Exactly, Sum
else:

    def __getattr__(name: str) -> object:
        """Reading a network and inferring in it need none of these modules, which load slowly."""
        if name in __all__:
            for part in ("_nodes", "_logic_nodes", "_sum_nodes", "_answers", "_batch"):
                if found := getattr(import_module(f"{__name__}.{part}"), name, None):
                    return found
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
