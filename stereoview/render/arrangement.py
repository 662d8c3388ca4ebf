"""Decide which windows there should be, from the settings and the monitors that are plugged in."""

from dataclasses import dataclass
from typing import Literal

from stereoview.render import monitors
from stereoview.scene.modes import output_size
from stereoview.scene.room import Area
from stereoview.scene.settings import Settings

Role = Literal["whole", "first", "second", "presenter"]


@dataclass(frozen=True)
class Place:
    """A window's job, and the monitors that it fills: none, one, or two that it spans."""

    role: Role
    areas: tuple[Area, ...] = ()
    quad: bool = False

    @property
    def fills_one(self) -> bool:
        """True full screen. The presenter's window only starts on its monitor."""
        return len(self.areas) == 1 and self.role != "presenter"


class Arrangement:
    """Remembers the projectors once found, so that one plugged back in gets its own eye back."""

    def __init__(self) -> None:
        self.projectors: tuple[Area, ...] = ()
        self._choice: object = None
        self._lit: set[Area] = set()

    def places(
        self, settings: Settings, present: list[Area], here: Area | None
    ) -> tuple[list[Place], str]:
        """The windows, and what is amiss, if anything. `here` is the present window's monitor."""
        window, dual = settings.window, settings.output.mode == "dual"
        chosen, trouble = self._chosen(settings, present)
        wanted = (
            self.projectors if dual else self.projectors[:1] if chosen else (here,) if here else ()
        )
        if not (window.fullscreen if window.fullscreen is not None else dual or chosen):
            wanted = ()
        if absent := [area for area in wanted if area not in present]:
            names = " and ".join(map(monitors.area_text, absent))
            trouble = f"No monitor of {names} is connected. It is used again once it is plugged in."
        lit = [(area,) if area in present else () for area in wanted]

        if not dual:
            places = [Place("whole", lit[0] if lit else (), settings.output.mode == "quad")]
        elif window.span and len(wanted) == 2 and not absent:
            places = [Place("whole", wanted)]
        else:
            places = [Place("first", lit[0] if lit else ()), Place("second", lit[1] if lit else ())]
            # In mid-talk, a window for a lost projector would land on the one that is left.
            if len(absent) == 1 and absent[0] in self._lit:
                places = [place for place in places if place.areas]
        self._lit |= {area for place in places for area in place.areas}
        if window.presenter:
            spare = [area for area in present if area not in wanted]
            places.append(Place("presenter", tuple(spare[:1]) if wanted else ()))
        return places, trouble

    def _chosen(self, settings: Settings, present: list[Area]) -> tuple[bool, str]:
        """Settle `projectors`. Returns whether the user named them, and any trouble."""
        numbers, room = settings.window.monitors, settings.output.room
        if numbers and room and room.right_first:
            numbers = numbers[1], numbers[0]
        stored = tuple(p.monitor for p in room.outputs if p.monitor) if room else ()
        if self.projectors and self._choice == (numbers, stored):
            return bool(numbers or stored), ""
        self._choice = numbers, stored
        if numbers and not (
            len(set(numbers)) == 2 and set(numbers) <= {*range(1, len(present) + 1)}
        ):
            self.projectors = ()
            return False, (
                "Monitors {} and {} were asked for, and ".format(*numbers)
                + f"{len(present)} are connected. `stereoview doctor` lists them."
            )
        if numbers:
            self.projectors = tuple(present[number - 1] for number in numbers)
        else:
            enough = len(stored) > (settings.output.mode == "dual")
            self.projectors = stored if enough else monitors.likely_projectors()
        return bool(numbers or stored), ""


def windowed_area(
    place: Place, settings: Settings
) -> tuple[tuple[int, int] | None, tuple[int, int]]:
    """Where a window that fills no monitor opens, and its size: the asked one, if it fits."""
    x, y, room_across, room_down = monitors.work_area()
    width, height = (
        (1280, 720)
        if place.role == "presenter"
        else output_size(settings["mode"], settings["size"])
    )
    scale = min(room_across / width, room_down / height)
    scale = 1 if scale > 1 else 0.9 * scale
    width, height = max(round(width * scale), 2), max(round(height * scale), 1)
    if place.role in ("whole", "presenter"):
        return None, (width, height)
    return (x + width // 2 * (place.role == "second"), y + 40), (width // 2, height)
