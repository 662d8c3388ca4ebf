"""Give a model a frame for each of the observations': the same moment, or the same period."""

from dataclasses import dataclass, replace

import numpy as np
import xarray as xr

from stereoview.data.lazy import Frames
from stereoview.data.quantity import is_probability
from stereoview.data.spans import is_total, mean_of, middles_of, span_days, spans_of, totals_over
from stereoview.dates import DAY, duration_text, is_dated, span_text, typical_step
from stereoview.errors import DataError

_LONGEST_GAP = 2.5  # usual steps; a longer one is a break in the record


@dataclass(frozen=True, eq=False)
class FrameMatching:
    """Each frame is the model's `first`, or none where that is -1.

    With `stop`, it is the mean of those up to there; with `share`, it is blended with the next.
    """

    how: str
    first: np.ndarray
    stop: np.ndarray | None = None
    share: np.ndarray | None = None
    factor: float = 1
    is_same: bool = False

    def read(self, source: np.ndarray | Frames, frames: np.ndarray) -> np.ndarray:
        values = np.full((len(frames), *source.shape[1:]), np.nan, np.float32)
        for value, frame in zip(values, frames, strict=True):
            if (first := self.first[frame]) < 0:
                continue
            if self.stop is not None:
                value[:] = mean_of(*totals_over(source, np.arange(first, self.stop[frame])))
            elif self.share is not None and (share := np.float32(self.share[frame])):
                value[:] = source[first] + share * (source[first + 1] - source[first])
            else:
                value[:] = source[first]
        return values


def frame_matching(model: xr.DataArray, truth: xr.DataArray) -> FrameMatching:
    own, wanted = model.time.values, truth.time.values
    if is_dated(own) and is_dated(wanted):
        found = _by_date(model, truth)
    elif len(own) == len(wanted):
        found = FrameMatching("in order, for want of dates", np.arange(len(own)))
    else:
        raise DataError(
            f"The simulation has {len(own)} frames and the observations have {len(wanted)}, "
            "with no dates to match them by. Give the same number of frames."
        )
    covered = np.count_nonzero(found.first >= 0)
    if not covered:
        raise DataError(
            f"The simulation ({span_text(own)}) has no frame at the time of an observation "
            f"({span_text(wanted)}). Give a run over the same dates."
        )
    how, factor = f"{found.how}; it covers {covered:,} of {len(wanted):,} frames", 1.0
    known = all(len(field) > 1 or "period_days" in field.attrs for field in (model, truth))
    if is_total(model) and is_total(truth) and is_dated(own) and is_dated(wanted) and known:
        factor = float(span_days(truth) / span_days(model))
        factor = 1 if 0.9 < factor < 1.1 else factor
        how += f"; amounts are scaled by {factor:.4g} to the observed step" * (factor != 1)
    is_plain = found.stop is None and found.share is None
    is_same = is_plain and np.array_equal(found.first, np.arange(len(own)))
    return replace(found, how=how, factor=float(factor), is_same=is_same)


def _by_date(model: xr.DataArray, truth: xr.DataArray) -> FrameMatching:
    own, wanted = model.time.values, truth.time.values
    step, own_spans, spans = typical_step(own), spans_of(model), spans_of(truth)
    blends = not is_probability(model)  # a probability is of one frame, at one lead
    if blends and spans and len(own) > 1 and 1.5 * step <= np.median(spans[1] - spans[0]):
        first, stop = (np.searchsorted(middles_of(model), edge) for edge in spans)
        enough = 2 * (stop - first) * step >= spans[1] - spans[0]
        period = duration_text(np.median(spans[1] - spans[0]))
        how = f"its frames, every {duration_text(step)}, are averaged over each observed {period}"
        return FrameMatching(
            how.replace("observed 1 ", "observed "), np.where(enough, first, -1), stop
        )

    before = (np.searchsorted(own, wanted, "right") - 1).clip(0)
    exact, within = own[before] == wanted, (wanted >= own[0]) & (wanted <= own[-1])
    if exact.any() and exact[within].all():
        return FrameMatching("at the same times", np.where(exact, before, -1))
    if step == typical_step(wanted) == DAY and not (own_spans and "stamped" in model.attrs):
        days = own.astype("datetime64[D]")  # stamped at midnight or at noon, as each producer likes
        own_spans, spans = (days, days + DAY), None
    if own_spans:
        moments = middles_of(truth) if spans else wanted
        holder = np.searchsorted(own_spans[1], moments, "right").clip(max=len(own) - 1)
        inside = (own_spans[0][holder] <= moments) & (moments < own_spans[1][holder])
        period = duration_text(np.median(own_spans[1] - own_spans[0]).astype("timedelta64[s]"))
        return FrameMatching(f"by {period.removeprefix('1 ')}", np.where(inside, holder, -1))

    after = np.minimum(before + 1, len(own) - 1)
    nearest = np.where(np.abs(own[after] - wanted) < np.abs(own[before] - wanted), after, before)
    is_near = 2 * np.abs(own[nearest] - wanted) < min(step, typical_step(wanted))
    if spans and len(own) == 1:
        is_near |= (spans[0] <= own[0]) & (own[0] < spans[1])
    gaps = own[after] - own[before]
    between = blends & within & ~exact & (gaps <= _LONGEST_GAP * step)
    first = np.where(between, before, np.where(is_near, nearest, -1))
    if not between.any():
        return FrameMatching("by the nearest time", first)
    share = np.where(between, (wanted - own[before]) / np.where(between, gaps, step), 0)
    return FrameMatching(
        f"interpolated between frames {duration_text(step)} apart", first, None, share
    )
