"""Made-up families of series. Each maker gives (series, the class of each)."""

import numpy as np
from scipy import ndimage, signal


def _start(classes, each, steps, seed):
    kind = np.repeat(np.arange(classes), each)
    random = np.random.default_rng(seed)

    def between(low, high):
        return random.uniform(low, high, (len(kind), 1))

    return kind, np.arange(steps), random, between


def control_charts(each=100, steps=60, seed=0):
    """Level, cyclic, rising, falling, and shifted up or down."""
    kind, t, random, between = _start(6, each, steps, seed)
    t = t * 60 / steps
    cycle = between(10, 15) * np.sin(2 * np.pi * t / between(10, 15))
    slope, shift = between(0.2, 0.5) * t, between(7.5, 20) * (t >= between(20, 40))
    course = np.choose(kind[:, None], [0, cycle, slope, -slope, shift, -shift])
    return 30 + course + random.uniform(-6, 6, course.shape), kind


def cylinder_bell_funnel(each=100, steps=128, seed=0):
    kind, t, random, between = _start(3, each, steps, seed)
    along = (t / steps - between(1 / 8, 1 / 4)) / between(1 / 4, 3 / 4)
    course = np.choose(kind[:, None], [1, along, 1 - along]) * ((along >= 0) & (along <= 1))
    return random.normal(6, 1, (len(kind), 1)) * course + random.normal(size=course.shape), kind


def two_steps(each=75, steps=128, seed=0):
    """An upward or downward step in each half, anywhere in it."""
    kind, t, random, between = _start(4, each, steps, seed)
    series = random.normal(size=(len(kind), steps))
    for half, sign in enumerate((kind % 2, kind // 2)):
        along = (t / steps - half / 2 - between(0.02, 0.23)) / between(1 / 8, 1 / 4)
        step = 5 * np.sign(along - 0.5) * (2 * sign[:, None] - 1)
        series = np.where((along >= 0) & (along < 1), step, series)
    return series, kind


def warped_patterns(each=50, steps=100, seed=0):
    """Six random curves, each played at a wandering speed."""
    kind, t, random, between = _start(6, each, steps, seed)
    patterns = ndimage.gaussian_filter1d(random.normal(size=(6, steps)), steps / 30)
    patterns /= patterns.std(axis=1, keepdims=True)
    speed = ndimage.gaussian_filter1d(random.normal(size=(len(kind), steps)), steps / 12)
    clock = np.exp(0.4 * speed / speed.std()).cumsum(axis=1)
    clock *= (steps - 1) / clock[:, -1:]
    course = [np.interp(at, t, patterns[k]) for at, k in zip(clock, kind, strict=True)]
    return between(1, 3) * (course + random.normal(0, 0.4, clock.shape)) + between(0, 9), kind


def seasons(each=75, steps=120, seed=0, cloud=0.4):
    """Months of four regions that bloom three months apart, under cloud that comes in spells."""
    kind, t, random, between = _start(4, each, steps, seed)
    course = np.cos(2 * np.pi * (t - 3 * kind[:, None] - between(-0.5, 0.5)) / 12)
    series = between(0.5, 2) * (course + random.normal(0, 0.6, course.shape)) + between(0, 9)
    weather = ndimage.gaussian_filter1d(random.normal(size=course.shape), 2)
    return np.where(weather < np.quantile(weather, cloud), np.nan, series), kind


def timed_peaks(each=60, steps=100, seed=0):
    """One shape at five times, which too free a warp would confuse."""
    kind, t, random, between = _start(5, each, steps, seed)
    away = t / steps - 0.2 - 0.15 * kind[:, None] - between(-0.025, 0.025)
    return np.exp(-((away / 0.06) ** 2)) + random.normal(0, 0.15, away.shape), kind


def waves(each=75, steps=128, seed=0):
    """Two frequencies of sine, a square wave and a sawtooth, at any phase."""
    kind, t, random, between = _start(4, each, steps, seed)
    angle = 2 * np.pi * (4 * t / steps * between(0.95, 1.05) + between(0, 1))
    shapes = np.sin(angle), np.sin(2 * angle), signal.square(angle), signal.sawtooth(angle)
    return np.choose(kind[:, None], shapes) + random.normal(0, 0.2, angle.shape), kind


def drifts(each=50, steps=80, seed=0):
    """Six random walks, each under heavy noise."""
    kind, _, random, _ = _start(6, each, steps, seed)
    walks = random.normal(size=(6, steps)).cumsum(axis=1)
    return walks[kind] + random.normal(0, 4, (len(kind), steps)), kind


FAMILIES = (
    control_charts,
    cylinder_bell_funnel,
    two_steps,
    warped_patterns,
    seasons,
    timed_peaks,
    waves,
    drifts,
)
