"""LambdaMART and NDCG."""

from collections import defaultdict

from .arithmetic import in_turn, log
from .objectives import logistic
from .rows import group_id


def groups_of(rows):
    """Lists of positions."""
    groups = defaultdict(list)
    for position, row in enumerate(rows):
        groups[group_id(row.group)].append(position)
    return list(groups.values())


def log2(x):
    return log(x) / float.fromhex("0x1.62e42fefa39efp-1")


def discount(place):
    return 1 / log2(place + 2.0)


def ideal(gains, k):
    return in_turn(gain * discount(i) for i, gain in enumerate(sorted(gains, reverse=True)[:k]))


def lambdas(margins, labels, k):
    """g and h for a group's rows, which are in their places."""
    gains = [2.0**label - 1 for label in labels]
    g, h, total = [0.0] * len(gains), [0.0] * len(gains), 0.0
    for i in range(min(k, len(gains))):
        for j in range(i + 1, len(gains)):
            if labels[i] == labels[j]:
                continue
            u, v = (i, j) if labels[i] > labels[j] else (j, i)
            lead = margins[u] - margins[v]
            stake = (gains[u] - gains[v]) * (discount(i) - discount(j)) / ideal(gains, k)
            if len(set(margins)) > 1:
                stake /= abs(lead) + 0.01
            q, p = logistic(lead)
            lambda_ = q * stake
            g[u] -= lambda_
            g[v] += lambda_
            h[u] += 2 * (p * lambda_)
            h[v] += 2 * (p * lambda_)
            total += 2 * lambda_
    factor = log2(1 + total) / total if total > 0 else 1
    return [(a * factor, b * factor) for a, b in zip(g, h, strict=True)]


def derivatives(rows, margins, labels, identities, k):
    result = [None] * len(rows)
    for group in groups_of(rows):
        group.sort(key=lambda i: (-margins[i][0], identities[i][::-1]))
        pairs = lambdas([margins[i][0] for i in group], [labels[i] for i in group], k)
        for i, pair in zip(group, pairs, strict=True):
            result[i] = [pair]
    return result


def ndcg(margins, labels, k):
    gains = [2.0**label - 1 for label in labels]

    def shared_gain(margin):
        tied = [gain for gain, other in zip(gains, margins, strict=True) if other == margin]
        return sum(tied) / len(tied)

    top = sorted(margins, reverse=True)[:k]
    dcg = in_turn(shared_gain(margin) * discount(i) for i, margin in enumerate(top))
    return dcg / ideal(gains, k) if any(gains) else 1.0
