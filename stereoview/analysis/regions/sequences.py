"""Cluster cases by their spatial sequences: their means in the regions found, end to end."""

import numpy as np
from scipy import fft
from sklearn.cluster import AgglomerativeClustering

from stereoview.errors import DataError, SettingError

MOST_CASES = 10_000  # Ward's method holds a distance for each pair
REDUCTIONS = ("svd", "dft", "dwt", "paa")


def reduced(sequences: np.ndarray, reduction: str, size: int) -> np.ndarray:
    """At most `size` numbers for each row. Distances between rows can only shrink."""
    rows = np.nan_to_num(sequences - np.nanmean(sequences, axis=0))
    if reduction == "svd":
        left, lengths, _ = np.linalg.svd(rows, full_matrices=False)
        return (left * lengths)[:, :size]
    if reduction == "dft":
        waves = fft.fft(rows, norm="ortho")
        return (waves.real - waves.imag)[:, np.argsort(np.abs(fft.fftfreq(rows.shape[1])))[:size]]
    if reduction == "paa":
        pieces = np.array_split(rows, min(size, rows.shape[1]), axis=1)
        return np.column_stack([p.sum(axis=1) / np.sqrt(p.shape[1]) for p in pieces])
    if reduction != "dwt":
        raise SettingError(f"There is no reduction {reduction!r}. Use {', '.join(REDUCTIONS)}.")
    details = []  # of Haar's wavelet
    while rows.shape[1] > 1:
        rows = np.pad(rows, ((0, 0), (0, rows.shape[1] % 2))) / np.sqrt(2)
        details.append(rows[:, ::2] - rows[:, 1::2])
        rows = rows[:, ::2] + rows[:, 1::2]
    waves = np.hstack([rows, *details])
    return waves[:, np.argsort(-waves.var(axis=0))[:size]]


def clustered(sequences: np.ndarray, reduction: str, count: int, size: int) -> np.ndarray:
    if not sequences.shape[1]:
        raise DataError("No region was found, so the cases have no sequences to cluster.")
    if len(sequences) > MOST_CASES:
        raise DataError(f"Clustering is limited to {MOST_CASES:,} cases. Use fewer.")
    if not 1 <= count <= len(sequences) or size < 1:
        raise SettingError(f"Ask for 1 to {len(sequences)} clusters, and a size of 1 or more.")
    return AgglomerativeClustering(count).fit_predict(reduced(sequences, reduction, size))
