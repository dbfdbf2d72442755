"""Hyperspectral cubes, with the axes (lines, samples, bands).

Cubes are read as float32. A pixel with a value that is masked or not finite is invalid: nothing learns from
it, and it gets no label.
"""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from . import _native
from ._arrays import FLOATS, Array, check_axes, for_each, host_view, on_host, place_of, several
from ._checks import Progress, instance, optional_real, real, whole
from ._cubes import AXES, Distance, filter_options, preparation_of, raw_cube, take_cube
from ._devices import DeviceLike
from ._models import ClassifierLike, classifier_options, id_table, warn_unless_converged
from ._native import CubeModel

__all__ = [
    "NO_CLASS",
    "Angles",
    "Classified",
    "Pca",
    "classify",
    "cluster",
    "filter",
    "fit_pca",
    "label_by_angle",
    "prepare",
    "project",
    "spectral_angles",
    "train",
]

NO_CLASS: int = _native.NO_CLASS
"""In place of an index, for a pixel that has none."""


def prepare(
    cube: Array,
    *,
    white: Array = None,
    dark: Array = None,
    smooth: int = 1,
    keep: tuple[int, int] | None = None,
    bands: int | None = None,
    normalise: bool = False,
    device: DeviceLike = "auto",
) -> Array:
    """Calibrates as (cube - dark) / (white - dark), and then does the other steps in their order.

    With nothing to do, it may return the cube itself.

    Args:
        white, dark: With the cube's lines they apply pixel by pixel; otherwise their lines are averaged.
        smooth: The odd width of a moving mean along the bands.
        keep: The first band to keep, and the one after the last.
        bands: Averages neighbours down to this many.
        normalise: Scales each spectrum to run from 0 to 1.
    """
    place = place_of(cube, device)
    cube = place.pack(place.view(cube, "the cube", has_missing=True), FLOATS)
    preparation = preparation_of(smooth, keep, bands, normalise)
    prepared = _native.prepare_cube(place.target, raw_cube(place, cube, white, dark), preparation)
    if prepared is None and not place.is_host:
        return cube
    return place.receive(cube if prepared is None else prepared)


class Pca(NamedTuple):
    valid_pixels: int
    mean: np.ndarray
    variances: np.ndarray
    """Of each component, falling."""
    total_variance: float
    components: np.ndarray
    """A unit vector in each row, whose entry of greatest magnitude is positive."""


def fit_pca(
    cube: Array, components: int = 1, *, device: DeviceLike = "auto", progress: Progress = None
) -> Pca:
    """The leading principal components of the valid pixels."""
    place = place_of(cube, device)
    return Pca(
        *_native.fit_pca(place.target, take_cube(place, cube), whole("components", components), progress)
    )


def project(cube: Array, pca: Pca, *, device: DeviceLike = "auto") -> Array:
    """A cube with a band for each component, and NaN in invalid pixels."""
    place = place_of(cube, device)
    instance("pca", pca, Pca)
    return place.receive(_native.project_cube(place.target, take_cube(place, cube), pca.mean, pca.components))


class Classified(NamedTuple):
    labels: Array
    probabilities: Array
    """A band for each class, and 0 in invalid pixels; or None."""


def filter(
    probabilities: Array,
    guide: Array,
    *,
    neighbours: int = 40,
    lambda_: float = 1,
    distance: Distance = "euclidean",
    window: int | None = None,
    device: DeviceLike = "auto",
) -> Classified:
    """Gives each pixel the mean probabilities of its nearest others.

    Its label is the index of the greatest, or NO_CLASS.

    Args:
        guide: One band, such as the first principal component. It is scaled to run from 0 to 1.
        lambda_: The weight of the distance between pixels, against that between their guides.
        window: Looks at most half this many lines up and down.
    """
    place = place_of(probabilities, device)
    guide = place.view(guide, "the guide", has_missing=True)
    labels, filtered = _native.filter_cube(
        place.target,
        take_cube(place, probabilities, "the probabilities"),
        take_cube(place, guide[:, :, None] if guide.ndim == 2 else guide, "the guide"),
        filter_options(neighbours, lambda_, distance, window),
    )
    return Classified(place.receive(labels), place.receive(filtered))


class Angles(NamedTuple):
    nearest: Array
    """NO_CLASS if the pixel is invalid, or all zero."""
    chords: Array
    """2 sin(angle / 2), which is the distance between the two as unit vectors."""


def spectral_angles(cube: Array, spectra: Array, *, device: DeviceLike = "auto") -> Angles:
    """For each pixel, the nearest of up to 255 spectra by angle."""
    place = place_of(cube, device)
    cube = check_axes(place.view(cube, "the cube", has_missing=True), "the cube", AXES)
    spectra = on_host("cpu").take(spectra, "the spectra", FLOATS, ("spectra", "bands"))
    if spectra.shape[1] != cube.shape[2]:
        raise ValueError(f"the cube has {cube.shape[2]} bands, but the spectra have {spectra.shape[1]}")
    nearest, chords = _native.spectral_angles(place.target, take_cube(place, cube), spectra)
    return Angles(place.receive(nearest), place.receive(chords))


def label_by_angle(
    cube: Array,
    pixels: Sequence[tuple[int, int]],
    degrees: float = 3,
    *,
    device: DeviceLike = "auto",
    progress: Progress = None,
) -> Array:
    """For each pixel, which of `pixels`, each a line and a sample, is nearest; or NO_CLASS past `degrees`."""
    host = on_host(device)
    places = [(whole("a pixel's line", line), whole("a pixel's sample", sample)) for line, sample in pixels]
    labels = _native.label_by_angle(
        host.target, take_cube(host, cube), places, real("degrees", degrees), progress
    )
    return place_of(cube, device).receive(labels)


def cluster(
    cube: Array, clusters: int = 24, *, device: DeviceLike = "auto", progress: Progress = None
) -> Array:
    """Each pixel's cluster by hierarchical k-means, or NO_CLASS."""
    place = place_of(cube, device)
    return place.receive(
        _native.cluster_cube(place.target, take_cube(place, cube), whole("clusters", clusters), progress)
    )


def _ids(labels: Array, shape: tuple[int, ...]) -> np.ndarray:
    labels = host_view(labels, "the labels")
    if labels.shape != shape:
        raise ValueError(f"the cube has {shape} pixels, but its labels have the shape {labels.shape}")
    if labels.dtype.kind == "f" and not (np.isfinite(labels).all() and (labels == labels.round()).all()):
        raise ValueError("the labels must be whole numbers")
    return labels.astype(np.int64, order="C", copy=not labels.flags.aligned)


def train(
    cube: Array | Sequence[Array],
    labels: Array | Sequence[Array],
    *,
    white: Array | Sequence[Array] = None,
    dark: Array | Sequence[Array] = None,
    wavelengths: Any = None,
    smooth: int = 1,
    keep: tuple[int, int] | None = None,
    bands: int | None = None,
    normalise: bool = False,
    classifier: ClassifierLike = "svm",
    sample: float | None = None,
    seed: int = 0,
    device: DeviceLike = "auto",
    progress: Progress = None,
) -> CubeModel:
    """Learns to label pixels from a raw cube and its labels, or from a list of each. Label 0 is unlabelled.

    The model remembers the options of prepare().

    Args:
        wavelengths: In nanometres. Classifying checks them, if it is given any.
        classifier: A method's name, or an unfitted estimator of sclpp's that holds its parameters.
        sample: The share of each class to train on; by default all.
    """
    place = on_host(device)
    cubes = several(cube, 3) or [cube]
    count = len(cubes)
    whites, darks = for_each(count, "white", white, 3), for_each(count, "dark", dark, 3)
    labelled = []
    for values, ids, own_white, own_dark in zip(
        cubes, for_each(count, "labels", labels, 2), whites, darks, strict=True
    ):
        raw = raw_cube(place, values, own_white, own_dark, wavelengths)
        labelled.append((raw, _ids(ids, raw[0].shape[:2])))
    preparation = preparation_of(smooth, keep, bands, normalise)
    options = classifier_options(classifier, seed, lambda: preparation.bands_of(raw[0].shape[2]))
    return warn_unless_converged(
        _native.train_cube(
            place.target, labelled, preparation, options, optional_real("sample", sample), progress
        )
    )


def classify(
    cube: Array,
    model: CubeModel,
    *,
    white: Array = None,
    dark: Array = None,
    wavelengths: Any = None,
    neighbours: int = 40,
    lambda_: float = 1,
    distance: Distance = "euclidean",
    window: int | None = None,
    vote_clusters: int = 0,
    probabilities: bool = False,
    any_scale: bool = False,
    device: DeviceLike = "auto",
    progress: Progress = None,
) -> Classified:
    """Prepares a raw cube as in training, classifies it, and filters it, guided by its first component.

    The labels are class ids, and 0 in invalid pixels.

    Args:
        neighbours, lambda_, distance, window: As for filter(). 0 neighbours turn it off.
        vote_clusters: If above 0, each of this many clusters takes its commonest class.
        probabilities: Whether to return them, in the order of `model.classes`.
        any_scale: Accepts values far larger or smaller than in training. A cube on a GPU is never checked.
    """
    place = place_of(cube, device)
    options = _native.CubeOptions(
        filter_options(neighbours, lambda_, distance, window),
        bool(probabilities),
        whole("vote_clusters", vote_clusters),
        bool(any_scale),
    )
    raw = raw_cube(place, cube, white, dark, wavelengths)
    indices, shares = _native.classify_cube(
        place.target, raw, instance("model", model, CubeModel), options, progress
    )
    labels = place.look_up(indices, id_table(tuple(model.classes)))
    return Classified(labels, None if shares is None else place.receive(shares))
