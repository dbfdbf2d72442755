"""Times sclpp's table readers beside pandas, pyarrow and scikit-learn, on all cores.

    pip install pandas pyarrow scikit-learn
    python bench/peers/table_reading.py build/bin/sclpp

Each figure is the best of three runs, from a file in the page cache. sclpp's is the `read` stage of a new
process.
"""

import json
import subprocess
import sys
import tempfile
import timeit
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas
import pyarrow.csv
from sklearn.datasets import dump_svmlight_file, load_svmlight_file

RUNS = 3


def time_sclpp(program: str, path: Path) -> float:
    command = [program, "table", "train", str(path), "--model", str(path.with_suffix(".model"))]
    command += ["--trees", "1", "--depth", "1", "--device", "cpu", "--json"]
    return min(json.loads(subprocess.check_output(command))["seconds"]["read"] for _ in range(RUNS))


def report(program: str, title: str, path: Path, peers: dict[str, Callable[[Path], Any]]) -> None:
    seconds = {"sclpp": time_sclpp(program, path)}
    for name, read in peers.items():
        seconds[name] = min(timeit.repeat(partial(read, path), number=1, repeat=RUNS))
    times = ", ".join(f"{name} {value * 1e3:.0f} ms" for name, value in seconds.items())
    print(f"{title} ({path.stat().st_size / 1e6:.0f} MB): {times}", flush=True)


def main(program: str) -> None:
    random = np.random.default_rng(0)
    floats = 5 * random.standard_normal((74180, 128), np.float32)
    tables: dict[str, np.ndarray] = {
        "74,180 x 128 floats": floats,
        "1,000,000 x 16 integers": random.integers(0, 256, (10**6, 16)),
    }
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "table.csv")
        for title, values in tables.items():
            columns = {f"x{index}": column for index, column in enumerate(values.T)}
            labels = random.choice(["normal", "tumour", "vessel", "background"], len(values))
            pyarrow.csv.write_csv(pyarrow.table(columns | {"label": labels}), path)
            report(
                program, f"CSV, {title}", path, {"pandas": pandas.read_csv, "pyarrow": pyarrow.csv.read_csv}
            )
        path = Path(folder, "table.libsvm")
        dump_svmlight_file(floats[:10000], random.integers(0, 4, 10000), str(path))
        report(program, "LIBSVM, 10,000 x 128 floats", path, {"scikit-learn": load_svmlight_file})


if __name__ == "__main__":
    main(sys.argv[1])
