"""Estimators and a splitter that follow scikit-learn."""

from .classifier import Classifier
from .folds import Folds
from .ranker import Ranker
from .regressor import Regressor

__all__ = ["Classifier", "Folds", "Ranker", "Regressor"]
