"""The query panel: every series that passes, over the envelope of them all."""

import numpy as np

from stereoview.app.exhibits.base import Pixel
from stereoview.app.exhibits.explorer.curves import Axes, Curves
from stereoview.app.exhibits.explorer.entries import PLAIN, Entries
from stereoview.app.exhibits.explorer.selection import Selection
from stereoview.app.page import Page
from stereoview.app.plot import joined
from stereoview.scene import colours
from stereoview.scene.density import Density, Ground
from stereoview.scene.drawables import Colour, Dots, Drawable, Patch

GROUND: Colour = (17, 22, 32, 255)
ENVELOPE: Colour = (38, 46, 63, 255)
_GRID = (*colours.RULE[:3], 60)
_MOST_SEGMENTS = 4000  # more are quicker as an image
_CROWD = 5000  # more series than this are drawn in columns two pixels wide
_MOST_MEANS = 40


def line(
    axes: Axes, x: np.ndarray, values: np.ndarray, ink: Colour, width: float, page: Page
) -> list[Drawable]:
    """Rows of values as lines. A point with a gap at each side is a dot."""
    steps = len(x)
    x, values = axes.thinned(x, np.atleast_2d(values), 3)
    width = min(width, 1.5) if steps > len(x) > axes.rect.width / 2 else width
    points = np.stack(np.broadcast_arrays(axes.across(x), axes.down(values)), axis=2)
    points = np.pad(points, ((0, 0), (1, 1), (0, 0)), constant_values=np.nan).reshape(-1, 2)
    known = np.isfinite(points[:, 1])
    alone = points[1:-1][known[1:-1] & ~known[:-2] & ~known[2:]]
    return [page.lines(joined(points), ink, width), Dots(alone, ink, 2 * width * page.unit)]


def edged(
    axes: Axes, x: np.ndarray, values: np.ndarray, ink: Colour, page: Page, edge: Colour = GROUND
) -> list[Drawable]:
    """A line that shows over any number of others."""
    return line(axes, x, values, edge, 7, page)[:1] + line(axes, x, values, ink, 3.5, page)


def _towards_the_ground(ink: Colour) -> Colour:
    red, green, blue = (
        (own + 2 * other) // 3 for own, other in zip(ink[:3], ENVELOPE, strict=False)
    )
    return red, green, blue, 255


def overlay(entries: Entries, axes: Axes, page: Page) -> list[Drawable]:
    """To be clipped to the axes' rectangle."""
    selection, memo = entries.selection, entries.selection.level.memo
    curves, has_means = selection.curves, entries.means is not None
    inputs = curves, selection.clusters, selection.listed.tobytes(), axes, has_means
    drawables = [*memo.get("crowd", inputs, lambda: _crowd(selection, axes, has_means, page))]
    if entries.means is not None:
        for entry, mean in enumerate(entries.means[:_MOST_MEANS]):
            drawables += edged(axes, curves.steps, mean, entries.ink(entry), page)
    elif selection.like is not None:
        drawables += edged(axes, curves.steps, entries.values(0), entries.ink(0), page, colours.INK)
    if len(entries):
        ink, edge = (
            (entries.ink(entries.current), colours.INK) if has_means else (colours.INK, GROUND)
        )
        drawables += edged(axes, curves.steps, entries.values(entries.current), ink, page, edge)
    return drawables


def _in_view(curves: Curves, axes: Axes) -> tuple[np.ndarray, ...]:
    """Each step's share of the way across, the lines' heights, and the envelope's two sides."""
    x, values = axes.thinned(curves.steps, curves.values, 2)
    # Steps that share an x, as a bin's least and greatest value do, share an envelope too.
    _, starts, repeats = np.unique(x, return_index=True, return_counts=True)
    sides = [end.reduceat(end.reduce(values), starts).repeat(repeats) for end in (np.fmax, np.fmin)]
    return axes.x.share(x), np.ascontiguousarray(axes.y.height(values).T, np.float32), *sides


def _crowd(selection: Selection, axes: Axes, faint: bool, page: Page) -> list[Drawable]:
    curves, clusters, listed = selection.curves, selection.clusters, selection.listed
    rect, memo = axes.rect, selection.level.memo
    inputs = curves, axes.x, rect.width
    shares, heights, *sides = memo.get("in view", inputs, lambda: _in_view(curves, axes))
    inks = colours.CLUSTERS if clusters else (PLAIN,)
    inks = tuple(map(_towards_the_ground, inks)) if faint else inks
    groups = clusters.labels % len(inks) if clusters else np.zeros(len(selection.kept), int)
    width = int(rect.width) // (1 + (len(groups) > _CROWD)) or 1
    thickness = max(round(page.unit * (2 if len(listed) < 200 else 1)), 1)

    def counter() -> Density:
        factor = -rect.height / (axes.y.high - axes.y.low)
        to_pixels, size = (-factor * axes.y.high, factor), (width, int(rect.height))
        return Density(shares * width, heights, to_pixels, groups, size, thickness)

    columns, few = (np.arange(width) + 0.5) / width, len(listed) * len(shares) <= _MOST_SEGMENTS
    band = np.array([np.interp(columns, shares, axes.down(s), np.nan, np.nan) for s in sides])
    density = memo.get("density", (curves, clusters, axes, thickness), counter)
    image = density.image(selection.kept & (not few), inks, Ground(band - rect.y, ENVELOPE, GROUND))
    levels = axes.down([value for value, _ in _y_ticks(axes, page)])
    grid = page.lines([((rect.x, y), (rect.right, y)) for y in levels], _GRID, 1)
    drawables: list[Drawable] = [Patch(rect, image), grid]
    for group in np.unique(groups[listed]) if few else ():
        rows = listed[groups[listed] == group]
        drawables += line(axes, curves.steps, curves.values[rows], inks[group], 2, page)
    return drawables


def _y_ticks(axes: Axes, page: Page) -> list[tuple[float, str]]:
    return axes.y.ticks(max(int(axes.rect.height / (55 * page.unit)), 2))


def axis_labels(axes: Axes, curves: Curves, page: Page) -> list[Drawable]:
    rect, unit = axes.rect, page.unit
    across = [
        (float(axes.across(value)), text)
        for value, text in axes.x.ticks(max(int(rect.width / (120 * unit)), 2))
    ]
    marks = [((x, rect.bottom), (x, rect.bottom + 6 * unit)) for x, _ in across]
    title = curves.title
    if axes.y == curves.y != curves.whole_y:
        title = "; ".join(filter(None, (title, "a few values lie off the scale")))
    return [
        page.lines([*marks, ((rect.x, rect.bottom), (rect.right, rect.bottom))]),
        *(page.text(text, x, rect.bottom + 20 * unit, 20, anchor="mm") for x, text in across),
        *(
            page.text(text, rect.x - 8 * unit, float(axes.down(value)), 20, anchor="rm")
            for value, text in _y_ticks(axes, page)
        ),
        page.text(title, rect.right, rect.y - 16 * unit, 20, anchor="rm"),
    ]


def entry_near(entries: Entries, axes: Axes, at: Pixel, page: Page) -> tuple[int, int] | None:
    """The entry whose line passes closest by a pixel, and its nearest step."""
    curves = entries.selection.curves
    x = axes.x.at(axes.shares(at)[0])
    if not len(entries) or not axes.rect.holds(*at):
        return None
    after = min(int(np.searchsorted(curves.steps, x)), len(curves.steps) - 1)
    steps = np.array([max(after - 1, 0), after])
    values = (
        curves.values[np.ix_(entries.series, steps)]
        if entries.means is None
        else entries.means[:, steps]
    )
    (left, right), heights = axes.across(curves.steps[steps]), axes.down(values)
    share = np.clip((at[0] - left) / (right - left), 0, 1) if right > left else 0
    between = heights[:, 0] + share * (heights[:, 1] - heights[:, 0])
    nearer = int(share > 0.5)
    away = np.abs(np.where(np.isnan(between), heights[:, nearer], between) - at[1])
    entry = int(np.nan_to_num(away, nan=np.inf).argmin())
    return (entry, int(steps[nearer])) if away[entry] < 14 * page.unit else None
