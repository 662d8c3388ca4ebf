"""The product's colours, and the palettes made from them."""

from functools import cache

import numpy as np

from stereoview.scene.drawables import Colour

BLACK: Colour = (0, 0, 0, 255)
CLEAR: Colour = (0, 0, 0, 0)
BACKGROUND: Colour = (11, 14, 21, 255)
PANEL: Colour = (17, 22, 32, 250)
INK: Colour = (240, 242, 246, 255)
SOFT_INK: Colour = (168, 176, 190, 255)
RULE: Colour = (104, 113, 130, 255)
COAST: Colour = (186, 192, 198, 235)
COAST_SHADOW: Colour = (16, 18, 22, 150)  # keeps the coast visible over a bright event
LAND: Colour = (74, 74, 70, 255)
UNOBSERVED: Colour = (26, 28, 33, 255)
HATCH: Colour = (58, 61, 69, 255)
MARKED: Colour = (128, 132, 142, 255)  # a surface that borders missing cells
WATER: Colour = (20, 46, 84, 255)
UNLIKELY: Colour = (226, 228, 232, 255)
FADED: Colour = (48, 74, 108, 255)  # a prediction far from any sample

# Orange and blue stay apart in every kind of colour blindness, and their light adds up to white.
EVENT: Colour = (255, 176, 59, 255)
MISS: Colour = (245, 146, 24, 255)
FALSE_ALARM: Colour = (74, 168, 255, 255)
HIT: Colour = (252, 248, 236, 255)
GHOST: Colour = (52, 150, 255, 125)  # the simulation's translucent surface
SAMPLE_NONE: Colour = (150, 158, 172, 255)
SAMPLE_LOW: Colour = (255, 255, 255, 255)
SAMPLE_HIGH: Colour = (255, 58, 110, 255)
# Tracked objects, in colours that neither the agreement nor viridis uses.
OBJECTS: tuple[Colour, ...] = (
    (255, 92, 208, 255),
    (96, 255, 214, 255),
    (255, 96, 84, 255),
    (190, 150, 255, 255),
    (196, 255, 92, 255),
)
# The first six stay apart in colour blindness, and none is like land or missing data.
CLUSTERS: tuple[Colour, ...] = (
    (48, 118, 214, 255),
    (255, 168, 40, 255),
    (140, 224, 238, 255),
    (214, 60, 96, 255),
    (250, 240, 140, 255),
    (24, 158, 118, 255),
    (196, 150, 255, 255),
    (255, 170, 190, 255),
    (150, 206, 60, 255),
    (176, 104, 44, 255),
    (132, 72, 196, 255),
    (236, 238, 242, 255),
)
DIMMED = 0.42  # how much of an event shows where the other side is missing

_STEPS = np.linspace(0, 1, 256)


@cache
def _through(*stops: Colour) -> np.ndarray:
    """A ramp through some colours, or viridis if none is given."""
    # It loads OpenGL's library, whose absence must first be reported with its cure.
    from vispy.color import Colormap, get_colormap

    colormap = Colormap(np.array(stops) / 255) if stops else get_colormap("viridis")
    return np.rint(255 * colormap[_STEPS].rgba).astype(np.uint8)


@cache
def flat_palette(neither: Colour, first: Colour, second: Colour, both: Colour) -> np.ndarray:
    return np.array([[neither], [first], [second], [both]], np.uint8)


@cache
def value_palette(glasses: str | None, diverging: bool = False) -> np.ndarray:
    """Viridis. Anaglyph spends hue on telling the eyes apart, so it gets value as lightness."""
    if glasses is None and diverging:
        ramp = _through(
            (120, 190, 255, 255),
            (36, 92, 170, 255),
            (38, 44, 58, 255),
            (186, 84, 30, 255),
            (255, 200, 90, 255),
        )
    elif glasses is None:
        ramp = _through()
    elif glasses == "red-cyan":
        ramp = _through((8, 34, 82, 255), (125, 124, 120, 255), (252, 232, 84, 255))
    else:
        ramp = _through((36, 36, 36, 255), (250, 250, 250, 255))
    return np.stack([ramp] * 4)


@cache
def grey_palette() -> np.ndarray:
    """Darker is likelier, as in Cai et al. (2007). The second event fades it into the sea."""
    grey, faded = _through(UNLIKELY, (8, 8, 10, 255)), _through(FADED, WATER)
    return np.stack([grey, grey, faded, faded])


def agreement_palette(level: float, plain: bool) -> np.ndarray:
    """A colour each for miss, false alarm and hit, shaded by the observed value.

    Parameters
    ----------
    level : float
        The level's position on the colour scale.
    plain : bool
        Flat colours, on black.
    """
    if plain:
        return flat_palette(BLACK, MISS, FALSE_ALARM, HIT)
    below = np.interp(_STEPS, (min(level - 0.01, 0), level), (0, 255)).astype(int)
    above = np.interp(_STEPS, (level, max(level + 0.01, 1)), (0, 255)).astype(int)
    return np.stack(
        [
            _through((13, 27, 58, 255), WATER, (28, 76, 104, 255))[below],
            _through((204, 106, 10, 255), (255, 166, 40, 255))[above],
            _through(FALSE_ALARM, FALSE_ALARM),
            _through((198, 191, 174, 255), (255, 254, 248, 255))[above],
        ]
    )
