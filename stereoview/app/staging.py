"""The quick half of a picture: content seen through each eye's camera, and laid out."""

from collections.abc import Sequence
from dataclasses import replace

from stereoview.app.captions import captions
from stereoview.app.comparison import Comparison
from stereoview.app.content import Content, Role
from stereoview.app.cube_scene import cube_layers
from stereoview.app.ground import Ground
from stereoview.app.legend import legend
from stereoview.app.map_scene import map_layers
from stereoview.app.page import Page
from stereoview.scene import colours
from stereoview.scene.camera import orbit_view, pixel_view
from stereoview.scene.drawables import Drawable, Layer, Picture, Solids
from stereoview.scene.layouts import Frame, frame_of
from stereoview.scene.settings import Settings

_WIDE = 1.55  # narrower than this, a cube would run into the legend


class Stage:
    def __init__(self, comparison: Comparison) -> None:
        self._comparison = comparison
        self._ground = Ground(comparison.space, comparison.truth.field.values)

    def frame(
        self,
        content: Content,
        settings: Settings,
        draft: bool = False,
        on_top: Sequence[Drawable] = (),
    ) -> Frame:
        """`on_top` is drawn over both eyes' pictures, in pixels."""
        settings, plan = content.with_view_of(settings), content.plan
        output = settings.output
        in_depth = settings.subject.scene == "cube" and output.mode != "mono" and not plan.comparing
        eyes = (-output.depth, output.depth) if in_depth else (0.0, 0.0)
        views = list(zip(plan.roles, eyes, strict=True))
        pictures = {
            view: self._picture(content, settings, *view, draft, on_top) for view in set(views)
        }
        return frame_of((pictures[views[0]], pictures[views[1]]), output, plan.comparing)

    def _picture(
        self,
        content: Content,
        settings: Settings,
        role: Role,
        eye: float,
        draft: bool,
        on_top: Sequence[Drawable],
    ) -> Picture:
        size, overlay = settings.output.size, settings.subject.overlay
        page, space = Page(*size), self._comparison.space
        if settings.subject.scene == "map":
            layers = map_layers(content.paints[role], space, self._ground, settings, page)
        else:
            # A bare array's camera is fixed by its settings alone. A place's also fits the page.
            fit = min(size[0] / size[1] / _WIDE, 1) if space.placed else 1
            camera = replace(settings.camera, zoom=fit * settings.camera.zoom)
            view = orbit_view(camera, space.extent, size, eye)
            solids = Solids(
                content.solids[role], 0.5 if draft else 2 if settings.output.antialias else 1
            )
            if overlay:
                layers = cube_layers(
                    solids, content.paints[role], space, self._ground, settings, view, page
                )
            else:
                layers = [Layer(view, [solids] if solids.solids else [])]
        words = [*on_top]
        if overlay:
            # While `mono` fades to one side, its words stay those of the picture it fades from.
            speaker = role if content.plan.comparing else content.plan.roles[0]
            words = [
                *legend(self._comparison, content, page),
                *captions(self._comparison, content, settings, speaker, page),
                *on_top,
            ]
        background = colours.BACKGROUND if overlay else colours.BLACK
        return Picture(size, background, [*layers, Layer(pixel_view(size), words)])
