"""A benchmark's result, in words."""

from typing import Any


def described(r: dict[str, Any]) -> str:
    if "splits" in r:
        return _described_splits(r)
    if "warp_error" in r or "recorded_fps" in r:
        return "\n".join(f"{name.replace('_', ' '):26}{value}" for name, value in r.items())
    baseline = "baseline" if "steps" in r else "classic network"
    lines = [
        f"{r['model']} on {r.get('running_on', r['backend'])}, {r['size']}, {r['threads']} threads",
        f"{r['fps']:.2f} fps, {r['speedup']:.2f} times the {baseline}'s {r['baseline_fps']:.2f}",
        f"{r['latency_ms']:.1f} ms of delay, {r['latency_p95_ms']:.1f} ms at the 95th percentile",
        f"{r['peak_memory_mb']:.0f} MB of memory at the peak",
    ]
    if "steps" in r:
        lines += [f"{r['steps']}-step on {r['device']}: {r['gflop']} GFLOP, {r['tflops']} TFLOP/s"]
        lines += [f"cached attention {r['attention_speedup']} times the baseline's"]
    else:
        lines[0] += f": {r['prompt']}"
        lines[2:2] = [
            f"{r['times_stylization']:.1f} times cv2.stylization's {r['stylization_fps']:.2f}",
            f"{r['times_pencil_sketch']:.1f} times cv2.pencilSketch's {r['pencil_sketch_fps']:.2f}",
        ]
    for stage, ms in (r.get("stages_ms") or {}).items():
        lines += [f"{ms:9.2f} ms  {stage}"]
        slowest = list(r.get("layers_ms", {}).get(stage, {}).items())[:10]
        lines += [f"{ms:13.3f} ms  {layer[:80]}" for layer, ms in slowest]
    return "\n  ".join(lines)


def _described_splits(r: dict[str, Any]) -> str:
    lines = [
        f"{r['model']} on {', '.join(r['devices'])}, {r['size']}, {r['steps']}-step",
        f"{'one device':16}{r['baseline_fps']:7.2f} fps",
    ]
    for s in r["splits"]:
        picture = f"{s['psnr_db']} dB" if s["psnr_db"] else "the same"
        lines.append(
            f"{s['split']:16}{s['fps']:7.2f} fps{s['speedup']:6.2f} times{picture:>10}"
            f"{s['bytes_per_frame'] / 1e6:9.2f} MB a frame{s['latency_ms']:8.0f} ms of delay"
        )
    return "\n  ".join(lines)
