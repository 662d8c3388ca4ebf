"""`simulate` and `forecast`: the cellular automaton of Cai et al. (2007), as an ensemble."""

import logging
from typing import Any, NamedTuple

import numpy as np
import xarray as xr

from stereoview.analysis.events import threshold_of
from stereoview.data.field import as_field
from stereoview.data.lazy import is_lazy
from stereoview.data.quantity import Quantity
from stereoview.dates import iso
from stereoview.errors import DataError, SettingError
from stereoview.options import updated
from stereoview.parameters import MOST_STEPS, Automaton, with_stored
from stereoview.sim.simulation import Simulation
from stereoview.sim.surroundings import Surroundings, start_of, surroundings_of
from stereoview.workers import Progress

log = logging.getLogger(__name__)

_USUAL_STEPS = 6


class Setup(NamedTuple):
    truth: xr.DataArray
    level: float
    automaton: Automaton
    surroundings: Surroundings


def simulate(
    truth: Any,
    *,
    level: float | None = None,
    start: Any = None,
    parameters: Any = None,
    scheduler: str | None = None,
    progress: Progress = None,
    **options: Any,
) -> xr.DataArray:
    """Simulate each frame of `truth` from the frames before it.

    Parameters
    ----------
    truth : field or ndarray, shape (time, y, x)
    level : float, optional
        The event is a value at or above it. By default, from the data.
    start : map, field, or (time, map), optional
        A mask or probabilities to run freely from, in place of the observations. It stands at
        `time`, a date or an index; or else at its own date, or at frame 0. Values beyond 0 to 1
        are cut at the level.
    parameters : path or mapping, optional
        What `fit` wrote or returned. Keywords override it.
    scheduler : str, optional
        The address of a dask cluster.
    progress : callable, optional
        Called with the share that is done.
    **options
        Those of `stereoview.parameters.Automaton`, such as `seed`, `restart`, `growth` and `wind`;
        and the surroundings: `obstacles`, `resistance_map`, `wind_field`, `currents` and
        `temperature`.

    Returns
    -------
    xarray.DataArray, shape (time + ahead, y, x)
        The probability of the event. Its `lead` coordinate counts frames since the start that
        each came from. Frame 0 is NaN.

    References
    ----------
    Cai et al. (2007), "Visual transformation for interactive spatio-temporal data mining".
    """
    setup = set_up(truth, level, parameters, options)
    _warn_if_idle(setup)
    simulation = Simulation(*setup, start_of(start, truth, setup.truth, 0), scheduler=scheduler)
    if start is None:
        _check_starts(simulation)
    return simulation.field(progress)


def forecast(
    past: Any,
    *,
    level: float | None = None,
    steps: int | None = None,
    start: Any = None,
    parameters: Any = None,
    scheduler: str | None = None,
    progress: Progress = None,
    **options: Any,
) -> xr.DataArray:
    """Forecast the `steps` frames after the last of `past`: by default, six.

    The other arguments are as in `simulate`.

    Returns
    -------
    xarray.DataArray, shape (steps, y, x)
        The probability of the event, with a `lead` coordinate.

    Examples
    --------
    >>> past = np.zeros((1, 3, 6))
    >>> past[0, 1, 0] = 1
    >>> forecast(past, level=1, steps=3, drift=(1.5, 0))[:, 1].argmax("x").values.tolist()
    [1, 3, 4]
    """
    if steps is None:
        steps = updated(Automaton(), {"ahead": options.get("ahead", 0)}).ahead or _USUAL_STEPS
    if not isinstance(steps, int | np.integer) or not 1 <= steps <= MOST_STEPS:
        raise SettingError(
            f"steps cannot be {steps!r}: expected a whole number from 1 to {MOST_STEPS}."
        )
    setup = set_up(past, level, parameters, options | {"ahead": steps})
    last = len(setup.truth) - 1
    given = start_of(start, past, setup.truth, last)
    _warn_if_idle(setup)
    simulation = Simulation(*setup, given, first=last, scheduler=scheduler)
    if start is None:
        _check_starts(simulation)
    return simulation.field(progress, since=last + 1)


def set_up(truth: Any, level: Any, parameters: Any, options: dict[str, Any]) -> Setup:
    """Check and convert what `simulate`, `forecast` and `fit` all take."""
    surroundings, typed = surroundings_of(truth, options)
    chosen = with_stored(parameters, typed | {"level": level})
    level = chosen.pop("level", None)
    # A rate that is typed as None undoes a stored one.
    automaton = updated(Automaton(), chosen | typed)
    field = as_field(truth)
    level = threshold_of(field, level)
    if not is_lazy(field) and level > (quantity := Quantity(field)).extremes[1]:
        low, high = map(quantity.text, quantity.extremes)
        log.warning("Nothing reaches the level %g: the data runs from %s to %s.", level, low, high)
    return Setup(field, level, automaton, surroundings)


def _warn_if_idle(setup: Setup) -> None:
    automaton, surroundings = setup.automaton, setup.surroundings
    if surroundings.temperature is not None and not automaton.growth:
        log.warning("Temperature only slows growth, and none is given. Add --growth.")
    resists = automaton.resistance or surroundings.resistance_map is not None
    if resists and not (automaton.growth or automaton.dilation > 0):
        log.warning("Resistance only hinders spreading. Add --growth or --dilation.")


def _check_starts(simulation: Simulation) -> None:
    starts = (np.flatnonzero(simulation.lead == 1) - 1).tolist()
    if starts and all(np.isnan(simulation.past.margin(start)).all() for start in starts):
        when = iso(simulation.times[starts[0]])
        subject = "Every start" if starts[1:] else f"The start (frame {starts[0]}, time {when})"
        raise DataError(
            f"{subject} has no observed cell. Choose other dates with --start and --end, or give "
            "a mask to start from."
        )
