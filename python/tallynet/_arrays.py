"""NumPy, loaded at first use. Loading it takes longer than most commands on a network do."""

from importlib import import_module
from typing import TYPE_CHECKING

__all__ = ["np"]

if TYPE_CHECKING:
    import numpy as np
else:

    class _NumPy:
        def __getattr__(self, name: str) -> object:
            value = vars(self)[name] = getattr(import_module("numpy"), name)
            return value

    np = _NumPy()
