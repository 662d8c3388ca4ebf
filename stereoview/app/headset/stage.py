"""Content on the table, as the pictures that some eyes see of it."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from stereoview.app.content import Content, Role
from stereoview.app.headset import cards, labels, room
from stereoview.app.headset.model import cursor, model
from stereoview.app.memo import Memo
from stereoview.app.page import Page
from stereoview.app.probe import Reading, reading_lines
from stereoview.app.series_scene import is_series
from stereoview.app.staging import Moment, role_of
from stereoview.scene import colours
from stereoview.scene.drawables import Drawable, Layer, Picture, Signs, Solids
from stereoview.scene.poses import STANDING, Sight, carry, place_of
from stereoview.scene.settings import Camera, Settings
from stereoview.scene.table import Table

_HEAD_STEP = 0.03  # metres that a head moves before the box's lines are sorted again


def content_settings(settings: Settings) -> Settings:
    """The wall's settings for the content that a headset needs.

    That is `mono`'s, whose balance fades from one picture to another, unless each eye has its own
    dataset. The wearer may look anywhere, so a large map is made whole, and finer as it grows.
    """
    side = 2048 if settings.camera.zoom < 1.5 else 4096
    output = replace(settings.output, mode="mono", flat=False, size=(side, side))
    if settings.subject.eyes == "compare":
        output = replace(output, mode="sbs")
    return replace(settings, output=output, camera=Camera())


def table_of(content: Content, settings: Settings, eye_height: float = STANDING) -> Table:
    return Table(content.comparison.space, content.with_view_of(settings), eye_height)


class Stage:
    """For one output. It keeps what the next frame can use again."""

    def __init__(self) -> None:
        self._memo = Memo()
        self._labelled: np.ndarray | None = None

    def pictures(
        self,
        content: Content,
        table: Table,
        sights: Sequence[Sight],
        moment: Moment,
        reading: Reading | None,
        around: Sequence[Drawable] = (),
        over: Sequence[Drawable] = (),
    ) -> list[Picture]:
        """Only the solids have a depth of their own, so the rest is painted from far to near.

        `around` and `over` are in the room: beyond the table, and in front of everything.
        """
        plan, output, overlay = content.plan, table.settings.output, table.settings.subject.overlay
        page, head = Page(*sights[0].size), np.mean([place_of(s.pose) for s in sights], axis=0)
        stand = carry(_HEAD_STEP * np.round(head / _HEAD_STEP), table.to_scene)
        seen = content, page, table.settings.camera, output.wipe, stand.tolist()
        under, guides, above = list[Drawable](), list[Drawable](), list[Drawable]()
        if overlay:
            placed = page, table.foot.tolist(), table.zoom, head[2] > table.foot[2]
            top = self._memo.get("table", placed, lambda: room.table_under(table, head, page))
            under = [room.floor(page), *around, *top]
        if overlay and not is_series(content):
            ticks = self._ticks(content, table)
            self._labelled = labels.chosen_for(table, head, self._labelled)
            behind, before = labels.signs_of(ticks, table, head, self._labelled)
            under, above = [*under, behind], [before]
            guides = self._memo.get(
                "guides", seen, lambda: labels.guides(ticks, table, stand, page)
            )
        above += [*over, *self._probe(content, table, reading, head, page)]
        detail = moment.draft_detail if moment.draft else 2 if output.antialias else 1
        pointed = cursor(table, page) if moment.live else []

        def picture(role: Role, sight: Sight) -> Picture:
            in_room = sight.view()
            if is_series(content):
                middle = Layer(in_room, [self._record(content, role, table)])
            else:
                shown = self._memo.get(
                    role, (seen, detail), lambda: model(content, role, table, stand, page, detail)
                )
                # Each eye's solids are a job of their own for the rasteriser.
                own = [replace(one) if isinstance(one, Solids) else one for one in shown]
                middle = Layer(table.view(sight), [*guides, *own, *pointed])
            background = colours.BACKGROUND if overlay else colours.BLACK
            layers = [Layer(in_room, under), middle, Layer(in_room, above)]
            return Picture(sight.size, background, layers)

        first, second = plan.roles
        if first != "both" or second == "both":
            return [picture(role_of(content, i, moment), s) for i, s in enumerate(sights)]
        if (share := abs(output.balance)) == 1:
            return [picture(second, sight) for sight in sights]
        return [replace(picture(first, s), fading=(picture(second, s), share)) for s in sights]

    def _ticks(self, content: Content, table: Table) -> labels.Ticks:
        inputs = (
            (table.space, table.settings.subject.scene, content.comparison.forecast),
            (content.tool.marks, labels.tick_counts(table), round(np.log(table.zoom), 1)),
        )
        return self._memo.get("ticks", inputs, lambda: labels.ticks_of(content, table))

    def _record(self, content: Content, role: Role, table: Table) -> Signs:
        plot = self._memo.get(("record", role), content, lambda: cards.record(content, role))
        return cards.on_table(f"record {role}", plot, table)

    def _probe(
        self, content: Content, table: Table, reading: Reading | None, head: np.ndarray, page: Page
    ) -> list[Drawable]:
        if reading is None:
            return []
        lines = reading_lines(content.comparison, reading)
        picture = self._memo.get("readout", lines, lambda: cards.readout(lines))
        place = carry(reading.point, table.to_room)
        return [room.spot(place, page), cards.above("readout", picture, place, head)]
