"""The presenter's window: a preview of the wall, the stop's notes, and room for the panel."""

from dataclasses import dataclass
from typing import Any

from stereoview.app.page import Page, outline_of
from stereoview.app.talk import Talk
from stereoview.scene import colours
from stereoview.scene.camera import Rect, pixel_view
from stereoview.scene.drawables import Drawable, Layer, Picture, Preview
from stereoview.scene.fonts import fitted, wrapped


def panel_rect(page: Page) -> Rect:
    width = max(min(round(430 * page.unit), page.width // 2), 1)
    return Rect(page.width - width, 0, width, page.height)


@dataclass(frozen=True)
class Lectern:
    page: Page
    eye_size: tuple[int, int]
    both_eyes: bool  # preview each, where they show different data

    @property
    def previews(self) -> list[Preview]:
        page, count = self.page, 1 + self.both_eyes
        width = (panel_rect(page).x - page.margin) / count
        rooms = [
            Rect(page.margin / 2 + width * i, page.margin / 2, max(width - 8, 1), 0.6 * page.height)
            for i in range(count)
        ]
        return [
            Preview(room.fitting(self.eye_size)._replace(y=room.y), i)
            for i, room in enumerate(rooms)
        ]

    def to_picture(self, x: float, y: float) -> tuple[int, float, float] | None:
        for preview in self.previews:
            if (rect := preview.rect).holds(x, y):
                scale = self.eye_size[0] / rect.width
                return preview.eye, (x - rect.x) * scale, (y - rect.y) * scale
        return None

    def picture(
        self, session: Talk[Any], minutes: int, status: str, panel: list[Drawable]
    ) -> Picture:
        page, stops, stop = self.page, session.stops, session.stop
        left, width = page.margin / 2, panel_rect(page).x - page.margin
        state = [
            f"Stop {stop + 1} of {len(stops)}" if stop is not None else "No stop",
            f"{minutes} min",
        ]
        state += ["The wall is blank"] * session.settings.output.blank + [status] * bool(status)
        lines = [(fitted("  ·  ".join(state), 30 * page.unit, width), colours.EVENT)]
        notes = stops[stop].timing.notes if stop is not None else ""
        lines += [(line, colours.INK) for line in wrapped(notes, 30 * page.unit, width)]
        if upcoming := stops[0 if stop is None else stop + 1 :]:
            following = f"Next: {upcoming[0].view.get('caption') or 'a stop with no caption'}"
            lines.append((fitted(following, 30 * page.unit, width), colours.SOFT_INK))
        top = self.previews[0].rect.bottom + 44 * page.unit
        drawables: list[Drawable] = [
            *self.previews,
            *(page.lines(outline_of(preview.rect)) for preview in self.previews),
            *(
                page.text(line, left, top + 42 * page.unit * i, 30, ink)
                for i, (line, ink) in enumerate(lines)
            ),
        ]
        size = page.width, page.height
        return Picture(size, colours.BACKGROUND, [Layer(pixel_view(size), drawables + panel)])
