"""What lies on the table: the wall's own drawables, in the scene's units."""

from dataclasses import replace

import numpy as np

from stereoview.app.content import Content, Role
from stereoview.app.cube_scene import cube_layers
from stereoview.app.marks import Label, marks_of
from stereoview.app.page import Page, ring
from stereoview.input.pointing import cursor_of, is_pointing
from stereoview.scene import colours
from stereoview.scene.camera import View
from stereoview.scene.drawables import Drawable, Sheet, Solid, Solids
from stereoview.scene.poses import placed
from stereoview.scene.table import Table

_STRIPES_PER_METRE = 75


def model(
    content: Content, role: Role, table: Table, head: np.ndarray, page: Page, detail: float
) -> list[Drawable]:
    """For both eyes of a head at a place in the scene."""
    # A view of one pixel sorts the box's lines into near and far, and labels no axis.
    view, plan = View((1, 1), placed(-head), np.eye(4)), content.plan
    if table.settings.subject.scene == "cube":
        shown = plan.roles if plan.sharing == "wipe" else (role,)
        solids = tuple(solid for one in shown for solid in content.solids.get(one, ()))
        group = Solids(solids, detail, content.settings.output.surfaces == "cpu")
        drawables = cube_layers(content, role, group, view, page)[0].drawables
    else:
        drawables = _map(content, role, table, view, page)
    return _wiped(content, drawables, table, head, page) if plan.sharing == "wipe" else drawables


def _map(content: Content, role: Role, table: Table, view: View, page: Page) -> list[Drawable]:
    assert content.cells is not None
    ground, overlay = content.comparison.ground, content.settings.subject.overlay
    stripes = tuple(_STRIPES_PER_METRE * np.linalg.norm(table.to_room[:2, :3], axis=1))
    land = ground.land if overlay else None
    sheet = Sheet(content.paints[role], content.cells, table.box[:, :2], land, stripes)
    marks = (m for m in (*content.points, *content.tool.marks) if not isinstance(m, Label))
    pens = ((colours.COAST_SHADOW, 3), (colours.COAST, 1.2)) * overlay
    coast = [page.lines(ground.floor_coast, *pen) for pen in pens]
    return [sheet, *coast, *marks_of(marks, view, page)[0]]


def cursor(table: Table, page: Page) -> list[Drawable]:
    """A ring where a tool points on the map, as wide as its brush."""
    settings, space = table.settings, table.space
    if not is_pointing(settings):
        return []
    place = np.array(cursor_of(settings, space))
    share = settings.hand.brush if settings.tools.tool == "paint" else 0.012 / table.zoom
    segments = space.on_floor(place + share * space.longer_side * ring(np.zeros(2), 1))
    ink = colours.EVENT if settings.hand.pen else colours.INK
    return [page.lines(segments, *pen) for pen in ((colours.BLACK, 5), (ink, 2.5))]


def _wiped(
    content: Content, drawables: list[Drawable], table: Table, head: np.ndarray, page: Page
) -> list[Drawable]:
    """The simulation west of a line, and the truth east of it. On a screen's line it would swim."""
    low, high = table.box
    line = low[0] + table.settings.output.wipe * (high[0] - low[0])
    halves = [*enumerate(content.plan.roles)][:: 1 if head[0] > line else -1]  # the far one first
    wiped: list[Drawable] = []
    for drawable in drawables:
        if isinstance(drawable, Sheet):
            wiped += [
                replace(drawable, paint=content.paints[role], box=_half(drawable.box, side, line))
                for side, role in halves
            ]
        elif isinstance(drawable, Solids):
            for side, role in halves:
                kept = [_half_solid(solid, side, line) for solid in content.solids[role]]
                if kept and np.ptp(kept[0].region.box[:, 0]):
                    wiped.append(replace(drawable, solids=tuple(kept)))
        else:
            wiped.append(drawable)
    rim = np.array([(line, (low, high)[i][1], (low, high)[j][2]) for i, j in _AROUND])
    divider = page.lines(np.stack([rim, np.roll(rim, 1, axis=0)], axis=1), colours.INK, 3)
    return wiped + [divider] * content.settings.subject.overlay


_AROUND = ((0, 0), (1, 0), (1, 1), (0, 1))


def _half(box: np.ndarray, side: int, line: float) -> np.ndarray:
    half = box.copy()
    half[1 - side, 0] = np.clip(line, *box[:, 0])
    return half


def _half_solid(solid: Solid, side: int, line: float) -> Solid:
    box = _half(solid.region.box, side, line)
    gone = None if np.array_equal(box, solid.region.box) else 3 * (1 - side)
    faces = tuple(face for face in solid.faces if face.side != gone)
    return replace(solid, region=replace(solid.region, box=box), faces=faces)
