"""Training on a Dask array or DataFrame, where its partitions lie.

Any partitioning and any number of workers give the fingerprint of reprotree.train. Rows never go to
the client, and the workers talk over the connections that Dask has between them.
"""

from ._estimators import Classifier, Ranker, Regressor
from ._partitions import Table, predict
from ._ranks import train

__all__ = ["Classifier", "Ranker", "Regressor", "Table", "predict", "train"]
