"""Find the length of a cycle in frames that have no dates, to serve as their year."""

import numpy as np
from scipy import fft

MOST_FRAMES = 1500
_CELLS_ALONG = 16
_LEAST_CYCLES = 3
_LEAST_FRAMES = 24
_LEAST_DIP = 0.2  # frames a cycle apart differ by this much less than those at the worst lag


def cycle_of(margins: np.ndarray) -> float | None:
    """The lag, in frames, at which a (time, y, x) array keeps coming back to itself, if any.

    Examples
    --------
    >>> wave = np.sin(np.arange(60) * np.pi / 6).reshape(-1, 1, 1)
    >>> cycle_of(wave), cycle_of(np.arange(60.0).reshape(-1, 1, 1))
    (12.0, None)
    """
    if len(margins) < _LEAST_FRAMES:
        return None
    differences = _differences(margins.reshape(len(margins), -1))
    lags, reach = np.arange(len(differences)), 2 * len(margins) // 3

    def at(lag: np.ndarray) -> float:
        return float(np.interp(lag, lags, differences).mean())

    for lag in range(3, len(margins) // _LEAST_CYCLES + 1):
        near = differences[lag - max(lag // 4, 1) : lag + max(lag // 4, 1) + 1]
        if differences[lag] == near.min() < (1 - _LEAST_DIP) * differences[1:lag].max():
            # Its multiples tell a fraction of a frame, and whether the dip was chance.
            multiples = np.arange(1, reach // lag + 1)
            tried = lag + np.array(sorted(np.arange(-10, 11) / 20, key=abs))
            best = min(tried, key=lambda length: at(length * multiples))
            if at(best * multiples) < (1 - _LEAST_DIP) * at(best * (multiples - 0.5)):
                return float(best)
    return None


def few_cells(frames: np.ndarray) -> np.ndarray:
    rows, columns = (max(size // _CELLS_ALONG, 1) for size in frames.shape[1:])
    return frames[:, rows // 2 :: rows, columns // 2 :: columns]


def _differences(series: np.ndarray) -> np.ndarray:
    """The mean squared difference at each lag, over the pairs that were observed."""
    seen, size = ~np.isnan(series), fft.next_fast_len(2 * len(series), True)
    values = np.nan_to_num(series).astype(float)
    values = seen * (values - values.sum(0) / np.maximum(seen.sum(0), 1))
    known, plain, squares = (fft.rfft(part, size, 0) for part in (1.0 * seen, values, values**2))
    spectra = 2 * (squares * known.conj()).real - 2 * np.abs(plain) ** 2, np.abs(known) ** 2
    total, pairs = (fft.irfft(part.sum(1), size)[: len(series)] for part in spectra)
    usual = 2 * np.square(values).sum() / max(seen.sum(), 1)
    return np.where(pairs > 0.5, total.clip(0) / np.maximum(pairs, 1), usual)
