"""Round places to label along an axis."""

import numpy as np
import pandas as pd

from stereoview.dates import is_dated
from stereoview.scene.easing import shortest_turn

# The pandas frequency, its length in seconds, and the label's format.
_DAY = 86400
_TIME_STEPS = (
    *((f"{n}s", n, "%H:%M:%S") for n in (1, 5, 15, 30)),
    *((f"{n}min", n * 60, "%H:%M") for n in (1, 5, 15, 30)),
    *((f"{n}h", n * 3600, "%H:%M") for n in (1, 3, 6, 12)),
    *((f"{n}D", n * _DAY, "%d %b") for n in (1, 2, 7, 14)),
    ("MS", 31 * _DAY, "%b %Y"),
    ("QS", 92 * _DAY, "%b %Y"),
    ("2QS", 183 * _DAY, "%b %Y"),
)


def round_numbers(low: float, high: float, most: int, whole: bool = False) -> np.ndarray:
    """At most about `most` multiples of 1, 2 or 5 times a power of ten.

    Examples
    --------
    >>> round_numbers(-0.3, 1.7, 5).tolist()
    [0.0, 0.5, 1.0, 1.5]
    """
    if not high > low:
        return np.array([low])
    least = max((high - low) / max(most, 1), float(whole))
    power = 10 ** np.floor(np.log10(least))
    step = next(power * factor for factor in (1, 2, 5, 10) if power * factor >= least * 0.999)
    return np.arange(np.ceil(low / step - 1e-9), np.floor(high / step + 1e-9) + 1) * step + 0.0


def round_powers(low: float, high: float, most: int) -> np.ndarray:
    """Round numbers for a logarithmic axis.

    Examples
    --------
    >>> round_powers(0.5, 200, 6).tolist()
    [1.0, 3.0, 10.0, 30.0, 100.0]
    """
    powers = 10.0 ** np.arange(np.floor(np.log10(low)), np.log10(high) + 1)
    for factors in ((1, 2, 5), (1, 3), (1,)):
        values = np.outer(powers, factors).ravel()
        values = values[(values >= low) & (values <= high)]
        if len(values) <= most:
            break
    return values[:: len(values) // (most + 1) + 1]


def degree_ticks(low: float, high: float, most: int, signs: str) -> list[tuple[float, str]]:
    """`signs` is "EW" or "NS"."""
    ticks = []
    for degrees in round_numbers(low, high, most).tolist():
        turned = round(shortest_turn(degrees), 8)
        sign = "" if abs(turned) in (0, 180) else signs[turned < 0]
        ticks.append((degrees, f"{abs(turned):g}°{sign}"))
    return ticks


def place_text(lon: float, lat: float) -> str:
    lon = shortest_turn(lon)
    return f"{abs(lon):.2f}°{'EW'[int(lon < 0)]} {abs(lat):.2f}°{'NS'[int(lat < 0)]}"


def index_ticks(low: float, high: float, most: int, whole: bool = True) -> list[tuple[float, str]]:
    return [(index, f"{index:g}") for index in round_numbers(low, high, most, whole).tolist()]


def time_ticks(times: np.ndarray, most: int) -> list[tuple[object, str]]:
    if not is_dated(times):
        return [*index_ticks(times[0], times[-1], most, whole=times.dtype.kind != "f")]
    first, last = pd.Timestamp(times[0]), pd.Timestamp(times[-1])
    if first == last:
        return [(times[0], f"{first.day} {first:%b %Y}")]
    least = (times[-1] - times[0]) / np.timedelta64(1, "s") / max(most, 1)
    for frequency, seconds, form in _TIME_STEPS:
        if seconds >= least:
            origin = first.normalize().replace(month=1, day=1) if seconds > 30 * _DAY else first
            origin = origin.floor("D" if seconds >= _DAY else frequency)
            stamps = pd.date_range(origin, last, freq=frequency, unit="s")
            return [
                (stamp.to_datetime64(), _label(stamp, form)) for stamp in stamps if stamp >= first
            ]
    years = round_numbers(first.year + (first.day_of_year > 1), last.year, most, whole=True)
    return [(np.datetime64(f"{year:04.0f}", "s"), f"{year:.0f}") for year in years]


def _label(stamp: pd.Timestamp, form: str) -> str:
    form = "%d %b" if form.startswith("%H") and stamp == stamp.normalize() else form
    return stamp.strftime(form).removeprefix("0" if form.startswith("%d") else "")
