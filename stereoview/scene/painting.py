"""Turn slices of a field into the cells that a sheet is painted from."""

import numpy as np

# Stands for a field that is observed everywhere, and holds no event.
NOTHING = np.array([[[0, -1, 1]]], np.float32)


def _blurred(values: np.ndarray) -> np.ndarray:
    """A 1-2-1 blur along every axis, with edges repeated. It gains a factor of 4 an axis."""
    for axis in range(values.ndim):
        along = np.moveaxis(values, axis, 0)
        blurred = along + along
        blurred[1:] += along[:-1]
        blurred[:-1] += along[1:]
        blurred[0] += along[0]
        blurred[-1] += along[-1]
        values = np.moveaxis(blurred, 0, axis)
    return values


def margins_of(inside: np.ndarray) -> np.ndarray:
    """A smooth field that is positive in exactly the marked cells, whose zero is their outline.

    The outline depends on the marks alone, so two fields with the same event draw the same shape.
    """
    sign = inside.astype(np.int8) * np.int8(2) - np.int8(1)
    weight, blurred = 4**inside.ndim, _blurred(sign)
    if inside.ndim == 2:
        # More marks never give a smaller outline, so an event stays inside the observed area.
        margins = np.maximum(blurred * sign, np.int8(0.32 * weight)) * sign
    else:
        # Light shows every terrace, so this follows the blur further. Lone cells keep their size.
        margins = np.maximum(np.abs(blurred), np.int8(0.1 * weight)) * sign
    return np.multiply(margins, np.float32(1 / weight), dtype=np.float32, order="C")


def cells_of(shade: np.ndarray, margin: np.ndarray) -> np.ndarray:
    """Stack the planes of a `Paint`. NaN in `shade` marks the unobserved cells."""
    seen = ~np.isnan(shade)
    observed = np.ones_like(shade) if seen.all() else margins_of(seen)
    return np.stack([*without_gaps(seen, shade, margin), observed], axis=-1, dtype=np.float32)


def without_gaps(seen: np.ndarray, *planes: np.ndarray) -> list[np.ndarray]:
    """Gaps take their neighbours' mean, so that blending towards them invents no gradient."""
    if seen.all():
        return list(planes)
    weights, filled = _blurred(seen.astype(np.float32)), []
    for plane in planes:
        sums = _blurred(np.where(seen, plane, 0))
        means = np.divide(sums, weights, np.full_like(sums, -1), where=weights > 0)
        filled.append(np.where(np.isnan(plane), means, plane))
    return filled
