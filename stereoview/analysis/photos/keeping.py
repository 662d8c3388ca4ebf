"""What is slow to work out is kept in the index, for as long as its inputs and its code hold."""

import hashlib
import zlib
from contextlib import suppress
from functools import cache
from pathlib import Path

import numpy as np
from scipy import sparse

from stereoview.analysis.photos.joining import linkage_of_photos
from stereoview.analysis.photos.likeness import Likeness
from stereoview.data.photos.index import Index
from stereoview.errors import StereoviewError


@cache
def version_of(package: str) -> str:
    """Of the code in a package of `analysis`, without importing it."""
    sources = sorted(Path(__file__).parents[1].glob(f"{package}/*.py"))
    return f"v{zlib.crc32(b''.join(map(Path.read_bytes, sources))):08x}"


def kept_linkage(likeness: Likeness, index: Index) -> np.ndarray:
    """An index that has been deleted since the folder was read costs only time."""
    inputs = hashlib.sha256(version_of("photos").encode())
    for part in (likeness.weights, *vars(likeness.traits).values()):
        if isinstance(part, sparse.csr_array):
            inputs.update(part.indptr.tobytes() + part.indices.tobytes())
        else:
            inputs.update(b"none" if part is None else part.tobytes())
    with suppress(StereoviewError):
        if (kept := index.result("linkage", inputs.hexdigest())) is not None:
            return kept
    linkage = linkage_of_photos(likeness)
    with suppress(StereoviewError):
        index.keep("linkage", inputs.hexdigest(), linkage)
    return linkage
