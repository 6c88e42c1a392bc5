"""Bayesian and Markov networks, the kinds of node, and the results of queries."""

from tallynet.network._answers import Compression, Explanation, Gradient, Joint, Plan, Samples
from tallynet.network._batch import BatchPosterior
from tallynet.network._evidence import Likelihood
from tallynet.network._logic_nodes import And, NoisyAnd, NoisyMax, NoisyMin, NoisyOr, Not, Or
from tallynet.network._model import Model
from tallynet.network._network import MarkovNetwork, Network
from tallynet.network._network import core_of as core_of
from tallynet.network._network import from_core as from_core
from tallynet.network._nodes import Bernoulli, Decision, Table, Utility
from tallynet.network._posterior import Posterior
from tallynet.network._potential import Potential
from tallynet.network._results import Stats
from tallynet.network._sum_nodes import AtLeast, Count, Exactly, Sum
from tallynet.network.modelling._dynamic import Dynamic, Trajectory
from tallynet.network.modelling._rankings import Influences, Sensitivities
from tallynet.network.modelling._strategy import Strategy
from tallynet.network.modelling._tracker import Tracker

__all__ = [
    "And",
    "AtLeast",
    "BatchPosterior",
    "Bernoulli",
    "Compression",
    "Count",
    "Decision",
    "Dynamic",
    "Exactly",
    "Explanation",
    "Gradient",
    "Influences",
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
    "Sensitivities",
    "Stats",
    "Strategy",
    "Sum",
    "Table",
    "Tracker",
    "Trajectory",
    "Utility",
]
