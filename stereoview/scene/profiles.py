"""The kinds of controller: where each has its inputs, by OpenXR's names."""

SIDES = ("left", "right")
INPUTS = ("trigger", "grip", "select", "stick", "stick-click", "a", "b")
SIMPLE, INDEX = "khr/simple_controller", "valve/index_controller"

_STICKED = {
    "trigger": "trigger/value",
    "grip": "squeeze/value",
    "stick": "thumbstick",
    "stick-click": "thumbstick/click",
    "a": "a/click",
    "b": "b/click",
}
# An input is on both hands, unless it is named with a side.
PROFILES = {
    SIMPLE: {"select": "select/click", "left-trigger": "menu/click", "right-b": "menu/click"},
    "oculus/touch_controller": _STICKED | {"left-a": "x/click", "left-b": "y/click"},
    INDEX: _STICKED,
    "htc/vive_controller": {
        "trigger": "trigger/value",
        "grip": "squeeze/click",
        "stick": "trackpad",
        "stick-click": "trackpad/click",
        "b": "menu/click",
    },
}


def source_of(profile: str, side: str, name: str) -> str | None:
    """
    Examples
    --------
    >>> [source_of("oculus/touch_controller", side, "a") for side in SIDES]
    ['x/click', 'a/click']
    """
    return PROFILES[profile].get(f"{side}-{name}") or PROFILES[profile].get(name)
