"""From a collection and its options to the measure of each method, and the default's choices."""

from dataclasses import replace

import numpy as np
from scipy.ndimage import uniform_filter1d

from stereoview.analysis.series.context import FEWEST_IN_CONTEXT, in_context
from stereoview.analysis.series.measures import Measure, Points, Symbols, fourier
from stereoview.analysis.series.mvq import MVQ
from stereoview.analysis.series.preparing import aligned, resampled, scaled
from stereoview.analysis.series.spectra import logged, normalised, spectra, without_artefacts
from stereoview.analysis.series.trees import Tree, joined
from stereoview.analysis.series.warping import PlainWarping, Shape
from stereoview.comparing import SPECTRAL, Codebooks, Likeness
from stereoview.data.series.collection import Collection
from stereoview.errors import SettingError
from stereoview.options import options_of

WARP = 0.4
_LONG = 2048
_FEWEST_STEPS, _MOST_STEPS = 128, 512  # that a longer series is reduced to for warping
_TRIAL_SERIES = 240
_LEAST_KEPT = 0.3  # of the variance, by that reduction
_CLEAR = 0.5  # the silhouette from which clusters are commonly taken as real
_USED_BY = {
    "warp": ("shape", "dtw"),
    "segments": ("paa", "sax", "dft"),
    "alphabet": ("sax",),
    "spectrum_window": SPECTRAL,
    **dict.fromkeys(options_of(Codebooks), ("mvq",)),
}


def chosen(series: Collection, options: Likeness) -> str:
    """The method named, or the default for these series. Options that it ignores are refused."""
    method: str = options.method
    if method == "auto":
        method = "log-rms" if options.warp is None and _are_recordings(series) else "shape"
    for name, users in _USED_BY.items():
        option = options_of(Likeness)[name]
        if method not in users and option.value_in(options) != option.default:
            raise SettingError(f"{name} applies to the method {' or '.join(users)}, not {method}.")
    return method


def _are_recordings(series: Collection) -> bool:
    """Long, with quick rhythms that do not line up, as two days of heartbeats do not.

    What is quick in a long pattern is only noise, and in a year of hourly loads it is shared.
    """
    if series.grid is not None or np.median(series.lengths) < _LONG or series.lengths.min() < 64:
        return False
    sample = series.take(np.unique(np.linspace(0, len(series) - 1, 24).astype(int)))
    sample = replace(sample, values=without_artefacts(sample.values))
    values = scaled(aligned(sample, 0), "standard")
    quick = values - uniform_filter1d(values, values.shape[1] // _FEWEST_STEPS, mode="nearest")
    share, quick = np.median(quick.var(axis=1)), scaled(quick, "standard")
    memory = np.median(np.abs((quick[:, 1:] * quick[:, :-1]).mean(axis=1)))
    shared = (quick @ quick.T)[np.triu_indices(len(quick), 1)].mean() / quick.shape[1]
    return bool(shared < 0.1 and (share > 0.9 or (share > 0.1 and memory > 0.2)))


def measure_of(
    series: Collection, method: str, options: Likeness
) -> tuple[Measure, np.ndarray | None]:
    """The measure; and the rows whose mean stands for a cluster, where the method has such."""
    scale = options.scale
    if scale == "auto":
        scale = "range" if method == "mvq" else "standard"
    if method in SPECTRAL:
        values = spectra(series, window=options.spectrum_window, scale=scale).values
        values = logged(values) if method == "log-rms" else values
        return Points(normalised(values) if method == "normalised-rms" else values), values
    values = aligned(series, options.seed)
    measure: Measure
    if method == "shape":
        measure = _shape(values, options, 0 if series.grid is not None else None)
    else:
        measure = _classic(scaled(values, scale), method, options)
    return measure, measure.values if isinstance(measure, Points) else None


def _classic(values: np.ndarray, method: str, options: Likeness) -> Measure:
    segments = min(options.segments or (8 if method == "dft" else 16), values.shape[1])
    match method:
        case "mvq":
            return MVQ.learnt(values, options.codebooks, options.seed)
        case "dtw":
            return PlainWarping(values, 1 if options.warp is None else options.warp)
        case "dft":
            return fourier(values, segments)
        case "paa":
            return Points(resampled(values, segments))
        case "sax":
            return Symbols(values, segments, options.alphabet)
    return Points(values)


def _shape(values: np.ndarray, options: Likeness, usual_warp: float | None) -> Measure:
    """Time slips only if that helps: where peaks differ by their season, it would hide that."""
    warp = usual_warp if options.warp is None else options.warp
    # Warping costs the square of the length, which a small collection can afford more of.
    steps = min(int(np.clip(100_000 // len(values), _FEWEST_STEPS, _MOST_STEPS)), values.shape[1])

    def straight(rows: np.ndarray) -> Measure:
        return Points(scaled(rows, options.scale.replace("auto", "standard")))

    def bent(rows: np.ndarray) -> Measure:
        rows = resampled(rows, min(steps, rows.shape[1]))
        if options.scale == "auto":
            return Shape(_levelled(rows), warp or WARP)
        rows = scaled(rows, options.scale)
        return Shape(rows, warp or WARP, float(np.median(rows.var(axis=1))))

    if warp is None and steps < values.shape[1]:
        some = scaled(values[:: len(values) // 50 + 1], "standard")
        warp = 0 if np.median(resampled(some, steps).var(axis=1)) < _LEAST_KEPT else None
    if warp is None and len(values) >= FEWEST_IN_CONTEXT:
        trial = values[np.random.default_rng(options.seed).permutation(len(values))[:_TRIAL_SERIES]]
        trial = resampled(trial, min(steps, _FEWEST_STEPS))
        warp = 0 if _clarity(straight(trial)) > max(_clarity(bent(trial)), _CLEAR) else WARP
    return straight(values) if warp == 0 else bent(values)


def _levelled(values: np.ndarray) -> np.ndarray:
    """Standardised, about the point halfway between the mean and the middle of the range.

    The mean moves with how long a series stays high, which is what warping should forgive. The
    middle of the range does not, but moves with one spike.
    """
    values = scaled(values, "standard")
    values -= (values.min(axis=1, keepdims=True) + values.max(axis=1, keepdims=True)) / 4
    return values


def _clarity(measure: Measure) -> float:
    rows = np.arange(len(measure))
    distances = in_context(measure.among(rows))
    return max(
        Tree(rows, rows, distances, joined(distances, "ward")).silhouettes(3).values(), default=0
    )
