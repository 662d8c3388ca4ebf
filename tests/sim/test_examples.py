import runpy
import sys
from pathlib import Path

import numpy as np
from PIL import Image

EXAMPLES = Path(__file__).parents[2] / "examples"


def run_example(name, folder, monkeypatch):
    monkeypatch.setattr(sys, "argv", [name, str(folder / "figure.png")])
    made = runpy.run_path(str(EXAMPLES / name))
    assert np.asarray(Image.open(folder / "figure.png")).std() > 10
    return made


def test_percolation_goes_furthest_where_resistance_is_least(tmp_path, monkeypatch):
    made = run_example("figure_10_percolation.py", tmp_path, monkeypatch)
    alive = made["age"] > 0
    assert alive[:, :80].sum() > 1.5 * alive[:, 80:].sum()


def test_the_body_grows_and_spreads_along_the_wall(tmp_path, monkeypatch):
    made = run_example("figure_11_collision.py", tmp_path, monkeypatch)
    touching = [moment[:, 3].sum() for moment in made["moments"]]
    assert touching[:2] == [0, 0] and 0 < touching[3] < touching[4]
    assert not made["run"].values[1:, made["wall"]].any()
