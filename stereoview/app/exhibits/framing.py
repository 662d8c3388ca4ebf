"""An exhibit's frame: each eye's scene, under the heading and beside the column."""

from dataclasses import replace
from typing import Any

from stereoview.app.captions import footnote, notice
from stereoview.app.exhibits.base import Exhibit, Pixel, Stage
from stereoview.app.page import Page
from stereoview.app.staging import Moment
from stereoview.app.tools.column import column_of
from stereoview.scene import colours
from stereoview.scene.drawables import Drawable, Picture
from stereoview.scene.exhibiting import ExhibitSettings
from stereoview.scene.fonts import fitted
from stereoview.scene.layouts import Frame, frame_of


def eye_stages(
    exhibit: Exhibit[Any, Any], settings: ExhibitSettings, content: Any
) -> list[Stage[Any, Any]]:
    """The left eye's and the right's, or one for both. `content` is None until it is made."""
    if content is None:
        return [Stage(None, settings, exhibit.page(settings), None)]
    stage = exhibit.stage(settings, content)
    if stage.extent is None or settings.output.mode == "mono" or settings.output.flat:
        return [stage]
    return [replace(stage, side=side) for side in (0, 1)]


def framed(
    exhibit: Exhibit[Any, Any],
    settings: ExhibitSettings,
    content: Any,
    moment: Moment,
    pointer: Pixel | None = None,
) -> Frame:
    output, overlay = settings.output, settings.subject.overlay
    detail = moment.draft_detail if moment.draft else 2 if output.antialias else 1
    stages = [
        replace(stage, pointer=pointer, detail=detail)
        for stage in eye_stages(exhibit, settings, content)
    ]
    beside, over = _words(exhibit, stages[0].between, moment.live) if overlay else ([], [])
    beside += footnote(stages[0].page)
    background = colours.BACKGROUND if overlay else colours.BLACK
    pictures = []
    for index, stage in enumerate(stages if stages[1:] or not moment.eyes_differ else stages * 2):
        scene, eye = [] if content is None else exhibit.layers(stage), stage.eye
        words = replace(eye, shift=0 if exhibit.clipped else eye.shift).floating(beside)
        layers = [*scene, words, eye.floating(over), *moment.on_top(replace(eye, index=index))]
        pictures.append(Picture(output.size, background, layers))
    return frame_of((pictures[0], pictures[-1]), output, False, moment.offset)


def _words(
    exhibit: Exhibit[Any, Any], stage: Stage[Any, Any], live: bool
) -> tuple[list[Drawable], ...]:
    """Those beside the scene, and those over it."""
    settings, page, room = stage.settings, stage.page, stage.room
    words = [_line(settings.output.title or exhibit.title, 56, 40, True, page)]
    if stage.content is None:
        return words, []
    report = exhibit.report(stage)
    words.append(_line(report.subtitle, 106, 26, False, page))
    words += column_of(report, exhibit.knobs(settings), settings, stage, page, live)
    place = room.x + room.width / 2, room.y + 110 * page.unit
    return words, notice(report.notice, *place, page) if report.notice else []


def _line(words: str, y: float, size: float, bold: bool, page: Page) -> Drawable:
    words = fitted(words, size * page.unit, page.width - 2 * page.margin, bold)
    ink = colours.INK if bold else colours.SOFT_INK
    return page.text(words, page.margin, y * page.unit, size, ink, bold=bold)
