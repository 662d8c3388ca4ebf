"""Faces in pictures: finding, cropping, describing, and telling whose they are."""

from stereoview.analysis.faces.cropping import CROP_SIZE, crops
from stereoview.analysis.faces.descriptors import FEATURES, describe
from stereoview.analysis.faces.detection import DETECT_SIZE, detect
from stereoview.analysis.faces.eigen import Eigenfaces, eigenfaces
from stereoview.analysis.faces.grouping import DISTANCES, people
from stereoview.analysis.faces.likeness import embed, identify

__all__ = [
    "CROP_SIZE",
    "DETECT_SIZE",
    "DISTANCES",
    "FEATURES",
    "Eigenfaces",
    "crops",
    "describe",
    "detect",
    "eigenfaces",
    "embed",
    "identify",
    "people",
]
