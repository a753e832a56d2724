"""Dense row vectors. Only NumPy is imported here: SciPy takes longer to load than the checker takes to run."""

import numpy as np


def unit_rows(vectors: np.ndarray, out: np.ndarray | None = None) -> np.ndarray:
    """Rows of zeros stay so. With `out=vectors`, no copy is made."""
    return np.divide(vectors, np.sqrt(np.einsum("ij,ij->i", vectors, vectors) + 1e-12)[:, None], out=out)


def whitening(scatter: np.ndarray, trust: float) -> np.ndarray:
    """A matrix that damps the directions in which a (width, width) scatter is large. A `trust` of 0 changes nothing."""
    width = len(scatter)
    covariance = trust * width / (np.trace(scatter) + 1e-6) * scatter + (1 - trust) * np.eye(width)
    return np.linalg.inv(np.linalg.cholesky(covariance)).T.astype(np.float32)
