"""Times the training of sclpp's linear SVM beside its peers, on the same tables and threads.

    pip install scikit-learn scikit-learn-intelex libsvm-official
    python bench/peers/svm.py --sclpp build/bin/sclpp --data FOLDER

FOLDER holds cubes/SalinasA_corrected.mat and SalinasA_gt.mat, and tables/ with letter and satimage, each as
NAME.train.csv and NAME.test.csv. Every SVM is one-versus-one, with C = 1, a tolerance of 0.001 and sigmoids
from five folds. Times are the best of several, from arrays in memory to a model. The peers are given
standardised features, while sclpp's time includes standardising. Labels are the most probable classes.
"""

import argparse
import csv
import json
import os
import subprocess
import tempfile
import time
import warnings
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import scipy.io
from sklearn.model_selection import train_test_split
from sklearn.preprocessing import StandardScaler
from threadpoolctl import threadpool_limits

TABLES = ["salinas-5%", "salinas", "letter", "satimage"]


class Table(NamedTuple):
    train_x: Any
    test_x: Any
    train_y: Any
    test_y: Any


def load(name: str, folder: Path) -> Table:
    if name.startswith("salinas"):
        cube = scipy.io.loadmat(folder / "cubes/SalinasA_corrected.mat")["salinasA_corrected"]
        truth = scipy.io.loadmat(folder / "cubes/SalinasA_gt.mat")["salinasA_gt"]
        x, y = cube[truth > 0].astype(np.float32), truth[truth > 0].astype(np.int32)
        if name == "salinas":
            return Table(x, x, y, y)
        return Table(*train_test_split(x, y, train_size=0.05, stratify=y, random_state=0))
    train, test = (
        np.loadtxt(folder / f"tables/{name}.{part}.csv", str, delimiter=",", skiprows=1)
        for part in ["train", "test"]
    )
    names = np.unique(train[:, -1])
    features = [part[:, :-1].astype(np.float32) for part in [train, test]]
    return Table(*features, *(np.searchsorted(names, part[:, -1]).astype(np.int32) for part in [train, test]))


def best_time(train: Callable[[], Any]) -> tuple[float, Any]:
    """Trains twice, and up to ten times within two seconds. Returns the least time and the model."""
    times: list[float] = []
    while len(times) < 2 or (len(times) < 10 and sum(times) < 2):
        start = time.perf_counter()
        model = train()
        times.append(time.perf_counter() - start)
    return min(times), model


def run_sclpp(table: Table, options: argparse.Namespace) -> tuple[float, Any]:
    with tempfile.TemporaryDirectory() as folder:
        for name, array in table._asdict().items():
            np.save(Path(folder) / name, array)

        def run(words: str) -> Any:
            shared = f"--model model --device cpu --threads {options.threads} --json"
            command = [options.sclpp.resolve(), "table", *words.split(), *shared.split()]
            return json.loads(subprocess.run(command, cwd=folder, check=True, capture_output=True).stdout)

        reports = [run("train train_x.npy train_y.npy --method svm") for _ in range(5)]
        run("classify test_x.npy --out labels.csv --labels-only")
        with open(Path(folder) / "labels.csv") as file:
            labels = [int(row["label"]) for row in csv.DictReader(file)]
    return min(report["seconds"]["train"] for report in reports), np.array(labels)


def run_libsvm(table: Table) -> tuple[float, Any]:
    from libsvm import svmutil

    problem = svmutil.svm_problem(table.train_y, table.train_x.tolist())
    seconds, model = best_time(lambda: svmutil.svm_train(problem, "-t 0 -b 1 -q"))
    return seconds, np.array(svmutil.svm_predict([], table.test_x.tolist(), model, "-b 1 -q")[0])


def run_estimator(table: Table, estimator: Any) -> tuple[float, Any]:
    seconds, model = best_time(lambda: estimator.fit(table.train_x, table.train_y))
    if not hasattr(model, "predict_proba"):
        return seconds, model.predict(table.test_x)
    return seconds, model.classes_[model.predict_proba(table.test_x).argmax(axis=1)]


def peers(threads: int) -> dict[str, Callable[[Table], tuple[float, Any]]]:
    import sklearn.svm
    import sklearnex.svm

    def intelex(**settings: bool) -> Any:
        return sklearnex.svm.SVC(kernel="linear", n_jobs=threads, **settings)

    return {
        "libsvm": run_libsvm,
        "scikit-learn": partial(run_estimator, estimator=sklearn.svm.SVC(kernel="linear", probability=True)),
        "intelex": partial(run_estimator, estimator=intelex(probability=True)),
        "intelex, no sigmoids": partial(run_estimator, estimator=intelex()),
    }


def compare(name: str, options: argparse.Namespace) -> None:
    table = load(name, options.data)
    print(f"\n{name}: {len(table.train_y)} rows of {table.train_x.shape[1]}, {options.threads} threads\n")
    print("| | train, ms | accuracy | time / sclpp's |\n|---|--:|--:|--:|")
    ours = run_sclpp(table, options)

    def show(peer: str, seconds: float, labels: Any) -> None:
        accuracy = np.mean(labels == table.test_y)
        print(f"| {peer} | {seconds * 1e3:.1f} | {accuracy:.4f} | {seconds / ours[0]:.1f} |", flush=True)

    show("sclpp", *ours)
    scale = StandardScaler().fit(table.train_x).transform
    standard = table._replace(train_x=scale(table.train_x), test_x=scale(table.test_x))
    for peer, run in peers(options.threads).items():
        with threadpool_limits(options.threads):
            show(peer, *run(standard))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--sclpp", type=Path, default="build/bin/sclpp", help="the program")
    parser.add_argument("--data", type=Path, required=True, help="the folder of cubes/ and tables/")
    parser.add_argument("--threads", type=int, default=len(os.sched_getaffinity(0)))
    parser.add_argument("--tables", nargs="+", choices=TABLES, default=TABLES)
    options = parser.parse_args()
    warnings.simplefilter("ignore", FutureWarning)
    for name in options.tables:
        compare(name, options)


if __name__ == "__main__":
    main()
