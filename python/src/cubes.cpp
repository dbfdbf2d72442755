#include <nanobind/stl/array.h>
#include <nanobind/stl/pair.h>
#include <nanobind/stl/tuple.h>

#include "models.hpp"
#include "sclpp/cube_filter.hpp"
#include "sclpp/cube_strips.hpp"

namespace sclpp::python {
namespace {

using namespace nb::literals;
using namespace cube;

CubeShape shape_of(const Tensor& cube) {
  check_floats(cube, 3);
  return {cube.shape(0), cube.shape(1), cube.shape(2)};
}

Cube host_cube(const Tensor& cube) {
  return Cube::in_memory(shape_of(cube), host_floats(cube));
}

/// For the stages that take no Progress: it is told of each strip as that is read.
Cube watched(Cube cube, const Call& call) {
  cube.read = [read = cube.read, lines = cube.shape.lines, &call](std::size_t first, std::size_t count) {
    report(call.progress(), static_cast<double>(first) / static_cast<double>(lines));
    return read(first, count);
  };
  return cube;
}

DeviceCube device_cube(const Call& call, const Tensor& cube) {
  return {shape_of(cube), Array<float>(call.array(cube))};
}

Result result_of(const Call& call, const DeviceCube& cube) {
  return call.result(cube.values, {cube.shape.lines, cube.shape.samples, cube.shape.bands});
}

Result result_of(const Cube& cube) {
  return {cube.read(0, cube.shape.lines),
          ElementType::f32,
          {cube.shape.lines, cube.shape.samples, cube.shape.bands}};
}

std::vector<std::size_t> plane_of(const Tensor& cube) {
  return {cube.shape(0), cube.shape(1)};
}

/// A cube, its white and dark references in host memory, and its wavelengths.
using Raw = std::tuple<Tensor, std::optional<Tensor>, std::optional<Tensor>, std::vector<double>>;

/// One on a GPU has a shape, but cannot be read.
RawCube raw_of(const Raw& given) {
  const auto& [values, white, dark, wavelengths] = given;
  RawCube raw{is_on_host(values) ? host_cube(values) : Cube{shape_of(values), {}, {}}};
  raw.cube.wavelengths = wavelengths;
  if (white) raw.white = host_cube(*white);
  if (dark) raw.dark = host_cube(*dark);
  return raw;
}

/// Nothing if there is nothing to do.
std::optional<Result> prepare_cube(const Target& target, const Raw& given, const Preparation& preparation) {
  Call call(target);
  const Tensor& values = std::get<0>(given);
  RawCube raw = raw_of(given);
  const Device& device = call.open(stage_cost(raw.cube.shape, Work::preparation));
  raw.cube = watched(raw.cube, call);
  Result prepared = call.is_resident()
                        ? result_of(call, Preparer(device, raw, preparation)(device_cube(call, values)))
                        : result_of(prepare(device, raw, preparation));
  if (prepared.values.get() == values.data()) return std::nullopt;
  return prepared;
}

/// The valid pixels, the mean, the variances, the total variance and the components.
std::tuple<std::size_t, Result, Result, double, Result> parts_of(Pca pca) {
  const std::vector shape{pca.variances.size(), pca.mean.size()};
  return {pca.valid_pixels, Result::of(std::move(pca.mean)), Result::of(std::move(pca.variances)),
          pca.total_variance, Result::of(std::move(pca.components), shape)};
}

auto fit(const Target& target, const Tensor& cube, std::size_t components, const Callback& progress) {
  Call call(target, progress);
  const Device& device = call.open(stage_cost(shape_of(cube), Work::covariance));
  return parts_of(call.is_resident() ? fit_pca(device, device_cube(call, cube), components)
                                     : fit_pca(device, host_cube(cube), components, call.progress()));
}

Result project_cube(const Target& target, const Tensor& cube, const HostTensor<double>& mean,
                    const HostTensor<double>& components) {
  Call call(target);
  const Device& device = call.open(stage_cost(shape_of(cube), Work::projection));
  Pca pca;
  pca.mean.assign(mean.data(), mean.data() + mean.size());
  pca.components.assign(components.data(), components.data() + components.size());
  return call.is_resident() ? result_of(call, project(device, device_cube(call, cube), pca))
                            : result_of(project(device, watched(host_cube(cube), call), pca));
}

std::pair<Result, Result> filter_cube(const Target& target, const Tensor& probabilities, const Tensor& guide,
                                      const FilterOptions& options) {
  Call call(target);
  const Device& device = call.open(stage_cost(shape_of(probabilities), Work::filter));
  const Filtered filtered =
      filter(device, device_cube(call, probabilities), device_cube(call, guide), options, call.progress());
  return {call.result(filtered.classes, plane_of(guide)), result_of(call, filtered.probabilities)};
}

std::pair<Result, Result> angles_to(const Target& target, const Tensor& cube,
                                    const HostTensor<float>& spectra) {
  Call call(target);
  const Device& device = call.open(stage_cost(shape_of(cube), Work::angles));
  const Angles angles = spectral_angles(device, device_cube(call, cube), values_of(spectra));
  return {call.result(angles.nearest, plane_of(cube)), call.result(angles.chords, plane_of(cube))};
}

Result label_angles(const Target& target, const Tensor& cube,
                    const std::vector<std::array<std::size_t, 2>>& pixels, double most_degrees,
                    const Callback& progress) {
  Call call(target, progress);
  std::vector<PixelPlace> places;
  places.reserve(pixels.size());
  for (const auto& [line, sample] : pixels) places.push_back({line, sample});
  const Device& device = call.open(stage_cost(shape_of(cube), Work::angles));
  return Result::of(label_by_angle(device, host_cube(cube), places, most_degrees, call.progress()),
                    plane_of(cube));
}

Array<std::uint8_t> resident_clusters(const Call& call, const Device& device, const DeviceCube& cube,
                                      std::size_t count) {
  return assign_clusters(device, cube, fit_clusters(device, cube, count, call.progress()));
}

Result cluster_cube(const Target& target, const Tensor& cube, std::size_t clusters,
                    const Callback& progress) {
  Call call(target, progress);
  const Device& device = call.open(stage_cost(shape_of(cube), Work::clusters));
  if (call.is_resident())
    return call.result(resident_clusters(call, device, device_cube(call, cube), clusters), plane_of(cube));
  return Result::of(cluster(device, host_cube(cube), clusters, call.progress()), plane_of(cube));
}

CubeModel train(const Target& target, const std::vector<std::pair<Raw, HostTensor<std::int64_t>>>& given,
                const Preparation& preparation, const ClassifierOptions& classifier,
                std::optional<double> sample, const Callback& progress) {
  Call call(target, progress);
  std::vector<LabelledCube> cubes;
  double rows = 0;
  for (const auto& [raw, ids] : given) {
    cubes.push_back({raw_of(raw), {ids.data(), ids.data() + ids.size()}});
    rows += static_cast<double>(ids.size() - std::ranges::count(values_of(ids), 0)) * sample.value_or(1);
  }
  const Device& device =
      call.open(training_cost(std::lround(rows), cubes.at(0).raw.cube.shape.bands, classifier));
  return train_cube(device, cubes, {sample, preparation, classifier}, call.progress());
}

/// The index of each pixel's class, and the probabilities.
std::pair<Result, std::optional<Result>> classify(const Target& target, const Raw& given,
                                                  const CubeModel& model, const CubeOptions& options,
                                                  const Callback& progress) {
  Call call(target, progress);
  const Tensor& values = std::get<0>(given);
  const RawCube raw = raw_of(given);
  const CubeShape& shape = raw.cube.shape;
  const Device& device = call.open(classifying_cost(shape, model, options));
  std::optional<Result> probabilities;
  if (!call.is_resident()) {
    CubeLabels labels = classify_cube(device, raw, model, options, call.progress());
    if (options.probabilities)
      probabilities =
          Result::of(std::move(labels.probabilities), {shape.lines, shape.samples, model.classes.size()});
    return {Result::of(std::move(labels.classes), plane_of(values)), probabilities};
  }
  check_fits(raw, model);
  const DeviceCube prepared = Preparer(device, raw, model.preparation)(device_cube(call, values));
  const Filtered filtered = CubeClassifier(device, model, options.filter)(prepared);
  if (options.vote_clusters > 0) {
    std::vector<std::uint8_t> classes = filtered.classes.read();
    vote_in_clusters(classes, resident_clusters(call, device, prepared, options.vote_clusters).read());
    filtered.classes.write(classes);
  }
  if (options.probabilities) probabilities = result_of(call, filtered.probabilities);
  return {call.result(filtered.classes, plane_of(values)), probabilities};
}

void bind_options(nb::module_& module) {
  nb::class_<Preparation>(module, "Preparation")
      .def(nb::init<std::size_t, std::size_t, std::size_t, std::size_t, bool>())
      .def("bands_of", [](const Preparation& preparation, std::size_t raw_bands) {
        return Preparer(device_for({"cpu", 0, 0, {}}, {}), {{{1, 1, raw_bands}, {}, {}}}, preparation)
            .bands();
      });
  nb::enum_<Distance>(module, "Distance")
      .value("EUCLIDEAN", Distance::euclidean)
      .value("MANHATTAN", Distance::manhattan);
  nb::class_<FilterOptions>(module, "FilterOptions")
      .def(nb::init<std::size_t, double, Distance, std::size_t>())
      .def_rw("guide_range", &FilterOptions::guide_range);
  nb::class_<CubeOptions>(module, "CubeOptions").def(nb::init<FilterOptions, bool, std::size_t, bool>());
}

/// The steps of sclpp.dask.classify_cube().
void bind_strips(nb::module_& module) {
  using State = std::tuple<double, std::vector<double>, std::vector<double>>;
  nb::class_<Scatter>(module, "Scatter")
      .def("__getstate__", [](const Scatter& own) { return State(own.count, own.mean, own.products); })
      .def("__setstate__", [](Scatter& own, const State& state) {
        new (&own) Scatter{std::get<0>(state), std::get<1>(state), std::get<2>(state)};
      });
  module.def("scatter_of", [](const Target& target, const Tensor& strip) {
    Call call(target);
    return scatter_of(call.open(stage_cost(shape_of(strip), Work::covariance)), host_cube(strip),
                      call.progress());
  });
  module.def("merge_scatters", [](const std::vector<Scatter>& parts) { return merge(parts); });
  module.def("pca_of", [](const Scatter& scatter, std::size_t components) {
    const Unlocked unlocked;
    return parts_of(pca_of(scatter, components));
  });
  module.def("mean_line", [](const Tensor& reference) {
    const Unlocked unlocked;
    const Cube cube = host_cube(reference);
    return Result::of(mean_line(cube), {1, cube.shape.samples, cube.shape.bands});
  });
  module.def("level_of", [](const Tensor& strip) { return level_of(host_cube(strip)); });
  module.def("check_level", check_level);
  module.def("survey_guide", [](const Tensor& strip, const FilterOptions& options) {
    const Unlocked unlocked;
    const GuideSurvey survey = survey_guide(host_cube(strip), options);
    return std::tuple(survey.range[0], survey.range[1], survey.reach);
  });
}

}  // namespace

void bind_cubes(nb::module_& module) {
  bind_options(module);
  bind_strips(module);
  bind_model<CubeModel>(module, "CubeModel", "What cube.train() has learnt. It can be pickled.")
      .def_ro("bands", &CubeModel::bands, "Of the raw cubes.")
      .def_ro("wavelengths", &CubeModel::wavelengths, "In nanometres; empty if training had none.")
      .def_ro("bad_bands", &CubeModel::bad_bands,
              "The indices of the bands that the training file marked as bad.");
  module.def("preparation_of", [](const CubeModel& model) { return model.preparation; });
  module.attr("NO_CLASS") = no_class;
  module.def("prepare_cube", prepare_cube);
  module.def("fit_pca", fit, "target"_a, "cube"_a, "components"_a, "progress"_a.none());
  module.def("project_cube", project_cube);
  module.def("filter_cube", filter_cube);
  module.def("spectral_angles", angles_to);
  module.def("label_by_angle", label_angles, "target"_a, "cube"_a, "pixels"_a, "most_degrees"_a,
             "progress"_a.none());
  module.def("cluster_cube", cluster_cube, "target"_a, "cube"_a, "clusters"_a, "progress"_a.none());
  module.def("train_cube", train, "target"_a, "cubes"_a, "preparation"_a, "classifier"_a, "sample"_a.none(),
             "progress"_a.none());
  module.def("classify_cube", classify, "target"_a, "raw"_a, "model"_a, "options"_a, "progress"_a.none());
}

}  // namespace sclpp::python
