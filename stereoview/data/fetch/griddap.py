"""One variable of an ERDDAP server's gridded dataset: its axes, and blocks of its values."""

import json
import re
from collections.abc import Callable
from pathlib import Path
from typing import Any
from urllib.parse import quote

import pandas as pd
import xarray as xr

from stereoview.data.axes import role_of, surface_index
from stereoview.data.fetch.client import Client, ServerError
from stereoview.data.fetch.scope import Span
from stereoview.errors import DataError
from stereoview.extras import optional
from stereoview.fetching import Erddap

DEFAULT_DATASET = "erdMH1chla8day_R202SQ"
_SETTLING_DAYS = 60  # recent frames are replaced as late passes and better calibration arrive
_AXES = ("time", "latitude", "longitude")  # ERDDAP reserves these names, and fixes their units


class Griddap:
    """Asks only for values that the axes hold: the server would answer any other with the nearest
    one, however far off, or beyond an axis's end with an error."""

    def __init__(self, client: Client, options: Erddap, span: Span) -> None:
        self.dataset = options.dataset or DEFAULT_DATASET
        self._client, self._server, self._span = client, options.server, span
        # erddapy's ERDDAP class makes requests of its own, which could not be retried or cached.
        self._urls = optional("erddapy.core.url", "fetch", "Downloading from ERDDAP")
        info = self._info()
        self.variable = self._chosen_variable(info, options.var)
        self._dims = list(info["Variable Name"][info["Row Type"] == "dimension"])
        if not set(_AXES) <= set(self._dims):
            raise DataError(
                f"{self.dataset} is not a grid of time, latitude and longitude. Choose a --dataset "
                f"from {self._server}/griddap/index.html."
            )
        self._surface = {dim: self._level(dim, info) for dim in self._dims if dim not in _AXES}
        self.lat, self.lon = (self._axis(dim).to_numpy(float) for dim in _AXES[1:])
        # A dataset may lag by months: only a frame past the end shows that the span is filled.
        times = self._axis("time", lambda times: _dates(times).max() > span.last)
        self.times = _dates(times)

    def block(self, times: pd.DatetimeIndex, rows: range, columns: range) -> xr.Dataset:
        """Neighbouring frames at the surface, packed as the server packs them."""
        ends: dict[str, tuple[Any, Any, int]] = {
            "time": (f"{times[0].isoformat()}Z", f"{times[-1].isoformat()}Z", 1),
            "latitude": (self.lat[rows[0]], self.lat[rows[-1]], rows.step),
            "longitude": (self.lon[columns[0]], self.lon[columns[-1]], columns.step),
        } | {dim: (level, level, 1) for dim, level in self._surface.items()}
        constraints = {
            dim + key: value
            for dim, values in ends.items()
            for key, value in zip((">=", "<=", "_step"), values, strict=True)
        }

        def read(path: Path) -> xr.Dataset:
            # ERDDAP's .nc is NetCDF 3. Where that is cut short, scipy raises and netCDF4 reads 0.
            with path.open("rb") as file:
                block = xr.load_dataset(file, engine="scipy", decode_cf=False)
            block = block[[self.variable]].squeeze(list(self._surface), drop=True)
            if block[self.variable].shape != (len(times), len(rows), len(columns)):
                raise ServerError("the reply does not fit the dataset's axes", 404)
            return block

        url = self._url("nc", self.variable, dim_names=self._dims, constraints=constraints)
        covered = Span(times[0], times[-1])
        try:
            return self._client.get(url, read, lambda _, came: covered.ended(_SETTLING_DAYS, came))
        except ServerError as error:
            if error.status != 404:
                raise
            raise DataError(
                f"The server lists {covered} in {self.dataset}, but does not give it "
                f"({error.__cause__}). The dataset may have changed: add --refresh."
            ) from error

    def _url(self, response: str, variable: str, **subset: Any) -> str:
        address, _, query = self._urls.get_download_url(
            self._server,
            dataset_id=self.dataset,
            protocol="griddap",
            variables=[variable],
            response=response,
            **subset,
        ).partition("?")
        return f"{address}?{quote(query, safe='():')}"

    def _table(self, url: str, is_filled: Callable[[pd.DataFrame], bool]) -> pd.DataFrame:
        def read(path: Path) -> pd.DataFrame:
            table = json.loads(path.read_bytes())["table"]
            return pd.DataFrame(table["rows"], columns=table["columnNames"])

        return self._client.get(
            url,
            read,
            lambda table, came: self._span.ended(_SETTLING_DAYS, came) and is_filled(table),
        )

    def _info(self) -> pd.DataFrame:
        try:
            url = self._urls.get_info_url(self._server, self.dataset, "json")
            return self._table(url, lambda _: True)
        except ServerError as error:
            if error.status != 404:
                raise
            raise DataError(
                f"{self._server} has no dataset {self.dataset} at present. Check that --server "
                f"ends in /erddap, and choose a --dataset from {self._server}/griddap/index.html."
            ) from error

    def _axis(self, dim: str, is_filled: Callable[[pd.Series], bool] = lambda _: True) -> pd.Series:
        return self._table(self._url("json", dim), lambda table: is_filled(table[dim]))[dim]

    def _level(self, dim: str, info: pd.DataFrame) -> float:
        rows = info[(info["Row Type"] == "attribute") & (info["Variable Name"] == dim)]
        attrs = dict(zip(rows["Attribute Name"], rows["Value"], strict=True))
        levels = self._axis(dim).to_numpy()
        if len(levels) == 1:
            return levels[0]
        if role_of(dim, attrs) != "level":
            raise DataError(
                f"{self.dataset} has an axis, {dim}, that is not depth or height. Choose another "
                "--dataset."
            )
        return levels[surface_index(levels, attrs)]

    def _chosen_variable(self, info: pd.DataFrame, wanted: str | None) -> str:
        names = list(info["Variable Name"][info["Row Type"] == "variable"])
        if wanted is not None:
            found = [name for name in names if name.lower() == wanted.lower()]
        else:
            # Its companions have longer names, as in chlor_a_log10_bias.
            found = sorted((name for name in names if re.match("(?i)chl", name)), key=len)
            found = found or names * (len(names) == 1)
        if not found:
            raise DataError(
                f"{self.dataset} has no variable {wanted or 'named like chlorophyll'}. Choose one "
                f"with --var: {', '.join(names)}."
            )
        return str(found[0])


def _dates(texts: pd.Series) -> pd.DatetimeIndex:
    return pd.DatetimeIndex(pd.to_datetime(texts, format="ISO8601", utc=True)).tz_localize(None)
