"""Draw sheets, lines, dots and patches into the bound target."""

import numpy as np
from OpenGL import GL

from stereoview.render.gl import Geometry, Store, Texture, unit_colour
from stereoview.scene import colours
from stereoview.scene.camera import View
from stereoview.scene.drawables import Dots, Lines, Patch, Sheet


def draw_sheet(store: Store, sheet: Sheet, view: View) -> None:
    paint, land = sheet.paint, sheet.land
    ashore = land and {
        "land": store.upload(land.share, Texture),
        "land_box": land.box,
        "land_colour": unit_colour(colours.LAND),
        "land_hatch": land.hatched,
        "at_sea": paint.at_sea and not land.hatched,
    }
    doubt = {} if paint.doubt is None else {"doubt": store.upload(paint.doubt, Texture)}
    gaps, second_gaps, second_event = paint.holds
    gaps |= bool((np.diff([sheet.cells, sheet.box], axis=0) * [[-1], [1]]).max() > 1e-9)
    flags = {"GAPS": gaps, "SECOND_GAPS": second_gaps, "SECOND_EVENT": second_event}
    store.program("sheet", None, LAND=bool(land), DOUBT=bool(doubt), **flags).use(
        matrix=view.matrix,
        box=sheet.box,
        first=store.upload(paint.first, Texture),
        second=store.upload(paint.second, Texture),
        palette=store.upload(paint.palette, Texture),
        cells=sheet.cells,
        stripes=sheet.stripes,
        unobserved_colour=unit_colour(colours.UNOBSERVED if paint.marks else colours.BLACK),
        hatch_colour=unit_colour(colours.HATCH if paint.marks else colours.BLACK),
        outline=paint.outline * max(view.size[1] / 600, 1),
        brightness=sheet.brightness,
        dimming=colours.DIMMED,
        **ashore or {},
        **doubt,
    )
    store.draw_quad()


def draw_lines(store: Store, lines: Lines, view: View) -> None:
    if not len(lines.segments):
        return
    store.program("lines").use(
        matrix=view.matrix, size=view.size, width=lines.width, colour=unit_colour(lines.colour)
    )
    store.upload(lines.segments, _segment_geometry).bind()
    GL.glDrawArrays(GL.GL_TRIANGLES, 0, 6 * len(lines.segments))


def _segment_geometry(segments: np.ndarray) -> Geometry:
    return Geometry(*(np.repeat(segments[:, end].astype(np.float32), 6, axis=0) for end in (0, 1)))


def draw_dots(store: Store, dots: Dots, view: View) -> None:
    if not len(dots.places):
        return
    store.program("dots").use(
        matrix=view.matrix, size=view.size, width=dots.width, colour=unit_colour(dots.colour)
    )
    store.upload(dots.places, lambda at: Geometry(np.repeat(at.astype(np.float32), 6, 0))).bind()
    GL.glDrawArrays(GL.GL_TRIANGLES, 0, 6 * len(dots.places))


def draw_patch(store: Store, patch: Patch, view: View) -> None:
    rect, (width, height) = patch.rect, view.size
    corners = (rect.x, rect.y), (rect.right, rect.bottom)
    box = [(2 * round(x) / width - 1, 1 - 2 * round(y) / height) for x, y in corners]
    if isinstance(patch.fill, np.ndarray):
        store.program("patch").use(box=box, image=store.upload(patch.fill, Texture))
    else:
        store.program("patch", FLAT=True).use(box=box, colour=unit_colour(patch.fill))
    store.draw_quad()
