#!/usr/bin/env python3
"""Scores forerun on a table of published training steps, and writes the samples in results/measured/training.

results/measured/training/README.md describes the table's columns and sources.
"""

import argparse
import collections
import concurrent.futures
import csv
import dataclasses
import json
import os
import pathlib
import statistics
import subprocess
from collections.abc import Callable, Iterable
from typing import Any

PROJECT = pathlib.Path(__file__).resolve().parents[2]
FOLDER = PROJECT / "results/measured/training"
Row = dict[str, str]
Result = dict[str, Any]

EXPERT_MODELS = {
    "DeepSeekV3": "deepseek-v3",
    "Qwen3_30B_a3B": "qwen3-30b-a3b",
    "Qwen3_235B_a22B": "qwen3-235b-a22b",
    "GPT OSS 120B": "gpt-oss-120b",
}
PLATFORMS = {"a100_80gb": "dgx-a100-pod", "a100_40gb": "a100-40gb", "a100": "a100-4-nics", "b200": "dgx-b200-pod"}


@dataclasses.dataclass(frozen=True)
class Set:
    framework: str
    has: Callable[[Row], bool]
    fits: Callable[[int, Row], bool]  # by the row's position in the set
    samples: Callable[[int, Row], bool]  # which of the other rows `forerun validate` scores


def gpus(row: Row) -> int:
    return int(row["gpus"])


def expert_model(row: Row) -> str | None:
    return EXPERT_MODELS.get(row["model"].split(" (")[0])


SETS = {
    "vtrain-one": Set("megatron-deepspeed", lambda r: r["note"] == "single",
                      lambda i, r: gpus(r) == 2 and i % 8 == 0, lambda i, r: i % 37 == 0),
    "vtrain-several": Set("megatron-deepspeed", lambda r: r["note"] == "multi",
                          lambda i, r: gpus(r) == 64 and int(r["tp"]) <= 2, lambda i, r: i % 3 == 0),
    "foundry": Set("fsdp", lambda r: r["set"] == "foundry",
                   lambda i, r: gpus(r) == 8 and int(r["hidden"]) <= 1536, lambda i, r: i % 4 == 0),
    "dgxc": Set("nemo", lambda r: r["set"] == "dgxc", lambda i, r: gpus(r) <= 32, lambda i, r: gpus(r) == 64),
    "bridge": Set("nemo", lambda r: r["set"] == "bridge" and r["layers"] != "",
                  lambda i, r: gpus(r) == 8, lambda i, r: gpus(r) <= 128 and "25.11" in r["framework"]),
    "bridge-experts": Set("nemo", lambda r: r["set"] == "bridge" and expert_model(r) is not None,
                          lambda i, r: gpus(r) == 8, lambda i, r: gpus(r) == 16 and r["framework"].endswith(".01")),
    "simumax": Set("megatron", lambda r: r["set"] == "simumax", lambda i, r: i < 4, lambda i, r: True),
    "calculon": Set("megatron", lambda r: r["set"] == "calculon", lambda i, r: gpus(r) == 8,
                    lambda i, r: gpus(r) == 64),
    "nanotron": Set("nanotron", lambda r: r["set"] == "nanotron" and r["status"] == "ok",
                    lambda i, r: gpus(r) == 8 and r["model"] == "llama-1B", lambda i, r: False),
}


def platform_of(row: Row) -> str:
    return PLATFORMS.get(row["gpu"], "dgx-h100-pod")


def flow(value: Any) -> str:
    """Formats a value as YAML on one line, without the keys that the table leaves empty."""
    if isinstance(value, dict):
        return "{" + ", ".join(f"{key}: {flow(item)}" for key, item in value.items() if item != "") + "}"
    return str(value)


def settings_of(row: Row) -> str:
    flag = {"0": "false", "1": "true", "": ""}
    shape = {key: row[key] for key in ("layers", "hidden", "ffn", "heads", "kv_heads", "vocab")}
    # Two sets leave out what their sources state for all rows.
    precision = row["precision"].split("-")[0] or "fp8"
    attention = "unfused" if row["set"] == "calculon" else row["attention"]
    return "workload.transformer=" + flow({
        "model": expert_model(row) or shape | {"gated": flag[row["gated"]], "tied": flag[row["tied"]]},
        "sequence": row["seq"],
        "batch": {"global": row["global_batch"], "micro": row["micro_batch"]},
        "parallel": {"tensor": row["tp"], "pipeline": row["pp"], "virtual_stages": row["vp"], "context": row["cp"],
                     "expert": row["ep"], "sequence": flag[row["seq_parallel"]]},
        "zero": row["zero"],
        "recompute": row["recompute"].replace("attn_only", "selective"),
        "attention": attention,
        "precision": precision,
    })


def forerun(command: str, row: Row, framework: str, options: list[str]) -> Result:
    """Returns the result of a run, or its error message under `error`."""
    platform = FOLDER / f"{platform_of(row)}.yaml"
    done = subprocess.run(
        [str(PROJECT / "build/bin/forerun"), command, str(platform) if platform.exists() else platform.stem,
         str(FOLDER / f"{framework}.yaml"), "--json", "--ranks", row["gpus"], "--set", settings_of(row),
         "--set", f"platform.nodes={max(gpus(row) // 8, 1)}", *options],
        capture_output=True, text=True, check=False)
    result: Result = json.loads(done.stdout) if done.returncode == 0 else {"error": done.stderr.strip()}
    return result


def predict(rows: list[Row], framework: str, options: list[str]) -> list[Result]:
    """Runs each distinct row once."""
    distinct = {(r["gpu"], r["gpus"], settings_of(r)): r for r in rows}
    with concurrent.futures.ThreadPoolExecutor(os.cpu_count()) as pool:
        results = dict(zip(distinct, pool.map(lambda r: forerun("run", r, framework, options), distinct.values())))
    return [results[r["gpu"], r["gpus"], settings_of(r)] for r in rows]


def summary(errors: Iterable[float]) -> str:
    signed = list(errors)
    sizes = sorted(abs(error) for error in signed)
    return (f"{len(sizes)} rows, median {statistics.median(sizes):.1%}, mean {statistics.mean(sizes):.1%}, "
            f"p90 {sizes[int(0.9 * (len(sizes) - 1) + 0.5)]:.1%}, worst {sizes[-1]:.1%}, "
            f"bias {statistics.median(signed):+.1%}")


def step_error(row: Row, result: Result) -> float:
    """A run that forerun refuses counts as 100% off."""
    return 1.0 if "error" in result else float(result["transformer"]["step_s"]) / float(row["step_s"]) - 1


def report_baseline(fitted: list[tuple[Row, Result]], scored: list[tuple[Row, Result]]) -> None:
    def measured_mfus(pairs: list[tuple[Row, Result]]) -> list[float]:
        return [r["transformer"]["mfu"] * (1 + step_error(row, r)) for row, r in pairs if "error" not in r]

    if fitted:
        constant = statistics.median(measured_mfus(fitted))
        print(f"  constant MFU of {constant:.1%}:", summary(mfu / constant - 1 for mfu in measured_mfus(scored)))


def report_choices(pairs: list[tuple[Row, Result]]) -> None:
    """Compares the layout with the shortest predicted step with the one that measured fastest."""
    groups: dict[tuple[str, ...], list[tuple[float, float, str]]] = collections.defaultdict(list)
    for row, result in pairs:
        groups[tuple(row[key] for key in ("model", "gpu", "gpus", "seq", "global_batch", "precision"))].append(
            (result.get("transformer", {}).get("step_s", float("inf")), float(row["step_s"]), settings_of(row)))
    losses = [min(group, key=lambda run: run[0])[1] / min(run[1] for run in group) - 1
              for group in groups.values() if len({run[2] for run in group}) >= 4]
    if losses:
        print("  the chosen layout over the best measured:", summary(losses).replace("rows", "groups"))


def report(name: str, rows: list[Row], options: list[str], is_verbose: bool) -> None:
    pairs = list(zip(rows, predict(rows, SETS[name].framework, options)))
    fitted = [pair for i, pair in enumerate(pairs) if SETS[name].fits(i, pair[0])]
    scored = [pair for i, pair in enumerate(pairs) if not SETS[name].fits(i, pair[0])]
    print(f"{name}, fitted on {len(fitted)} of {len(rows)} rows")
    print("  step:", summary(step_error(*pair) for pair in scored))
    report_baseline(fitted, scored)
    report_choices(pairs)
    too_large = sum("out of GPU memory" in result.get("error", "") for _, result in pairs)
    print(f"  {len(rows) - too_large} are predicted to fit; {sum('error' in r for _, r in pairs) - too_large} are refused")
    memory = [result["gpu_memory"]["peak_live_bytes"] / float(row["peak_mem_bytes"]) - 1
              for row, result in pairs if row["peak_mem_bytes"] and "error" not in result]
    if memory:
        print("  peak memory:", summary(memory))
    for row, result in pairs if is_verbose else []:
        columns = ("model", "gpu", "gpus", "seq", "global_batch", "micro_batch", "tp", "pp", "cp", "recompute",
                   "precision", "step_s")
        print("   ", *(row[key] for key in columns), result.get("error") or f"{step_error(row, result):+.1%}")


def write_tables(name: str, rows: list[Row]) -> None:
    tables = collections.defaultdict(list)
    for i, row in enumerate(rows):
        part = "fit" if SETS[name].fits(i, row) else "test" if SETS[name].samples(i, row) else None
        if part:
            tables[f"{name}-{row['gpu'].replace('_', '-')}-{part}.csv"].append(row)
    for file, chosen in tables.items():
        with (FOLDER / file).open("w", newline="") as text:
            text.write("# Seconds of one training step; README.md credits the source.\n")
            writer = csv.writer(text, lineterminator="\n")
            writer.writerow(["benchmark", "workload", "ranks", "settings", "time_s"])
            writer.writerows(["step", f"{SETS[name].framework}.yaml", row["gpus"], settings_of(row),
                              f"{float(row['step_s']):.5g}"] for row in chosen)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("table", type=pathlib.Path)
    parser.add_argument("sets", nargs="*", help=f"some of {', '.join(SETS)}; all by default")
    parser.add_argument("--set", action="append", default=[], help="passed on to forerun")
    parser.add_argument("--rows", action="store_true", help="list each row's error")
    parser.add_argument("--write-tables", action="store_true", help="write the samples instead of scoring")
    arguments = parser.parse_intermixed_args()
    with arguments.table.open(newline="") as text:
        table = list(csv.DictReader(text))
    for name in arguments.sets or SETS:
        rows = [row for row in table if SETS[name].has(row)]
        if arguments.write_tables:
            write_tables(name, rows)
        else:
            report(name, rows, [f"--set={change}" for change in arguments.set], arguments.rows)


if __name__ == "__main__":
    main()
