"""Real ranks that run one test function after another, and return what each rank found."""

import functools

from app.parallel.ranks import Ranks


def _serve(model, seat, line):
    import torch.distributed as dist

    while True:
        function, arguments = line.hear()
        found = [None] * len(seat.devices)
        dist.all_gather_object(found, function(Place(model, seat, line), *arguments))
        if seat.rank == 0:
            line.say("answer", found)


class Place:
    def __init__(self, model, seat, line):
        self.model, self.seat, self.line, self.rank = model, seat, line, seat.rank


class Crew:
    def __init__(self, count, model):
        self._ranks = Ranks(functools.partial(_serve, model), ("cpu",) * count, 1)
        self.close = self._ranks.close

    def run(self, function, *arguments):
        for rank in range(len(self._ranks.devices)):
            self._ranks.send((function, arguments), rank)
        return self._ranks.answer()
