"""What a learner is asked to fit, in the words of each."""

from dataclasses import dataclass

LEARNING_RATE, BINS = 0.1, 256

Settings = dict[str, str | float | bool]


@dataclass(frozen=True)
class Growth:
    depth: int  # 0 for no limit
    rounds: int
    subsample: float = 1
    leaves: int = 0  # if not 0, growth is leaf-wise
    leaf_rows: int = 1  # at least; XGBoost and hessboost have no such limit


@dataclass(frozen=True)
class Task:
    """Lambda and the least child weight are 1, where a learner has them."""

    objective: str
    outputs: int
    growth: Growth
    categorical: tuple[int, ...] = ()  # features

    def for_reprotree(self) -> Settings:
        return {
            "objective": self.objective,
            "max_bin": BINS,
            "max_depth": self.growth.depth,
            "max_leaves": self.growth.leaves,
            "min_child_samples": self.growth.leaf_rows,
            "subsample": self.growth.subsample,
            "learning_rate": LEARNING_RATE,
            "rounds": self.growth.rounds,
        }

    def for_xgboost(self, threads: int) -> Settings:
        objectives: dict[str, Settings] = {
            "regression": {"objective": "reg:squarederror"},
            "binary": {"objective": "binary:logistic"},
            "multiclass": {"objective": "multi:softprob", "num_class": self.outputs},
        }
        return {
            **objectives[self.objective],
            "tree_method": "hist",
            "max_bin": BINS,
            "max_depth": self.growth.depth,
            "max_leaves": self.growth.leaves,
            "grow_policy": "lossguide" if self.growth.leaves else "depthwise",
            "subsample": self.growth.subsample,
            "learning_rate": LEARNING_RATE,
            "reg_lambda": 1,
            "min_child_weight": 1,
            "nthread": threads,
        }

    def feature_types(self, features: int) -> list[str] | None:
        """For XGBoost and hessboost."""
        coded = self.categorical
        return ["c" if f in coded else "q" for f in range(features)] if coded else None

    def for_lightgbm(self, threads: int) -> Settings:
        return {
            "objective": self.objective,
            "num_class": self.outputs,
            "max_bin": BINS,
            "max_depth": self.growth.depth,
            "num_leaves": self.growth.leaves or 2**self.growth.depth,
            "bagging_fraction": self.growth.subsample,
            "bagging_freq": int(self.growth.subsample < 1),
            "learning_rate": LEARNING_RATE,
            "reg_lambda": 1,
            "min_sum_hessian_in_leaf": 1,
            "min_data_in_leaf": self.growth.leaf_rows,
            "num_threads": threads,
            "verbose": -1,
        }

    def for_onedal(self) -> Settings:
        """It has no least child weight, and no limit on leaves."""
        classes: Settings = {"nClasses": max(self.outputs, 2)}
        return {
            **({} if self.objective == "regression" else classes),
            "fptype": "float",
            "splitMethod": "inexact",
            "maxBins": BINS,
            "minBinSize": 1,
            "maxTreeDepth": self.growth.depth,
            "minObservationsInLeafNode": self.growth.leaf_rows,
            "observationsPerTreeFraction": self.growth.subsample,
            "shrinkage": LEARNING_RATE,
            "lambda_": 1,
            "maxIterations": self.growth.rounds,
        }

    def for_catboost(self, threads: int) -> Settings:
        losses = {"regression": "RMSE", "binary": "Logloss", "multiclass": "MultiClass"}
        sampling: Settings = {"bootstrap_type": "Bernoulli", "subsample": self.growth.subsample}
        leafwise: Settings = {
            "grow_policy": "Lossguide",
            "depth": 16,  # its most
            "max_leaves": self.growth.leaves,
            "min_data_in_leaf": self.growth.leaf_rows,
        }
        return {
            "loss_function": losses[self.objective],
            "border_count": BINS - 1,
            **(leafwise if self.growth.leaves else {"depth": self.growth.depth}),
            **(sampling if self.growth.subsample < 1 else {"bootstrap_type": "No"}),
            "learning_rate": LEARNING_RATE,
            "l2_leaf_reg": 1,
            "thread_count": threads,
            "logging_level": "Silent",
            "allow_writing_files": False,
        }

    def for_scikit_learn(self) -> dict[str, object]:
        """Its histogram learner cannot sample rows."""
        return {
            "max_bins": BINS - 1,
            "max_depth": self.growth.depth,
            "max_leaf_nodes": None,
            "learning_rate": LEARNING_RATE,
            "l2_regularization": 1,
            "min_samples_leaf": 1,
            "early_stopping": False,
        }
