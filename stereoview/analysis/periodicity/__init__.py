"""Find the periods of samples or a grid, and map where they are strong."""

from stereoview.analysis.periodicity.finder import PeriodFinder, Periodogram, periods, power_map
from stereoview.analysis.periodicity.months import seasons

__all__ = ["PeriodFinder", "Periodogram", "periods", "power_map", "seasons"]
