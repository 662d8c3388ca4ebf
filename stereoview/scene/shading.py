"""How solids are lit and coloured, as tables that OpenGL and the rasteriser both look into."""

from functools import cache

import numpy as np

from stereoview.scene import colours
from stereoview.scene.drawables import Colour
from stereoview.scene.easing import smooth_step

NORMAL_STEPS = 256
SHARED_STEPS, MISSING_STEPS, STRIPE_STEPS = 32, 8, 16
STRIPES = (34, 34, 52)  # on a surface that borders missing cells, per unit along x, y and z
FACE_STRIPES = 70  # and on a face, along both its directions
HATCH_WIDTH = 0.22  # of the way from one of those to the next

# As the camera sees them: the key light, the fill, and the normal that mirrors the key.
_KEY, _FILL, _SHINE = np.array([[-0.36, 0.5, 0.79], [0.8, -0.15, 0.58], [-0.19, 0.265, 0.945]])


@cache
def light_table() -> np.ndarray:
    """By a normal's y and x, as the camera sees it: the share of each colour, and white to add."""
    y, x = (np.indices((NORMAL_STEPS, NORMAL_STEPS)) - (NORMAL_STEPS - 1) / 2) / 127
    normals = np.dstack([x, y, np.sqrt(np.maximum(1 - x * x - y * y, 0))])
    normals /= np.linalg.norm(normals, axis=2, keepdims=True)
    key, fill, shine = (np.maximum(normals @ way, 0)[..., None] for way in (_KEY, _FILL, _SHINE))
    light = np.array([0.06, 0.07, 0.1]) + fill * (0.13, 0.15, 0.2)
    light += key * (0.35 + 0.65 * key) * (0.92, 0.9, 0.85)
    white = 0.2 * shine**32
    # The root stands in for the sRGB curve.
    return np.floor(255 * np.dstack([np.sqrt(light).clip(0, 1) * (1 - white), white])).astype("u1")


@cache
def colour_table(colour: Colour, shared_colour: Colour, marks: bool) -> np.ndarray:
    """Premultiplied colours, with a row for each share and columns by missingness and stripe."""
    shared = np.linspace(0, 1, SHARED_STEPS)[:, None, None, None]
    missing = np.linspace(0, 1, MISSING_STEPS)[:, None, None] * marks
    across = (np.arange(STRIPE_STEPS)[:, None] + 0.5) / STRIPE_STEPS
    marked, stripe = _eased(missing, 0.35, 0.65), _eased(np.abs(across - 0.5), 0.2, 0.32)
    base = colour + _eased(shared, 0.1, 0.95) * np.subtract(shared_colour, colour)
    rgb = base[..., :3] + marked * (0.45 + 0.35 * stripe) * (colours.MARKED[:3] - base[..., :3])
    rgb = rgb * (1 - 0.2 * marked * stripe)
    return _premultiplied(rgb, base[..., 3:]).reshape(SHARED_STEPS, -1, 4)


def face_table(palette: np.ndarray, normal: np.ndarray) -> np.ndarray:
    """Premultiplied colours by the value, for a face whose outward normal the camera sees so.

    The two rows of `palette`, for where the other side lacks and has the event, come first. The
    next two are for where that side is missing: between the stripes, and on them.
    """
    grounds = np.array([colours.UNOBSERVED, colours.HATCH])[:, None]
    dimmed = grounds + colours.DIMMED * (palette[0] - grounds.astype(float))
    rgb = np.concatenate([palette, dimmed])[..., :3] * (0.72 + 0.28 * max(_KEY @ normal, 0))
    return _premultiplied(rgb, palette[[0, 1, 0, 0], :, 3:])


def _eased(values: np.ndarray, low: float, high: float) -> np.ndarray:
    return smooth_step(np.clip((values - low) / (high - low), 0, 1))


def _premultiplied(rgb: np.ndarray, alpha: np.ndarray) -> np.ndarray:
    alpha = np.broadcast_to(alpha, (*rgb.shape[:-1], 1))
    return np.rint(np.concatenate([rgb * alpha / 255, alpha], axis=-1)).astype(np.uint8)
