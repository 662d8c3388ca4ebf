"""Made-up groups of images and volumes, with a known region in which they differ."""

import numpy as np
from scipy import ndimage, signal

SHAPES = ("ball", "box", "rod", "shell", "pair")
NOISES = ("white", "smooth", "offsets", "uneven", "skewed", "binary", "gaps")


def region(random, shape, kind, size):
    """A mask whose radius is about `size` times the shortest side, anywhere that it fits."""
    radius = size * min(shape)

    def offsets():
        centre = [random.uniform(radius, side - 1 - radius) for side in shape]
        return np.stack(np.indices(shape), axis=-1) - centre

    if kind == "pair":
        return np.any([np.linalg.norm(offsets(), axis=-1) < 0.8 * radius for _ in "ab"], axis=0)
    at = offsets()
    if kind == "box":
        return np.abs(at).max(axis=-1) < 0.85 * radius
    if kind == "rod":
        turn, _ = np.linalg.qr(random.normal(size=(len(shape),) * 2))
        return np.linalg.norm(at @ turn / [2.2, 0.5, 0.5][: len(shape)], axis=-1) < radius
    distance = np.linalg.norm(at, axis=-1) / radius
    return (distance < 1.3) & (distance > 0.8) if kind == "shell" else distance < 1


def groups(random, mask, noise="white", effect=1.0, cases=20):
    """Two stacks. The first is higher in the mask, by `effect` standard deviations of a cell."""
    values = random.standard_normal((2 * cases, *mask.shape), np.float32)
    each = (2 * cases,) + (1,) * mask.ndim
    slope = np.linspace(0, 1, mask.shape[-1], dtype=np.float32)
    if noise == "smooth":
        values = ndimage.gaussian_filter(values, (0,) + (1.5,) * mask.ndim, mode="wrap")
        values /= values.std()
    if noise == "offsets":
        values += random.normal(0, 0.4, each)
    values[:cases] += effect * mask
    if noise == "uneven":
        values *= 0.2 + 3 * slope
    if noise == "skewed":
        values = np.exp(values)
    if noise == "binary":
        values = values > 1
    if noise == "gaps":
        clouds = ndimage.uniform_filter(random.random(values.shape), (1,) + (5,) * mask.ndim)
        values = np.where(clouds < np.quantile(clouds, 0.3), np.nan, values + 50 * slope)
    return values[:cases], values[cases:]


def frames(random, count, shape, kept, blur=1.5):
    """Smooth noise of unit variance, of which each frame keeps that share of the last."""
    shocks = random.standard_normal((count, *shape))
    shocks = ndimage.gaussian_filter(shocks, (0, blur, blur), mode="wrap")
    shocks[1:] *= np.sqrt(1 - kept**2)
    values = signal.lfilter([1], [1, -kept], shocks, axis=0)
    return values / values.std()


def dice(found, planted):
    return 2 * (found & planted).sum() / (found.sum() + planted.sum())
