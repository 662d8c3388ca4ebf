"""Where two groups differ: a method's regions beside the voxel-wise map."""

from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np

from stereoview.analysis.regions.criteria import COUNTING
from stereoview.analysis.regions.export import write_regions
from stereoview.analysis.regions.finding import Study
from stereoview.analysis.regions.parts import MOST_MEANS
from stereoview.analysis.regions.result import Regions
from stereoview.app.exhibits.base import Exhibit, Stage
from stereoview.app.exhibits.host import Host
from stereoview.app.exhibits.region_bodies import Body, Site, crop_of, significance_of
from stereoview.app.exhibits.region_panels import colour_key, map_layers, rooms_in, solid_layers
from stereoview.app.memo import Memo
from stereoview.app.tools.base import Result
from stereoview.contrasting import Contrast
from stereoview.errors import DataError, SettingError
from stereoview.files import unused_name
from stereoview.input.knobs import Knob, choice, ladder
from stereoview.scene import colours
from stereoview.scene.camera import pixel_view
from stereoview.scene.contrasts import RegionSettings
from stereoview.scene.drawables import Drawable, Layer
from stereoview.scene.fonts import fitted
from stereoview.scene.scale import Scale
from stereoview.workers import Progress

METHODS = {
    "pyramid": "Pyramid",
    "drp": "Recursive partitioning",
    "static": "Static grid",
    "hilbert": "Hilbert curve",
    "atlas": "Atlas",
    "voxels": "Voxel by voxel",
}
_TESTS = {"t": "t", "ranksum": "rank-sum", "correlation": "correlation", "f": "F"}
_TESTS |= {
    "logistic": "logistic",
    "chi2": "chi-squared",
    "fisher": "Fisher",
    "loglinear": "log-linear",
}
_CORRECTIONS = {"permutation": "shuffles", "bonferroni": "Bonferroni", "fdr": "FDR", "none": "none"}
_LISTED = 4


@dataclass(frozen=True, eq=False)
class Panels:
    """The chosen method's, and then the voxel-wise one's."""

    found: list[Regions]
    bodies: list[Body]
    scale: Scale


class RegionsExhibit(Exhibit[RegionSettings, Panels]):
    kind, title, clipped = RegionSettings, "Where the groups differ", True

    def __init__(self, found: Regions) -> None:
        self._first, self._memo = found, Memo()

    def settled(self, settings: RegionSettings) -> RegionSettings:
        if settings["method"] == "atlas" and not self._first.study.atlas:
            raise SettingError("The atlas method needs an atlas. Give one.")
        return settings

    def inputs(self, settings: RegionSettings) -> object:
        return settings.contrast, settings["beside"]

    def _study(self, level: float | None, progress: Progress) -> Study:
        first = self._first.study
        if level == first.level:
            return first
        return self._memo.get(
            "study", level, lambda: Study(first.given, level, first.given_atlas, progress)
        )

    def make(self, settings: RegionSettings, progress: Progress) -> Panels:
        wanted = settings.contrast
        study = self._study(wanted.level, progress)

        def found(slot: str, contrast: Contrast) -> Regions:
            if contrast == self._first.contrast:
                return self._first
            return self._memo.get(slot, contrast, lambda: study.found(contrast, progress))

        each = [found("chosen", wanted)]
        fits = len(study.cells.varying) * len(study.groups.cases) <= MOST_MEANS
        if settings["beside"] and wanted.method != "voxels" and fits:
            plain = {n: getattr(Contrast, n) for n in ("tree_depth", "least_depth", "outline")}
            each.append(found("voxels", replace(wanted, method="voxels", **plain)))
        crop = crop_of(each)
        site = self._memo.get("site", (study, crop), lambda: Site(study, crop))
        scale = _scale(np.concatenate([*map(significance_of, each)]))
        bodies = [Body(one, site, scale) for one in each]
        for body in bodies:  # here, in the background, and not as they are drawn
            _ = body.sheet, body.solids(1, True), each[0].table
        return Panels(each, bodies, scale)

    def extent(self, settings: RegionSettings, content: Panels) -> np.ndarray | None:
        site, view = content.bodies[0].site, settings["view"]
        if view == "map" or (view == "auto" and not site.is_volume and settings["mode"] == "mono"):
            return None
        return site.space.extent

    def layers(self, stage: Stage[RegionSettings, Panels]) -> list[Layer]:
        panels, page, overlay = stage.content, stage.page, stage.settings["overlay"]
        rooms, foot = rooms_in(stage, panels.bodies)
        draw = map_layers if stage.extent is None else solid_layers
        layers, words = [], list[Drawable]()
        for found, body, (heading, room) in zip(panels.found, panels.bodies, rooms, strict=True):
            layers += draw(stage, body, room)
            lines = (
                (METHODS[found.contrast.method], 32, colours.INK),
                (_tally(found), 28, colours.EVENT),
            )
            for row, (text, size, ink) in enumerate(lines):
                x, y = heading.x + heading.width / 2, heading.y + (22 + 38 * row) * page.unit
                text = fitted(text, size * page.unit, heading.width, not row)
                words.append(page.text(text, x, y, size, ink, "mm", not row))
        if any(found.mask.any() for found in panels.found):
            words += colour_key(panels.scale, self._first.groups.names, foot, page)
        return [*layers, Layer(pixel_view((page.width, page.height)), words)] if overlay else layers

    def report(self, stage: Stage[RegionSettings, Panels]) -> Result:
        found = stage.content.found[0]
        groups, contrast = found.groups, found.contrast
        kind = "cases" if groups.cases.times is None else "frames"
        sides = [
            f"{name} ({size:,} {kind})"
            for name, size in zip(groups.names, groups.sizes, strict=True)
        ]
        words = [
            f"{row.region}. {_counted(row.cells, 'cell')}, higher in {row.higher} "
            f"(p={row.p_value:.1g})"
            for row in found.table[:_LISTED].itertuples()
        ]
        if (more := len(found.table) - _LISTED) > 0:
            words.append(f"And {more:,} more.")
        words = words or ["No difference is significant."]
        if contrast.correction == "none":
            words.append("Uncorrected: most such maps show regions by chance.")
        if found.is_series:
            words.append("Each case's likeness to the one before is allowed for.")
        if stage.settings["beside"] and contrast.method != "voxels" and not stage.content.found[1:]:
            words.append(f"{found.voxel_tests:,} voxel-wise tests are too many to show.")

        def save(stem: str) -> list[Path]:
            ends = ".csv", ".nc" if groups.cases.affine is None else ".nii.gz"
            for path in (paths := [unused_name(stem, end) for end in ends]):
                write_regions(found, path)
            return paths

        subtitle = " against ".join(sides)
        if contrast.level is not None:
            subtitle += f", at or above {contrast.level:g}"
        return Result(words=words, title="Regions", subtitle=subtitle, save=save)

    def knobs(self, settings: RegionSettings) -> list[Knob]:
        study = self._first.study
        methods = {
            m: w.split()[0].lower() for m, w in METHODS.items() if m != "atlas" or study.atlas
        }
        marks = settings["level"] is not None or (study.level is None and study.cells.is_binary)
        tests = {test: words for test, words in _TESTS.items() if marks or test not in COUNTING}
        rungs = ladder("significance", "", (0.001, 0.005, 0.01, 0.02, 0.05, 0.1, 0.2))
        significance = Knob(
            "Significance",
            lambda now, _: f"{now.contrast.threshold:.2g}",
            lambda now, by, at: rungs.step(now.but(significance=now.contrast.threshold), by, at),
        )
        knobs = [
            choice("method", "Method", methods),
            choice("test", "Test", tests),
            choice("correction", "Correction", _CORRECTIONS),
            significance,
        ]
        if settings["method"] in ("drp", "static"):
            knobs.append(ladder("tree_depth", "Depth", range(settings["least_depth"], 7)))
            knobs.append(ladder("least_depth", "Least depth", range(settings["tree_depth"] + 1)))
        if len(study.cells.shape) == 3:
            knobs.append(ladder("slice", "Height kept", [n / 20 for n in range(1, 21)], "{:.0%}"))
        knobs.append(choice("view", "View", {view: view for view in ("auto", "solid", "map")}))
        return [*knobs, choice("beside", "Voxel-wise map", {True: "beside", False: "hidden"})]


def _counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'s' * (count != 1)}"


def _tally(found: Regions) -> str:
    cells = int(found.mask.sum())
    return (
        f"{_counted(found.tests, 'test')}, {_counted(cells, 'cell') if cells else 'nothing'} found"
    )


def _scale(significance: np.ndarray) -> Scale:
    if not significance.size:
        return Scale(1, 3)
    low, high = np.quantile(significance, (0.02, 0.99))
    return Scale(np.floor(low), max(np.ceil(high), np.floor(low) + 2))


def view_regions(found: Regions, **settings: Any) -> Host[RegionSettings, Panels]:
    """A viewer of what `regions` found, with `show`, `snapshot`, `save` and `set`.

    It takes `tour`, the options of `regions`, `view`, `slice` and `beside`, and the camera's and
    the output's settings.
    """
    if not isinstance(found, Regions):
        raise DataError(f"Expected the result of stereoview.regions, not a {type(found).__name__}.")
    own = {n: v for n, v in asdict(found.contrast).items() if v != getattr(Contrast, n)}
    return Host(RegionsExhibit(found), **own | settings)
