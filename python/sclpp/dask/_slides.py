from collections.abc import Sequence
from typing import Any, NamedTuple

import dask.array as da
import numpy as np
from dask.delayed import Delayed

from .. import _native
from .._arrays import Place, on_host
from .._devices import DeviceLike
from .._images import (
    Range,
    colour_image,
    nuclei_options,
    table_of,
    warn_unless_scaled,
    with_channels,
)
from ._graph import Box, Graph, Grid, add_up, chunked


class Objects(NamedTuple):
    """As sclpp.Objects, but lazy. Compute or store both in one call, so that they share the segmenting."""

    labels: da.Array
    table: Delayed


class _Job(NamedTuple):
    shape: tuple[int, int]
    settings: tuple[float | None, float, Range | None, Range | None, Range | None]
    device: DeviceLike
    white: int | None = None
    """Of a slide of uint16. One block cannot tell it."""
    is_grey: bool = False
    densities: list[int] | None = None

    def plan(self) -> _native.SlidePlan:
        plan = _native.SlidePlan(*self.shape, nuclei_options(*self.settings))
        if self.is_grey:
            plan.take_any_colour()
        if self.densities is not None:
            plan.set_levels(self.densities)
        return plan

    def colours(self, host: Place, part: np.ndarray) -> Any:
        image = colour_image(host, part)
        return image if self.white is None else _native.to_rgb8_with_white(host.target, image, self.white)


def _count_for_white(block: np.ndarray) -> Any:
    return _native.count_for_white(colour_image(on_host("cpu"), block))


def _white_level(image: da.Array) -> int:
    graph = Graph(image)
    blocks = Grid(image.chunks[:2]).blocks().values()
    counts = [graph.add(_count_for_white, graph.window(image, block)) for block in blocks]
    return _native.white_level_from(graph.delayed(graph.reduce(add_up, counts)).compute().tolist())


def _count_densities(job: _Job, patch: np.ndarray) -> Any:
    return job.plan().count_densities(job.colours(on_host("cpu"), patch))


def _densities(job: _Job, image: da.Array, patches: Sequence[Box]) -> list[int]:
    graph = Graph(image)
    counts = [graph.add(_count_densities, job, graph.window(image, patch)) for patch in patches]
    total: list[int] = graph.delayed(graph.reduce(add_up, counts)).compute().tolist()
    return total


def _segment(job: _Job, window: np.ndarray, block: Box) -> tuple[Any, ...]:
    """The measures, the places and the runs of pixels."""
    host = on_host(job.device)
    return job.plan().segment(host.target, job.colours(host, window), block)


def _item(items: Any, index: int) -> Any:
    return items[index]


def _number(*places: np.ndarray) -> list[np.ndarray]:
    """The ids of each block's nuclei."""
    ids = _native.number_nuclei(np.concatenate(places))
    return np.split(ids, np.cumsum([len(own) for own in places[:-1]], dtype=int))


def _paint(block: Box, device: DeviceLike, *runs_and_ids: np.ndarray) -> Any:
    parts = list(zip(runs_and_ids[::2], runs_and_ids[1::2], strict=True))
    return _native.paint_nuclei(on_host(device).target, parts, block)


def _tabulate(ids: list[np.ndarray], *measures: np.ndarray) -> dict[str, np.ndarray]:
    return table_of(np.concatenate(measures, axis=1).take(np.concatenate(ids).argsort(), axis=1))


def nuclei(
    image: Any,
    *,
    mpp: float | None = None,
    least_area: float = _native.LEAST_NUCLEUS_AREA,
    hue: Range | None = None,
    saturation: Range | None = None,
    value: Range | None = None,
    device: DeviceLike = "auto",
) -> Objects:
    """sclpp.nuclei(), in the slide's chunks.

    The call reads up to 512 patches, for the stain's levels, and all of a uint16 slide, for its white level.
    """
    image = chunked(
        with_channels(da.asanyarray(image)), "the image", ("rows", "columns", "channels")
    ).rechunk({2: -1})
    job = _Job(image.shape[:2], (mpp, least_area, hue, saturation, value), device)
    plan = job.plan()
    warn_unless_scaled(mpp)
    if image.dtype.newbyteorder("=") == np.uint16:
        job = job._replace(white=_white_level(image))
    if patches := plan.stain_patches():
        densities = _densities(job, image, patches)
        if plan.shows_grey_tissue(densities):
            job = job._replace(is_grey=True)
            densities = _densities(job, image, patches)
        job = job._replace(densities=densities)

    graph = Graph(image)
    grid = Grid(image.chunks[:2])
    blocks = grid.blocks()
    shared = graph.share(job)
    found = [
        graph.add(_segment, shared, graph.window(image, plan.window_around(b)), b) for b in blocks.values()
    ]
    measures, places, runs = ([graph.add(_item, own, part) for own in found] for part in range(3))
    ids = graph.add(_number, *places)
    painted = {index: (runs[rank], graph.add(_item, ids, rank)) for rank, index in enumerate(blocks)}
    labels = {}
    for index, block in blocks.items():
        near = [part for other in grid.meeting(plan.window_around(block)) for part in painted[other]]
        labels[index] = graph.add(_paint, block, device, *near)
    table = graph.add(_tabulate, ids, *measures)
    return Objects(graph.array(labels, image.chunks[:2], np.uint32), graph.delayed(table))
