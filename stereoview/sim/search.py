"""A pattern search over the automaton's parameters, which needs no gradient."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace

import numpy as np

from stereoview.parameters import Automaton

_LEAST_GAIN = 0.002  # a change must cut this share of the error, or it is chance
_HALVINGS = 5
_MOST_ROUNDS = 24


@dataclass(frozen=True)
class Dial:
    """One number that the search may turn."""

    read: Callable[[Automaton], float]
    write: Callable[[Automaton, float], Automaton]
    step: float  # a usual one; the search begins at twice this, and halves it
    low: float
    high: float

    def turned(self, automaton: Automaton, steps: float) -> Automaton:
        value = np.clip(self.read(automaton) + steps * self.step, self.low, self.high)
        return self.write(automaton, round(float(value), 4))


def plain_dial(name: str, step: float, low: float, high: float) -> Dial:
    return Dial(
        lambda automaton: getattr(automaton, name) or 0.0,
        lambda automaton, value: replace(automaton, **{name: value}),  # type: ignore[arg-type]
        *(step, low, high),
    )


def drift_dial(axis: int, step: float) -> Dial:
    def write(automaton: Automaton, value: float) -> Automaton:
        east, north = automaton.drift or (0.0, 0.0)
        return replace(automaton, drift=(east, value) if axis else (value, north))

    return Dial(lambda automaton: (automaton.drift or (0, 0))[axis], write, step, -1e4, 1e4)


def rate_dial() -> Dial:
    """Growth less shrinkage. What both share only roughens the outline, and cannot be told."""
    return Dial(
        lambda automaton: (automaton.growth or 0) - (automaton.shrinkage or 0),
        lambda automaton, net: replace(automaton, growth=max(0.0, net), shrinkage=max(0.0, -net)),
        *(0.04, -1, 10),
    )


class Search:
    """`best` and `error` are kept up to date, so the search can be stopped at any moment."""

    def __init__(
        self, errors_of: Callable[[list[Automaton]], Iterable[float]], first: Automaton
    ) -> None:
        self._errors_of, self.errors = errors_of, dict[Automaton, float]()
        self.best, self.error = first, np.inf

    def offer(self, candidates: list[Automaton], least_gain: float = _LEAST_GAIN) -> None:
        """Take each in turn that is clearly better than the best so far."""
        new = [one for one in dict.fromkeys(candidates) if one not in self.errors]
        bar = self.error * (1 - least_gain)
        found = iter(self._errors_of(new) if new else ())
        for one in candidates:
            if one not in self.errors:
                self.errors[one] = next(found)
            if self.errors[one] < min(bar, self.error):
                self.best, self.error = one, self.errors[one]
        list(found)

    def prefer(self, plain: Automaton, least_gain: float) -> None:
        """Take `plain`, unless the best so far is clearly better."""
        self.offer([plain])
        if self.error > self.errors[plain] * (1 - least_gain):
            self.best, self.error = plain, self.errors[plain]

    def refine(self, dials: list[Dial]) -> Iterator[float]:
        """Turn all the dials both ways, round after round. Yields about how much is done."""
        size, halvings = 2.0, 0
        for done in range(_MOST_ROUNDS):
            base, bar = self.best, self.error * (1 - _LEAST_GAIN)
            turns = [(dial, side * size) for dial in dials for side in (1, -1)]
            self.offer([dial.turned(base, steps) for dial, steps in turns])
            if self.best == base:
                size, halvings = size / 2, halvings + 1
            else:
                helpful = [(d, n) for d, n in turns if self.errors[d.turned(base, n)] < bar]
                self.offer([_all_turned(base, helpful, times) for times in (1, 2, 4)])
            yield max(halvings / _HALVINGS, (done + 1) / _MOST_ROUNDS)
            if halvings == _HALVINGS or self.error == 0:
                return


def _all_turned(automaton: Automaton, turns: list[tuple[Dial, float]], times: int) -> Automaton:
    for dial, steps in turns:
        automaton = dial.turned(automaton, steps * times)
    return automaton
