"""The processes that forest.py starts: one makes a table, and the others time a Python peer on it."""

import json
import math
import resource
import sys
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np

Rows = tuple[np.ndarray, np.ndarray]


class FreshPoints(np.random.RandomState):
    """Makes make_classification() repeat its clusters with new points in them."""

    def __init__(self, seed: int) -> None:
        super().__init__(seed)
        self.points = np.random.default_rng(seed + 1)

    def standard_normal(self, size: Any = None) -> Any:
        super().standard_normal(size)
        return self.points.standard_normal(size)


def synthetic() -> list[Rows]:
    from sklearn.datasets import make_classification

    return [
        make_classification(74180, 128, n_informative=20, n_redundant=90, n_classes=4, random_state=random)
        for random in (0, FreshPoints(0))
    ]


def heavy_tailed() -> list[Rows]:
    """Log-normal and Cauchy-like features, on which bins of equal width would fail."""
    from sklearn.datasets import make_classification

    x, y = make_classification(60000, 32, n_informative=12, n_redundant=8, n_classes=3, random_state=0)
    x /= x.std(axis=0)
    x[:, ::2] = np.exp(3 * x[:, ::2])
    x[:, 1::2] = np.tan(np.pi / 2 * np.tanh(0.85 * x[:, 1::2]))
    return [(x[:30000], y[:30000]), (x[30000:], y[30000:])]


def letter(folder: str) -> list[Rows]:
    tables = [
        np.loadtxt(Path(folder, f"letter.{part}.csv"), str, delimiter=",", skiprows=1, quotechar='"')
        for part in ("train", "test")
    ]
    return [(table[:, :-1], np.array([ord(name) - ord("A") for name in table[:, -1]])) for table in tables]


def make(table: str, folder: str, letter_folder: str) -> dict[str, float]:
    makers = {"synthetic": synthetic, "heavy-tailed": heavy_tailed, "letter": lambda: letter(letter_folder)}
    train, test = makers[table]()
    for part, (x, y) in {"train": train, "test": test}.items():
        np.save(Path(folder, f"{part}_x.npy"), np.ascontiguousarray(x, np.float32))
        np.save(Path(folder, f"{part}_y.npy"), y.astype(np.int32))
        np.savetxt(Path(folder, f"{part}_y.txt"), y, fmt="%d")
    return {"train": len(train[1]), "test": len(test[1]), "features": train[0].shape[1]}


class ScikitLearn:
    def __init__(self, peer: str, trees: int, threads: int) -> None:
        if peer == "intelex":
            from sklearnex.ensemble import RandomForestClassifier
        else:
            from sklearn.ensemble import RandomForestClassifier
        self.forest = RandomForestClassifier(trees, max_features="sqrt", n_jobs=threads, random_state=0)
        self.train = self.forest.fit
        self.labels = self.forest.predict
        self.probabilities = self.forest.predict_proba

    def prepare(self, x: np.ndarray) -> Any:
        return x


class Ydf:
    def __init__(self, peer: str, trees: int, threads: int) -> None:
        import ydf

        ydf.verbose(0)
        self.threads = threads
        self.learner = lambda features: ydf.RandomForestLearner(
            label="label",
            num_trees=trees,
            num_candidate_attributes=math.isqrt(features),
            max_depth=-1,
            min_examples=1,
            compute_oob_performances=False,
            discretize_numerical_columns=peer == "ydf-binned",
            num_threads=threads,
        )

    def prepare(self, x: np.ndarray) -> Any:
        """YDF takes a table as a dictionary of columns."""
        return {f"x{index}": np.ascontiguousarray(column) for index, column in enumerate(x.T)}

    def train(self, x: Any, y: np.ndarray) -> None:
        self.model = self.learner(len(x)).train(x | {"label": y})

    def labels(self, x: Any) -> np.ndarray:
        return self.model.predict_class(x, num_threads=self.threads)

    def probabilities(self, x: Any) -> np.ndarray:
        return self.model.predict(x, num_threads=self.threads)


def best_time(call: Callable[[], Any], repeats: int) -> tuple[float, Any]:
    seconds = math.inf
    for _ in range(repeats):
        start = time.perf_counter()
        result = call()
        seconds = min(seconds, time.perf_counter() - start)
    return seconds, result


def time_peer(peer: str, folder: str, trees: str, threads: str, repeats: str) -> dict[str, float]:
    forest: Any = (Ydf if peer.startswith("ydf") else ScikitLearn)(peer, int(trees), int(threads))
    train_x, test_x = (forest.prepare(np.load(Path(folder, f"{part}_x.npy"))) for part in ("train", "test"))
    train_y, test_y = (np.load(Path(folder, f"{part}_y.npy")) for part in ("train", "test"))
    result: dict[str, float] = {"loaded": resource.getrusage(resource.RUSAGE_SELF).ru_maxrss}
    result["train"], _ = best_time(lambda: forest.train(train_x, train_y), 1)
    result["labels"], labels = best_time(lambda: forest.labels(test_x), int(repeats))
    result["probabilities"], _ = best_time(lambda: forest.probabilities(test_x), int(repeats))
    result["accuracy"] = float(np.mean(labels.astype(int) == test_y))
    return result


if __name__ == "__main__":
    print(json.dumps(make(*sys.argv[2:]) if sys.argv[1] == "make" else time_peer(*sys.argv[2:])))
