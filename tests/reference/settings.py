"""The settings, and the defaults that are all that tells one numerics version from another."""

from dataclasses import dataclass, replace

DEFAULTS = {  # In version 1, and in version 2.
    "column_order": ("given", "content"),
    "many_levels": (0, 9),
    "keep_levels": ("all", "used"),
    "split_shrinkage": (0.0, "auto"),
    "step_rule": ("newton", "guarded"),
    "reg_lambda": (1.0, "auto"),
    "min_child_weight": (1.0, "auto"),
    "max_depth": (6, "auto"),
    "stop_on": ("any", "last"),
}


@dataclass
class Settings:
    """Named as the options of `reprotree train` are. One that is None is not given.

    Constraints are by the features' indices.
    """

    objective: str
    rounds: int
    learning_rate: float
    max_bin: int
    reg_lambda: float | str | None
    reg_alpha: float
    gamma: float
    min_child_weight: float | str | None
    max_cat_to_onehot: int
    subsample: float
    colsample_bytree: float
    seed: int
    grid_bits: int
    base_score: float | None
    max_depth: int | str | None = None
    scale_pos_weight: float = 1.0
    tweedie_variance_power: float = 1.5
    huber_slope: float = 1.0
    quantile_alpha: float = 0.5
    lambdarank_num_pair_per_sample: int = 32
    tree_method: str = "hist"
    grow_policy: str = "auto"
    max_leaves: int = 0
    min_child_samples: int = 0
    max_delta_step: float | None = None
    monotone_constraints: dict | None = None
    interaction_constraints: list | None = None
    colsample_bylevel: float = 1.0
    colsample_bynode: float = 1.0
    grid_bound: str = "signs"
    tree_learner: str = "data"
    top_k: int = 20
    numerics: int = 2
    column_order: str | None = None
    many_levels: int | None = None
    keep_levels: str | None = None
    min_level_rows: int = 2
    max_set_levels: int | str = "auto"
    level_folds: int = 5
    level_penalty: float = 3.0
    split_shrinkage: float | str | None = None
    step_rule: str | None = None
    stop_on: str | None = None

    def resolved(self, row_hessian=1.0):
        """With the version's defaults, and then a number for the `auto` of four settings."""
        absent = [name for name in DEFAULTS if getattr(self, name) is None]
        settings = replace(self, **{name: DEFAULTS[name][self.numerics - 1] for name in absent})
        if settings.max_depth == "auto":
            settings.max_depth = 0 if self.max_leaves else 7
        for name in ("reg_lambda", "min_child_weight"):
            if getattr(settings, name) == "auto":
                setattr(settings, name, row_hessian)
        if settings.split_shrinkage == "auto":
            settings.split_shrinkage = 10.0 if settings.reg_lambda else 0.0
        return settings

    @property
    def is_guarded(self):
        return self.step_rule == "guarded"

    def direction(self, feature):
        return (self.monotone_constraints or {}).get(feature, 0)
