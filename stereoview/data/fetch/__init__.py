"""Download public data as files that `load` opens."""

from stereoview.data.fetch.erddap import fetch_chlorophyll
from stereoview.data.fetch.habsos import fetch_counts
from stereoview.data.fetch.wind import fetch_wind

__all__ = ["fetch_chlorophyll", "fetch_counts", "fetch_wind"]
