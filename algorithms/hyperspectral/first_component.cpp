// The covariance C costs bands / 2 multiplications a value, and a projection t = d . v only one. Summing t d
// along with it gives C v, and so the residual r = C v - (v . C v) v. A sample's covariance gives the first
// v, and stands in for C in a Newton step from r, which usually gains two digits or more. The last projection
// is the result, and its residual the check: the sine of the error is at most |r| over the gap to the second
// eigenvalue.
#include "hyperspectral/first_component.hpp"

#include <algorithm>
#include <cmath>
#include <memory>
#include <numeric>
#include <utility>

#include "hyperspectral/eigenvectors.hpp"
#include "hyperspectral/pca.hpp"
#include "hyperspectral/strips.hpp"

namespace sclpp::cube {
namespace {

using Vector = std::vector<double>;

constexpr double tolerance = 1e-4;
/// The whole covariance takes about as long as a projection for each so many bands.
constexpr std::size_t bands_per_pass = 27;
/// Past this, a dozen passes over a sample cost less than forming its covariance and fetching it.
constexpr std::size_t most_matrix_bands = 256;

double dot(std::span<const double> first, std::span<const double> second) {
  return std::inner_product(first.begin(), first.end(), second.begin(), 0.0);
}

void add_scaled(Vector& sum, double factor, std::span<const double> vector) {
  for (std::size_t at = 0; at < sum.size(); ++at) sum[at] += factor * vector[at];
}

/// For a sample that costs less than a pass, and that is enough for a single Newton step if it can be. 1 if
/// sampling would gain nothing.
std::uint32_t sample_step(const Device& device, const CubeShape& shape) {
  if (shape.bands < 2 * bands_per_pass || shape.values() < std::size_t{1} << 22 ||
      !passes::can_project_and_sum(device, shape.bands))
    return 1;
  std::size_t step = std::max(shape.pixels() >> 16, shape.bands / 20);
  // Otherwise it would keep to some of the columns.
  while (std::gcd(step, shape.samples) > 1) ++step;
  return shape.pixels() / step >= 512 ? step : 1;
}

/// What a pass finds out about its pixels.
struct Pass {
  Pass(const Device& device, const passes::Spectra& spectra, std::uint32_t step, const Pca& tried,
       const Array<float>& projected, const passes::SpectraVisitor& visit = {})
      : mean(tried.mean.size()), variances(mean.size()), residual(mean.size()) {
    const std::size_t bands = mean.size();
    const Vector sums =
        passes::project_and_sum(device, spectra, step, basis_of(device, tried, bands), projected, visit);
    count = sums.back();
    Vector drift(bands);
    add_scaled(drift, 1 / count, {&sums[math::SHIFTED_SUMS * bands], bands});
    const double along = dot(drift, tried.components);
    for (std::size_t band = 0; band < bands; ++band) {
      mean[band] = static_cast<float>(tried.mean[band]) + drift[band];
      variances[band] = sums[math::SQUARE_SUMS * bands + band] / count - drift[band] * drift[band];
      residual[band] = sums[math::PULL_SUMS * bands + band] / count - along * drift[band];
    }
    value = dot(residual, tried.components);
    add_scaled(residual, -value, tried.components);
  }

  /// Of the valid ones.
  double count;
  Vector mean;
  /// Of the bands.
  Vector variances;
  /// The variance of the projection.
  double value;
  Vector residual;
};

/// The valid pixels among some of a cube's.
struct Sample {
  double count;
  Vector mean;
  /// Of the bands.
  Vector variances;
  Operator covariance;
};

Sample sample_with_matrix(const Device& device, const DeviceCube& cube, std::uint32_t step) {
  const std::size_t bands = cube.shape.bands;
  const auto covariance = std::make_shared<Covariance>(bands);
  covariance->add(device, cube, step);
  const Scatter& sums = covariance->sums();
  const Operator scatter = operator_of(sums.products, bands);
  Vector variances;
  for (std::size_t band = 0; band < bands; ++band)
    variances.push_back(sums.products[band * (bands + 1)] / sums.count);
  const auto multiply = [covariance, scatter](std::span<const double> vector, std::span<double> product) {
    scatter.multiply(vector, product);
    for (double& entry : product) entry /= covariance->sums().count;
  };
  return {sums.count, sums.mean, variances, {bands, scatter.trace / sums.count, multiply}};
}

/// Each product with its covariance is a pass over its pixels.
Sample sample_with_passes(const Device& device, const passes::Spectra& all, std::uint32_t step) {
  const passes::Spectra spectra{all.values, (all.pixels - 1) / step + 1, all.bands};
  const auto pass_along = [=, projected = Array<float>(device, spectra.pixels)](
                              const Vector& mean, std::span<const double> vector) {
    return Pass(device, spectra, step,
                {.mean = mean, .variances = {}, .components = {vector.begin(), vector.end()}}, projected);
  };
  // The second pass sums about the mean that the first finds.
  const Vector zeros(all.bands);
  const Pass pass = pass_along(pass_along(zeros, zeros).mean, zeros);
  const auto multiply = [pass_along, mean = pass.mean](std::span<const double> vector,
                                                       std::span<double> product) {
    Pass own = pass_along(mean, vector);
    add_scaled(own.residual, own.value, vector);
    std::ranges::copy(own.residual, product.begin());
  };
  return {pass.count,
          pass.mean,
          pass.variances,
          {all.bands, std::reduce(pass.variances.begin(), pass.variances.end()), multiply}};
}

/// A sample's covariance: its leading eigenpairs, and one mean eigenvalue for all other directions.
class Sketch {
 public:
  explicit Sketch(const Sample& sample)
      : bands_(sample.mean.size()),
        pairs_(rough_eigenpairs(sample.covariance, 12)),
        variances_(sample.variances),
        rest_((sample.covariance.trace - std::reduce(pairs_.values.begin(), pairs_.values.end())) /
              static_cast<double>(bands_ - pairs_.values.size())) {}

  [[nodiscard]] std::span<const double> vector(std::size_t rank) const {
    return {&pairs_.vectors[rank * bands_], bands_};
  }

  /// A high estimate of the cube's second eigenvalue. Any variance that the sample missed, such as that of a
  /// few hot pixels, may lie in one direction.
  [[nodiscard]] double second_value(const Pass& pass) const {
    double value = pairs_.values.size() > 1 ? pairs_.values[1] + pairs_.errors[1] : 0;
    for (std::size_t band = 0; band < bands_; ++band)
      value += std::max(pass.variances[band] - variances_[band], 0.0);
    return value;
  }

  /// Adds the inverse of (value - C) times the residual, at right angles to the first eigenvector.
  void improve(Vector& direction, const Pass& pass) const {
    const double plain = 1 / (pass.value - rest_);
    add_scaled(direction, plain, pass.residual);
    for (std::size_t rank = 0; rank < pairs_.values.size(); ++rank) {
      const double own = rank > 0 ? 1 / (pass.value - pairs_.values[rank]) : 0;
      add_scaled(direction, (own - plain) * dot(vector(rank), pass.residual), vector(rank));
    }
    const double length = std::sqrt(dot(direction, direction));
    for (double& entry : direction) entry /= length;
  }

 private:
  std::size_t bands_;
  Eigenpairs pairs_;
  Vector variances_;
  double rest_;
};

/// Returns the passes that it took, or 0 if it gave up. The first pass calls `visit`.
int iterate(const Device& device, const passes::Spectra& spectra, const Sample& sample,
            const Array<float>& projected, passes::SpectraVisitor visit) {
  const std::size_t bands = spectra.bands;
  const Sketch sketch(sample);
  Pca tried{
      .mean = sample.mean, .variances = {}, .components = {sketch.vector(0).begin(), sketch.vector(0).end()}};
  const int most_passes = 3 + static_cast<int>(bands / bands_per_pass / 2);
  double last_error = HUGE_VAL;
  for (int done = 1; done <= most_passes; ++done) {
    fix_sign(tried.components);
    const Pass pass(device, spectra, 1, tried, projected, std::exchange(visit, {}));
    const double gap = pass.value - sketch.second_value(pass);
    const double error = std::sqrt(dot(pass.residual, pass.residual)) / gap;
    // NaN fails too.
    if (!(gap > 0.1 * pass.value && error <= std::max(last_error / 4, tolerance))) break;
    // The first projection is about the sample's mean.
    if (error <= tolerance && done > 1) return done;
    last_error = error;
    tried.mean = pass.mean;
    sketch.improve(tried.components, pass);
  }
  return 0;
}

}  // namespace

int project_on_first(const Device& device, const DeviceCube& cube, const Array<float>& projected,
                     Companion companion) {
  const passes::Spectra spectra = spectra_of(device, cube);
  const bool joins = companion.in_blocks && passes::can_visit_blocks(device);
  if (const std::uint32_t step = sample_step(device, cube.shape); step > 1) {
    const Sample sample = spectra.bands > most_matrix_bands ? sample_with_passes(device, spectra, step)
                                                            : sample_with_matrix(device, cube, step);
    if (sample.count > 1 && std::isfinite(sample.covariance.trace)) {
      if (!joins) std::exchange(companion, {}).work_alone(device, spectra);
      if (const int passes = iterate(device, spectra, sample, projected, std::exchange(companion, {}).work);
          passes > 0)
        return passes;
    }
  }
  Covariance covariance(spectra.bands);
  covariance.add(device, cube);
  if (!joins) std::exchange(companion, {}).work_alone(device, spectra);
  const Array<float> basis = basis_of(device, pca_of(covariance.sums(), 1), spectra.bands);
  passes::visit_in_blocks(device, spectra, [&](const passes::Spectra& block, std::uint32_t first) {
    if (companion.work) companion.work(block, first);
    passes::project(device, block, basis, 1, projected, first);
  });
  return 0;
}

DeviceCube first_component(const Device& device, const DeviceCube& cube) {
  DeviceCube projected{{cube.shape.lines, cube.shape.samples, 1}, {device, spectra_of(device, cube).pixels}};
  project_on_first(device, cube, projected.values);
  return projected;
}

}  // namespace sclpp::cube
