"""Products of dense Boolean matrices."""

import numpy as np
from numpy.typing import ArrayLike, NDArray

from tallynet.errors import ModelError, TooLarge
from tallynet.tensor._sparse import real_array

MOST_DENSE_CELLS = 1 << 31
_WORDS_AT_ONCE = 1 << 17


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
    # The method of the Four Russians: each byte of a row of `left` picks, from a table, the OR of
    # some of eight rows of `right`.
    picks, width = np.packbits(left, axis=1, bitorder="little").T, right.shape[1]
    words = -(-width // 64)
    bits = np.zeros((len(picks), 8, words), dtype=np.uint64)
    packed = np.packbits(right, axis=1)
    bits.reshape(8 * len(picks), words).view(np.uint8)[: len(right), : packed.shape[1]] = packed
    product = np.zeros((len(left), words), dtype=np.uint64)
    step = 1 + _WORDS_AT_ONCE // (1 + (256 + len(left)) * words)
    for first in range(0, len(picks), step):
        rows = bits[first : first + step]
        tables = np.zeros((256, len(rows), words), dtype=np.uint64)
        for bit in range(8):
            np.bitwise_or(tables[: 1 << bit], rows[:, bit], out=tables[1 << bit : 2 << bit])
        places = picks[first : first + step] * np.intp(len(rows)) + np.arange(len(rows))[:, None]
        product |= np.bitwise_or.reduce(tables.reshape(256 * len(rows), words).take(places, 0))
    return np.unpackbits(product.view(np.uint8), axis=1, count=width).view(bool)


def boolean_khatri_rao(a: ArrayLike, b: ArrayLike) -> NDArray[np.bool_]:
    """The column-wise Kronecker product: row i * len(b) + j is a[i] AND b[j]."""
    left, right = _matrix(a, "matrix a"), _matrix(b, "matrix b")
    if left.shape[1] != right.shape[1]:
        raise ModelError(f"the matrices have {left.shape[1]} and {right.shape[1]} columns")
    check_dense(len(left) * right.size, "the product")
    # NumPy is slow on short rows, so each row of `left` is laid beside itself a few times.
    repeated, flat = np.tile(left, 1 + len(right) // 8), right.ravel()
    product = np.empty((len(left), flat.size), dtype=bool)
    for first in range(0, flat.size, step := max(repeated.shape[1], 1)):
        part = flat[first : first + step]
        np.bitwise_and(repeated[:, : len(part)], part, out=product[:, first : first + step])
    return product.reshape(len(left) * len(right), left.shape[1])
