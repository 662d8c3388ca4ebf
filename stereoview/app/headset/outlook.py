"""What a headset's wearer sees: the table, the cards around it, and their own hands."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from stereoview.app.content import Content, Role
from stereoview.app.headset import cards, room
from stereoview.app.headset.stage import Stage, table_of
from stereoview.app.memo import Memo
from stereoview.app.page import Page
from stereoview.app.probe import Reading
from stereoview.app.series_scene import is_series
from stereoview.app.staging import Moment, role_of, speaker_of
from stereoview.input.actions import ACTIONS, Action
from stereoview.scene import colours
from stereoview.scene.drawables import Drawable, Signs
from stereoview.scene.layouts import Frame, frame_of
from stereoview.scene.mirror import EYES_APART, sights_from
from stereoview.scene.poses import STANDING, Sight, ahead_of, carry, head_of, looking, place_of
from stereoview.scene.profiles import INDEX
from stereoview.scene.settings import Output, Settings
from stereoview.scene.table import Table

_BOARD, _BESIDE = 1.9, 1.6  # metres to the heading, and to the cards on either side


@dataclass(frozen=True)
class Presence:
    """What the wearer adds to the settings. Poses are in the room."""

    eye_height: float = STANDING
    hands: Sequence[np.ndarray] = ()
    blade: np.ndarray | None = None
    pointer: np.ndarray | None = None
    reading: Reading | None = None
    status: str = ""
    actions: tuple[Action, ...] = ACTIONS
    profile: str = INDEX


def standing_sights(size: tuple[int, int]) -> tuple[Sight, Sight]:
    """Where no runtime gives any eyes: those of one who has stepped back to see the cards too."""
    half_height = max(0.6, 1.25 * size[1] / size[0])
    return sights_from(looking((0, -0.25, STANDING), 0, -12), size, half_height, EYES_APART)


def standing_frame(content: Content, settings: Settings, moment: Moment) -> Frame:
    sights = standing_sights(settings.output.size)
    return Outlook().frame(content, settings, sights, moment, Presence())


def standing_ray(content: Content, settings: Settings, eye: int, x: float, y: float) -> np.ndarray:
    return table_of(content, settings).view(standing_sights(settings.output.size)[eye]).ray(x, y)


class Outlook:
    def __init__(self) -> None:
        self._stage, self._memo = Stage(), Memo()

    def frame(
        self,
        content: Content,
        settings: Settings,
        sights: Sequence[Sight],
        moment: Moment,
        presence: Presence,
    ) -> Frame:
        """The two eyes side by side. The wall's room, swap and blanking do not reach them."""
        table, head = table_of(content, settings, presence.eye_height), place_of(head_of(sights))
        around = []
        if table.settings.subject.overlay:
            every = self._cards(content, settings, moment, presence)
            around = [card for card in every if cards.faces(card, head)]
        over = _wielded(presence, table, Page(*sights[0].size)) if moment.live else []
        left, right = self._stage.pictures(
            content, table, sights, moment, presence.reading, around, over
        )
        output = Output("sbs", balance=settings.output.balance * content.plan.comparing)
        return frame_of((left, right), output, content.plan.comparing)

    def _cards(
        self, content: Content, asked: Settings, moment: Moment, presence: Presence
    ) -> list[Signs]:
        role = "both" if content.plan.comparing else role_of(content, 0, moment)
        speaker, hand = speaker_of(content, role), replace(asked.hand, cursor=None, pen=None)
        inputs = (
            (content, speaker, asked.subject, asked.automaton, asked.tools, hand),
            (asked.output.title, asked.output.caption, asked.window.hints),
            (presence.eye_height, presence.profile, presence.status),
        )
        return self._memo.get("all", inputs, lambda: self._stood(content, asked, speaker, presence))

    def _stood(
        self, content: Content, asked: Settings, speaker: Role, presence: Presence
    ) -> list[Signs]:
        settings, eyes, caption = content.with_view_of(asked), presence.eye_height, asked["caption"]
        heading = self._memo.get(
            "heading",
            (content, asked.output.title, caption, speaker),
            lambda: cards.heading(content, settings, speaker),
        )
        signs = [cards.standing("heading", heading, 0, _BOARD, eyes + 0.34, 1.25)]
        if caption:
            words = cards.message(caption)
            top = eyes + 0.37 + words.size[1] * cards.pixel_size(_BOARD)
            signs.append(cards.standing("caption", words, 0, _BOARD, top))
        if not is_series(content):
            key = self._memo.get("key", content, lambda: cards.key(content))
            signs.append(cards.standing("key", key, -44, _BESIDE, eyes + 0.05))
        if has_tool := asked.tools.tool != "none":
            signs.append(
                cards.standing("tool", cards.tool(content, asked), 46, _BESIDE, eyes + 0.25)
            )
        if asked.window.hints:
            card = cards.help_card(presence.actions, presence.profile)
            signs.append(
                cards.standing("help", card, 46 + 30 * has_tool, _BESIDE, eyes - 0.08, 1.15)
            )
        if presence.status:
            status = cards.message(presence.status, colours.EVENT)
            signs.append(cards.standing("status", status, 0, _BOARD - 0.02, eyes - 0.05))
        return signs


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
