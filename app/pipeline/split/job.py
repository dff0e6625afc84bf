"""What each rank's process does."""

from dataclasses import replace
from typing import Any

import torch

from app.errors import UserError
from app.models.live2diff.spec import Spec
from app.parallel.rank import Line, Seat
from app.pipeline.diffusion.loading import load_rig
from app.pipeline.diffusion.stylizer import Live2DiffStylizer
from app.pipeline.setup import Setup
from app.pipeline.split.rig import SplitRig
from app.pipeline.split.stream import SplitStream
from app.pipeline.split.team import LEADER, SURVEYOR, Team


def load_share(spec: Spec, setup: Setup, seat: Seat, line: Line) -> SplitRig:
    team = Team(line)
    rig = SplitRig(**vars(load_rig(spec, setup, torch.device(seat.devices[seat.rank]))), team=team)
    rig.fit = min(team.poll(rig.fit), key=lambda fit: (fit.size.area, fit.steps))
    if setup.split_depth:
        from app.parallel.vit import shard

        shard(rig.networks.depth, spec.components["depth"].plan)
    elif seat.rank > SURVEYOR:  # the leader's is for timing one device alone
        rig.networks.depth.to("meta")
    if seat.rank != LEADER:
        rig.networks.text_encoder.to("meta")
    return rig


def serve(spec: Spec, setup: Setup, seat: Seat, line: Line) -> None:
    rig = load_share(spec, setup, seat, line)
    lead(Live2DiffStylizer(rig), rig, line) if seat.rank == LEADER else follow(rig, line)


def lead(stylizer: Live2DiffStylizer, rig: SplitRig, line: Line) -> None:
    stylizer.report = lambda activity: line.say("activity", activity)
    line.say("state", (stylizer.backend, stylizer.note, ""))
    line.say("answer", stylizer.rates)
    while True:
        request, *arguments = line.hear()
        try:
            answer = _do(stylizer, rig, request, arguments)
        except UserError as error:
            line.say("refused", error)
        else:
            line.say("state", (stylizer.backend, stylizer.note, stylizer.activity))
            if isinstance(rig.stream, SplitStream):
                line.say("split", str(rig.stream.share.layout))
            line.say("answer", answer)


def _do(stylizer: Live2DiffStylizer, rig: SplitRig, request: str, arguments: list[Any]) -> Any:
    if request in ("resplit", "tally"):
        with rig.lane.entered():
            return getattr(rig, request)(*arguments)
    done = getattr(stylizer, request)(*arguments)
    return done and [replace(frame, source=None) for frame in done]  # the app has the sources


def follow(rig: SplitRig, line: Line) -> None:
    told = None
    while True:
        order = rig.team.next_order()
        try:
            with torch.no_grad(), rig.lane.entered():
                rig.obey(*order)
        except UserError as error:  # the leader has gone ahead, so this is no mere refusal
            raise RuntimeError(str(error)) from error
        if (faster := rig.accelerator) and told != (state := (faster.note, faster.activity())):
            line.say("state", (faster.backend, *(told := state)))
