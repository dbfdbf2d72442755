#include "hyperspectral/pca.hpp"

#include <algorithm>
#include <cmath>

#include "hyperspectral/eigenvectors.hpp"
#include "hyperspectral/strips.hpp"
#include "sclpp/parallel.hpp"

namespace sclpp::cube {
namespace {

/// Whether the shifts were so far from the mean that taking it out would cancel the leading digits.
bool is_badly_centred(const passes::Moments& moments) {
  const std::size_t bands = moments.shifts.size();
  const double* sums = &moments.products[bands * (bands + 1)];
  double squares = 0;
  double due_to_shift = 0;
  for (std::size_t band = 0; band < bands && sums[bands] > 0; ++band) {
    squares += moments.products[band * (bands + 2)];
    due_to_shift += sums[band] * sums[band] / sums[bands];
  }
  return due_to_shift > squares / 2 || !std::isfinite(squares);
}

passes::Moments centred_moments(const Device& device, const passes::Spectra& spectra,
                                std::uint32_t first_pixel, std::uint32_t step) {
  passes::Moments moments = passes::sum_moments(device, spectra, first_pixel, step, {});
  for (int retry = 0; retry < 2 && is_badly_centred(moments); ++retry) {
    const double* sums = &moments.products[std::size_t{spectra.bands} * (spectra.bands + 1)];
    std::vector<float> shifts = moments.shifts;
    for (std::size_t band = 0; band < spectra.bands; ++band) {
      const auto mean = static_cast<float>(shifts[band] + sums[band] / sums[spectra.bands]);
      shifts[band] = std::isfinite(mean) ? mean : 0;
    }
    moments = passes::sum_moments(device, spectra, first_pixel, step, shifts);
  }
  return moments;
}

void check_components(std::size_t components, std::size_t bands) {
  if (components < 1 || components > bands)
    fail("a cube of {} bands has 1 to {} components, not {}", bands, bands, components);
}

Pca with_valid_pixels(Pca pca) {
  if (pca.valid_pixels == 0) fail("the cube has no valid pixel");
  return pca;
}

}  // namespace

void fix_sign(std::span<double> component) {
  const double sign =
      std::ranges::max(component, {}, [](double entry) { return std::abs(entry); }) < 0 ? -1 : 1;
  for (double& entry : component) entry *= sign;
}

template <class Products>
void Covariance::merge(double count, const std::vector<double>& gap, int threads, Products products) {
  const std::size_t bands = sums_.mean.size();
  const double gap_weight = sums_.count * count / (sums_.count + count);
  parallel_blocks(bands, (1 << 16) / (bands + 1) + 1, threads, [&](std::size_t begin, std::size_t end, int) {
    for (std::size_t row = begin; row < end; ++row) {
      for (std::size_t column = 0; column < bands; ++column)
        sums_.products[row * bands + column] += products(row, column) + gap_weight * gap[row] * gap[column];
    }
  });
  for (std::size_t row = 0; row < bands; ++row) {
    if (!std::isfinite(sums_.products[row * (bands + 1)])) {
      fail(
          "the values of band index {} are too large for PCA; if they mark missing data, declare them as "
          "the ignore value",
          row);
    }
  }
  sums_.count += count;
  for (std::size_t band = 0; band < bands; ++band) sums_.mean[band] += gap[band] * count / sums_.count;
}

void Covariance::add(const Device& device, const DeviceCube& strip, std::uint32_t step) {
  const passes::Spectra all = spectra_of(device, strip);
  const std::uint32_t pixels = (all.pixels - 1) / step + 1;
  const std::size_t bands = all.bands;
  // A GPU keeps a matrix for every few thousand pixels, so wide spectra go in smaller lots.
  const auto lot = static_cast<std::uint32_t>(
      std::clamp<std::size_t>((std::size_t{1} << 36) / (bands * bands), 8192, passes::most_moment_pixels));
  for (std::uint32_t first = 0; first < pixels; first += lot) {
    const passes::Moments moments =
        centred_moments(device, {all.values, std::min(lot, pixels - first), all.bands}, first * step, step);
    const double* sums = &moments.products[bands * (bands + 1)];
    const double count = sums[bands];
    if (count == 0) continue;
    std::vector<double> gap(bands);
    for (std::size_t band = 0; band < bands; ++band)
      gap[band] = moments.shifts[band] + sums[band] / count - sums_.mean[band];
    merge(count, gap, device.threads(), [&](std::size_t row, std::size_t column) {
      return moments.products[row * (bands + 1) + column] - sums[row] / count * sums[column];
    });
  }
}

void Covariance::add(const Scatter& part) {
  const std::size_t bands = sums_.mean.size();
  if (part.mean.size() != bands || part.products.size() != bands * bands)
    fail("the strips have {} and {} bands", bands, part.mean.size());
  if (part.count == 0) return;
  std::vector<double> gap(bands);
  std::ranges::transform(part.mean, sums_.mean, gap.begin(), std::minus{});
  merge(part.count, gap, 1,
        [&](std::size_t row, std::size_t column) { return part.products[row * bands + column]; });
}

Covariance Covariance::of_all(PerMember<Covariance>& parts) {
  Covariance whole(0);
  parts.for_each([&](const Member&, Covariance& part) {
    if (whole.sums_.count == 0) {
      whole = std::move(part);
    } else {
      whole.add(part.sums_);
    }
  });
  return whole;
}

Scatter scatter_of(const Device& device, const Cube& strip, const Progress& progress) {
  check_shape(strip.shape);
  PerMember<Covariance> parts(device, [&](const Device&) { return Covariance(strip.shape.bands); });
  for_each_strip(device, strip, stage_cost(strip.shape, Work::covariance), progress,
                 [&](const Piece& piece, const DeviceCube& lines, std::size_t) {
                   parts[piece].add(piece.device, lines);
                 });
  return Covariance::of_all(parts).sums();
}

Scatter merge(std::span<const Scatter> parts) {
  if (parts.empty()) fail("there are no strips to merge");
  Covariance whole(parts[0].mean.size());
  for (const Scatter& part : parts) whole.add(part);
  return whole.sums();
}

Pca pca_of(const Scatter& scatter, std::size_t components) {
  const std::size_t bands = scatter.mean.size();
  check_components(components, bands);
  if (scatter.products.size() != bands * bands) fail("the sums are not of {} bands", bands);
  const double divisor = std::max(1.0, scatter.count - 1);
  Eigenpairs pairs = leading_eigenpairs(scatter.products, bands, components);
  for (double& value : pairs.values) value = std::max(0.0, value / divisor);
  for (std::size_t component = 0; component < components; ++component)
    fix_sign({&pairs.vectors[component * bands], bands});
  double total = 0;
  for (std::size_t band = 0; band < bands; ++band) total += scatter.products[band * (bands + 1)] / divisor;
  return {static_cast<std::size_t>(scatter.count), scatter.mean, std::move(pairs.values),
          std::max(0.0, total), std::move(pairs.vectors)};
}

Array<float> basis_of(const Device& device, const Pca& pca, std::size_t bands) {
  if (pca.mean.size() != bands || pca.components.empty() || pca.components.size() % bands != 0) {
    fail("the PCA is of {} bands, but the cube has {}", pca.mean.size(), bands);
  }
  std::vector<float> basis(pca.mean.begin(), pca.mean.end());
  basis.insert(basis.end(), pca.components.begin(), pca.components.end());
  // The offset makes up for rounding the mean to floats.
  for (std::size_t first = 0; first < pca.components.size(); first += bands) {
    double offset = 0;
    for (std::size_t band = 0; band < bands; ++band)
      offset += (basis[band] - pca.mean[band]) * pca.components[first + band];
    basis.push_back(static_cast<float>(offset));
  }
  return {device, basis};
}

Pca fit_pca(const Device& device, const DeviceCube& cube, std::size_t components) {
  check_components(components, spectra_of(device, cube).bands);
  Covariance covariance(cube.shape.bands);
  covariance.add(device, cube);
  return with_valid_pixels(pca_of(covariance.sums(), components));
}

Pca fit_pca(const Device& device, const Cube& cube, std::size_t components, const Progress& progress) {
  check_shape(cube.shape);
  check_components(components, cube.shape.bands);
  return with_valid_pixels(pca_of(scatter_of(device, cube, progress), components));
}

DeviceCube project(const Device& device, const DeviceCube& cube, const Pca& pca) {
  const passes::Spectra spectra = spectra_of(device, cube);
  const std::size_t components = pca.components.size() / spectra.bands;
  DeviceCube projected{{cube.shape.lines, cube.shape.samples, components},
                       {device, spectra.pixels * components}};
  passes::project(device, spectra, basis_of(device, pca, spectra.bands), components, projected.values, 0);
  return projected;
}

Cube project(const Device& device, const Cube& cube, const Pca& pca) {
  check_shape(cube.shape);
  return through_stage(
      device, cube, pca.components.size() / cube.shape.bands, {}, [pca](const Device& member) -> Stage {
        return [member, pca](const DeviceCube& strip, std::size_t) { return project(member, strip, pca); };
      });
}

}  // namespace sclpp::cube
