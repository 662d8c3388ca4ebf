"""Series as they are drawn, in time or by frequency, and the axes that put them in a rectangle."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from stereoview.analysis.series.preparing import scaled
from stereoview.analysis.series.querying import Timebox, binned
from stereoview.analysis.series.spectra import spectra
from stereoview.data.quantity import number_text
from stereoview.data.series.collection import Collection
from stereoview.dates import period
from stereoview.errors import SettingError
from stereoview.scene.camera import Rect
from stereoview.scene.exploring import ExplorerSettings
from stereoview.scene.ticks import round_numbers, round_powers, time_ticks

BOXES = {"time": "timeboxes", "frequency": "frequency_boxes"}
_SAMPLED = 200_000  # values that decide the axis
_MANY_FREQUENCIES = 200


@dataclass(frozen=True)
class Axis:
    """From `low` to `high`, which are logarithms if `log`, and seconds since 1970 if `dated`."""

    low: float
    high: float
    log: bool = False
    dated: bool = False

    def height(self, values: Any) -> Any:
        return np.log10(np.maximum(values, np.float32(1e-30))) if self.log else values

    def share(self, values: Any) -> Any:
        return (self.height(np.asarray(values, float)) - self.low) / (self.high - self.low)

    def at(self, share: Any) -> Any:
        height = self.low + np.asarray(share) * (self.high - self.low)
        return 10**height if self.log else height

    def showing(self, low: float, high: float) -> "Axis":
        low, high = map(float, self.height(np.array([low, high], float)))
        spare = 0 if high > low else abs(low) * 1e-3 * (not self.dated) or 1
        return replace(self, low=low - spare, high=high + spare)

    def padded(self) -> "Axis":
        spare = 0.04 * (self.high - self.low)
        return replace(self, low=self.low - spare, high=self.high + spare)

    def text(self, value: float) -> str:
        """As a setting spells it: exact enough for this zoom."""
        if self.dated:
            return str(np.datetime64(round(value), "s"))
        span = abs(value) * min(self.high - self.low, 1) if self.log else self.high - self.low
        return f"{round(float(value), 4 - int(np.floor(np.log10(span)))):.15g}"

    def ticks(self, most: int) -> list[tuple[float, str]]:
        low, high = self.at([0, 1])
        if self.dated:
            dates: Any = time_ticks(np.array([low, high]).astype("M8[s]"), most)
            return [(float(date.astype("M8[s]").astype(float)), text) for date, text in dates]
        wide = self.log and high > 5 * low
        values = (round_powers if wide else round_numbers)(low, high, most).tolist()
        texts = [number_text(float(f"{value:.12g}")) for value in values]
        texts = texts if len(set(texts)) == len(texts) else [f"{v:.10g}" for v in values]
        return [*zip(values, texts, strict=True)]


def x_span(start: str, end: str, dated: bool) -> tuple[float, float]:
    """A date covers all its hours."""
    ends = (period(start)[0], period(end)[1]) if dated else (start, end)
    try:
        first, last = np.array(ends).astype(float).tolist()
    except ValueError:
        raise SettingError(
            f"{start},{end}: this axis has numbers, not dates. Give two numbers."
        ) from None
    if not first <= last:
        raise SettingError(f"{start},{end}: give the start first, and then the end.")
    return first, last


def boxes_of(texts: tuple[str, ...] | None, dated: bool) -> list[Timebox]:
    parts = [text.split(",") for text in texts or ()]
    return [Timebox(*x_span(a, b, dated), float(low), float(high)) for a, b, low, high in parts]


@dataclass(frozen=True)
class Axes:
    rect: Rect
    x: Axis
    y: Axis

    def across(self, x: Any) -> Any:
        return self.rect.x + self.rect.width * self.x.share(x)

    def down(self, values: Any) -> Any:
        """Far beyond the rectangle, only the side matters."""
        return self.rect.bottom - self.rect.height * np.clip(self.y.share(values), -50, 50)

    def shares(self, at: tuple[float, float]) -> tuple[float, float]:
        rect = self.rect
        return (at[0] - rect.x) / rect.width, (rect.bottom - at[1]) / rect.height

    def steps(self, x: np.ndarray) -> slice:
        """Those in view, and one more at each side."""
        first, last = np.searchsorted(x, self.x.at([0, 1]))
        return slice(max(first - 1, 0), last + 1)

    def thinned(
        self, x: np.ndarray, values: np.ndarray, pitch: float = 1
    ) -> tuple[np.ndarray, ...]:
        """The steps in view. Where they crowd, each `pitch` pixels keep their extremes."""
        steps = self.steps(x)
        size = int(len(x[steps]) * pitch / self.rect.width)
        return binned(
            x[steps], values[:, steps], size if size > 2 and not self.x.log else 1, "both"
        )


@dataclass(frozen=True, eq=False)
class Curves:
    domain: str
    steps: np.ndarray  # each one's number, frequency, or seconds since 1970
    values: np.ndarray
    dated: bool
    title: str
    y_scale: str

    @cached_property
    def envelope(self) -> np.ndarray:
        """The least and the greatest value at each step."""
        return np.array([end.reduce(self.values) for end in (np.fmin, np.fmax)])

    @cached_property
    def x(self) -> Axis:
        log = self.domain == "frequency" and len(self.steps) > _MANY_FREQUENCIES
        return Axis(0, 1, log, self.dated).showing(self.steps[0], self.steps[-1])

    @cached_property
    def _some(self) -> np.ndarray:
        picks = np.random.default_rng(0).integers(self.values.size, size=_SAMPLED)
        some = self.values.flat[picks if self.values.size > _SAMPLED else slice(None)]
        some = np.r_[some, self.envelope.max(initial=-np.inf, where=~np.isnan(self.envelope))]
        return some[np.isfinite(some)]

    @cached_property
    def whole_y(self) -> Axis:
        """Auto is logarithmic for skewed values, and for spectra of many frequencies."""
        if not (some := self._some).size:
            return Axis(0, 1)
        least, most = np.nanmin(self.envelope), np.nanmax(self.envelope)
        middle, tail = np.quantile(some, (0.5, 0.995))
        skewed = self.x.log if self.domain == "frequency" else 0 < 10 * middle < tail
        suits = bool(skewed and least >= 0 and (some > 0).mean() > 0.9)
        if log := self.y_scale == "log" or (self.y_scale == "auto" and suits):
            if most <= 0:
                raise SettingError("No value is above zero, so y_scale cannot be log. Use linear.")
            least = least if least > 0 else some[some > 0].min()
        return Axis(0, 1, log).showing(least, most).padded()

    @cached_property
    def y(self) -> Axis:
        """All the values, unless a few stray so far that the rest would be squeezed to a line."""
        whole = self.whole_y
        some = self._some[self._some > 0] if whole.log else self._some
        low, high = np.quantile(whole.height(some), (0.002, 0.998)) if some.size else (0, 0)
        spare = float(high - low) / 4
        if not 0 < 16 * spare < whole.high - whole.low:
            return whole
        return replace(whole, low=max(whole.low, low - spare), high=min(whole.high, high + spare))

    def axes(self, rect: Rect, settings: ExplorerSettings) -> Axes:
        x, y, own = self.x, self.y, settings.explorer
        if own.x_range:
            start, end = x_span(*own.x_range, self.dated)
            x = x.showing(self.steps[0] if x.log and start <= 0 else start, end)
        if own.y_range:
            low, high = own.y_range
            y = y.showing(min(y.at(0), high / 10) if y.log and low <= 0 else low, high)
        return Axes(rect, x, y)


def curves_of(series: Collection, domain: str, settings: ExplorerSettings) -> Curves:
    own, title = settings.explorer, " in ".join(filter(None, (series.quantity, series.units)))
    if domain == "frequency":
        title = f"magnitude against cycles a {'day' if series.is_dated else 'step'}"
        series = spectra(series, window=settings.likeness.spectrum_window)
    values = series.values
    if domain == "time" and own.standardise:
        values, title = scaled(values, "standard"), "standard deviations"
    steps = (series.x.astype("M8[s]") if series.is_dated else series.x).astype(float)
    steps, values = binned(steps, values, own.bins, own.binning)
    return Curves(domain, steps, values, series.is_dated, title, own.y_scale)
