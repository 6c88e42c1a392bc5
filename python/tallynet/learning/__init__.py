"""Learning a network from cases, and checking it. `Network.fit` fits the numbers alone."""

from tallynet.learning._discretise import discretise
from tallynet.learning._scores import CrossValidation
from tallynet.learning._structure import LearnedStructure, learn_structure
from tallynet.learning._validation import cross_validate
from tallynet.network.fitting._result import Fit

__all__ = [
    "CrossValidation",
    "Fit",
    "LearnedStructure",
    "cross_validate",
    "discretise",
    "learn_structure",
]
