"""Rough-set outliers among samples, rows of attributes and pictures."""

from stereoview.analysis.outliers.finder import OutlierFinder, outliers
from stereoview.analysis.outliers.pictures import picture_features
from stereoview.analysis.outliers.rough import rough_set

__all__ = ["OutlierFinder", "outliers", "picture_features", "rough_set"]
