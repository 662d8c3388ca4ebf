"""The options of `regions` and its classifiers, which Python, the command and the viewer share."""

from dataclasses import dataclass
from typing import Annotated, Literal

from msgspec import Meta

from stereoview.options import listed, option

# Under the 5% that is promised: the rest covers what shuffles cannot copy, such as memory in time.
CORRECTED, UNCORRECTED = 0.02, 0.05


@dataclass(frozen=True)
class Grouping:
    label_column: str | None = option(None, "The column of labels, where there are several.", str)
    groups: tuple[str, ...] | None = option(
        None, "The two labels to compare, as in patient,control.", listed
    )
    split: str | None = option(
        None,
        "The score that parts the groups, by default the median. For a field with no labels, the "
        "date that does: 2012-06.",
        str,
    )
    during: tuple[str, ...] | None = option(
        None,
        "A field's frames to compare with its others: 2005,2018 or 2018-06..2018-10 or jun..sep.",
        listed,
    )


@dataclass(frozen=True)
class Contrast:
    method: Literal["pyramid", "drp", "voxels", "static", "hilbert", "atlas"] = option(
        "pyramid",
        "What is tested. pyramid: windows of every size, then an outline of what they find. "
        "drp: dynamic recursive partitioning.",
    )
    test: Literal["t", "ranksum", "correlation", "f", "chi2", "fisher", "loglinear", "logistic"] = (
        option("t", "The test. chi2, fisher and loglinear need masks, or a level.")
    )
    correction: Literal["permutation", "bonferroni", "fdr", "none"] = option(
        "permutation", "How the number of tests is allowed for. The slides use none."
    )
    significance: Annotated[float, Meta(ge=1e-12, le=0.5)] | None = option(
        None,
        f"The largest corrected p-value that is a finding. By default {CORRECTED} with "
        f"permutations, and otherwise {UNCORRECTED}.",
    )
    permutations: Annotated[int, Meta(ge=20, le=100_000)] = option(
        1000, "How often the labels are shuffled."
    )
    order: Literal["auto", "independent", "series"] = option(
        "auto", "Whether each case resembles the one before it, as the frames of a field do."
    )
    seasons: bool = option(
        True, "Take out each month's usual values, where both groups span the seasons alike."
    )
    level: float | None = option(
        None, "Compare where values reach this level, in place of the values themselves."
    )
    tree_depth: Annotated[int, Meta(ge=0, le=12)] = option(
        4, "The most times that drp and static halve the volume."
    )
    least_depth: Annotated[int, Meta(ge=0, le=12)] = option(
        0, "The halvings before drp and static start to test."
    )
    correlation: Annotated[float, Meta(ge=0, le=1)] = option(
        0.4, "The least correlation with the group, for the correlation test."
    )
    bin_cells: Annotated[int, Meta(ge=1)] | None = option(
        None, "Cells in a bin of the Hilbert curve. By default, the power of 2 for 4,096 bins."
    )
    least_cells: Annotated[int, Meta(ge=1)] = option(1, "Smaller regions are left out.")
    outline: bool = option(True, "Trace the pyramid's regions. Without this, they are boxes.")
    seed: Annotated[int, Meta(ge=0, le=2**32 - 1)] = option(0, "Fixes the shuffles and the folds.")

    @property
    def threshold(self) -> float:
        return self.significance or (CORRECTED if self.correction == "permutation" else UNCORRECTED)


@dataclass(frozen=True)
class Classifying:
    classifier: Literal["regions", "logistic", "likelihood", "kl", "mahalanobis"] = option(
        "regions",
        "regions and logistic learn from the regions found. The others compare where a case's "
        "values lie with where each group's do.",
    )
    density: Literal["em", "kmeans", "gaussian", "histogram"] | None = option(
        None, "A group's density. By default, em for likelihood and histogram for kl."
    )
    components: Annotated[int, Meta(ge=1, le=50)] = option(4, "The Gaussians in a mixture.")
