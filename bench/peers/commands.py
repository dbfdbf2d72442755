"""Times whole commands, from file to file, on each device and with `--device auto`.

    pip install numpy opencv-python-headless
    python bench/peers/commands.py --sclpp build/bin/sclpp --devices cpu cuda opencl cpu,cuda

Each time is the best of several runs of a new process, with its files in the page cache and its
kernels in the binary cache. The last column is auto's time over that of the best named device.
"""

import argparse
import json
import os
import subprocess
import tempfile
import time
from pathlib import Path

import cv2
import numpy as np


class Workspace:
    def __init__(self, program: Path, folder: Path) -> None:
        self.program, self.folder = program.resolve(), folder

    def run(self, words: str) -> tuple[float, str]:
        """The seconds that a command takes, and the device that it reports."""
        # Or it would wait for what earlier commands wrote.
        os.sync()
        start = time.perf_counter()
        done = subprocess.run(
            [self.program, *words.split(), "--json"], cwd=self.folder, check=True, capture_output=True
        )
        return time.perf_counter() - start, json.loads(done.stdout).get("device", "")


def image_jobs(space: Workspace, name: str, side: int) -> list[str]:
    random = np.random.default_rng(0)
    patch = np.full((1024, 1024, 3), (204, 168, 226), np.uint8)
    for x, y, angle in random.integers(0, 1024, (500, 3)).tolist():
        cv2.ellipse(patch, (x, y), (14, 9), angle, 0, 360, (128, 48, 84), -1)
    patch += random.integers(0, 20, patch.shape, np.uint8)
    count = -(-side // 1024)
    file = f"{name}.png" if side < 2048 else f"{name}.tif"
    image = np.tile(patch, (count, count, 1))[:side, :side]
    cv2.imwrite(str(space.folder / file), image, [cv2.IMWRITE_TIFF_COMPRESSION, 1] if side >= 2048 else [])
    return [
        f"blur {file} blurred{file[-4:]} --sigma 2",
        f"blur {file} blurred{file[-4:]} --sigma {side // 40}",
        f"nuclei {file} --out nuclei --mpp 0.25 --force",
        f"tissue {file} --out tissue --mpp 0.5 --force",
    ]


def volume_jobs(space: Workspace, name: str, side: int) -> list[str]:
    space.run(f"volume phantom {name}.nii truth.nii --shape {side}x{side - 7}x{side + 9}")
    space.run(f"volume train {name}.nii truth.nii --model {name}.ecoc --sample {min(0.05, 2e5 / side**3)}")
    return [
        f"volume classify {name}.nii --model {name}.ecoc --out labels.nii.gz",
        f"volume render {name}.nii --model {name}.ecoc --out picture.png",
    ]


def table_jobs(space: Workspace, name: str, rows: int) -> list[str]:
    random = np.random.default_rng(0)
    labels = np.arange(rows) % 5
    values = random.standard_normal((rows, 60), np.float32) + random.normal(0, 0.4, (5, 60))[labels]
    header = ",".join([*(f"x{index}" for index in range(60)), "label"])
    np.savetxt(space.folder / f"{name}.csv", np.c_[values, labels], "%.5g", ",", header=header, comments="")
    return [
        f"table train {name}.csv --model {name}.forest",
        f"table classify {name}.csv --model {name}.forest --out predicted.csv",
    ]


def cube_jobs(space: Workspace, name: str, side: int) -> list[str]:
    random = np.random.default_rng(0)
    truth = (np.add.outer(np.arange(side) // 19, np.arange(side + 3) // 23) % 6).astype(np.uint8)
    cube = random.integers(900, 1100, (6, 150), np.uint16)[truth]
    cube += random.integers(0, 600, cube.shape, np.uint16)
    np.save(space.folder / f"{name}.npy", cube)
    np.save(space.folder / "truth.npy", truth + 1)
    space.run(f"cube train {name}.npy truth.npy --model {name}.svm --sample {min(1, 3000 / truth.size)}")
    return [f"cube classify {name}.npy --model {name}.svm --out labels.hdr"]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--sclpp", type=Path, default=Path("build/bin/sclpp"))
    parser.add_argument("--devices", nargs="+", default=["cpu"])
    parser.add_argument("--runs", type=int, default=3)
    options = parser.parse_args()
    print(f"| Seconds | {' | '.join(options.devices)} | auto | on | ratio |")
    print(f"|---|{'--:|' * len(options.devices)}--:|---|--:|")
    sizes = {
        image_jobs: (512, 9001),
        volume_jobs: (100, 520),
        table_jobs: (1000, 100_003),
        cube_jobs: (100, 1201),
    }
    with tempfile.TemporaryDirectory() as folder:
        space = Workspace(options.sclpp, Path(folder))
        for make, (small, large) in sizes.items():
            for job in make(space, "small", small) + make(space, "large", large):
                # The devices take turns, and each replaces an output, which costs more than making it.
                space.run(job)
                devices = [*options.devices, "auto"]
                turns = [
                    [space.run(f"{job} --device {name}") for name in devices] for _ in range(options.runs)
                ]
                *named, (auto, chosen) = map(min, zip(*turns, strict=True))
                cells = " | ".join(f"{seconds:.3f}" for seconds, _ in named)
                print(f"| {job} | {cells} | {auto:.3f} | {chosen} | {auto / min(named)[0]:.2f} |", flush=True)


if __name__ == "__main__":
    main()
