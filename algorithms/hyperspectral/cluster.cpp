#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>

#include "hyperspectral/strips.hpp"
#include "sclpp/cube_stages.hpp"

namespace sclpp::cube {
namespace {

constexpr int most_iterations = 30;

struct Cluster {
  double count = 0;
  std::vector<double> mean;
  /// About the mean, by band.
  std::vector<double> squares;

  [[nodiscard]] double scatter() const { return std::accumulate(squares.begin(), squares.end(), 0.0); }
};

/// As math::follow_splits() takes them.
Array<std::uint8_t> links_of(const Device& device, std::span<const std::uint8_t> parents) {
  const auto next_split = [&](std::size_t cluster, std::size_t from) -> std::uint8_t {
    const auto found = std::ranges::find(parents.subspan(from), cluster);
    return found == parents.end() ? std::ptrdiff_t{math::NO_SPLIT} : found - parents.begin();
  };
  std::vector<std::uint8_t> links{next_split(0, 0)};
  for (std::size_t split = 0; split < parents.size(); ++split)
    links.insert(links.end(), {next_split(parents[split], split + 1), next_split(split + 1, split + 1)});
  return {device, links};
}

/// Tries splits on the device.
class Splitter {
 public:
  Splitter(const Device& device, const passes::Spectra& spectra)
      : device_(device), spectra_(spectra), labels_(device, spectra.pixels), members_(device, spectra) {
    passes::assign_clusters(device, spectra, links_of(device, {}), {}, labels_);
    choose(0);
  }

  /// Names the cluster to divide. At first it is 0, which has every valid pixel.
  void choose(std::uint8_t parent) { passes::list_members(device_, spectra_, labels_, parent, members_); }

  /// Makes the second side of the last division a cluster.
  void split_off(std::size_t child) { passes::move_members(device_, members_, labels_, child); }

  /// Returns the two sides of a division between two centres.
  std::array<Cluster, 2> divide(std::span<const float> centres) {
    const std::size_t bands = spectra_.bands;
    const std::vector<double> totals = passes::sum_sides(device_, spectra_, members_, centres);
    const std::size_t per_side = math::cluster_sums_per_side(bands);
    std::array<Cluster, 2> sides;
    for (std::size_t side = 0; side < 2; ++side) {
      const double* own = &totals[side * per_side];
      sides[side].count = own[2 * bands];
      for (std::size_t band = 0; band < bands; ++band) {
        const double shift = own[band] / std::max(1.0, sides[side].count);
        sides[side].mean.push_back(centres[side * bands + band] + shift);
        sides[side].squares.push_back(std::max(0.0, own[bands + band] - shift * own[band]));
      }
    }
    return sides;
  }

 private:
  const Device& device_;
  passes::Spectra spectra_;
  Array<std::uint8_t> labels_;
  passes::ClusterMembers members_;
};

std::vector<float> centres_at(const Cluster& first, const Cluster& second) {
  std::vector<float> centres(first.mean.begin(), first.mean.end());
  centres.insert(centres.end(), second.mean.begin(), second.mean.end());
  return centres;
}

/// Either side of the mean, along the band that varies most.
std::vector<float> starting_centres(const Cluster& cluster) {
  const std::size_t band = std::ranges::max_element(cluster.squares) - cluster.squares.begin();
  const auto deviation = static_cast<float>(std::sqrt(cluster.squares[band] / cluster.count));
  std::vector<float> centres = centres_at(cluster, cluster);
  centres[band] -= deviation;
  centres[cluster.mean.size() + band] += deviation;
  return centres;
}

void check_count(std::size_t clusters) {
  if (clusters < 1 || clusters > most_classes)
    fail("there can be 1 to {} clusters, not {}", most_classes, clusters);
}

}  // namespace

ClusterTree fit_clusters(const Device& device, const DeviceCube& cube, std::size_t clusters,
                         const Progress& progress) {
  check_count(clusters);
  Splitter splitter(device, spectra_of(device, cube));
  // Equal centres leave every valid pixel on the first side. The second pass sums about the mean that the
  // first finds.
  std::vector<Cluster> found{splitter.divide(std::vector<float>(2 * cube.shape.bands))[0]};
  found[0] = splitter.divide(centres_at(found[0], found[0]))[0];

  ClusterTree tree;
  while (found.size() < clusters) {
    const auto parent =
        static_cast<std::uint8_t>(std::ranges::max_element(found, {}, &Cluster::scatter) - found.begin());
    if (!(found[parent].scatter() > 0)) break;
    if (found.size() > 1) splitter.choose(parent);
    std::vector<float> centres = starting_centres(found[parent]);
    std::array<Cluster, 2> sides = splitter.divide(centres);
    const auto divides = [&] { return sides[0].count > 0 && sides[1].count > 0; };
    for (int iteration = 1; iteration < most_iterations && divides(); ++iteration) {
      const double before = sides[0].scatter() + sides[1].scatter();
      centres = centres_at(sides[0], sides[1]);
      sides = splitter.divide(centres);
      if (sides[0].scatter() + sides[1].scatter() >= before * (1 - 1e-4)) break;
    }
    if (!divides()) {
      // Its spectra differ by rounding at most.
      std::ranges::fill(found[parent].squares, 0);
      continue;
    }
    splitter.split_off(found.size());
    tree.parents.push_back(parent);
    tree.centres.insert(tree.centres.end(), centres.begin(), centres.end());
    found[parent] = sides[0];
    found.push_back(sides[1]);
    report(progress, static_cast<double>(found.size()) / static_cast<double>(clusters));
  }
  return tree;
}

Array<std::uint8_t> assign_clusters(const Device& device, const DeviceCube& cube, const ClusterTree& tree) {
  const passes::Spectra spectra = spectra_of(device, cube);
  check_count(tree.parents.size() + 1);
  if (tree.centres.size() != 2 * tree.parents.size() * spectra.bands)
    fail("the clusters are not of spectra with {} bands", spectra.bands);
  Array<std::uint8_t> clusters(device, spectra.pixels);
  passes::assign_clusters(device, spectra, links_of(device, tree.parents), {device, tree.centres}, clusters);
  return clusters;
}

std::vector<std::uint8_t> cluster(const Device& device, const Cube& cube, std::size_t clusters,
                                  const Progress& progress) {
  const CubeShape& shape = cube.shape;
  const std::size_t lines = strip_lines(device, shape);
  if (lines == shape.lines) {
    const DeviceCube whole = upload(device, cube);
    return assign_clusters(device, whole, fit_clusters(device, whole, clusters, progress)).read();
  }

  const ClusterTree tree = [&] {
    const std::size_t length = shape.samples * shape.bands;
    const DeviceCube sample{{lines, shape.samples, shape.bands}, {device, lines * length}};
    for (std::size_t line = 0; line < lines; ++line) {
      sample.values.write({cube.read((2 * line + 1) * shape.lines / (2 * lines), 1).get(), length},
                          line * length);
    }
    return fit_clusters(device, sample, clusters, part_of(progress, 0, 2));
  }();
  std::vector<std::uint8_t> labels(shape.pixels());
  for_each_strip(device, cube, stage_cost(shape, Work::angles), part_of(progress, 1, 2),
                 [&](const Piece& piece, const DeviceCube& strip, std::size_t first_line) {
                   assign_clusters(piece.device, strip, tree)
                       .read({&labels[first_line * shape.samples], strip.shape.pixels()});
                 });
  return labels;
}

void vote_in_clusters(std::span<std::uint8_t> classes, std::span<const std::uint8_t> clusters) {
  if (classes.size() != clusters.size())
    fail("there are {} classes for {} pixels", classes.size(), clusters.size());
  std::vector<std::array<std::size_t, 256>> counts(256);
  for (std::size_t pixel = 0; pixel < classes.size(); ++pixel) ++counts[clusters[pixel]][classes[pixel]];
  std::array<std::uint8_t, 256> commonest{};
  std::ranges::transform(counts, commonest.begin(), [](const auto& own) {
    return std::max_element(own.begin(), own.begin() + no_class) - own.begin();
  });
  for (std::size_t pixel = 0; pixel < classes.size(); ++pixel) {
    if (classes[pixel] != no_class && clusters[pixel] != no_class)
      classes[pixel] = commonest[clusters[pixel]];
  }
}

}  // namespace sclpp::cube
