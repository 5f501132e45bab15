"""What several test files know of models."""

NUMERIC_OBJECTIVES = ["regression", "poisson", "gamma", "tweedie", "pseudo-huber"]
NUMERIC_OBJECTIVES += ["absolute-error", "quantile"]
OBJECTIVES = ["regression", "binary", "multiclass", *NUMERIC_OBJECTIVES[1:], "ranking"]


def codes_apart(model, value):
    """Of a categorical split in a model file: its own list, or that of the score split it names."""
    if isinstance(value, list):
        return value
    bits = int(model["score_splits"][value]["apart"][::-1], 16)
    return [code for code in range(bits.bit_length()) if bits >> code & 1]
