"""The cube: solids through time over a map, in a box with labelled axes."""

from itertools import product

import numpy as np

from stereoview.app.content import Content, Role
from stereoview.app.marks import Label, marks_of
from stereoview.app.page import Page
from stereoview.scene import colours
from stereoview.scene.camera import View, corners_of, pixel_view
from stereoview.scene.drawables import Drawable, Layer, Sheet, Solids
from stereoview.scene.region import region_of
from stereoview.scene.space import Space

_FLOOR_BRIGHTNESS = 0.6
_TICK_SPACING = (105, 105, 70)  # along each axis, in page units
_FAINT = (*colours.RULE[:3], 80)
_NOW = (*colours.INK[:3], 170)
_CUT = (120, 220, 190, 150)


def cube_layers(
    content: Content, role: Role, solids: Solids, view: View, page: Page
) -> list[Layer]:
    """Solids lie inside the box, so its far lines are drawn before them and its near ones after."""
    space, ground, subject = (
        content.comparison.space,
        content.comparison.ground,
        content.settings.subject,
    )
    # The samples that make a solid lie inside it, and so are drawn over it; the others under.
    behind, _ = marks_of(content.points[:-1], view, page)
    in_front, names = marks_of([*content.points[-1:], *content.tool.marks], view, page)
    middle = [*behind, *([solids] if solids.solids else []), *in_front]
    if not subject.overlay:
        return [Layer(view, middle)]
    assert content.cells is not None
    box = np.array([np.zeros(2), space.extent[:2]])
    floor = Sheet(
        content.paints[role], content.cells, box, ground.land, brightness=_FLOOR_BRIGHTNESS
    )
    under, over, labels = content.drawn.get(
        "frame", (view, page), lambda: _frame(content, view, page)
    )
    return [
        Layer(view, [*[floor] * bool(view.position[2] > 0), *under, *middle, *over]),
        Layer(pixel_view(view.size), [*labels, *names]),
    ]


def _frame(content: Content, view: View, page: Page) -> tuple[list[Drawable], ...]:
    """The lines under the solids, those over them, and the axes' labels in pixels."""
    space = content.comparison.space
    region, now = (
        region_of(space, content.settings.subject),
        space.axes[2][content.settings["time"]],
    )
    whole = np.array([np.zeros(3), space.extent])
    under: list[Drawable] = [page.lines(content.comparison.ground.floor_coast, colours.COAST, 1.2)]
    labels, marks, heights = box_axes(space, view, page)
    rungs = [edge for height in heights for edge in _ring(whole, height, view)[0]]
    far, near = box_edges(whole, view)
    far_now, near_now = _ring(whole, now, view)
    under += [page.lines(rungs, _FAINT, 1), page.lines(far), page.lines(far_now, _NOW)]
    over: list[Drawable] = [page.lines(near, _FAINT), page.lines(near_now, _NOW)]
    if region.box.tolist() != whole.tolist():
        far, near = box_edges(region.box, view)
        under.append(page.lines(far, _CUT))
        over.append(page.lines(near, _CUT))
    if forecast := content.comparison.forecast:
        ends = space.axes[2][list(forecast)]
        far, near = box_edges(np.column_stack([whole[:, :2], ends]), view)
        under.append(page.lines(far, colours.FALSE_ALARM, 2))
        over.append(page.lines(near, colours.FALSE_ALARM, 2))
        corners = corners_of(np.column_stack([whole[:, :2], [ends.mean()] * 2]))
        nearest = corners[np.linalg.norm(corners - view.position, axis=1).argmin()]
        labels += marks_of([Label("Forecast", nearest, colours.FALSE_ALARM)], view, page)[1]
    rim = region.tilted_outline()
    over.append(page.lines(np.stack([rim, np.roll(rim, 1, axis=0)], axis=1), _CUT))
    return under, over, [page.lines(marks), *labels]


def _facing(box: np.ndarray, view: View) -> np.ndarray:
    """Which of the box's (2, 3) sides face the camera."""
    return np.array([view.position < box[0], view.position > box[1]])


def _edge(box: np.ndarray, ends: dict[int, int]) -> np.ndarray:
    """The edge where two sides meet, each given as axis: end."""
    edge = box.copy()
    for axis, end in ends.items():
        edge[:, axis] = box[end, axis]
    return edge


def box_edges(box: np.ndarray, view: View) -> tuple[list[np.ndarray], list[np.ndarray]]:
    """The edges that solids may hide, and those that pass in front of them."""
    facing, sorted_edges = _facing(box, view), (list[np.ndarray](), list[np.ndarray]())
    for (a, b), i, j in product(((0, 1), (0, 2), (1, 2)), range(2), range(2)):
        sorted_edges[bool(facing[i, a] and facing[j, b])].append(_edge(box, {a: i, b: j}))
    return sorted_edges


def _ring(box: np.ndarray, height: float, view: View) -> tuple[list[np.ndarray], list[np.ndarray]]:
    """A level line around the box's walls: its far part, and its near part."""
    facing, parts = _facing(box, view), (list[np.ndarray](), list[np.ndarray]())
    level = np.column_stack([box[:, :2], (height, height)])
    for axis, end in product(range(2), range(2)):
        parts[bool(facing[end, axis])].append(_edge(level, {axis: end}))
    return parts


def box_axes(
    space: Space, view: View, page: Page
) -> tuple[list[Drawable], list[np.ndarray], list[float]]:
    """Labels and tick marks in pixels, and the heights of the time ticks."""
    box = np.array([np.zeros(3), space.extent])
    nearer = (view.position > space.extent / 2).astype(int)
    if view.position[2] < 0:
        nearer = 1 - nearer
    floor = corners_of(box)[::2]
    leftmost = (floor[view.pixels(floor)[:, 0].argmin()] > 0).astype(int)
    edges = (
        _edge(box, {1: nearer[1], 2: 0}),
        _edge(box, {0: nearer[0], 2: 0}),
        _edge(box, {0: leftmost[0], 1: leftmost[1]}),
    )
    middle = view.pixels(space.extent / 2)
    labels: list[Drawable] = []
    marks, heights, taken = [], [], np.empty((0, 2))
    for axis in (2, 0, 1):
        start, end = view.pixels(edges[axis])
        length = np.hypot(*(end - start))
        if length < 50 * page.unit:
            continue
        outward = np.array([start[1] - end[1], end[0] - start[0]]) / length
        outward *= 1 if outward @ (start - middle) > 0 else -1
        anchor = ("rm", "mm", "lm")[1 + int(np.sign(outward[0])) * (abs(outward[0]) > 0.3)]
        # Labels beside a steep edge stack closely. Along a level one they need their width.
        spacing = np.interp(abs(outward[0]), (0.2, 0.7), (_TICK_SPACING[axis], 70)) * page.unit
        for position, label in space.ticks(axis, min(int(length / spacing) + 1, 40)):
            point = edges[axis][0].copy()
            point[axis] = position
            foot = view.pixels(point)
            place = foot + outward * page.unit * (16 + 10 * abs(outward[1]))
            marks.append(np.array([foot, foot + outward * 8 * page.unit]))
            heights += [position] * (axis == 2)
            if not (np.abs(place - taken) < (80 * page.unit, 26 * page.unit)).all(axis=1).any():
                taken = np.vstack([taken, place])
                labels.append(page.text(label, place[0], place[1], 22, anchor=anchor))
    return labels, marks, heights
