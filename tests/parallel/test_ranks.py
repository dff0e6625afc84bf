"""The ranks as the app uses them."""

import json
import signal
import subprocess
import sys
from contextlib import closing

import numpy as np
import psutil
import pytest

from allaprima import Lora, Style, UserError, load_stylizer
from app.parallel.layout import SPLITS
from app.parallel.ranks import RankLost, Ranks
from tests.clips import played
from tests.parallel.stuck import wait_forever
from tests.shared import ROOT, shared
from tests.streams import moving, pixels, pushed, whole
from tests.style_files import lora_for_the_small_model

pytestmark = pytest.mark.distributed
FRAMES = moving(14, (128, 64))


def loaded(model, devices, **options):
    return closing(load_stylizer(model, size=(128, 64), devices=devices, **options))


def steered(stylizer, lora):
    done = pushed(stylizer, FRAMES[:9], rewarm=False)
    done += pushed(stylizer, FRAMES[9:10], prompt="ink", strength=0.8, rewarm=False)
    stylizer.restyle(Style(loras=[Lora(lora)]))
    done += pushed(stylizer, FRAMES[10:], prompt="ink", strength=0.8, rewarm=False)
    return np.concatenate([pixels(done + stylizer.flush()), whole(stylizer, FRAMES[:2], seed=5)])


@pytest.mark.slow
def test_changes_reach_all_ranks_on_one_frame_and_a_killed_rank_loses_none(shallow_model, tmp_path):
    lora = lora_for_the_small_model(tmp_path / "a")
    with loaded(shallow_model, "cpu") as alone, loaded(shallow_model, "cpu,cpu") as team:
        assert np.abs(steered(team, lora).astype(int) - steered(alone, lora)).max() <= 1
        assert team.sharing == "2 devices, steps"
        with pytest.raises(UserError, match="There is no file"):
            team.restyle(Style(loras=[Lora(tmp_path / "gone")]))
        processes = [psutil.Process(each.pid) for each in team.ranks.processes]
        sockets = [socket for process in processes for socket in process.net_connections()]
        assert {socket.laddr.ip for socket in sockets} == {"127.0.0.1"}

        done = pushed(team, FRAMES[:11])
        processes[1].kill()
        done += pushed(team, FRAMES[11:]) + team.flush()
        assert [frame.time for frame in done] == [frame.time for frame in FRAMES]
        assert "cpu alone, because device 2 (cpu) has stopped" in team.note
        assert not any(process.is_running() for process in processes)
        assert np.array_equal(whole(team, FRAMES[:2]), whole(alone, FRAMES[:2]))  # with the LoRA


def test_a_rank_that_waits_forever_or_is_frozen_is_noticed():
    ranks = Ranks(wait_forever, ("cpu", "cpu"), 1)
    try:
        ranks.answer()
        with pytest.raises(RankLost, match="a device hangs"):
            ranks.answer(patience=0.4)
        psutil.Process(ranks.processes[1].pid).suspend()
        with pytest.raises(RankLost, match=r"device 2 \(cpu\) hangs"):
            ranks.answer()
    finally:
        ranks.close()
    assert None not in [process.returncode for process in ranks.processes]


@pytest.mark.skipif(sys.platform != "linux", reason="a frozen rank is ended only on Linux")
def test_no_rank_outlives_an_app_that_is_killed():
    with subprocess.Popen(
        [sys.executable, "-m", "tests.parallel.stuck"], cwd=ROOT, stdout=subprocess.PIPE
    ) as app:
        app.stdout.readline()
        ranks = psutil.Process(app.pid).children()
        ranks[0].send_signal(signal.SIGSTOP)
        app.kill()
    _, left = psutil.wait_procs(ranks, timeout=3)
    assert (len(ranks), [r for r in left if r.status() != psutil.STATUS_ZOMBIE]) == (2, [])


@pytest.mark.slow
@pytest.mark.parametrize(
    "options", [*(f"--split {split}" for split in SPLITS[:7]), "--steps 3 --split-depth"]
)
def test_each_split_converts_a_real_clip(allaprima, shallow_model, tmp_path, options):
    clip, target = shared("media/formats/video_2.mp4"), tmp_path / "out.mp4"
    given = "--model", shallow_model, "--size", "128x128", "--devices", "cpu,cpu", *options.split()
    status, _, messages = allaprima("convert", clip, target, *given)
    assert (status, "on torch, 2 devices" in messages) == (0, True), messages
    assert played(target).times == pytest.approx(played(clip).times, abs=0.001)


@pytest.mark.slow
def test_independent_strips_run_as_built_engines(shallow_model):
    def painted(backend):
        options = {"size": (128, 128), "devices": "cpu,cpu", "split": "alternate"}
        with closing(load_stylizer(shallow_model, backend=backend, **options)) as team:
            return whole(team, FRAMES).astype(int), team.backend, team.note

    (ours, backend, note), (expected, *_) = painted("onnxruntime"), painted("torch")
    assert (backend, "failed" in note) == ("onnxruntime", False)
    assert np.abs(ours - expected).max() <= 1


@pytest.mark.slow
def test_bench_reports_each_split(allaprima, shallow_model):
    options = "--devices", "cpu,cpu", "--size", "128x128", "--overlap", "0", "--frames", "3"
    report = json.loads(allaprima("bench", "--model", shallow_model, *options, "--json")[1])
    assert report.keys() >= {"fps", "baseline_fps", "backend", "latency_ms", "peak_memory_mb"}
    splits = {each["split"]: each for each in report["splits"]}
    assert list(splits) == list(SPLITS[1:7])
    exact = [name for name, each in splits.items() if (each["psnr_db"] or 99) > 70]
    assert exact == ["steps", "exact"]
    assert splits["exact"]["bytes_per_frame"] > 3 * splits["steps"]["bytes_per_frame"] > 0
