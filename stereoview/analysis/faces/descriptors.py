"""Each face as numbers, by itself."""

import numpy as np
from skimage.feature import hog

VERSION = 1  # of boxes, crops and features: what was stored under another is stale
FEATURES = 1764


def describe(crops: np.ndarray) -> np.ndarray:
    """Describe (N, CROP_SIZE, CROP_SIZE, 3) crops, as (N, FEATURES) float32 of unit length."""
    rows = [hog(crop.mean(axis=2), cells_per_block=(2, 2)) / 7 for crop in crops]
    return np.array(rows, np.float32).reshape(-1, FEATURES)
