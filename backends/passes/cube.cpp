#include "sclpp/passes/cube.hpp"

#include "backend.hpp"
#include "gpu/cube.hpp"
#include "gpu/launcher.hpp"
#include "openmp/cube.hpp"

namespace sclpp::passes {
namespace {

bool on_gpu(const Device& device) {
  return device.backend().launcher() != nullptr;
}

Array<float> room_for_packing(const Device& device, const Spectra& spectra) {
  const std::size_t values =
      gpu::divide_up(spectra.pixels, math::PACKED_LANES) * math::PACKED_LANES * spectra.bands;
  if (spectra.bands > math::MOST_PACKED_BANDS) return {};
  const MemoryLimits limits = device.memory();
  if (values * sizeof(float) > std::min(limits.largest_array, limits.total / 2)) return {};
  return {device, values};
}

}  // namespace

void prepare_spectra(const Device& device, const Array<float>& raw, const PreparePlan& plan,
                     const Array<float>& prepared) {
  (on_gpu(device) ? gpu::prepare_spectra : openmp::prepare_spectra)(device, raw, plan, prepared);
}

Moments sum_moments(const Device& device, const Spectra& spectra, std::uint32_t first_pixel,
                    std::uint32_t step, std::span<const float> shifts) {
  return (on_gpu(device) ? gpu::sum_moments : openmp::sum_moments)(device, spectra, first_pixel, step,
                                                                   shifts);
}

void project(const Device& device, const Spectra& spectra, const Array<float>& basis,
             std::uint32_t components, const Array<float>& projected, std::uint32_t first_pixel) {
  (on_gpu(device) ? gpu::project : openmp::project)(device, spectra, basis, components, projected,
                                                    first_pixel);
}

bool can_project_and_sum(const Device& device, std::uint32_t bands) {
  return (on_gpu(device) ? gpu::can_project_and_sum : openmp::can_project_and_sum)(device, bands);
}

void visit_in_blocks(const Device& device, const Spectra& spectra, const SpectraVisitor& visit) {
  on_gpu(device) ? visit(spectra, 0) : openmp::visit_in_blocks(device, spectra, visit);
}

bool can_visit_blocks(const Device& device) {
  return !on_gpu(device);
}

std::vector<double> project_and_sum(const Device& device, const Spectra& spectra, std::uint32_t step,
                                    const Array<float>& basis, const Array<float>& projected,
                                    const SpectraVisitor& visit) {
  return (on_gpu(device) ? gpu::project_and_sum : openmp::project_and_sum)(device, spectra, step, basis,
                                                                           projected, visit);
}

void knn_filter(const Device& device, const Array<float>& probabilities, const Array<float>& guide,
                const Array<math::KnnOffset>& offsets, const math::KnnPlan& plan,
                const Array<float>& filtered, const Array<std::uint8_t>& classes, const Progress& progress) {
  (on_gpu(device) ? gpu::knn_filter : openmp::knn_filter)(device, probabilities, guide, offsets, plan,
                                                          filtered, classes, progress);
}

void spectral_angles(const Device& device, const Spectra& spectra, const Array<float>& references,
                     const Array<std::uint8_t>& nearest, const Array<float>& chords) {
  (on_gpu(device) ? gpu::spectral_angles : openmp::spectral_angles)(device, spectra, references, nearest,
                                                                    chords);
}

void assign_clusters(const Device& device, const Spectra& spectra, const Array<std::uint8_t>& links,
                     const Array<float>& centres, const Array<std::uint8_t>& clusters) {
  (on_gpu(device) ? gpu::assign_clusters : openmp::assign_clusters)(device, spectra, links, centres,
                                                                    clusters);
}

ClusterMembers::ClusterMembers(const Device& device, const Spectra& spectra)
    : packed(room_for_packing(device, spectra)),
      part(are_packed() ? std::uint32_t{math::PACKED_PART} : std::uint32_t{math::CLUSTER_PART}),
      counts(device, gpu::divide_up(spectra.pixels, part)),
      places(device, spectra.pixels),
      sides(device, spectra.pixels) {}

void list_members(const Device& device, const Spectra& spectra, const Array<std::uint8_t>& clusters,
                  std::uint32_t cluster, const ClusterMembers& members) {
  (on_gpu(device) ? gpu::list_members : openmp::list_members)(device, spectra, clusters, cluster, members);
}

std::vector<double> sum_sides(const Device& device, const Spectra& spectra, const ClusterMembers& members,
                              std::span<const float> centres) {
  return (on_gpu(device) ? gpu::sum_sides : openmp::sum_sides)(device, spectra, members, centres);
}

void move_members(const Device& device, const ClusterMembers& members, const Array<std::uint8_t>& clusters,
                  std::uint32_t cluster) {
  (on_gpu(device) ? gpu::move_members : openmp::move_members)(device, members, clusters, cluster);
}

}  // namespace sclpp::passes
