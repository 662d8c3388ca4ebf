"""Turn presses, holds and motions into amounts of actions. Holds count by time, not by frame."""

from dataclasses import dataclass

from stereoview.input.actions import ACTIONS, ALL_DEVICES, Action

_TAP = 0.06  # the least time that a press counts for, so that a quick tap does something
_REPEAT_DELAY = 0.35


@dataclass
class _Hold:
    action: Action
    sense: int
    strength: float
    counted_until: float


class Controls:
    def __init__(self, actions: tuple[Action, ...] = ACTIONS) -> None:
        self.last_device = "keys"
        self.use(actions)
        self._holds: dict[tuple[str, str], _Hold] = {}
        self._due: list[tuple[Action, float]] = []
        self._part_steps: dict[Action, float] = {}

    def use(self, actions: tuple[Action, ...]) -> None:
        """A control that is held keeps its action until it is released."""
        self.actions = actions
        self._bindings = {
            (device, control): (action, sense)
            for action in actions
            for device in ALL_DEVICES
            for control, sense in action.bindings(device).items()
        }

    @property
    def holding(self) -> bool:
        return any(hold.action.rate for hold in self._holds.values())

    def hold(
        self, device: str, control: str, strength: float, now: float, modifiers: str = ""
    ) -> None:
        """Report how far a key, button or stick is pressed; 0 releases it.

        The modifiers at the moment of pressing choose the action, which stays until the release.
        """
        key = device, control
        binding = self._bindings.get((device, modifiers + control)) or self._bindings.get(key)
        if hold := self._holds.get(key):
            self._count(hold, now)
            hold.strength = strength
            if not strength:
                del self._holds[key]
        elif strength and binding:
            action, sense = binding
            self.last_device = device
            lead = _REPEAT_DELAY if action.whole else _TAP
            self._holds[key] = _Hold(action, sense, strength, now + lead)
            self.trigger(action, sense * strength, _TAP)

    def release_keys(self) -> None:
        """A window that closes never reports the release of its keys."""
        self._holds = {key: hold for key, hold in self._holds.items() if key[0] != "keys"}

    def trigger(self, action: Action, strength: float, seconds: float) -> None:
        """One press: a single step, or that many seconds of a glide."""
        glides = action.rate and not action.whole
        self._due.append((action, strength * action.rate * seconds if glides else strength))

    def move(self, control: str, amount: float) -> None:
        """Report a click, or a motion of the mouse in the units of its action."""
        if binding := self._bindings.get(("mouse", control)):
            action, sense = binding
            if action.whole:  # a touchpad scrolls by fractions of a step
                amount, self._part_steps[action] = _split(self._part_steps.get(action, 0) + amount)
            elif control.endswith("wheel"):
                amount /= 5
            if amount:
                self.last_device = "mouse"
                self._due.append((action, sense * amount))

    def take(self, now: float) -> list[tuple[Action, float]]:
        """The actions that have come due since the last call."""
        for hold in self._holds.values():
            self._count(hold, now)
        due, self._due = self._due, []
        return due

    def _count(self, hold: _Hold, now: float) -> None:
        amount = max(now - hold.counted_until, 0) * hold.action.rate
        amount = int(amount) if hold.action.whole else amount
        if amount:
            hold.counted_until += amount / hold.action.rate
            self._due.append((hold.action, amount * hold.sense * hold.strength))


def _split(amount: float) -> tuple[float, float]:
    return int(amount), amount - int(amount)
