"""The quick half of a picture: content seen through each eye's camera, and laid out."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from stereoview.app.captions import captions, footnote
from stereoview.app.content import Content, Role
from stereoview.app.cube_scene import cube_layers
from stereoview.app.legend import legend
from stereoview.app.map_scene import map_layers, map_view
from stereoview.app.page import Page, page_of, ring
from stereoview.app.series_scene import is_series, series_layers
from stereoview.app.tools.column import column
from stereoview.input.pointing import cursor_of, is_pointing
from stereoview.scene import colours
from stereoview.scene.camera import DISTANCE, Rect, View, corners_of, orbit_view, pixel_view
from stereoview.scene.depth import parallax_at_infinity
from stereoview.scene.drawables import Colour, Drawable, Layer, Patch, Picture, Solids, Text
from stereoview.scene.layouts import Frame, frame_of
from stereoview.scene.resampling import reach, resampled
from stereoview.scene.settings import Camera, Output, Settings

BLINK_SECONDS = 0.5  # for each side: one cycle a second, well below what could bring on a seizure
_WIDE = 1.55  # narrower than this, a cube would run into the legend


@dataclass(frozen=True, eq=False)
class Eye:
    index: int
    view: View
    shift: int  # moves a flat layer in front of everything in the scene

    def floating(self, drawables: list[Drawable]) -> Layer:
        return Layer(pixel_view(self.view.size), drawables, shift=self.shift)


@dataclass(frozen=True)
class Moment:
    """What a window or a video adds to the settings."""

    draft: bool = False
    seconds: float = 0.0  # on the clock that `blink` follows
    offset: tuple[int, int] = (0, 0)  # of the output on its monitor
    on_top: Callable[[Eye], list[Layer]] = lambda _: []
    eyes_differ: bool = False  # whether `on_top` tells the eyes apart
    live: bool = False  # in a window, where a tool shows its cursor and the value in hand
    draft_detail: float = 0.5  # samples per pixel along each side


def blinking_side(seconds: float) -> Role:
    return "sim" if int(seconds / BLINK_SECONDS) % 2 else "truth"


def staged(content: Content, settings: Settings, moment: Moment) -> Frame:
    plan = content.plan
    left, right = eyes_of(content, settings)
    first = _picture(content, settings, left, moment)
    alike = left.view is right.view and (plan.sharing or len(set(plan.roles)) == 1)
    second = (
        first if alike and not moment.eyes_differ else _picture(content, settings, right, moment)
    )
    return frame_of((first, second), settings.output, plan.comparing, moment.offset)


def eyes_of(content: Content, settings: Settings) -> tuple[Eye, Eye]:
    settings = content.with_view_of(settings)
    output, space = settings.output, content.comparison.space
    (width, height), page = output.size, page_of(settings)
    if settings.subject.scene == "map":
        view = map_view(space, settings, page)
        return Eye(0, view, 0), Eye(1, view, 0)
    # A bare array's camera is fixed by its settings alone. A place's also fits the page.
    camera = settings.camera
    if space.placed:
        zoom = camera.zoom * min(width / height / _WIDE, max(1 - page.foot / height, 0.5))
        raised = camera.pan[0], camera.pan[1] + 0.4 * page.foot / height / zoom
        camera = replace(camera, zoom=zoom, pan=raised)
    if page.has_column and settings.subject.overlay:
        free = (page.legend.x - page.column.right) / width
        zoom = min(0.85, 1.45 * max(free, 0.1)) * camera.zoom
        aside = (page.column.right + page.legend.x - width + 110 * page.unit) / 2 / height / zoom
        camera = replace(camera, zoom=zoom, pan=(camera.pan[0] + aside, camera.pan[1]))
    if output.mode == "mono" or output.flat or content.plan.comparing:
        view = orbit_view(camera, space.extent, output.size)
        return Eye(0, view, 0), Eye(1, view, 0)

    # A sphere around all that is drawn: unlike a box's, its depth is steady as it turns.
    drawn = space.kept(None if settings.subject.overlay else settings.subject.cut)
    radius = float(np.linalg.norm(corners_of(drawn) - space.extent / 2, axis=1).max())
    return stereo_eyes(camera, space.extent, radius, output)


def stereo_eyes(
    camera: Camera, extent: np.ndarray, radius: float, output: Output
) -> tuple[Eye, Eye]:
    """Both eyes on a box, as far apart as is comfortable for all within `radius` of its middle."""
    apart = parallax_at_infinity(
        output.room, DISTANCE, DISTANCE - radius, DISTANCE + radius, output.depth
    )
    nearest = apart * output.size[0] * (DISTANCE / (DISTANCE - radius) - 1)
    left, right = (
        Eye(
            index,
            orbit_view(camera, extent, output.size, side * apart / 2),
            -side * int(nearest / 2),
        )
        for index, side in enumerate((-1, 1))
    )
    return left, right


def _picture(content: Content, settings: Settings, eye: Eye, moment: Moment) -> Picture:
    asked, settings = settings, content.with_view_of(settings)
    plan, overlay, page = content.plan, settings.subject.overlay, page_of(settings)
    role = role_of(content, eye.index, moment)
    if plan.sharing == "wipe":
        layers = _wiped(content, settings, eye, page, moment)
    else:
        layers = _scene(content, settings, role, eye, page, moment)
    words = [*_backing(settings, page) * overlay, *words_of(content, asked, role, page, moment)]
    return Picture(
        settings.output.size,
        _background(settings),
        [*layers, eye.floating(words), *moment.on_top(eye)],
    )


def _background(settings: Settings) -> Colour:
    return colours.BACKGROUND if settings.subject.overlay else colours.BLACK


def role_of(content: Content, eye: int, moment: Moment) -> Role:
    plan = content.plan
    return blinking_side(moment.seconds) if plan.sharing == "blink" else plan.roles[eye]


def speaker_of(content: Content, role: Role) -> Role:
    """While `mono` fades to one side, its words stay those of the picture it fades from."""
    return "both" if content.plan.roles[0] == "both" or content.plan.sharing == "wipe" else role


def words_of(
    content: Content, asked: Settings, role: Role, page: Page, moment: Moment
) -> list[Drawable]:
    """All that stands around the scene."""
    settings = content.with_view_of(asked)
    if not settings.subject.overlay:
        return footnote(page)
    # Values follow the hand at once, but a new tool's column waits for the room made for it.
    shown = asked if asked.tools.tool == settings.tools.tool else settings
    return [
        *([] if is_series(content) else _legend(content, page)),
        *captions(content, settings, speaker_of(content, role), page),
        *column(content.tool, shown, content.comparison.space, page, moment.live),
        *footnote(page),
    ]


def _legend(content: Content, page: Page) -> list[Drawable]:
    def made() -> list[Drawable]:  # a run of text is drawn in one call
        return sorted(legend(content, page), key=lambda drawable: isinstance(drawable, Text))

    return content.drawn.get("legend", page, made)


def _scene(
    content: Content, settings: Settings, role: Role, eye: Eye, page: Page, moment: Moment
) -> list[Layer]:
    if is_series(content):
        return series_layers(content, role, page)
    is_coarse = moment.draft and moment.draft_detail < 1
    if settings.subject.scene == "map":
        cursor = _cursor(content, settings, eye.view, page) if moment.live else []
        first, *rest = map_layers(content, role, eye.view, page) + cursor
        count, area = 1, first.clip or Rect(0, 0, *eye.view.size)
    else:
        detail = 2 if settings.output.antialias and not moment.draft else 1
        on_cpu = content.settings.output.surfaces == "cpu"
        solids = Solids(content.solids.get(role, ()), detail, on_cpu)
        first, *rest = cube_layers(content, role, solids, eye.view, page)
        count = first.drawables.index(solids) + 1 if solids.solids else 0
        area = reach(np.outer((-0.01, 1.01), content.comparison.space.extent), first)
    if is_coarse and count:  # the lines and marks over the sheet or the solids stay sharp
        under = resampled(
            replace(first, drawables=first.drawables[:count]),
            moment.draft_detail,
            area,
            _background(settings),
        )
        first = replace(first, drawables=[under, *first.drawables[count:]])
    return [first, *rest]


def _wiped(
    content: Content, settings: Settings, eye: Eye, page: Page, moment: Moment
) -> list[Layer]:
    """The simulation left of a line, and the truth right of it."""
    overlay = settings.subject.overlay
    room = (
        page.map
        if overlay and settings.subject.scene == "map"
        else Rect(0, 0, page.width, page.height)
    )
    line = round(room.x + settings.output.wipe * room.width)
    split = min(max(line + eye.shift, 0), page.width)
    halves = Rect(0, 0, split, page.height), Rect(split, 0, page.width - split, page.height)
    layers = [
        replace(layer, clip=half.overlap(layer.clip or half))
        for role, half in zip(content.plan.roles, halves, strict=True)
        for layer in _scene(content, settings, role, eye, page, moment)
    ]
    divider = page.lines([((line, page.map.y), (line, page.map.bottom))], colours.INK, 3)
    return layers + [eye.floating([divider])] * overlay


def _backing(settings: Settings, page: Page) -> list[Drawable]:
    camera = settings.camera
    moved = settings.subject.scene == "cube" and (camera.zoom > 1 or any(camera.pan))
    return veils(page) if moved else []


def veils(page: Page) -> list[Drawable]:
    """Keep the heading and the legend legible where a scene is zoomed or moved behind them."""
    unit, veil = page.unit, (*colours.BACKGROUND[:3], 225)
    heading = Rect(-page.width, 0, 3 * page.width, round(134 * unit))
    side = Rect(page.legend.x - 24 * unit, heading.bottom, page.width, page.height)
    own = Rect(-page.width, heading.bottom, page.width + page.column.right + 16 * unit, page.height)
    return [Patch(heading, veil), Patch(side, veil), *[Patch(own, veil)] * page.has_column]


def _cursor(content: Content, settings: Settings, view: View, page: Page) -> list[Layer]:
    """A cross where a tool points, or a ring as wide as its brush."""
    if not is_pointing(settings):
        return []
    space = content.comparison.space
    place = np.array(cursor_of(settings, space))
    middle, beside = view.pixels(np.c_[space.on_floor([place, place + space.longer_side]), (0, 0)])
    if settings.tools.tool == "paint":
        segments = ring(middle, settings.hand.brush * (beside[0] - middle[0]))
    else:
        arms = np.array([(1, 0), (-1, 0), (0, 1), (0, -1)])[:, None]
        segments = middle + arms * np.array([[5], [18]]) * page.unit
    ink = colours.EVENT if settings.hand.pen else colours.INK
    pens = (colours.BLACK, 5), (ink, 2.5)
    return [Layer(pixel_view(view.size), [page.lines(segments, *pen) for pen in pens], page.map)]
