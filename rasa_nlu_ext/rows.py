"""Matrices of row vectors that may be dense or sparse."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from scipy import sparse

from rasa_nlu_ext.vectors import unit_rows

Rows = Any  # an array, or a CSR matrix


def row_products(first: Rows, second: Rows) -> np.ndarray:
    """The dot product of each row with the same row of the other."""
    return first.multiply(second).sum(axis=1).A1 if sparse.issparse(first) else np.einsum("ij,ij->i", first, second)


def unit_length(rows: Rows) -> Rows:
    """Rows of zeros stay so."""
    if not sparse.issparse(rows):
        return unit_rows(rows)
    return sparse.diags(1 / np.sqrt(row_products(rows, rows) + np.float32(1e-12))) @ rows


def stacked(parts: Sequence[Rows]) -> Rows:
    return sparse.vstack(parts, "csr") if sparse.issparse(parts[0]) else np.vstack(parts)
