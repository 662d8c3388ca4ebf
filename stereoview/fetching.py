"""The options that say what to download, and from where."""

import re
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Annotated, Any

from msgspec import Meta

from stereoview.options import option, options_of
from stereoview.reading import Selection

DEFAULT_DAYS = 90


def _matching(pattern: str, expected: str) -> Callable[[Any], str]:
    """A parser of text that goes into an address, and must not change the address's meaning."""

    def parse(value: Any) -> str:
        if not re.fullmatch(pattern, text := str(value).strip().rstrip("/"), re.ASCII):
            raise ValueError(f"expected {expected}")
        return text

    return parse


_address = _matching(r"https?://[^\s?#]+", "an address that starts with http:// or https://, no ?")
_station = _matching(r"\w+", "stations' IDs, as in 42036 or 42036,VENF1")


def _stations(value: Any) -> tuple[str, ...]:
    given = value if isinstance(value, list | tuple) else [value]
    return tuple(_station(name).upper() for names in given for name in str(names).split(","))


@dataclass(frozen=True)
class Extract:
    box: tuple[float, float, float, float] | None = option(
        None, "The area: WEST,SOUTH,EAST,NORTH in degrees.", options_of(Selection)["box"].parse
    )
    start: str | None = option(
        None,
        f"The first date: 2018, 2018-09 or 2018-09-14. By default, {DEFAULT_DAYS} days before the "
        "last.",
        str,
    )
    end: str | None = option(None, "The last date, all of it included. By default, today.", str)


@dataclass(frozen=True)
class Network:
    timeout: Annotated[float, Meta(ge=0.1, le=3600)] = option(
        120.0, "The seconds that a server may stay silent."
    )
    retries: Annotated[int, Meta(ge=0, le=10)] = option(
        4, "How often a failed request is repeated, after 1, 2, 4... seconds."
    )
    refresh: bool = option(False, "Download everything again, whatever the cache holds.")
    cache: str | None = option(None, "The folder that keeps replies. By default, the user's.", str)


@dataclass(frozen=True)
class Erddap:
    server: str = option("https://coastwatch.pfeg.noaa.gov/erddap", "An ERDDAP server.", _address)
    dataset: str | None = option(
        None,
        "A gridded dataset's ID. By default, MODIS-Aqua at 4 km and 8 days.",
        _matching(r"\w[\w.-]*", "a dataset's ID, as in erdMH1chlamday"),
    )
    var: str | None = option(None, "The variable. By default, the dataset's chlorophyll.", str)
    stride: Annotated[int, Meta(ge=1)] = option(1, "Take every nth row and column.")
    extract: Extract = field(default_factory=Extract)
    network: Network = field(default_factory=Network)


@dataclass(frozen=True)
class Habsos:
    server: str | None = option(
        None, "The address of the ArcGIS layer. By default, NOAA's.", _address
    )
    extract: Extract = field(default_factory=Extract)
    network: Network = field(default_factory=Network)


@dataclass(frozen=True)
class Ndbc:
    server: str = option("https://www.ndbc.noaa.gov", "NDBC's site, or a mirror of it.", _address)
    station: tuple[str, ...] | None = option(
        None, "Stations to take in place of those in a box, as in 42036,VENF1.", _stations
    )
    extract: Extract = field(default_factory=Extract)
    network: Network = field(default_factory=Network)
