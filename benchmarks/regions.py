"""False findings, planted regions, the lesions, and speed beside nilearn, MNE and scipy.

python benchmarks/regions.py [false] [series] [planted] [lesions] [speed] [--runs N]

The lesions are those in ../shared/data, or in the folder that STEREOVIEW_TEST_DATA names. The run
fails if a target is missed.
"""

import argparse
import os
import resource
import subprocess
import sys
import time
from pathlib import Path

import numpy as np
from scipy import stats

import stereoview
from stereoview import regions
from stereoview.analysis.regions.cells import Cells
from stereoview.analysis.regions.parts import boxes, even_edges
from stereoview.data.field import make_field

sys.path.append(str(Path(__file__).parents[1] / "tests"))
from plants import NOISES, SHAPES, dice, frames, groups, region

SHARED = Path(os.environ.get("STEREOVIEW_TEST_DATA", Path(__file__).parents[2] / "shared/data"))
LESIONS = SHARED / "volumes/lesions"
MOST_FALSE, LEAST_DICE, MOST_TESTS = 0.05, 0.7, 0.05
LEAST_ACCURACY, MOST_SECONDS, MOST_BYTES, LEAST_SPEED_UP = 0.87, 60, 2e9, 2


def lesion_groups():
    return stereoview.load_groups(LESIONS, labels=LESIONS / "behavior.txt")


def coarse_lesions() -> np.ndarray:
    """In voxels of 6 mm, so that hundreds of analyses are quick."""
    cases = lesion_groups().cases
    cells, grid = Cells.of(cases), boxes(even_edges(cases.shape, 6))
    return np.nan_to_num(grid.means(cases, cells) + grid.usual(cells)).reshape(-1, *grid.grid)


def is_rare(found: list[bool]) -> bool:
    """Whether a rate is within the target, given the chance in so few runs."""
    return stats.binomtest(sum(found), len(found), MOST_FALSE, "greater").pvalue > 0.05


def false(runs: int) -> bool:
    print("Runs with any finding, of groups drawn at random from one set of cases")
    random, every, met = np.random.default_rng(1), [], True
    sets = {
        f"{noise}, {' x '.join(map(str, shape))}": groups(random, np.zeros(shape), noise, 0)
        for noise, shape in zip(NOISES, [(48, 48), (16, 16, 16)] * 4, strict=False)
    }
    sets = {name: np.concatenate(both) for name, both in sets.items()}
    sets["lesions"] = coarse_lesions()

    def shuffled(cases: np.ndarray, count: int, **options: object) -> list[bool]:
        parted = (
            np.split(random.permutation(cases), [len(cases) // (2 + run % 2)])
            for run in range(count)
        )
        return [regions(*both, seed=run, **options).mask.any() for run, both in enumerate(parted)]

    for name, cases in sets.items():
        every += (found := shuffled(cases, runs))
        met &= is_rare(found)
        print(f"  {name:24} {np.mean(found):6.1%}")
    print(f"  {'all':24} {np.mean(every):6.1%}")
    for correction in ("permutation", "none"):
        options = {"method": "drp", "least_depth": 1, "correction": correction}
        rate = np.mean(shuffled(sets["lesions"], runs, **options))
        print(f"  lesions, drp, correction {correction}: {rate:.1%}")
    return met and np.mean(every) <= MOST_FALSE


def series(runs: int) -> bool:
    print("Runs with any finding in frames that remember: by default, and taken as independent")
    shape, random, every, met = (32, 32), np.random.default_rng(2), [], True

    def red(count: int, kept: float) -> np.ndarray:
        return frames(random, count, shape, kept)

    def seasons(count: int) -> np.ndarray:
        return 2 * np.sin(np.arange(count) * np.pi / 6)[:, None, None]

    noises = {
        "0.5 kept": lambda n: red(n, 0.5),
        "0.9 kept": lambda n: red(n, 0.9),
        "two memories": lambda n: red(n, 0.5) + 0.6 * red(n, 0.97),
        "in one corner": lambda n: np.where(np.indices(shape).max(0) < 8, red(n, 0.9), red(n, 0)),
        "skewed": lambda n: np.exp(1.5 * red(n, 0.8)),
        "seasons and gaps": lambda n: np.where(red(n, 0) > 0.5, np.nan, red(n, 0.8) + seasons(n)),
    }
    splits = (
        lambda: np.arange(48) < 24,
        lambda: np.arange(120) < 60,
        lambda: random.permutation(np.arange(10) < 3).repeat(12),
    )
    for name, noise in noises.items():
        found = {"auto": [], "independent": []}
        for run in range(runs):
            in_a = splits[run % 3]()
            values = noise(len(in_a)).astype(np.float32)
            if run % 2:
                values = make_field(values, np.arange(len(in_a)).astype("M8[M]").astype("M8[s]"))
            for order, each in found.items():
                options = {"order": order, "seed": run, "outline": False}
                each.append(regions(values[in_a], values[~in_a], **options).mask.any())
        every += found["auto"]
        met &= is_rare(found["auto"])
        print(f"  {name:24}", *(f"{np.mean(each):6.1%}" for each in found.values()))
    print(f"  {'all':24} {np.mean(every):6.1%}")
    return met and np.mean(every) <= MOST_FALSE


def planted(runs: int) -> bool:
    print("Mean Dice over the shapes, with 20 cases a group; the effect is in a cell's s.d.")
    print(f"  {'size':14} radius effect", *(f"{noise:>7}" for noise in NOISES), " tests")
    random, met, rivals = np.random.default_rng(3), True, {}
    for shape, size in ((64, 64), 0.08), ((64, 64), 0.16), ((32, 32, 32), 0.12), ((32,) * 3, 0.2):
        for effect in (0.5, 1, 2):
            overlaps, share = {noise: [] for noise in NOISES}, 0.0
            for noise, each in overlaps.items():
                for kind in SHAPES * max(runs // 100, 1):
                    mask = region(random, shape, kind, size)
                    both = groups(random, mask, noise, effect)
                    found = regions(*both)
                    each.append(dice(found.mask, mask))
                    share = max(share, found.tests / mask.size)
                    if (noise, effect) == ("white", 1):
                        for name, options in RIVALS.items():
                            other = regions(*both, **options)
                            row = dice(other.mask, mask), other.tests / mask.size
                            rivals.setdefault(name, []).append(row)
            means = [np.mean(each) for each in overlaps.values()]
            met &= share < MOST_TESTS and (effect < 1 or np.mean(means) >= LEAST_DICE)
            about = f"{' x '.join(map(str, shape)):14} {size * shape[0]:6.1f} {effect:6}"
            print(f"  {about}", *(f"{mean:7.2f}" for mean in means), f"{share:6.1%}")
    for name, rows in rivals.items():
        overlap, share = np.mean(rows, axis=0)
        print(f"  white noise, effect 1, {name}: Dice {overlap:.2f}, tests {share:.1%}")
    return met


RIVALS = {
    "pyramid": {},
    "pyramid, no outline": {"outline": False},
    "drp from depth 3": {"method": "drp", "least_depth": 3},
    "static": {"method": "static"},
    "hilbert": {"method": "hilbert"},
    "voxels": {"method": "voxels"},
}
CLASSIFIERS = (
    {"method": "drp", "least_depth": 1, "classifier": "logistic", "correction": "none"},
    {"method": "drp", "least_depth": 1, "classifier": "logistic"},
    {"method": "hilbert"},
    {"classifier": "likelihood"},
    {"classifier": "likelihood", "density": "kmeans"},
    {"classifier": "kl"},
    {"classifier": "mahalanobis"},
)


def lesions(runs: int) -> bool:
    words = "regions", LESIONS, "--labels", LESIONS / "behavior.txt", "--json"
    start = time.perf_counter()
    subprocess.run([sys.executable, "-m", "stereoview", *words], check=True, capture_output=True)
    seconds, used = time.perf_counter() - start, resource.getrusage(resource.RUSAGE_CHILDREN)
    peak = used.ru_maxrss * (1 if sys.platform == "darwin" else 1024)
    print(
        f"The command on the lesions: {seconds:.0f} s, {used.ru_utime + used.ru_stime:.0f} s of "
        f"processor, {peak / 1e9:.2f} GB"
    )
    print("Accuracy in 5 repeats of 5 folds, with regions chosen inside each")
    both, accuracies = lesion_groups(), []
    for options in ({}, *CLASSIFIERS):
        scores = stereoview.RegionClassifier(both, **options).cross_validate(5, 5)
        accuracies.append(scores["accuracy"])
        print(
            f"  {scores['accuracy']:.3f} (fold s.d. {scores['fold_sd']:.2f})", options or "default"
        )
    return accuracies[0] >= LEAST_ACCURACY and seconds < MOST_SECONDS and peak < MOST_BYTES


def speed(runs: int) -> bool:
    """A t-test in each cell under 1,000 shuffles. MNE offers that only as a test of clusters."""
    import mne
    from nilearn.mass_univariate import permuted_ols

    random, met = np.random.default_rng(4), True
    for shape, cases in ((64, 64), 20), ((24, 24, 24), 50):
        a, b = groups(random, region(random, shape, "ball", 0.2), effect=1.5, cases=cases)
        flat = [side.reshape(cases, -1) for side in (a, b)]
        labels = np.repeat([[1.0], [0.0]], cases, axis=0)

        def largest(x: np.ndarray, y: np.ndarray, axis: int) -> np.ndarray:
            return np.abs(stats.ttest_ind(x, y, axis=axis).statistic)

        jobs = {
            "stereoview": lambda a=a, b=b: regions(a, b, method="voxels"),
            "nilearn": lambda f=flat, y=labels: permuted_ols(y, np.vstack(f), n_perm=1000),
            "MNE": lambda f=flat: mne.stats.permutation_cluster_test(
                f, 30, 1000, out_type="indices", verbose="error"
            ),
            "scipy": lambda f=flat: stats.permutation_test(f, largest, n_resamples=1000, batch=8),
            "the pyramid": lambda a=a, b=b: regions(a, b),
        }
        taken = {name: [] for name in jobs}
        for turn in range(3):
            for name, job in jobs.items():
                if not turn or taken[name][0] < 4:
                    start = time.process_time()
                    job()
                    taken[name].append(time.process_time() - start)
        best = {name: min(each) for name, each in taken.items()}
        ratio = min(best[peer] for peer in ("nilearn", "MNE", "scipy")) / best["stereoview"]
        times = ", ".join(f"{name} {seconds:.3f} s" for name, seconds in best.items())
        print(f"{2 * cases} cases of {shape}: {times}. {ratio:.1f} times the fastest peer")
        met &= ratio >= LEAST_SPEED_UP
    return met


if __name__ == "__main__":
    PARTS = {part.__name__: part for part in (false, series, planted, lesions, speed)}
    parser = argparse.ArgumentParser()
    parser.add_argument("parts", nargs="*", default=[*PARTS])
    parser.add_argument("--runs", type=int, default=200)
    asked = parser.parse_args()
    missed = [name for name in asked.parts if not PARTS[name](asked.runs)]
    sys.exit(f"Missed: {', '.join(missed)}" if missed else 0)
