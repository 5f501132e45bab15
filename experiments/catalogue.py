"""All experiments, in the order in which they run."""

from .studies import (
    accuracy,
    causes,
    curves,
    evaluators,
    fits,
    gradient_bits,
    grids,
    growth,
    intervals,
    layers,
    matrix,
    network,
    orders,
    peer_matrix,
    price,
    products,
    published,
    python_cost,
    ranks,
    reading,
    real_tables,
    schedules,
    serving,
    statistics,
    stop_votes,
    sum_speed,
    threads,
)

_IN_ORDER = (
    *(accuracy, grids, sum_speed, statistics, products, network, orders),
    *(matrix, peer_matrix, causes, gradient_bits, evaluators, curves, stop_votes, fits),
    *(serving, price, threads, schedules, growth, reading, layers, ranks, python_cost, real_tables),
    *(intervals, published),
)
EXPERIMENTS = {study.EXPERIMENT.name: study.EXPERIMENT for study in _IN_ORDER}
