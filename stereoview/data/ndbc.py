"""Read the text files of NOAA's National Data Buoy Center: historical and real-time."""

import io
import re
from os import PathLike
from pathlib import Path

import pandas as pd

from stereoview.data.tabular.content import text_of
from stereoview.errors import DataError

_HEADER = re.compile(r"#?\s*(YY|YYYY)\s+MM\s+DD\s+hh\b")
_CLOCK = {"YY": "year", "YYYY": "year", "MM": "month", "DD": "day", "hh": "hour", "mm": "minute"}
_RENAMED = {"WD": "WDIR", "DIR": "WDIR", "SPD": "WSPD", "GSP": "GST", "BAR": "PRES", "BARO": "PRES"}
# A missing value is as many nines as the column is wide: 99 degrees and 999 hPa are real.
_COLUMNS = {
    **dict.fromkeys(("WDIR", "MWD", "GDR", "DIR"), ("degT", 999)),
    **dict.fromkeys(("WSPD", "GST"), ("m/s", 99)),
    **dict.fromkeys(("DPD", "APD"), ("sec", 99)),
    **dict.fromkeys(("ATMP", "WTMP", "DEWP"), ("degC", 999)),
    "WVHT": ("m", 99),
    "PRES": ("hPa", 9999),
    "PTDY": ("hPa", 99),
    "VIS": ("nmi", 99),
    "TIDE": ("ft", 99),
    "SPD": ("cm/s", 999),
    "GTIME": ("hhmm", 9999),
}
_OTHER_CODES = (99, 999, 9999)


def is_ndbc(first_line: str) -> bool:
    return bool(_HEADER.match(first_line))


def read_ndbc(path: str | PathLike[str]) -> pd.DataFrame:
    """Read a station's record, plain or gzipped.

    Returns
    -------
    pandas.DataFrame
        Indexed by `time` (UTC, oldest first), with today's column names, such as `WDIR` and
        `WSPD`, and NaN where missing. `attrs["units"]` maps each column to its units.
    """
    text = text_of(Path(path)).decode()
    header, second = ([*text.split("\n", 2), ""])[:2]
    if not is_ndbc(header):
        raise DataError(f"{path} is not an NDBC file, whose first line starts with #YY MM DD hh.")
    spelt = header.lstrip("# ").split()
    names = [_CLOCK.get(name) or _RENAMED.get(name.upper(), name.upper()) for name in spelt]
    stated = dict(zip(names, second[1:].split(), strict=False)) if second[:1] == "#" else {}
    try:
        # Files joined end to end repeat the header, which older ones do not mark with a #.
        rows = io.StringIO(re.sub(r"(?m)^\s*YY.*", "", text))
        table = pd.read_csv(rows, sep=r"\s+", names=names, comment="#", na_values=["MM"])
        clock = table[[name for name in names if name in _CLOCK.values()]].astype(int)
        clock["year"] = clock.year.mask(clock.year < 100, clock.year + 1900)
        times = pd.DatetimeIndex(pd.to_datetime(clock), name="time").as_unit("s")
    except (ValueError, OverflowError) as error:
        raise DataError(
            f"{path} has a row that is not a date followed by its {len(names)} columns. "
            "It may have been cut short: download it again."
        ) from error
    table = table.drop(columns=clock.columns).apply(pd.to_numeric, errors="coerce").astype(float)
    units = {}
    for name in table.columns:
        usual, *codes = _COLUMNS.get(name.rstrip("0123456789"), ("", *_OTHER_CODES))
        table[name] = table[name].mask(table[name].isin(codes))
        units[name] = stated.get(name, usual)
    table = table.set_axis(times).sort_index(kind="stable")
    table = table[~table.index.duplicated()]
    table.attrs["units"] = units
    return table
