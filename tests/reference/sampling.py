"""The rows' identities and folds, which rows a round draws, and which features a tree draws."""

import math
import struct
from collections import Counter

import xxhash

from .rows import group_id

LABEL_TAG = 0xFFFFFFFF
WEIGHT_TAG = 0xFFFFFFFE
FIRST_MARGIN_TAG = 0xFFFFFFFD
MISSING_BITS = 0x7FF8000000000000
WORD = 2**32


def philox4x32_10(counter, key):
    """Four 32-bit words from four and two (Salmon, Moraes, Dror and Shaw, 2011)."""
    (c0, c1, c2, c3), (k0, k1) = counter, key
    for _ in range(10):
        high0, low0 = divmod(0xD2511F53 * c0, WORD)
        high2, low2 = divmod(0xCD9E8D57 * c2, WORD)
        c0, c1, c2, c3 = high2 ^ c1 ^ k0, low2, high0 ^ c3 ^ k1, low0
        k0, k1 = (k0 + 0x9E3779B9) % WORD, (k1 + 0xBB67AE85) % WORD
    return c0, c1, c2, c3


def philox(key, low, high):
    counter = low % WORD, low // WORD, high % WORD, high // WORD
    words = philox4x32_10(counter, (key % WORD, key // WORD))
    return words[0] + WORD * words[1]


def entry(tag, value, left_out):
    if value is None:
        return struct.pack("<IQ", tag, MISSING_BITS)
    return b"" if value == left_out else struct.pack("<Id", tag, value)


def group_hash(row):
    """0 if the row has no group."""
    if row.group is None:
        return 0
    id_ = group_id(row.group)
    group = b"t" + id_.encode() if isinstance(id_, str) else b"n" + struct.pack("<d", id_)
    return xxhash.xxh3_128_intdigest(group)


def row_hash(row, cells, target):
    """`cells` are pairs of a rank and a value or code."""
    record = b"".join(entry(rank, value, 0) for rank, value in cells)
    record += entry(LABEL_TAG, target, 0) + entry(WEIGHT_TAG, row.weight, 1)
    record += b"".join(entry(FIRST_MARGIN_TAG - k, m, 0) for k, m in enumerate(row.base_margins))
    return xxhash.xxh3_128_intdigest(record) ^ group_hash(row)


def halves(digest):
    return digest % 2**64, digest // 2**64


def identities(rows, columns, targets):
    """Each row's (low, high). `columns` are those of the used features, by rank."""
    hashes, shard_sums = [], Counter()
    for position, (row, target) in enumerate(zip(rows, targets, strict=True)):
        cells = [(rank, column[position]) for rank, column in columns.items()]
        hashes.append(halves(row_hash(row, cells, target)))
        shard_sums[row.shard] = (shard_sums[row.shard] + hashes[-1][0]) % 2**64
    numbered, earlier = [None] * len(rows), Counter()
    for position in sorted(range(len(rows)), key=lambda i: shard_sums[rows[i].shard]):
        low, high = hashes[position]
        numbered[position] = (low + earlier[low, high]) % 2**64, high
        earlier[low, high] += 1
    return numbered


def folds(settings, rows, identities):
    if settings.objective == "ranking":
        identities = [halves(group_hash(row)) for row in rows]
    key = philox(settings.seed, 0, 4)
    return [(philox(key, high, 0) + low) % 2**64 % settings.level_folds for low, high in identities]


def shown_codes(settings, codes, identities):
    """A feature's column, in which the rows that hide their level have None."""
    key, rows = philox(settings.seed, 0, 5), Counter(codes)
    return [
        None if philox(key, *identity) % min(rows[code], 32) ** 2 == 0 else code
        for code, identity in zip(codes, identities, strict=True)
    ]


def draw_rows(settings, round_, identities):
    """The positions of the drawn rows."""
    if settings.subsample == 1:
        return range(len(identities))
    key = philox(settings.seed, round_, 0)
    limit = math.floor(settings.subsample * 2.0**64)
    return [row for row, (low, high) in enumerate(identities) if philox(key, low, high) < limit]


def draw_features(settings, round_, ranks, names):
    """Some of the ranks. `names` are those of the tree, the depth and the node."""
    shares = settings.colsample_bytree, settings.colsample_bylevel, settings.colsample_bynode
    for purpose, (share, name) in enumerate(zip(shares, names, strict=True), start=1):
        if share < 1:
            key = philox(settings.seed, round_, purpose)
            tickets = sorted((philox(key, rank, name), rank) for rank in ranks)
            ranks = [rank for _, rank in tickets[: max(math.floor(share * len(ranks)), 1)]]
    return ranks
