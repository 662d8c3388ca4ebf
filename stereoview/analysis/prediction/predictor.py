"""Either model with its evidence, falling back to the base rate far from the samples."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from stereoview.analysis.prediction.evidence import Sources, gather, sources_of
from stereoview.analysis.prediction.history import History, Places
from stereoview.analysis.prediction.learnt import Learnt
from stereoview.analysis.prediction.paper import Paper
from stereoview.analysis.prediction.surroundings import Surroundings
from stereoview.errors import DataError, SettingError
from stereoview.options import updated
from stereoview.predicting import Prediction
from stereoview.workers import Progress

TRUSTED_SUPPORT = 0.02


def settled(lead: Any, options: Mapping[str, Any]) -> tuple[Prediction, Sources]:
    """Check the keywords. In Python, `evidence` may also map names to arrays."""
    options = {**options, "lead": lead}
    mapped = options.pop("evidence") if isinstance(options.get("evidence"), Mapping) else {}
    if hasattr(options.get("evidence"), "dims") or hasattr(mapped, "dims"):
        raise SettingError('Give an array of evidence a name, as in evidence={"sst": field}.')
    chosen = updated(Prediction(), options)
    plain = Prediction(lead=chosen.lead, evidence=chosen.evidence)
    if chosen.model != "paper" and replace(chosen, without=chosen.without or None) != plain:
        raise SettingError(
            "without, smoothing and bin_degrees belong to the paper's model. "
            "Add --model paper, or leave them out."
        )
    return chosen, sources_of(chosen.evidence) | dict(mapped)


class Predictor:
    """Fitted for the ascending numbers of `known` samples that it will be asked about.

    Without `points`, the places stand for the cells of a map.
    """

    def __init__(
        self,
        history: History,
        known: np.ndarray,
        options: Prediction,
        sources: Sources,
        points: pd.DataFrame | None = None,
        progress: Progress = None,
    ) -> None:
        most = int(known.max(initial=0))
        history.check_classes(most)
        self._history, self._surroundings = history, Surroundings(history)
        self._evidence = gather(sources, history, self._surroundings, points)
        for evidence in self._evidence:
            if most and np.isnan(evidence.training[:most]).all():
                raise DataError(
                    f"The evidence {evidence.name!r} has no value near any of the samples to "
                    "learn from. Check that it covers their area and dates, or leave it out."
                )
        training = np.reshape([e.training for e in self._evidence], (-1, len(history.time)))
        self._model = (
            Paper(history, training, options)
            if options.model == "paper"
            else Learnt(history, self._surroundings, training, known, points is not None, progress)
        )

    def at(self, places: Places, rows: np.ndarray | None = None) -> tuple[np.ndarray, np.ndarray]:
        """The probability and the support. `rows` says which of the points each place is."""
        footing = support = self._surroundings.support(places)
        if isinstance(self._model, Paper):  # which learns places and seasons, and does not age
            footing = self._surroundings.support(places, ageless=True)
        probability = self._history.base_rate(places.known)
        near = np.flatnonzero(footing > 0)
        if near.size:
            places, rows = places.rows(near), None if rows is None else rows[near]
            evidence = np.reshape([e.at(places, rows) for e in self._evidence], (-1, near.size))
            trust = np.minimum(footing[near] / TRUSTED_SUPPORT, 1)
            modelled = self._model.probability(places, evidence)
            probability[near] = trust * modelled + (1 - trust) * probability[near]
        return probability, support
