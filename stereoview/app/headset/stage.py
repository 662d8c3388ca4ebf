"""Content on the table, seen through a headset's eyes or through the cameras that follow them."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from stereoview.app.content import Content, Role
from stereoview.app.headset import cards, labels, room
from stereoview.app.headset.model import cursor, model
from stereoview.app.memo import Memo
from stereoview.app.page import Page, page_of
from stereoview.app.probe import Reading, reading_lines
from stereoview.app.series_scene import is_series
from stereoview.app.staging import Eye, Moment, role_of, speaker_of, veils, words_of
from stereoview.input.actions import ACTIONS, Action
from stereoview.scene import colours
from stereoview.scene.camera import View
from stereoview.scene.depth import parallax_at_infinity
from stereoview.scene.drawables import Drawable, Layer, Picture, Signs, Solids
from stereoview.scene.layouts import Frame, frame_of
from stereoview.scene.mirror import EYES_APART, sights_from
from stereoview.scene.poses import STANDING, Sight, ahead_of, carry, head_of, looking, place_of
from stereoview.scene.profiles import INDEX
from stereoview.scene.settings import Camera, Output, Settings
from stereoview.scene.table import RADIUS, Table

_MIRROR_HALF_HEIGHT = 0.52  # the tangent of half its field of view
_LEAST_MIRRORED = 0.35  # metres: the depth of the wall's stereo allows for nothing nearer
_HEAD_STEP = 0.03  # metres that a head moves before the box's lines are sorted again
_BOARD, _BESIDE = 1.9, 1.6  # metres to the heading, and to the cards on either side


@dataclass(frozen=True)
class Presence:
    """What the wearer adds to the settings. Poses and places are in the room."""

    eye_height: float = STANDING
    hands: Sequence[np.ndarray] = ()
    blade: np.ndarray | None = None
    pointer: np.ndarray | None = None
    reading: Reading | None = None
    status: str = ""
    actions: tuple[Action, ...] = ACTIONS
    profile: str = INDEX


def content_settings(settings: Settings) -> Settings:
    """The wall's settings for the content that a headset needs.

    That is `mono`'s, whose balance fades from one picture to another, unless each eye has its own
    dataset. The wearer may look anywhere, so a large map is made whole, and finer as it grows.
    """
    side = 2048 if settings.camera.zoom < 1.5 else 4096
    mode = "sbs" if settings.subject.eyes == "compare" else "mono"
    output = replace(settings.output, mode=mode, flat=False, size=(side, side))  # type: ignore[arg-type]
    return replace(settings, output=output, camera=Camera())


def standing_sights(size: tuple[int, int]) -> tuple[Sight, Sight]:
    """The eyes of one who stands at the table, where no runtime gives any."""
    half_height = max(0.6, 1.25 * size[1] / size[0])
    return sights_from(looking((0, -0.25, STANDING), 0, -12), size, half_height, EYES_APART)


def standing_frame(content: Content, settings: Settings, moment: Moment) -> Frame:
    sights = standing_sights(settings.output.size)
    return Stage().for_headset(content, settings, sights, moment, Presence())


def standing_view(content: Content, settings: Settings, eye: int) -> View:
    return scene_view(standing_sights(settings.output.size)[eye], table_of(content, settings))


def table_of(content: Content, settings: Settings, eye_height: float = STANDING) -> Table:
    return Table(content.comparison.space, content.with_view_of(settings), eye_height)


def scene_view(sight: Sight, table: Table) -> View:
    farthest = np.linalg.norm(table.middle - place_of(sight.pose)) + table.reach + 0.1
    return sight.view(table.to_room, float(farthest))


class Stage:
    """For one output. It keeps what the next frame can use again."""

    def __init__(self) -> None:
        self._memo = Memo()
        self._labelled: np.ndarray | None = None

    def for_headset(
        self,
        content: Content,
        settings: Settings,
        sights: Sequence[Sight],
        moment: Moment,
        presence: Presence,
    ) -> Frame:
        """The two eyes side by side. The wall's room, swap and blanking do not reach them."""
        table, head = table_of(content, settings, presence.eye_height), place_of(head_of(sights))
        page = Page(*sights[0].size)
        around, over = [], []
        if table.settings.subject.overlay:
            around = self._cards(content, settings, moment, presence)
            around = [card for card in around if cards.faces(card, head)]
        if moment.live:
            over = _wielded(presence, table, page)
        pictures = self._pictures(content, table, sights, moment, presence, around, over)
        balance = settings.output.balance * content.plan.comparing
        return frame_of(pictures, Output("sbs", balance=balance), content.plan.comparing)

    def for_wall(
        self,
        content: Content,
        settings: Settings,
        camera: np.ndarray,
        moment: Moment,
        presence: Presence,
    ) -> Frame:
        """From a camera's pose, in the wall's own mode and with its own words."""
        table, page = table_of(content, settings, presence.eye_height), page_of(settings)
        sights, eyes = wall_eyes(content, settings, camera, presence.eye_height)
        output, plan = settings.output, content.plan
        alike = sights[0] is sights[1] and not plan.comparing and not moment.eyes_differ
        scenes = self._pictures(content, table, sights[: 2 - alike], moment, presence)
        pictures = []
        for eye, scene in zip(eyes, scenes, strict=False):
            words = words_of(content, settings, role_of(content, eye.index, moment), page)
            words = [*veils(page) * table.settings.subject.overlay, *words]
            pictures.append(_covered(scene, [eye.floating(words), *moment.on_top(eye)]))
        if not plan.comparing:
            output = replace(output, balance=0)
        elif output.mode == "mono":  # what two eyes would make of them
            output = replace(output, balance=(1 + output.balance) / 2)
        return frame_of((pictures[0], pictures[-1]), output, plan.comparing, moment.offset)

    def _pictures(
        self,
        content: Content,
        table: Table,
        sights: Sequence[Sight],
        moment: Moment,
        presence: Presence,
        around: Sequence[Drawable] = (),
        over: Sequence[Drawable] = (),
    ) -> tuple[Picture, Picture]:
        """Nothing has a depth but the solids, so the rest is painted from far to near."""
        plan, settings, overlay = content.plan, table.settings, table.settings.subject.overlay
        page = Page(*sights[0].size)
        head = np.mean([place_of(sight.pose) for sight in sights], axis=0)
        under, guides, above = list[Drawable](), list[Drawable](), list[Drawable]()
        # Where the head is, as far as that decides which lines are near.
        stand = carry(_HEAD_STEP * np.round(head / _HEAD_STEP), table.to_scene)
        seen = content, page, settings.camera, settings.output.wipe, stand.tolist()
        if overlay:
            legs = self._memo.get(
                "table",
                (page, table.foot.tolist(), table.zoom, head[2] > table.foot[2]),
                lambda: room.table_under(table, head, page),
            )
            under = [room.floor(page), *around, *legs]
        if overlay and not is_series(content):
            ticks = self._ticks(content, table)
            self._labelled = labels.chosen_for(table, head, self._labelled)
            behind, before = labels.signs_of(ticks, table, head, self._labelled)
            under, above = [*under, behind], [before]
            guides = self._memo.get(
                "guides", seen, lambda: labels.guides(ticks, table, stand, page)
            )
        above += [*over, *self._probe(content, table, presence.reading, head, page)]
        detail = moment.draft_detail if moment.draft else 2 if settings.output.antialias else 1
        pointed = cursor(table, page) if moment.live else []

        def picture(role: Role, views: tuple[View, View]) -> Picture:
            if is_series(content):
                shown, layer = [], [self._record(content, role, table), *above]
            else:
                shown, layer = (
                    self._memo.get(
                        ("model", role),
                        (seen, detail),
                        lambda: model(content, role, table, stand, page, detail),
                    ),
                    above,
                )
            # Each eye's solids are a job of their own for the rasteriser.
            own = [replace(one) if isinstance(one, Solids) else one for one in shown]
            layers = (views[0], under), (views[1], [*guides, *own, *pointed]), (views[0], layer)
            background = colours.BACKGROUND if overlay else colours.BLACK
            return Picture(views[0].size, background, [Layer(*pair) for pair in layers])

        pictures, share = [], abs(settings.output.balance)
        for index, sight in enumerate(sights):
            views, first = (sight.view(), scene_view(sight, table)), role_of(content, index, moment)
            if plan.roles[0] == "both" and plan.roles[1] != "both":
                shown = picture(plan.roles[1], views)
                if share < 1:
                    shown = replace(picture("both", views), fading=(shown, share))
            else:
                shown = picture(first, views)
            pictures.append(shown)
        return pictures[0], pictures[-1]

    def _ticks(self, content: Content, table: Table) -> labels.Ticks:
        inputs = (
            (table.space, table.settings.subject.scene, content.comparison.forecast),
            (content.tool.marks, labels.tick_counts(table), round(np.log(table.zoom), 1)),
        )
        return self._memo.get("ticks", inputs, lambda: labels.ticks_of(content, table))

    def _record(self, content: Content, role: Role, table: Table) -> Signs:
        plot = self._memo.get(("record", role), content, lambda: cards.record(content, role))
        top = table.foot[2] + 0.62
        return cards.standing(f"record {role}", plot, 0, max(table.foot[1], 0.5), top, 1.1)

    def _probe(
        self, content: Content, table: Table, reading: Reading | None, head: np.ndarray, page: Page
    ) -> list[Drawable]:
        if reading is None:
            return []
        lines, place = (
            reading_lines(content.comparison, reading),
            carry(reading.point, table.to_room),
        )
        picture = self._memo.get("readout", lines, lambda: cards.readout(lines))
        return [room.spot(place, page), cards.above("readout", picture, place, head)]

    def _cards(
        self, content: Content, asked: Settings, moment: Moment, presence: Presence
    ) -> list[Signs]:
        speaker = speaker_of(content, role_of(content, 0, moment))
        inputs = (
            (content, asked.output.title, asked.output.caption, asked.window.hints, speaker),
            (asked.tools, asked.hand.knob, asked.hand.brush, asked.hand.erase, asked.automaton),
            (asked.subject, presence.eye_height, presence.profile, presence.status),
        )
        return self._memo.get(
            "cards", inputs, lambda: self._stand(content, asked, speaker, presence)
        )

    def _stand(
        self, content: Content, asked: Settings, speaker: Role, presence: Presence
    ) -> list[Signs]:
        settings, eyes, memo = content.with_view_of(asked), presence.eye_height, self._memo
        speaker = "both" if content.plan.comparing else speaker
        heading = memo.get(
            "heading",
            (content, asked.output.title, asked.output.caption, speaker),
            lambda: cards.heading(content, settings, speaker),
        )
        signs = [cards.standing("heading", heading, 0, _BOARD, eyes + 0.34, 1.25)]
        if caption := asked.output.caption:
            picture = cards.message(caption)
            height = -cards.standing("", picture, 0, _BOARD, 0).frames[0, 2, 2]
            signs.append(cards.standing("caption", picture, 0, _BOARD, eyes + 0.37 + height))
        if not is_series(content):
            key = memo.get("key", content, lambda: cards.key(content))
            signs.append(cards.standing("key", key, -44, _BESIDE, eyes + 0.05))
        if has_tool := settings.tools.tool != "none":
            tool = cards.tool(content, replace(asked, tools=settings.tools))
            signs.append(cards.standing("tool", tool, 46, _BESIDE, eyes + 0.25))
        if asked.window.hints:
            card = cards.help_card(presence.actions, presence.profile)
            signs.append(
                cards.standing("help", card, 46 + 30 * has_tool, _BESIDE, eyes - 0.08, 1.15)
            )
        if presence.status:
            status = cards.message(presence.status, colours.EVENT)
            signs.append(cards.standing("status", status, 0, _BOARD - 0.02, eyes - 0.06))
        return signs


def wall_eyes(
    content: Content, settings: Settings, camera: np.ndarray, eye_height: float
) -> tuple[tuple[Sight, Sight], tuple[Eye, Eye]]:
    """The wall's two cameras, with the table in the screen's plane and the room's own depth."""
    table, output = table_of(content, settings, eye_height), settings.output
    width, height = output.size
    half_height = _MIRROR_HALF_HEIGHT * max(1, 1.55 * height / width)
    focus = max(float(np.linalg.norm(table.middle - place_of(camera))), 1.5 * _LEAST_MIRRORED)
    near, apart = max(focus - max(table.reach, RADIUS * table.zoom), _LEAST_MIRRORED), 0.0
    if not (output.mode == "mono" or output.flat or content.plan.comparing):
        apart = parallax_at_infinity(output.room, focus, near, np.inf, output.depth)
    metres = apart * 2 * focus * half_height * width / height
    sights = sights_from(camera, output.size, half_height, metres, focus)
    sights = sights if apart else (sights[0], sights[0])
    shift = int(apart * width * (focus / near - 1) / 2)
    left, right = (Eye(i, scene_view(s, table), shift * (1 - 2 * i)) for i, s in enumerate(sights))
    return sights, (left, right)


def _covered(picture: Picture, layers: list[Layer]) -> Picture:
    fading = picture.fading and (_covered(picture.fading[0], layers), picture.fading[1])
    return replace(picture, layers=[*picture.layers, *layers], fading=fading)


def _wielded(presence: Presence, table: Table, page: Page) -> list[Drawable]:
    drawables = room.hands(presence.hands, page)
    if presence.blade is not None:
        drawables.append(room.blade(presence.blade, page))
    if (pose := presence.pointer) is not None:
        start, length = place_of(pose), 2.0
        if presence.reading:
            length = float(np.linalg.norm(carry(presence.reading.point, table.to_room) - start))
        drawables.append(room.beam(start, start + length * ahead_of(pose), page))
    return drawables
