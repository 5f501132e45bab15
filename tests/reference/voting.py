"""The voting learner: a node's split is the best among the inputs that its shards elect."""

from collections import Counter, defaultdict
from dataclasses import replace

from .splits import Splitter

PENALTIES = ["reg_lambda", "reg_alpha", "gamma", "min_child_weight"]


class VotingSplitter(Splitter):
    def __init__(self, settings, inputs, eg, eh, unit, shards):
        """`shards` has each row's."""
        super().__init__(settings, inputs, eg, eh, unit)
        self.own = {}
        for shard, count in Counter(shards).items():
            share = count / len(shards)
            scaled = {name: getattr(settings, name) * share for name in PENALTIES}
            scaled["min_child_samples"] = int(settings.min_child_samples * share)
            self.own[shard] = Splitter(replace(settings, **scaled), inputs, eg, eh, unit)

    def nominees(self, shard, terms, indices, bounds):
        own = [term for term in terms if term.shard == shard]
        bests = {index: self.own[shard].best_split(own, [index], bounds) for index in indices}
        gains = [(index, gain) for index, (split, gain) in bests.items() if split]
        return sorted(gains, key=lambda pair: (-pair[1], pair[0]))[: self.settings.top_k]

    def best_split(self, terms, indices, bounds):
        gains = defaultdict(list)
        for shard in self.own:
            for index, gain in self.nominees(shard, terms, indices, bounds):
                gains[index].append(gain)
        order = sorted(indices, key=lambda i: (-len(gains[i]), -max(gains[i], default=0), i))
        return super().best_split(terms, order[: 2 * self.settings.top_k], bounds)
