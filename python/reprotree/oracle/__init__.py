"""An independent check of any sum, statistic or product, ours or yours. It uses MPFR."""

from ._arrays import Verdicts, judge_groups, judge_matrix, judge_product, judge_windows
from ._inputs import ill_conditioned, ill_conditioned_pair
from ._oracle import Oracle, Trials, Verdict
from ._trees import SummationTree, summation_tree

__all__ = [
    "Oracle",
    "SummationTree",
    "Trials",
    "Verdict",
    "Verdicts",
    "ill_conditioned",
    "ill_conditioned_pair",
    "judge_groups",
    "judge_matrix",
    "judge_product",
    "judge_windows",
    "summation_tree",
]

# Pickles then name the public module.
for _kind in (SummationTree, Trials, Verdict, Verdicts):
    _kind.__module__ = __name__
