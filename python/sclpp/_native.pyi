from collections.abc import Callable, Mapping, Sequence
import enum
import os
from typing import Annotated, Any

import numpy
from numpy.typing import NDArray


VERSION: str = '0.1.0'

class Error(ValueError):
    pass

class DriverError(Error):
    pass

class Target:
    def __init__(self, name: str, threads: int, memory_limit: int, stream: int | None = None) -> None: ...

class DeviceDescription:
    @property
    def id(self) -> str: ...

    @property
    def name(self) -> str: ...

    @property
    def details(self) -> str: ...

    @property
    def is_gpu(self) -> bool: ...

    @property
    def memory(self) -> int: ...

    @property
    def problem(self) -> str: ...

def describe_devices() -> list[DeviceDescription]: ...

def close_devices() -> None: ...

def look_up(arg0: Target, arg1: Annotated[NDArray[numpy.uint8], dict(order='C', device='cpu', writable=False)], arg2: Annotated[NDArray, dict(order='C', writable=False)], /) -> Any: ...

class Role(enum.Enum):
    VALUE = 0

    IN = 1

    OUT = 2

    INOUT = 3

    SCRATCH = 4

    LOCAL = 5

class Parameter:
    @property
    def type(self) -> str: ...

    @property
    def read_only(self) -> bool: ...

    @property
    def by_value(self) -> bool: ...

    @property
    def declaration(self) -> str: ...

class Kernel:
    @property
    def signature(self) -> list[Parameter]: ...

    def launch(self, arg0: Sequence[int], arg1: Sequence[int], arg2: Sequence[tuple[Role, Annotated[NDArray, dict(order='C', writable=False)], int, int]], /) -> None: ...

class Program:
    @property
    def kernel_names(self) -> list[str]: ...

    def kernel(self, arg: str, /) -> Kernel: ...

def build_program(arg0: str, arg1: str, arg2: str, arg3: Mapping[str, str], /) -> Program: ...

def blur(target: Target, image: Annotated[NDArray, dict(order='C', writable=False)], sigma: float | None, progress: Callable[[float], object] | None | None) -> Any: ...

class NucleiOptions:
    def __init__(self, microns_per_pixel: float | None, least_area: float, hue: tuple[float, float] | None, saturation: tuple[float, float] | None, value: tuple[float, float] | None, region: Sequence[Sequence[Sequence[float]]] | None) -> None: ...

LEAST_NUCLEUS_AREA: float = 2.5

ASSUMED_MPP: float = 0.25

NUCLEUS_MEASURES: list = ...

GLAND_MEASURES: list = ...

SLIDE_MEASURES: list = ...

COMPARTMENTS: list = ['stroma', 'gland', 'surface']

def tissue(target: Target, image: Annotated[NDArray, dict(order='C', writable=False)], options: NucleiOptions, progress: Callable[[float], object] | None | None) -> tuple[tuple[Any, Any, Any, Any], tuple[Any, Any], Any, Any]: ...

def colon_phantom(arg0: int, arg1: int, arg2: float, arg3: int, /) -> Any: ...

def nuclei(target: Target, image: Annotated[NDArray, dict(order='C', writable=False)], options: NucleiOptions, progress: Callable[[float], object] | None | None) -> tuple[Any, Any]: ...

def tissue_phantom(arg0: int, arg1: int, arg2: int, /) -> Any: ...

class SlidePlan:
    def __init__(self, arg0: int, arg1: int, arg2: NucleiOptions, /) -> None: ...

    def stain_patches(self) -> list[list[list[int]]]: ...

    def count_densities(self, arg: Annotated[NDArray, dict(order='C', writable=False)], /) -> Any: ...

    def take_any_colour(self) -> None: ...

    @staticmethod
    def shows_grey_tissue(arg: Sequence[int], /) -> bool: ...

    def set_levels(self, arg: Sequence[int], /) -> None: ...

    def window_around(self, arg: Sequence[Sequence[int]], /) -> list[list[int]]: ...

    def segment(self, arg0: Target, arg1: Annotated[NDArray, dict(order='C', writable=False)], arg2: Sequence[Sequence[int]], /) -> tuple[Any, Any, Any]: ...

def count_for_white(arg: Annotated[NDArray, dict(order='C', writable=False)], /) -> Any: ...

def white_level_from(arg: Sequence[int], /) -> int: ...

def to_rgb8_with_white(arg0: Target, arg1: Annotated[NDArray, dict(order='C', writable=False)], arg2: int, /) -> Any: ...

def number_nuclei(arg: Annotated[NDArray[numpy.float64], dict(shape=(None, 4), order='C', device='cpu', writable=False)], /) -> Any: ...

def paint_nuclei(arg0: Target, arg1: Sequence[tuple[Annotated[NDArray[numpy.int32], dict(shape=(None, 4), order='C', device='cpu', writable=False)], Annotated[NDArray[numpy.uint32], dict(order='C', device='cpu', writable=False)]]], arg2: Sequence[Sequence[int]], /) -> Any: ...

class ClassifierOptions:
    def __init__(self, arg: str, /) -> None: ...

    @property
    def seed(self) -> int: ...

    @seed.setter
    def seed(self, arg: int, /) -> None: ...

def forest_options(trees: int, mtry: int, depth: int, min_node_size: int, sample_fraction: float | None, replace: bool, exact: bool) -> ClassifierOptions: ...

def svm_options(arg0: float, arg1: float, arg2: int, /) -> ClassifierOptions: ...

def ecoc_options(arg0: int, arg1: int, /) -> ClassifierOptions: ...

class Decoding(enum.Enum):
    LOSS_WEIGHTED = 0

    HAMMING = 1

class ForestPart:
    def __getstate__(self) -> tuple[int, int, int, bytes, list[int], list[float], list[int], float]: ...

    def __setstate__(self, arg: tuple[int, int, int, bytes, Sequence[int], Sequence[float], Sequence[int], float], /) -> None: ...

class Table:
    def __init__(self, values: Annotated[NDArray, dict(order='C', writable=False)], names: Sequence[str] | None, categories: Mapping[int, Sequence[str]]) -> None: ...

    def set_labels(self, arg0: str, arg1: Sequence[str], arg2: Annotated[NDArray[numpy.uint32], dict(order='C', device='cpu', writable=False)], /) -> None: ...

    def set_whole_labels(self, arg0: str, arg1: Annotated[NDArray[numpy.int64], dict(order='C', device='cpu', writable=False)], /) -> Any: ...

def sort_categories(arg: Sequence[str], /) -> tuple[list[str], list[int]]:
    """
    The categories in the library's order, and the place of each text among them.
    """

class TableModel:
    """What an estimator has learnt."""

    def save(self, path: str | os.PathLike) -> None:
        """Writes the file that the command line reads."""

    @property
    def classes(self) -> dict[int, str]:
        """The name of each class, by its id."""

    @property
    def method(self) -> str:
        """ecoc, forest or svm."""

    @property
    def unconverged_pairs(self) -> int:
        """How many of an SVM's machines ran out of steps."""

    def __getstate__(self) -> bytes: ...

    def __setstate__(self, arg: bytes, /) -> None: ...

    def __eq__(self, arg: object | None, /) -> bool: ...

    @property
    def columns(self) -> list[tuple[str, bool]]:
        """Each one's name, and whether it holds categories."""

    @property
    def features(self) -> int: ...

    @property
    def has_categories(self) -> bool: ...

    @property
    def missing(self) -> list[str]:
        """
        What the training file had for a missing value, if not the usual words.
        """

    @property
    def named(self) -> bool: ...

    @property
    def trees(self) -> int: ...

    def impurity_importance(self) -> Any: ...

    def hyperplanes(self) -> Any: ...

    def match(self, arg0: Target, arg1: Table, /) -> Any | None: ...

    def predict(self, arg0: Target, arg1: Annotated[NDArray, dict(order='C', writable=False)], arg2: bool, arg3: Decoding, /) -> Any: ...

class TableOptions:
    def __init__(self, arg0: ClassifierOptions, arg1: bool, arg2: Sequence[tuple[str, float]], /) -> None: ...

def train_table(arg0: Target, arg1: Table, arg2: TableOptions, /) -> TableModel: ...

def train_table_part(arg0: Target, arg1: Table, arg2: TableOptions, arg3: int, arg4: int, /) -> ForestPart: ...

def join_table_parts(arg0: Target, arg1: Table, arg2: TableOptions, arg3: Sequence[ForestPart], /) -> TableModel: ...

def out_of_bag_error(arg0: Target, arg1: TableModel, arg2: Table, arg3: TableOptions, /) -> float | None: ...

def read_model(arg: str | os.PathLike, /) -> VolumeModel | TableModel | CubeModel: ...

class VolumeModel:
    """What train_volume() has learnt. It can be pickled."""

    def save(self, path: str | os.PathLike) -> None:
        """Writes the file that the command line reads."""

    @property
    def classes(self) -> dict[int, str]:
        """The name of each class, by its id."""

    @property
    def method(self) -> str:
        """ecoc, forest or svm."""

    @property
    def unconverged_pairs(self) -> int:
        """How many of an SVM's machines ran out of steps."""

    def __getstate__(self) -> bytes: ...

    def __setstate__(self, arg: bytes, /) -> None: ...

    def __eq__(self, arg: object | None, /) -> bool: ...

VOXEL_FEATURES: int = 8

def train_volume(target: Target, scans: Sequence[tuple[Annotated[NDArray, dict(order='C', writable=False)], Annotated[NDArray, dict(order='C', writable=False)], Sequence[Sequence[float]]]], classifier: ClassifierOptions, sample: float | None, unlabelled: int | None, intensity: str | None, progress: Callable[[float], object] | None | None) -> VolumeModel: ...

class View:
    def __init__(self, arg0: int, arg1: int, arg2: float, arg3: float, arg4: float, /) -> None: ...

class Labeller:
    def __init__(self, target: Target, voxels: Annotated[NDArray, dict(order='C', writable=False)], affine: Sequence[Sequence[float]], model: VolumeModel, intensity: str | None, decoding: Decoding) -> None: ...

    def select(self, target: Target, groups: Sequence[tuple[Sequence[str], int | None, Sequence[int] | None, float | None, float]] | None) -> None: ...

    def labels(self, target: Target, progress: Callable[[float], object] | None | None) -> tuple[Any, list[int]]: ...

    def render(self, target: Target, view: View, progress: Callable[[float], object] | None | None) -> Any: ...

def count_in_block(arg0: Target, arg1: Annotated[NDArray, dict(order='C', writable=False)], arg2: Sequence[int], arg3: Sequence[int], arg4: int, arg5: Sequence[int], /) -> Any: ...

def scale_of_volume(model: VolumeModel, like: Annotated[NDArray, dict(order='C', writable=False)], census: Callable[[int, Sequence[int]], Sequence[int]], intensity: str | None) -> tuple[float, float]: ...

def label_block(target: Target, voxels: Annotated[NDArray, dict(order='C', writable=False)], affine: Sequence[Sequence[float]], model: VolumeModel, groups: Sequence[tuple[Sequence[str], int | None, Sequence[int] | None, float | None, float]] | None, decoding: Decoding, whole: Sequence[int], origin: Sequence[int], scale: tuple[float, float]) -> tuple[Any, list[int]]: ...

def ct_phantom(arg0: Sequence[int], arg1: int, arg2: float, arg3: int, /) -> tuple[Any, tuple[Any, list[int]], list[list[float]]]: ...

class Preparation:
    def __init__(self, arg0: int, arg1: int, arg2: int, arg3: int, arg4: bool, /) -> None: ...

    def bands_of(self, arg: int, /) -> int: ...

class Distance(enum.Enum):
    EUCLIDEAN = 0

    MANHATTAN = 1

class FilterOptions:
    def __init__(self, arg0: int, arg1: float, arg2: Distance, arg3: int, /) -> None: ...

    @property
    def guide_range(self) -> list[float] | None: ...

    @guide_range.setter
    def guide_range(self, arg: Sequence[float] | None, /) -> None: ...

class CubeOptions:
    def __init__(self, arg0: FilterOptions, arg1: bool, arg2: int, arg3: bool, /) -> None: ...

class Scatter:
    def __getstate__(self) -> tuple[float, list[float], list[float]]: ...

    def __setstate__(self, arg: tuple[float, Sequence[float], Sequence[float]], /) -> None: ...

def scatter_of(arg0: Target, arg1: Annotated[NDArray, dict(order='C', writable=False)], /) -> Scatter: ...

def merge_scatters(arg: Sequence[Scatter], /) -> Scatter: ...

def pca_of(arg0: Scatter, arg1: int, /) -> tuple[int, Any, Any, float, Any]: ...

def mean_line(arg: Annotated[NDArray, dict(order='C', writable=False)], /) -> Any: ...

def level_of(arg: Annotated[NDArray, dict(order='C', writable=False)], /) -> list[float] | None: ...

def check_level(arg0: Sequence[float], arg1: CubeModel, /) -> None: ...

def survey_guide(arg0: Annotated[NDArray, dict(order='C', writable=False)], arg1: FilterOptions, /) -> tuple[float, float, int]: ...

class CubeModel:
    """What cube.train() has learnt. It can be pickled."""

    def save(self, path: str | os.PathLike) -> None:
        """Writes the file that the command line reads."""

    @property
    def classes(self) -> dict[int, str]:
        """The name of each class, by its id."""

    @property
    def method(self) -> str:
        """ecoc, forest or svm."""

    @property
    def unconverged_pairs(self) -> int:
        """How many of an SVM's machines ran out of steps."""

    def __getstate__(self) -> bytes: ...

    def __setstate__(self, arg: bytes, /) -> None: ...

    def __eq__(self, arg: object | None, /) -> bool: ...

    @property
    def bands(self) -> int:
        """Of the raw cubes."""

    @property
    def wavelengths(self) -> list[float]:
        """In nanometres; empty if training had none."""

    @property
    def bad_bands(self) -> list[int]:
        """The indices of the bands that the training file marked as bad."""

def preparation_of(arg: CubeModel, /) -> Preparation: ...

NO_CLASS: int = 255

def prepare_cube(arg0: Target, arg1: tuple[Annotated[NDArray, dict(order='C', writable=False)], Annotated[NDArray, dict(order='C', writable=False)] | None, Annotated[NDArray, dict(order='C', writable=False)] | None, Sequence[float]], arg2: Preparation, /) -> Any | None: ...

def fit_pca(target: Target, cube: Annotated[NDArray, dict(order='C', writable=False)], components: int, progress: Callable[[float], object] | None | None) -> tuple[int, Any, Any, float, Any]: ...

def project_cube(arg0: Target, arg1: Annotated[NDArray, dict(order='C', writable=False)], arg2: Annotated[NDArray[numpy.float64], dict(order='C', device='cpu', writable=False)], arg3: Annotated[NDArray[numpy.float64], dict(order='C', device='cpu', writable=False)], /) -> Any: ...

def filter_cube(arg0: Target, arg1: Annotated[NDArray, dict(order='C', writable=False)], arg2: Annotated[NDArray, dict(order='C', writable=False)], arg3: FilterOptions, /) -> tuple[Any, Any]: ...

def spectral_angles(arg0: Target, arg1: Annotated[NDArray, dict(order='C', writable=False)], arg2: Annotated[NDArray[numpy.float32], dict(order='C', device='cpu', writable=False)], /) -> tuple[Any, Any]: ...

def label_by_angle(target: Target, cube: Annotated[NDArray, dict(order='C', writable=False)], pixels: Sequence[Sequence[int]], most_degrees: float, progress: Callable[[float], object] | None | None) -> Any: ...

def cluster_cube(target: Target, cube: Annotated[NDArray, dict(order='C', writable=False)], clusters: int, progress: Callable[[float], object] | None | None) -> Any: ...

def train_cube(target: Target, cubes: Sequence[tuple[tuple[Annotated[NDArray, dict(order='C', writable=False)], Annotated[NDArray, dict(order='C', writable=False)] | None, Annotated[NDArray, dict(order='C', writable=False)] | None, Sequence[float]], Annotated[NDArray[numpy.int64], dict(order='C', device='cpu', writable=False)]]], preparation: Preparation, classifier: ClassifierOptions, sample: float | None, progress: Callable[[float], object] | None | None) -> CubeModel: ...

def classify_cube(target: Target, raw: tuple[Annotated[NDArray, dict(order='C', writable=False)], Annotated[NDArray, dict(order='C', writable=False)] | None, Annotated[NDArray, dict(order='C', writable=False)] | None, Sequence[float]], model: CubeModel, options: CubeOptions, progress: Callable[[float], object] | None | None) -> tuple[Any, Any | None]: ...
