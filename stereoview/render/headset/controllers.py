"""Read both hands through OpenXR's actions."""

from collections.abc import Iterable
from typing import Any

import numpy as np
import xr

from stereoview.scene.poses import Controller, from_openxr
from stereoview.scene.profiles import INPUTS, PROFILES, SIDES, source_of

_PREFIX = "/interaction_profiles/"
_LOCATED = xr.SpaceLocationFlags.POSITION_VALID_BIT | xr.SpaceLocationFlags.ORIENTATION_VALID_BIT
_KINDS = dict.fromkeys(INPUTS, xr.ActionType.FLOAT_INPUT)
_KINDS |= {"stick": xr.ActionType.VECTOR2F_INPUT, "aim": xr.ActionType.POSE_INPUT}


def pose_of(pose: Any) -> np.ndarray:
    at, turn = pose.position, pose.orientation
    return from_openxr((at.x, at.y, at.z), (turn.x, turn.y, turn.z, turn.w))


class Controllers:
    def __init__(self, instance: Any, session: Any) -> None:
        self._instance, self._session = instance, session
        self._hands = [xr.string_to_path(instance, f"/user/hand/{side}") for side in SIDES]
        group = xr.create_action_set(instance, xr.ActionSetCreateInfo("table", "Table"))
        actions = {
            name: xr.create_action(
                group,
                xr.ActionCreateInfo(
                    name, kind, subaction_paths=self._hands, localized_action_name=name.capitalize()
                ),
            )
            for name, kind in _KINDS.items()
        }
        for profile in PROFILES:
            suggestion = xr.InteractionProfileSuggestedBinding(
                xr.string_to_path(instance, _PREFIX + profile),
                suggested_bindings=[*self._bindings(profile, actions)],
            )
            xr.suggest_interaction_profile_bindings(instance, suggestion)
        xr.attach_session_action_sets(session, xr.SessionActionSetsAttachInfo(action_sets=[group]))
        self._syncing = xr.ActionsSyncInfo(active_action_sets=[xr.ActiveActionSet(group)])
        self._questions = [
            {name: xr.ActionStateGetInfo(actions[name], hand) for name in INPUTS}
            for hand in self._hands
        ]
        self._spaces = [
            xr.create_action_space(session, xr.ActionSpaceCreateInfo(actions["aim"], hand))
            for hand in self._hands
        ]

    def _bindings(self, profile: str, actions: dict[str, Any]) -> Iterable[Any]:
        for side in SIDES:
            for name, action in actions.items():
                if source := "aim/pose" if name == "aim" else source_of(profile, side, name):
                    path = xr.string_to_path(self._instance, f"/user/hand/{side}/input/{source}")
                    yield xr.ActionSuggestedBinding(action, path)

    def profile(self) -> str | None:
        """The kind that the runtime has chosen, for the right hand or else the left."""
        for hand in self._hands[::-1]:
            if path := xr.get_current_interaction_profile(self._session, hand).interaction_profile:
                return str(xr.path_to_string(self._instance, path)).removeprefix(_PREFIX)
        return None

    def read(self, room: Any, time: int) -> list[Controller]:
        try:
            xr.sync_actions(self._session, self._syncing)
        except xr.SessionNotFocused:
            return [Controller(), Controller()]
        return [self._read(hand, room, time) for hand in range(2)]

    def _read(self, hand: int, room: Any, time: int) -> Controller:
        inputs = {}
        for name, question in self._questions[hand].items():
            if name == "stick":
                stick = xr.get_action_state_vector2f(self._session, question).current_state
                inputs["stick-x"], inputs["stick-y"] = stick.x, stick.y
            else:
                inputs[name] = xr.get_action_state_float(self._session, question).current_state
        found = xr.locate_space(self._spaces[hand], room, time)
        is_located = found.location_flags & _LOCATED == _LOCATED
        return Controller(pose_of(found.pose) if is_located else None, inputs)
