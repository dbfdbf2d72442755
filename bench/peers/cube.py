#!/usr/bin/env python3
"""Times the hyperspectral chain in NumPy, BLAS and Numba beside `sclpp cube classify`, on the same threads.

Both fit a PCA anew, apply the same SVM and filter with the defaults, from a cube in memory to labels. Each
time is the best of several runs, and the labels must agree. It needs numpy, numba and threadpoolctl.
"""

import argparse
import json
import os
import struct
import subprocess
import sys
import tempfile
import time
from concurrent.futures import Executor, ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numba
import numpy as np
from numpy.typing import NDArray
from threadpoolctl import threadpool_limits

Floats = NDArray[np.float32]
Labels = NDArray[np.uint8]

BLOCK = 8192
CLASSES = 4
NEIGHBOURS = 40
# Even a corner pixel has its 40 nearest within this many rows and columns.
REACH = 7
# The spatial term of an inner pixel's 40th neighbour.
SORTED_FROM = 13


def make_scene(lines: int, samples: int, bands: int) -> tuple[Floats, Labels]:
    """Winding regions with like spectra, under uneven light and with enough noise to need the filter."""
    random = np.random.default_rng(0)
    row, column = np.ogrid[:lines, :samples]
    field = np.sin(row / 23 + 2 * np.sin(column / 41)) + np.cos(column / 17)
    truth = np.digitize(field, np.quantile(field, np.arange(1, CLASSES) / CLASSES))
    band = np.linspace(0, 1, bands)
    spectra = np.array([0.5 + 0.04 * np.sin((3 + 2 * index) * band + index) for index in range(CLASSES)])
    cube = spectra.astype(np.float32)[truth]
    cube *= (1 + 0.2 * np.sin(row / 90) * np.cos(column / 70))[..., None]
    cube += 0.1 * random.standard_normal(cube.shape, dtype=np.float32)
    return cube, (truth + 1).astype(np.uint8)


@dataclass
class Svm:
    """Each pair's logit is `weights @ spectrum + offsets`, with the scaling and the sigmoid folded in."""

    weights: Floats
    offsets: Floats


def read_svm(path: Path) -> Svm:
    """From the file that docs/model-format.md describes."""
    data = path.read_bytes()
    (length,) = struct.unpack_from("<Q", data, 16)
    entry = json.loads(data[32 : 32 + length])["classifier"]

    def array(key: str, kind: str) -> NDArray[Any]:
        return np.frombuffer(data, np.dtype(kind), entry[key]["count"], 32 + length + entry[key]["offset"])

    bias, slope, offset = array("pairs", "3f8").T
    weights = array("weights", "f4").reshape(len(bias), -1) / array("deviations", "f8")
    offsets = slope * (bias - weights @ array("means", "f8")) + offset
    return Svm((weights * slope[:, None]).astype(np.float32), offsets.astype(np.float32))


def first_component(blocks: list[Floats], pool: Executor) -> Floats:
    """The values are near 1, so the mean can be taken off after the product, without a centred copy."""
    parts = list(pool.map(lambda block: (np.ones(len(block), np.float32) @ block, block.T @ block), blocks))
    count = sum(map(len, blocks))
    mean, products = (np.sum(sums, axis=0, dtype=np.float64) / count for sums in zip(*parts, strict=True))
    covariance = products - np.outer(mean, mean)
    return np.linalg.eigh(covariance)[1][:, -1].astype(np.float32)


@numba.njit(parallel=True, fastmath=True, error_model="numpy")
def couple(chances: Floats, probabilities: Floats) -> None:
    """Wu, Lin and Weng's second method: solves (Q + 11') p = 1, in vectors across a block of pixels."""
    for block in numba.prange((len(probabilities) + 255) // 256):
        start = 256 * block
        count = min(256, len(probabilities) - start)
        system = np.ones((CLASSES, CLASSES + 1, 256), np.float32)
        pair = 0
        for lower in range(CLASSES):
            for upper in range(lower + 1, CLASSES):
                for at in range(count):
                    wins = chances[pair, start + at]
                    loses = np.float32(1) - wins
                    system[lower, lower, at] += loses * loses
                    system[upper, upper, at] += wins * wins
                    system[lower, upper, at] = system[upper, lower, at] = np.float32(1) - wins * loses
                pair += 1
        for pivot in range(CLASSES):
            for column in range(pivot + 1, CLASSES + 1):
                system[pivot, column, :count] /= system[pivot, pivot, :count]
                for row in range(CLASSES):
                    for at in range(count if row != pivot else 0):
                        system[row, column, at] -= system[row, pivot, at] * system[pivot, column, at]
        for at in range(count):
            total = np.float32(0)
            for index in range(CLASSES):
                total += system[index, CLASSES, at]
            for index in range(CLASSES):
                probabilities[start + at, index] = system[index, CLASSES, at] / total


@numba.njit(parallel=True, fastmath=True, error_model="numpy")
def filter_labels(guide: Floats, probabilities: Floats, steps: NDArray[np.int32], labels: Labels) -> None:
    """Goes through the window from its centre outwards, and stops once no nearer pixel can follow.

    Unsigned indices spare Numba its test for negative ones.
    """
    lines, samples = guide.shape
    last, one = np.uint64(NEIGHBOURS - 1), np.uint64(1)
    for row in numba.prange(lines):
        distances = np.empty(NEIGHBOURS, np.float32)
        nearest = np.empty(NEIGHBOURS, np.uint32)
        sums = np.empty(CLASSES, np.float32)
        for column in range(samples):
            found, own, furthest = np.uint64(0), guide[row, column], np.float32(1e30)
            for step in range(len(steps)):
                apart = np.float32(steps[step, 2])
                if apart > furthest:
                    break
                y, x = np.uint64(np.int64(row) + steps[step, 0]), np.uint64(column + steps[step, 1])
                if y >= np.uint64(lines) or x >= np.uint64(samples):
                    continue
                difference = guide[y, x] - own
                distance = apart + difference * difference
                if distance >= furthest:
                    continue
                place = min(found, last)
                # Only the outermost ring can lose a pixel, so those well inside it need no order.
                while apart >= SORTED_FROM and place >= one and distances[place - one] > distance:
                    distances[place], nearest[place] = distances[place - one], nearest[place - one]
                    place -= one
                distances[place], nearest[place] = distance, y * np.uint64(samples) + x
                found += one
                if found > last:
                    furthest = distances[last]
            sums[:] = 0
            for kept in range(min(int(found), NEIGHBOURS)):
                for index in range(CLASSES):
                    sums[index] += probabilities[nearest[kept], index]
            labels[row, column] = sums.argmax() + 1


def window_steps() -> NDArray[np.int32]:
    span = range(-REACH, REACH + 1)
    steps = sorted(((y, x, y * y + x * x) for y in span for x in span), key=lambda step: step[2])
    return np.array(steps[1:], np.int32)


def classify(cube: Floats, svm: Svm, pool: Executor) -> tuple[Labels, dict[str, float]]:
    pixels = cube.reshape(-1, cube.shape[2])
    starts = range(0, len(pixels), BLOCK)
    times = [time.perf_counter()]
    component = first_component([pixels[start : start + BLOCK] for start in starts], pool)
    times.append(time.perf_counter())

    # One pass over the cube gives both the guide and the decisions.
    directions = np.vstack([component, -svm.weights])
    products = np.empty((len(directions), len(pixels)), np.float32)

    def decide(start: int) -> None:
        own = np.matmul(directions, pixels[start : start + BLOCK].T, out=products[:, start : start + BLOCK])[
            1:
        ]
        own -= svm.offsets[:, None]
        np.exp(np.clip(own, -16.118096, 16.118096, out=own), out=own)
        own += 1
        np.reciprocal(own, out=own)

    list(pool.map(decide, starts))
    guide = products[0]
    probabilities = np.empty((len(pixels), CLASSES), np.float32)
    couple(products[1:], probabilities)
    times.append(time.perf_counter())

    guide -= guide.min()
    guide /= guide.max()
    labels = np.empty(cube.shape[:2], np.uint8)
    filter_labels(guide.reshape(labels.shape), probabilities, window_steps(), labels)
    times.append(time.perf_counter())
    return labels, dict(zip(("pca", "svm", "filter"), np.diff(times), strict=True))


def describe(stages: dict[str, float]) -> str:
    return ", ".join(f"{name} {seconds * 1e3:.1f} ms" for name, seconds in stages.items())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--size", default="1000x1000x100", help="lines x samples x bands")
    parser.add_argument("--threads", type=int, default=len(os.sched_getaffinity(0)))
    parser.add_argument("--runs", type=int, default=5)
    parser.add_argument("--sclpp", type=Path, default=Path("build/bin/sclpp"))
    options = parser.parse_args()
    cube, truth = make_scene(*map(int, options.size.split("x")))

    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)

        def sclpp(arguments: str) -> Any:
            words = f"cube {arguments} --model svm.model --device cpu --threads {options.threads} --json"
            command = [options.sclpp.resolve(), *words.split()]
            return json.loads(subprocess.run(command, cwd=folder, check=True, stdout=subprocess.PIPE).stdout)

        np.save(folder / "cube.npy", cube)
        np.save(folder / "truth.npy", truth)
        sclpp(f"train cube.npy truth.npy --sample {min(1, 4000 / truth.size)}")
        runs = [sclpp("classify cube.npy --out labels.npy")["seconds"] for _ in range(options.runs)]
        ours = min(runs, key=lambda stages: stages["classify"])
        our_labels = np.load(folder / "labels.npy")
        svm = read_svm(folder / "svm.model")

    numba.set_num_threads(options.threads)
    # BLAS's own threads would spin against Numba's, so the pool shares out the blocks.
    with threadpool_limits(1, "blas"), ThreadPoolExecutor(options.threads) as pool:
        labels, _ = classify(cube, svm, pool)
        peer = min(
            (classify(cube, svm, pool)[1] for _ in range(options.runs)), key=lambda run: sum(run.values())
        )

    differing = np.mean(labels != our_labels)
    print(f"{options.size}, {options.threads} threads; accuracy {np.mean(our_labels == truth):.4f}")
    print(f"NumPy and Numba {sum(peer.values()) * 1e3:8.1f} ms ({describe(peer)})")
    print(f"sclpp           {ours['classify'] * 1e3:8.1f} ms (of {describe(ours)})")
    print(f"ratio {sum(peer.values()) / ours['classify']:.2f}; {differing:.4%} of the labels differ")
    if differing > 1e-3:
        sys.exit("the labels differ by more than near ties explain")


if __name__ == "__main__":
    main()
