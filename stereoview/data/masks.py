"""A model's land mask. An ocean model writes plausible numbers on land, and says so only there."""

import re
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from stereoview.data.part import Window
from stereoview.data.variables import Variable

_SEA_MASK = re.compile(
    r"mask_(rho|u|v|psi)|wet(_[uvc])?|[tuv]mask|maskc|(sea|ocean)_?(binary_)?mask"
)
_LAND_MASK = re.compile(r"land_?(binary_)?mask|lsm")
_MARINE = re.compile(r"sea[_ ](water|surface|ice)|ocean|\bsst\b|chl|salin|\btos\b|water temp")
_ALOFT = re.compile(r"\bair|wind|precip|rain|\b2 ?m")
_WHAT, _CODE = r"(?P<what>land|sea|ocean|water)", r"(?P<code>(?<![a-z\d])\d(?!\d))"
_LEGENDS = (rf"{_WHAT} ?[=:(] ?{_CODE}", rf"{_CODE}\W{{1,3}}(on |is |for |over )?{_WHAT}")


class Land(NamedTuple):
    code: float
    is_bit: bool = False  # among other flags


@dataclass(frozen=True, eq=False)
class Masked:
    values: Window
    mask: Window
    land: Land

    def __call__(self, *window: slice) -> np.ndarray:
        mask, (code, is_bit) = self.mask(*window), self.land
        is_land = mask // code % 2 == 1 if is_bit else np.abs(mask - code) < 0.5
        return np.where(is_land, np.float32("nan"), self.values(*window))


def land_of(mask: Variable, about: Variable) -> Land | None:
    """What stands for land; None if this is no mask, or none for that variable.

    A weather model has a land mask too, and its values on land are real.
    """
    labels = mask.short_name.lower(), str(mask.attrs.get("standard_name", ""))
    is_marine, of_land = _MARINE.search(about.words), any(map(_LAND_MASK.fullmatch, labels))
    if any(map(_SEA_MASK.fullmatch, labels)):
        return _stated(mask) or Land(0)
    if not re.search("mask|lsm", mask.words) or (
        not is_marine and (of_land or _ALOFT.search(about.words))
    ):
        return None
    return _stated(mask) or (Land(1) if of_land else None)


def _stated(mask: Variable) -> Land | None:
    meanings = str(mask.attrs.get("flag_meanings", "")).lower().split()
    for name in ("flag_masks", "flag_values"):
        codes = np.ravel(mask.attrs.get(name, []))
        if "land" in meanings and len(codes) == len(meanings):
            return Land(float(codes[meanings.index("land")]), name == "flag_masks")
    if "flag_masks" in mask.attrs:
        return None
    told = "; ".join(f"{key}={value}" for key, value in mask.attrs.items()).lower()
    for spelling in _LEGENDS:
        found = {
            match["what"] == "land": int(match["code"]) for match in re.finditer(spelling, told)
        }
        if True in found or found.get(False) in (0, 1):
            return Land(found[True] if True in found else 1 - found[False])
    return None
