"""Turn slices of a field into the cells that a sheet is painted from."""

import numpy as np

_LEAST_MARGIN = 0.3  # keeps a lone cell visible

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
    weight = 4**inside.ndim
    least = np.int8(np.ceil(_LEAST_MARGIN * weight))
    margins = np.maximum(_blurred(sign) * sign, least) * sign
    return np.multiply(margins, np.float32(1 / weight), dtype=np.float32, order="C")


def cells_of(shade: np.ndarray, margin: np.ndarray) -> np.ndarray:
    """Stack the planes of a `Paint`. NaN in `shade` marks the unobserved cells.

    Those take their neighbours' mean, so that blending towards them invents no gradient.
    """
    seen = ~np.isnan(shade)
    planes = [shade, margin]
    if not seen.all():
        weights = _blurred(seen.astype(np.float32))
        for index, plane in enumerate(planes):
            sums = _blurred(np.where(seen, plane, 0))
            means = np.divide(sums, weights, np.full_like(sums, -1), where=weights > 0)
            planes[index] = np.where(np.isnan(plane), means, plane)
    return np.stack([*planes, margins_of(seen)], axis=-1, dtype=np.float32)
