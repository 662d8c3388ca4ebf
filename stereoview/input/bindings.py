"""The user's own controls, from a TOML file, laid over the table of actions."""

import re
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path

import msgspec

from stereoview.errors import SettingError
from stereoview.input import hands
from stereoview.input.actions import ACTIONS, ALL_DEVICES, Action
from stereoview.input.desktop import KEY_NAMES
from stereoview.input.gamepad import CONTROLS
from stereoview.stored import config_dir, read_toml

_SIGNED = r"(.*-[xy]|.*wheel)"
_KNOWN = {
    "keys": rf"(ctrl\+)?(shift\+)?([a-z0-9,./;'`=\[\]\\-]|{'|'.join(KEY_NAMES.values())})",
    "mouse": r"(ctrl\+)?(shift\+)?(wheel|(right-|middle-)?drag-[xy])|(right|middle|double)-click",
    "pad": rf"([lr]b\+)?({'|'.join(CONTROLS)})",
    "hands": "|".join(hands.CONTROLS),
}


class _File(msgspec.Struct, forbid_unknown_fields=True):
    keys: dict[str, str | list[str]] = {}
    mouse: dict[str, str | list[str]] = {}
    pad: dict[str, str | list[str]] = {}
    hands: dict[str, str | list[str]] = {}


def load_actions(file: str | None, table: tuple[Action, ...] = ACTIONS) -> tuple[Action, ...]:
    """The table with a file's bindings; by default, those of bindings.toml in the config folder.

    A control that the file uses is taken from the action that had it. One file serves every
    table, so an exhibit passes over the viewer's actions that it lacks.
    """
    path = Path(file) if file else config_dir() / "bindings.toml"
    if not file and not path.exists():
        return table
    stored, actions = read_toml(path, _File), {action.name: action for action in table}
    for device in ALL_DEVICES:
        taken: dict[str, str] = {}
        for name, given in getattr(stored, device).items():
            if name not in actions and any(action.name == name for action in ACTIONS):
                continue
            controls = (given if isinstance(given, str) else " ".join(given)).lower().split()
            if fault := _fault(actions.get(name), device, controls, taken):
                raise SettingError(f"{path}: {device}.{name}: {fault}")
            taken |= dict.fromkeys(controls, name)
            bound = replace(actions[name], **{device: " ".join(controls)})  # type: ignore[arg-type]
            actions = {action.name: action for action in with_action(actions.values(), bound)}
    return tuple(actions.values())


def with_action(table: Iterable[Action], new: Action) -> tuple[Action, ...]:
    """`new` takes the place of the action of its name, and its controls from any other."""

    def freed(old: Action) -> Action:
        lost = [d for d in ALL_DEVICES if old.bindings(d).keys() & new.bindings(d).keys()]
        return replace(old, **dict.fromkeys(lost, ""))  # type: ignore[arg-type]

    return tuple(({old.name: freed(old) for old in table} | {new.name: new}).values())


def _fault(action: Action | None, device: str, controls: list[str], taken: dict[str, str]) -> str:
    if action is None:
        return f"there is no such action. Choose from: {', '.join(a.name for a in ACTIONS)}."
    for control in controls:
        if not re.fullmatch(_KNOWN[device], control):
            return f"{control!r} is not one of its controls. docs/controls.md names them all."
        if control in taken:
            return f"{control!r} is already given to {taken[control]}."
        if re.fullmatch(_SIGNED, control) and not action.rate:
            return f"{control!r} is an axis, and this action needs a button."
    two_way = bool(action.rate) or action.name == "mode"
    signed = bool(controls) and re.fullmatch(_SIGNED, controls[0])
    if len(controls) > 1 + two_way or (action.rate and len(controls) == 1 and not signed):
        return (
            "give two controls, the lowering one first, or one axis."
            if two_way
            else "give one control."
        )
    return ""
