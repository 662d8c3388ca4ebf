"""A model's land mask. An ocean model writes plausible numbers on land, and says so only there."""

import re
from dataclasses import dataclass

import numpy as np

from stereoview.data.part import Window
from stereoview.data.variables import Variable

_SEA_MASK = re.compile(
    r"mask_(rho|u|v|psi)|wet(_[uvc])?|[tuv]mask|maskc|(sea|ocean)_?(binary_)?mask"
)
_LAND_MASK = re.compile(r"land_?(binary_)?mask|lsm")
_MARINE = re.compile(r"sea[_ ](water|surface|ice)|ocean|\bsst\b|chl|salin|\btos\b|water temp")
_ALOFT = re.compile(r"\bair|wind|precip|rain|\b2 ?m")


@dataclass(frozen=True, eq=False)
class Masked:
    values: Window
    mask: Window
    land: float

    def __call__(self, *window: slice) -> np.ndarray:
        is_land = np.abs(self.mask(*window) - self.land) < 0.5
        return np.where(is_land, np.float32("nan"), self.values(*window))


def land_code(mask: Variable, about: Variable) -> float | None:
    """The value that stands for land; None if this is no mask, or none for that variable.

    A weather model has a land mask too, and its values on land are real.
    """
    labels = mask.short_name.lower(), str(mask.attrs.get("standard_name", ""))
    if any(map(_SEA_MASK.fullmatch, labels)):
        return 0
    is_marine = _MARINE.search(about.words)
    if any(map(_LAND_MASK.fullmatch, labels)) and not is_marine:
        return None
    if not re.search("mask|lsm", mask.words) or (_ALOFT.search(about.words) and not is_marine):
        return None
    codes = np.ravel(mask.attrs.get("flag_values", []))
    meanings = str(mask.attrs.get("flag_meanings", "")).lower().split()
    if "land" in meanings and len(codes) == len(meanings):
        return float(codes[meanings.index("land")])
    told = "; ".join(f"{key}={value}" for key, value in mask.attrs.items()).lower()
    for spelling in (r"(\d) ?[=:]? ?(?:on |is |for |over )?land", r"land ?[=:(] ?(\d)"):
        if stated := re.search(spelling, told):
            return float(stated[1])
    return 1 if any(map(_LAND_MASK.fullmatch, labels)) else None
