"""Times sclpp's random forest beside its peers, on the same tables and threads.

    pip install scikit-learn scikit-learn-intelex ydf
    apt-get install r-cran-ranger
    python bench/peers/forest.py --sclpp build/bin/sclpp --letter FOLDER

Every forest has bootstrap samples, floor(sqrt(features)) candidates at a node, and trees grown to purity.
Times run from arrays in memory to a model, or to the test rows' labels or probabilities. The peers skip
out-of-bag errors. Each runs in its own process, whose peak resident memory is the kernel's figure. That
includes the language's runtime and the tables, which "loaded" shows alone.
"""

import argparse
import csv
import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

# A child's peak memory starts from its parent's, so this process imports nothing large.
HERE = Path(__file__).parent
WORKER = [sys.executable, str(HERE / "forest_worker.py")]
PYTHON_PEERS = ["scikit-learn", "intelex", "ydf", "ydf-binned"]
R_PEERS = ["ranger", "ranger-probability"]
PEERS = ["sclpp", *PYTHON_PEERS, *R_PEERS]
TABLES = ["synthetic", "letter", "heavy-tailed"]
PREDICTION_REPEATS = 3
COLUMNS = {
    "train": ("train, s", 1, ".2f"),
    "labels": ("labels, ms", 1e3, ".1f"),
    "probabilities": ("probabilities, ms", 1e3, ".1f"),
    "accuracy": ("accuracy", 1, ".4f"),
    "peak": ("peak, MiB", 1 / 1024, ".0f"),
    "loaded": ("loaded, MiB", 1 / 1024, ".0f"),
}


def run(command: list[Any], threads: int) -> dict[str, Any]:
    """Returns the JSON object that the command prints last, with its peak memory in KiB."""
    environment = os.environ | {"OMP_NUM_THREADS": str(threads)}
    child = subprocess.Popen(list(map(str, command)), stdout=subprocess.PIPE, text=True, env=environment)
    assert child.stdout is not None
    output = "\n" + child.stdout.read()
    _, status, usage = os.wait4(child.pid, 0)
    child.returncode = os.waitstatus_to_exitcode(status)
    if child.returncode != 0:
        raise subprocess.CalledProcessError(child.returncode, command)
    return json.loads(output[output.rindex("\n{") :]) | {"peak": usage.ru_maxrss}


def run_sclpp(folder: Path, options: argparse.Namespace) -> dict[str, float]:
    def table(verb: str, *words: Any) -> dict[str, Any]:
        shared = ["--model", folder / "model", "--device", options.device, "--threads", options.threads]
        return run([options.sclpp, "table", verb, *words, *shared, "--json"], options.threads)

    def classify(*words: str) -> list[dict[str, Any]]:
        arguments = [folder / "test_x.npy", "--out", folder / "predicted.csv", *words]
        return [table("classify", *arguments) for _ in range(PREDICTION_REPEATS)]

    trained = table("train", folder / "train_x.npy", folder / "train_y.npy", "--trees", options.trees)
    probabilities = classify()
    labels = classify("--labels-only")
    with open(folder / "predicted.csv") as predicted, open(folder / "test_y.txt") as truth:
        pairs = zip(csv.DictReader(predicted), truth, strict=True)
        accuracy = sum(row["label"] == line.strip() for row, line in pairs) / labels[0]["rows"]
    return {
        "train": trained["seconds"]["train"],
        "labels": min(report["seconds"]["predict"] for report in labels),
        "probabilities": min(report["seconds"]["predict"] for report in probabilities),
        "accuracy": accuracy,
        "peak": max(report["peak"] for report in [trained, *labels, *probabilities]),
    }


def run_peer(peer: str, folder: Path, options: argparse.Namespace) -> dict[str, float]:
    if peer == "sclpp":
        return run_sclpp(folder, options)
    program = ["Rscript", str(HERE / "forest_ranger.R")] if peer in R_PEERS else [*WORKER, "time"]
    return run([*program, peer, folder, options.trees, options.threads, PREDICTION_REPEATS], options.threads)


def print_row(name: str, cells: list[str]) -> None:
    print(f"| {name} | {' | '.join(cells)} |", flush=True)


def compare(table: str, options: argparse.Namespace) -> None:
    with tempfile.TemporaryDirectory() as folder:
        shape = run([*WORKER, "make", table, folder, options.letter], options.threads)
        print(f"\n{table}: {shape['train']} rows of {shape['features']} features, {shape['test']} to predict")
        print(f"{options.trees} trees, {options.threads} threads, sclpp on {options.device}\n")
        print_row("", [title for title, _, _ in COLUMNS.values()])
        print_row("---", ["--:"] * len(COLUMNS))
        results = {}
        for peer in options.peers:
            result = results[peer] = run_peer(peer, Path(folder), options)
            cells = [
                format(result[key] * scale, style) if key in result else ""
                for key, (_, scale, style) in COLUMNS.items()
            ]
            print_row(peer, cells)

    ours = results.pop("sclpp", None)
    if ours and results:
        cells = []
        for key in COLUMNS:
            theirs = [result[key] for result in results.values() if key in result]
            is_cost = theirs and key in ours and key != "accuracy"
            cells.append(f"{min(theirs) / ours[key]:.2f}x" if is_cost else "")
        print_row("best peer / sclpp", cells)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--sclpp", default="build/bin/sclpp", help="the program")
    parser.add_argument("--device", default="cpu", help="for sclpp")
    parser.add_argument("--threads", type=int, default=len(os.sched_getaffinity(0)))
    parser.add_argument("--trees", type=int, default=500)
    parser.add_argument("--peers", nargs="+", choices=PEERS, default=PEERS)
    parser.add_argument("--tables", nargs="+", choices=TABLES, default=TABLES)
    parser.add_argument("--letter", default="", help="the folder of letter.train.csv and letter.test.csv")
    options = parser.parse_args()
    if "letter" in options.tables and not options.letter:
        parser.error("give --letter, or leave letter out of --tables")
    for table in options.tables:
        compare(table, options)


if __name__ == "__main__":
    main()
