"""Products of dense Boolean matrices."""

import numpy as np
from numpy.typing import ArrayLike, NDArray

from tallynet import _core
from tallynet.errors import ModelError, TooLarge
from tallynet.tensor._sparse import real_array

MOST_DENSE_CELLS = 1 << 31


def check_dense(cells: int, what: str, instead: str = "") -> None:
    if cells > MOST_DENSE_CELLS:
        raise TooLarge(f"{what} would have {cells:,} cells{instead}", cells, MOST_DENSE_CELLS)


def _matrix(values: ArrayLike, name: str) -> NDArray[np.bool_]:
    matrix = real_array(values, name)
    if matrix.ndim != 2:
        raise ModelError(f"{name} must have two dimensions, not {matrix.ndim}")
    return matrix.astype(bool, copy=False)


def boolean_product(a: ArrayLike, b: ArrayLike) -> NDArray[np.bool_]:
    """The matrix product in which 1 + 1 = 1."""
    left, right = _matrix(a, "matrix a"), _matrix(b, "matrix b")
    if left.shape[1] != right.shape[0]:
        raise ModelError(f"cannot multiply matrices of shapes {left.shape} and {right.shape}")
    check_dense(len(left) * right.shape[1], "the product")
    return _core.boolean_product(left.view(np.uint8), right.view(np.uint8)).view(bool)


def boolean_khatri_rao(a: ArrayLike, b: ArrayLike) -> NDArray[np.bool_]:
    """The column-wise Kronecker product: row i * len(b) + j is a[i] AND b[j]."""
    left, right = _matrix(a, "matrix a"), _matrix(b, "matrix b")
    if left.shape[1] != right.shape[1]:
        raise ModelError(f"the matrices have {left.shape[1]} and {right.shape[1]} columns")
    check_dense(len(left) * right.size, "the product")
    # NumPy is slow on short rows, so rows of `left` are repeated to meet many of `right` at once.
    repeated, flat = np.tile(left, 1 + len(right) // 8), right.ravel()
    product = np.empty((len(left), flat.size), dtype=bool)
    for first in range(0, flat.size, step := max(repeated.shape[1], 1)):
        part = flat[first : first + step]
        np.bitwise_and(repeated[:, : len(part)], part, out=product[:, first : first + step])
    return product.reshape(len(left) * len(right), left.shape[1])
