"""How well faces are found, grouped and named, and how fast.

python benchmarks/faces.py [tuning] [held-out] [all] [detection] [speed]

The faces are in ../shared/data, or in the folder that STEREOVIEW_TEST_DATA names. Settings are
chosen on `tuning` (people 0 to 19) alone. The run fails if a target is missed.
"""

import os
import sys
import time
from collections.abc import Callable, Iterator
from functools import cache
from pathlib import Path

import numpy as np
from PIL import Image
from skimage import data
from skimage.feature import Cascade, hog
from sklearn.cluster import AgglomerativeClustering
from sklearn.datasets import load_sample_images
from sklearn.metrics import adjusted_rand_score

import stereoview
from stereoview.analysis import faces

SHARED = Path(os.environ.get("STEREOVIEW_TEST_DATA", Path(__file__).parents[2] / "shared/data"))
PEOPLE = {"tuning": range(20), "held-out": range(20, 40), "all": range(40)}
LEAST_RAND, LEAST_NAMED = 0.72, 0.97
SUBSETS = [(1, 10), (2, 10), (3, 10), (3, 3), (5, 10), (5, None), (10, 10), (10, 3)]
SUBSETS += [(20, 2), (20, None), (4, (10, 2, 2, 1))]
DRAWS = 30
NO_FACES = "brick", "cell", "coffee", "coins", "grass", "gravel", "moon", "retina", "rocket", "text"


@cache
def portrait(number: int) -> np.ndarray:
    return np.array(Image.open(SHARED / f"pictures/faces_olivetti/image-{number}.png").convert("L"))


def named(features: np.ndarray, who: np.ndarray, known: int, name: Callable) -> float:
    """The share named rightly, with each run of `known` pictures of everybody known in turn."""
    shot = np.arange(len(who)) % 10
    splits = [(shot - first) % 10 < known for first in range(10)]
    return np.mean([name(features[s], who[s], features[~s]) == who[~s] for s in splits])


def nearest_neighbour(known: np.ndarray, labels: np.ndarray, new: np.ndarray) -> np.ndarray:
    return labels[(new @ known.T - (known**2).sum(axis=1) / 2).argmax(axis=1)]


def recognition(part: str) -> list[str]:
    pictures = [portrait(10 * person + k) for person in PEOPLE[part] for k in range(10)]
    who, count = np.arange(len(pictures)) // 10, len(PEOPLE[part])
    features = faces.describe(np.concatenate([faces.crops(p) for p in pictures]))
    hogs = np.array([hog(p, cells_per_block=(2, 2)) for p in pictures])
    groupings = {
        "default": faces.people(features),
        "rank-order": faces.people(features, "rank-order"),
        "told the count": faces.people(features, count=count),
        "HOG and Ward, told the count": AgglomerativeClustering(count).fit_predict(hogs),
    }
    rand = {name: adjusted_rand_score(who, labels) for name, labels in groupings.items()}
    print(f"\n{part}: {count} people")
    for name, labels in groupings.items():
        print(f"  {name}: adjusted Rand {rand[name]:.3f}, {labels.max() + 1} groups")
    right = {known: named(features, who, known, faces.identify) for known in (9, 5, 2, 1)}
    for known, share in right.items():
        plain = named(hogs, who, known, nearest_neighbour)
        print(f"  named from {known} each: {share:.1%} (HOG, nearest neighbour: {plain:.1%})")
    random = np.random.default_rng(1)
    for people, each in SUBSETS:
        scores = []
        for _ in range(DRAWS):
            chosen = random.permutation(count)[:people]
            counts = np.broadcast_to(each or random.integers(1, 11, people), people)
            shots = [
                10 * p + random.permutation(10)[:n] for p, n in zip(chosen, counts, strict=True)
            ]
            rows = random.permutation(np.concatenate(shots))
            both = [faces.people(features[rows], distance) for distance in faces.DISTANCES]
            scores.append([(adjusted_rand_score(who[rows], b), b.max() + 1) for b in both])
        cosine, ranks = (f"{m:.2f}, {groups:.1f} groups" for m, groups in np.mean(scores, axis=0))
        print(f"  {people} people, {each or '1 to 10'} each: {cosine} (rank-order: {ranks})")
    return [part] * bool(rand["default"] < LEAST_RAND or right[9] < LEAST_NAMED)


def streets() -> list[Image.Image]:
    return [Image.open(path) for path in sorted((SHARED / "pictures/photos_gps").glob("*.jpg"))]


def faceless() -> Iterator[np.ndarray]:
    """Streets, things, textures, and maps of rain and chlorophyll; also mirrored and smaller."""
    pictures = [*streets(), *map(Image.fromarray, load_sample_images().images)]
    pictures += [Image.fromarray(getattr(data, name)()) for name in NO_FACES]
    for pattern, step in ("radar_bom_brisbane", 4), ("gulf_modis_*", 24):
        field = stereoview.load(sorted((SHARED / "grids").glob(pattern)))
        for frame in np.log1p(field[::step].fillna(0).values.clip(0)):
            picture = Image.fromarray(np.uint8(255 * frame / frame.max()))
            pictures.append(picture.resize((640, 640 * picture.height // picture.width)))
    for picture in pictures:
        picture.thumbnail((faces.DETECT_SIZE,) * 2)
        yield np.array(picture)
        yield np.array(picture.resize(tuple(int(0.7 * s) for s in picture.size)))[:, ::-1]


def detection() -> list[str]:
    random, backgrounds = np.random.default_rng(0), streets()
    features, who = [], []
    for number in range(200, 400):
        left, top = random.integers(0, 300, 2)
        scene = backgrounds[number % 9].crop((left, top, left + 160, top + 160))
        face = Image.fromarray(portrait(number)).convert("RGBA")
        face = face.resize((random.integers(40, 90),) * 2)
        face = face.rotate(random.uniform(-15, 15), Image.Resampling.BICUBIC, expand=True)
        scene.paste(face, (80 - face.width // 2,) * 2, face)
        boxes = faces.detect(np.array(scene))
        boxes = boxes[(np.abs(boxes[:, :2] + boxes[:, 2:] / 2 - 80) < 20).all(axis=1)][:1]
        features += list(faces.describe(faces.crops(np.array(scene), boxes)))
        who += [number // 10] * len(boxes)
    rand = adjusted_rand_score(who, faces.people(np.array(features)))
    print(f"\nheld-out faces pasted into streets: {len(who)} of 200 found, grouped at {rand:.3f}")

    pictures = list(faceless())
    print(f"false faces: {sum(len(faces.detect(p)) for p in pictures)} in {len(pictures)} pictures")
    cascade = Cascade(data.lbp_frontal_face_cascade_filename())
    for name, find in {
        "ours": faces.detect,
        "scikit-image": lambda p: cascade.detect_multi_scale(p, 1.2, 1, (24, 24), (480, 480)),
    }.items():
        start = time.process_time()
        false = sum(len(find(np.array(street))) for street in backgrounds)
        print(f"9 streets, {name}: {false} false, {(time.process_time() - start) / 9:.2f} s each")
    return []


def speed(total: int = 10_000) -> list[str]:
    random = np.random.default_rng(0)
    axes = np.linalg.qr(random.normal(size=(faces.FEATURES, 200)))[0].T
    faces.people(axes[:50])
    print()
    for count in 5, 1000:
        who = random.integers(count, size=total)
        identity = random.normal(0, (0.55 / 100) ** 0.5, (count, 100))[who]
        features = np.hstack([identity, random.normal(0, (0.45 / 100) ** 0.5, (total, 100))]) @ axes
        for distance in faces.DISTANCES:
            start = time.process_time()
            labels = faces.people(features, distance, pictures=np.arange(total))
            took, rand = time.process_time() - start, adjusted_rand_score(who, labels)
            print(
                f"{total:,} made-up faces of {count} people, {distance}: {took:.1f} s, {rand:.3f}"
            )
    return []


def main(*parts: str) -> None:
    others = {"detection": detection, "speed": speed}
    missed = []
    for part in parts or (*PEOPLE, *others):
        missed += others[part]() if part in others else recognition(part)
    sys.exit(f"Missed: {', '.join(missed)}" if missed else 0)


if __name__ == "__main__":
    main(*sys.argv[1:])
