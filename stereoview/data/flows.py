"""How wind and currents are named and measured, in any kind of file."""

import logging
import re
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass
from typing import Literal

import numpy as np

from stereoview.errors import DataError

log = logging.getLogger(__name__)
_subject = ContextVar("subject", default="")

Kind = Literal["wind", "currents"]

MPH = 0.44704
_FASTEST = 98.9  # m/s: past any hurricane, and short of the code 99
_CODES = (999, 999.9, 9999, 9999.9)
_PER_SECOND, _PER_HOUR = r"(/|per|p)?(s|sec|second)(-1)?", r"(/|per|p)?(h|hr|hour)(-1)?"
_IN_METRES_PER_SECOND = {
    rf"(m|met(er|re)s?){_PER_SECOND}": 1,
    rf"(cm|centimet(er|re)s?){_PER_SECOND}": 0.01,
    rf"(mm|millimet(er|re)s?){_PER_SECOND}": 0.001,
    rf"(ft|feet){_PER_SECOND}": 0.3048,
    rf"(km?|kilomet(er|re)s?){_PER_HOUR}": 1 / 3.6,
    rf"(mi?|miles?){_PER_HOUR}": MPH,
    r"knots?|kts?|kn": 1852 / 3600,
    r"tenths.*|01m/s": 0.1,
}
_WIND = r"wind|wnd|\b(awnd|awdr|wspd|wdir|ws|wd|[uv]as|[uv]air|[uv]grd)\b|\b[uv]10"
_CURRENTS = (
    r"curr?\b|current|water|ocean|[uv] momentum|\b([uv]o|[uv]gos|[uv]bar|ss[uv]|cspd|cdir)\b"
)
# Stress, drift and the like share a flow's words without being one.
_ASIDE = (
    r"stress|tau|gust|\bgst\b|\berr|std|flag|\bq[ac]\b|\bunits?\b|attributes|wave|stokes|\bice\b|mask"
    r"|anomal|flux|transport|\b(lon|lat)|\bmax|^min\b|\bminimum|sound"
)
_PARTS = {
    "speed": r"speed|spd|\b(awnd|ws|sfc wind)\b",
    "direction": r"dir|\b(from|to|towards?|awdr|wd|wdf\d)\b",
}
_COMPONENT = (
    r"\b({0}|{0}(o|as|air|bar|gos|grd|wnd|wind|vel|cur+|current|comp|total|\d+m?)|ss{0}|{1})\b"
)
_SIDES = {
    "east": _COMPONENT.format("u", r"east(ward)?|zonal|x (wind|velocity|sea)|ewct"),
    "north": _COMPONENT.format("v", r"north(ward)?|meridional|y (wind|velocity|sea)|nsct"),
}


@dataclass(frozen=True)
class Flow:
    """Two variables or columns: east and north, or speed and direction."""

    first: str
    second: str
    is_polar: bool
    kind: Kind | None


@contextmanager
def flags_for(subject: str) -> Iterator[None]:
    """Within this, messages name `--wind-units` and the like, and not the observations' flags."""
    token = _subject.set(subject)
    try:
        yield
    finally:
        _subject.reset(token)


def option_name(usual: str) -> str:
    return f"--{subject}-{usual.lstrip('-')}" if (subject := _subject.get()) else usual


def spelt(text: str) -> str:
    return " ".join(re.findall(r"[a-z\d]+", re.sub(r"([a-z])([A-Z])", r"\1 \2", text).lower()))


def kind_of(text: str) -> Kind | None:
    if re.search(_WIND, text):
        return "wind"
    return "currents" if re.search(_CURRENTS, text) else None


def part_of(description: str) -> str | None:
    """Which of east, north, speed and direction some words name, if any."""
    text = spelt(description)
    found = [part for part, words in (_SIDES | _PARTS).items() if re.search(words, text)]
    if not found or re.search(_ASIDE, text):
        return None
    is_angle = "direction" in found and not re.search(r"comp|veloc|(east|north)ward|speed", text)
    return "direction" if is_angle else found[0]


def flows_among(described: Mapping[str, str]) -> list[Flow]:
    """The pairs among some names, given the words that describe each; components come first."""
    parts: dict[tuple[Kind | None, str], str] = {}

    def rank(name: str) -> tuple[bool | int, ...]:
        """The surface before a mean over depth, no need of turning, and then u10 before u100."""
        is_deep = re.search(
            r"barotrop|[uv]bar|bottom|vertically|depth.(av|mean)", described[name].lower()
        )
        return bool(is_deep), "ward" not in described[name], len(name)

    for name in sorted(described, key=rank):
        if part := part_of(described[name]):
            parts.setdefault((kind_of(spelt(described[name])), part), name)
    flows = []
    for first, second in (("east", "north"), ("speed", "direction")):
        for kind in ("wind", "currents", None):
            partner = parts.get((kind, second)) or parts.get((None, second))
            if (kind, first) in parts and partner:
                flows.append(Flow(parts[kind, first], partner, first == "speed", kind))
    return flows


def chosen_flow(
    described: Mapping[str, str], kind: Kind | None, var: str | None, label: object
) -> Flow:
    """The one flow of the kind asked for. `var` names its two parts, with a comma between."""
    flows = [_named_flow(described, var, label)] if var else flows_among(described)
    kinds = {flow.kind for flow in flows} - {None}
    if not flows:
        raise DataError(
            f"{label} holds no wind or currents: they need east and north components, or a speed "
            f"and a direction. Name two as in {option_name('var')}='u,v', from: "
            f"{', '.join(described)}."
        )
    if kind is None and len(kinds) != 1:
        raise DataError(
            f"{label} {'holds both wind and currents' if kinds else 'does not say what flows'}. "
            "Give kind='wind' or kind='currents'."
        )
    kind = kind or kinds.pop()
    for flow in sorted(flows, key=lambda flow: flow.kind is None):
        if flow.kind in (kind, None):
            return Flow(flow.first, flow.second, flow.is_polar, kind)
    raise DataError(f"{label} holds {flows[0].kind}, not {kind}. Give it as {flows[0].kind}.")


def _named_flow(described: Mapping[str, str], var: str, label: object) -> Flow:
    known = {name.partition("(")[0].strip().lower(): name for name in described}
    known |= {name.lower(): name for name in described}
    names = [known.get(name.strip().lower(), "") for name in var.split(",")]
    if len(names) != 2 or not all(names):
        raise DataError(
            f"{option_name('var')} cannot be {var!r}: name east and north, or speed and direction, "
            f"as in 'u,v'. {label} has: {', '.join(described)}."
        )
    first, second = (spelt(described[name]) for name in names)
    polar = re.search(_PARTS["direction"], second) and not re.search(_SIDES["north"], second)
    return Flow(names[0], names[1], bool(polar), kind_of(f"{first} {second}"))


def in_metres_per_second(units: str) -> float | None:
    """How many m/s one of these units is.

    Examples
    --------
    >>> [in_metres_per_second(units) for units in ("m s**-1", "cm/sec", "mph", "degC")]
    [1, 0.01, 0.44704, None]
    """
    text = re.sub(r"[\s_*^.]", "", units.lower().replace("⁻¹", "-1"))
    return next((v for k, v in _IN_METRES_PER_SECOND.items() if re.fullmatch(k, text)), None)


def speed_scale(units: str, name: str, label: object) -> float:
    if not units.strip():
        log.warning(
            "%s gives no units for %s: taken as m/s. If not, give %s.",
            label,
            name,
            option_name("units"),
        )
        return 1.0
    if (scale := in_metres_per_second(units)) is None:
        raise DataError(
            f"{name} in {label} is in {units!r}, which is not a known speed. Give "
            f"{option_name('units')}: m/s, cm/s, km/h, knots, mph or tenths."
        )
    return scale


def speeds(values: np.ndarray, scale: float) -> np.ndarray:
    """In m/s, without codes and fill values. 99 is a code unless it is a likely 99 cm/s."""
    size = np.abs(values)
    codes = (*_CODES, 99, 99.9) if scale > 0.1 else _CODES
    coded = np.isin(size, np.array(codes, size.dtype))
    return np.where(coded | (size * scale > _FASTEST), np.nan, values * scale)


def comes_from(direction: str, kind: Kind | None) -> bool:
    """A wind is named for where it comes from and a current for where it goes, unless stated."""
    text = re.sub(r"\b(from|to) (true |geographic )?n(orth)?\b", "", spelt(direction))
    if re.search(r"\bfrom( dir| which| deg|$)|(ing|wind|current|direction) from", text):
        return True
    return kind == "wind" and not re.search(r"\b(to|towards?)\b", text)


def components(speed: np.ndarray, degrees: np.ndarray, is_from: bool) -> np.ndarray:
    """East and north, stacked. A calm needs no direction; one past 360, such as 999, is missing.

    Examples
    --------
    >>> components(np.array([5.0]), np.array([270.0]), is_from=True).round(6).ravel().tolist()
    [5.0, 0.0]
    """
    turn = np.radians(np.where((degrees >= -180) & (degrees <= 360), degrees, np.nan))
    along = np.where(speed < 0, np.nan, -speed if is_from else speed)
    return np.where(speed == 0, 0, along * np.stack([np.sin(turn), np.cos(turn)]))
