"""The test pictures of calibration, each drawn for one eye."""

import numpy as np

from stereoview.app.page import Page, outline_of
from stereoview.scene import colours
from stereoview.scene.camera import Rect
from stereoview.scene.drawables import Colour, Drawable, Patch

WHITE: Colour = (255, 255, 255, 255)
# With the glasses off, these add up to white where the projectors agree.
_GRID_COLOURS: tuple[Colour, Colour] = (255, 60, 255, 255), (0, 255, 0, 255)


def letter(eye: int, page: Page) -> list[Drawable]:
    x = page.width * (0.32, 0.68)[eye]
    return [
        page.text("LR"[eye], x, 0.36 * page.height, 380, WHITE, "mm", True),
        page.text(("Left eye", "Right eye")[eye], x, 0.62 * page.height, 56, WHITE, "mm"),
    ]


def grid(eye: int, page: Page, corner: int | None = None) -> list[Drawable]:
    """One-pixel lines, with a ring on the corner being moved."""
    xs, ys = (
        np.rint(np.linspace(0, side - 1, count)) + 0.5
        for side, count in ((page.width, 17), (page.height, 10))
    )
    segments = [((x, 0), (x, page.height)) for x in xs] + [((0, y), (page.width, y)) for y in ys]
    drawables: list[Drawable] = [page.lines(segments, _GRID_COLOURS[eye], 0)]
    if corner is not None:
        middle = np.array([(0, 0), (1, 0), (1, 1), (0, 1)][corner]) * (page.width, page.height)
        turns = np.linspace(0, 2 * np.pi, 65)
        ring = middle + 110 * page.unit * np.column_stack([np.cos(turns), np.sin(turns)])
        drawables.append(page.lines(np.stack([ring[:-1], ring[1:]], axis=1), _GRID_COLOURS[eye], 8))
    return drawables


def whites(eye: int, page: Page) -> list[Drawable]:
    """Bars that take turns between the eyes, so that any difference shows as stripes."""
    edges = np.linspace(0.1 * page.width, 0.9 * page.width, 9).round()
    top, height = 0.1 * page.height, 0.55 * page.height
    return [
        Patch(Rect(edges[i], top, edges[i + 1] - edges[i], height), WHITE) for i in range(eye, 8, 2)
    ]


def leak_patches(page: Page) -> tuple[Rect, Rect]:
    side, top = round(0.42 * min(page.height, page.width)), round(0.16 * page.height)
    return Rect(page.width // 2 - side, top, side, side), Rect(page.width // 2, top, side, side)


def leak(eye: int, page: Page, open_eye: int, channel: int, grey: int) -> list[Drawable]:
    """The shut eye gets a full patch. Beside its ghost, the open eye gets a dim one to match."""
    red, green, blue = (np.eye(3, dtype=int)[channel] * (grey if eye == open_eye else 255)).tolist()
    return [Patch(leak_patches(page)[eye == open_eye], (red, green, blue, 255))]


def ghosts(eye: int, page: Page) -> list[Drawable]:
    """Each eye's bright letter, in a box of its own."""
    box = leak_patches(page)[eye]
    frames = [page.lines(outline_of(rect), colours.RULE) for rect in leak_patches(page)]
    return [
        *frames,
        page.text("LR"[eye], box.x + box.width / 2, box.y + box.height / 2, 340, WHITE, "mm", True),
    ]
