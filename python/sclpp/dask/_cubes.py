from typing import Any, NamedTuple

import dask
import dask.array as da
import numpy as np

from .. import _native, cube
from .._arrays import on_host
from .._checks import instance
from .._cubes import AXES, Distance, filter_options, raw_cube, take_cube
from .._devices import DeviceLike
from .._models import id_table
from ._graph import Box, Graph, Grid, chunked, gather, within


class _Job(NamedTuple):
    model: _native.CubeModel
    wavelengths: Any
    filter: tuple[int, float, Distance, int | None]
    device: DeviceLike


def _prepared(job: _Job, strip: np.ndarray, white: Any, dark: Any) -> Any:
    host = on_host(job.device)
    raw = raw_cube(host, strip, white, dark, job.wavelengths)
    prepared = _native.prepare_cube(host.target, raw, _native.preparation_of(job.model))
    return raw[0] if prepared is None else prepared


class _Summary(NamedTuple):
    scatter: _native.Scatter
    levels: list[list[float]]


def _scatter(job: _Job, strip: np.ndarray, white: Any, dark: Any) -> _Summary:
    host = on_host(job.device)
    values = take_cube(host, strip)
    level = _native.level_of(values)
    scatter = _native.scatter_of(host.target, _prepared(job, values, white, dark))
    return _Summary(scatter, [level] if level else [])


def _merge(*parts: _Summary) -> _Summary:
    scatter = _native.merge_scatters([part.scatter for part in parts])
    return _Summary(scatter, [level for part in parts for level in part.levels])


def _score(job: _Job, pca: cube.Pca, strip: np.ndarray, white: Any, dark: Any) -> np.ndarray:
    """The guide, and then the unfiltered probabilities."""
    unfiltered = cube.classify(
        strip,
        job.model,
        white=white,
        dark=dark,
        wavelengths=job.wavelengths,
        neighbours=0,
        probabilities=True,
        any_scale=True,
        device=job.device,
    )
    guide = cube.project(_prepared(job, strip, white, dark), pca, device=job.device)
    return np.concatenate([guide, unfiltered.probabilities], axis=2)


def _survey(options: Any, scored: np.ndarray) -> tuple[float, float, int]:
    return _native.survey_guide(take_cube(on_host("cpu"), scored[:, :, :1]), filter_options(*options))


def _filter(
    job: _Job, guide_range: tuple[float, float], scored: np.ndarray, own: tuple[slice, ...]
) -> cube.Classified:
    host = on_host(job.device)
    options = filter_options(*job.filter)
    options.guide_range = guide_range
    indices, shares = _native.filter_cube(
        host.target, take_cube(host, scored[:, :, 1:]), take_cube(host, scored[:, :, :1]), options
    )
    return cube.Classified(host.look_up(indices[own], id_table(tuple(job.model.classes))), shares[own])


def _labels(filtered: cube.Classified) -> Any:
    return filtered.labels


def _probabilities(filtered: cube.Classified) -> Any:
    return filtered.probabilities


def _in_strips(value: Any, name: str) -> da.Array:
    array = chunked(value, name, AXES)
    return array if array.numblocks[1:] == (1, 1) else array.rechunk({0: "auto", 1: -1, 2: -1})


def _reference(value: Any, name: str, values: da.Array) -> Any:
    """Chunked if it applies pixel by pixel, and else its mean line."""
    if value is None:
        return None
    if np.shape(value) == values.shape:
        return _in_strips(value, name)
    return _native.mean_line(take_cube(on_host("cpu"), dask.compute(value)[0], name))


def _raw_strips(arrays: list[Any], boxes: list[Box]) -> tuple[Graph, list[list[Any]]]:
    """For each box, what stands for the cube and for each reference."""
    graph = Graph(*(array for array in arrays if isinstance(array, da.Array)))
    shared = [None if isinstance(array, da.Array) else graph.share(array) for array in arrays]
    sources = list(zip(arrays, shared, strict=True))
    return graph, [
        [graph.window(a, box, has_missing=True) if s is None else s for a, s in sources] for box in boxes
    ]


def classify_cube(
    values: Any,
    model: _native.CubeModel,
    *,
    white: Any = None,
    dark: Any = None,
    wavelengths: Any = None,
    neighbours: int = 40,
    lambda_: float = 1,
    distance: Distance = "euclidean",
    window: int | None = None,
    any_scale: bool = False,
    device: DeviceLike = "auto",
) -> cube.Classified:
    """sclpp.cube.classify(), in strips of whole lines. The labels and the probabilities are both lazy.

    The call reads the cube twice, for its PCA and to classify it. It leaves the unfiltered probabilities in
    the cluster's memory, at 4 bytes for each class of each pixel.
    """
    values = _in_strips(values, "the cube")
    job = _Job(
        instance("model", model, _native.CubeModel),
        wavelengths,
        (neighbours, lambda_, distance, window),
        device,
    )
    arrays = [
        values,
        _reference(white, "the white reference", values),
        _reference(dark, "the dark reference", values),
    ]
    grid = Grid(values.chunks[:1])
    strips = grid.blocks()
    boxes = list(strips.values())
    # One pixel shows what is wrong with the options, before the whole cube is read.
    pixel, pixel_white, pixel_dark = (None if a is None else np.ones((1, 1, a.shape[2])) for a in arrays)
    cube.classify(
        pixel,
        model,
        white=pixel_white,
        dark=pixel_dark,
        wavelengths=wavelengths,
        neighbours=neighbours,
        lambda_=lambda_,
        distance=distance,
        window=window,
        any_scale=True,
        device="cpu",
    )

    graph, raws = _raw_strips(arrays, boxes)
    shared = graph.share(job)
    scatter, levels = graph.delayed(
        graph.reduce(_merge, [graph.add(_scatter, shared, *raw) for raw in raws])
    ).compute()
    if levels and not any_scale:
        medians, peaks = zip(*levels, strict=True)
        _native.check_level([np.median(medians), max(peaks)], job.model)
    pca = cube.Pca(*_native.pca_of(scatter, 1))

    graph, raws = _raw_strips(arrays, boxes)
    shared = graph.share(job)
    blocks = {index: graph.add(_score, shared, pca, *raw) for index, raw in zip(strips, raws, strict=True)}
    scored = graph.array(blocks, (*values.chunks[:2], (1 + len(model.classes),)), np.float32).persist()

    graph = Graph(scored)
    surveys = [graph.add(_survey, job.filter, graph.window(scored, box)) for box in boxes]
    lows, highs, reaches = zip(*graph.delayed(graph.add(gather, *surveys)).compute(), strict=True)

    graph = Graph(scored)
    shared, guide_range = graph.share(job), (min(lows), max(highs))
    labels, probabilities = {}, {}
    for (index, strip), reach in zip(strips.items(), reaches, strict=True):
        lines = grid.grown(strip, reach)
        filtered = graph.add(_filter, shared, guide_range, graph.window(scored, lines), within(lines, strip))
        labels[index], probabilities[index] = (
            graph.add(_labels, filtered),
            graph.add(_probabilities, filtered),
        )
    return cube.Classified(
        graph.array(labels, values.chunks[:2], id_table(tuple(model.classes)).dtype),
        graph.array(probabilities, (*values.chunks[:2], (len(model.classes),)), np.float32),
    )
