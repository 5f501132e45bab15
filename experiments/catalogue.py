"""All experiments, in the order in which they run. Only the later ones need a quiet machine."""

from .studies import (
    accuracy,
    causes,
    classic_sets,
    curves,
    evaluators,
    fits,
    gpu_counts,
    gradient_bits,
    grids,
    growth,
    intervals,
    layers,
    matrix,
    network,
    objectives,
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

_UNTIMED = (
    *(accuracy, grids, network, orders, matrix, peer_matrix, causes, gradient_bits, curves),
    *(stop_votes, real_tables, classic_sets, objectives, intervals, gpu_counts),
)
_TIMED = (
    *(sum_speed, statistics, products, evaluators, fits, serving, price, threads, schedules),
    *(growth, reading, layers, ranks, python_cost, published),
)
EXPERIMENTS = {study.EXPERIMENT.name: study.EXPERIMENT for study in (*_UNTIMED, *_TIMED)}
