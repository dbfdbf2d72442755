#include "volume/camera.hpp"

#include <Eigen/Geometry>
#include <numbers>

namespace sclpp {
namespace {

/// Of the box, which may be sheared, whose edges are these columns.
double longest_diagonal(const Eigen::Matrix3d& edges) {
  double longest = 0;
  for (const double second : {-1, 1}) {
    for (const double third : {-1, 1})
      longest = std::max(longest, (edges * Eigen::Vector3d(1, second, third)).norm());
  }
  return longest;
}

}  // namespace

math::RayCamera aim_camera(const passes::LabelGrid& grid, const Geometry& geometry, const View& view) {
  constexpr double voxels_per_sample = 0.7;
  if (std::min(view.width, view.height) < 1 || std::max(view.width, view.height) > View::longest_side) {
    fail("a picture's sides must be 1 to {} pixels, not {}x{}", View::longest_side, view.width, view.height);
  }
  if (!std::isfinite(view.azimuth + view.elevation) || !(view.zoom >= 1e-3 && view.zoom <= 1e3)) {
    fail("a view needs finite angles and a zoom from 0.001 to 1000");
  }
  if (!(std::hypot(view.shift[0], view.shift[1]) <= 1e3 * view.zoom))
    fail("a view's shift is at most 1000 times its zoom");
  // Sample numbers along a ray are counted in floats.
  if (std::ranges::max(grid.shape) > std::size_t{1} << 20) fail("a side of over 2^20 voxels cannot be drawn");

  Eigen::Matrix3d to_patient;
  Eigen::Vector3d size;
  for (int axis = 0; axis < 3; ++axis) {
    size[axis] = static_cast<double>(grid.shape[axis]);
    for (int row = 0; row < 3; ++row)
      to_patient(row, axis) = geometry.affine[row][axis] * static_cast<double>(grid.stride);
  }
  if (!(geometry.voxel_millilitres() > 0))
    fail("the scan's axes do not span a volume, so it cannot be drawn");

  // The columns are the picture's right, down and depth.
  const double degree = std::numbers::pi / 180;
  Eigen::Matrix3d facing;
  facing << -1, 0, 0, 0, 0, -1, 0, -1, 0;
  const Eigen::Matrix3d axes = Eigen::AngleAxisd(view.azimuth * degree, Eigen::Vector3d::UnitZ()) *
                               Eigen::AngleAxisd(view.elevation * degree, Eigen::Vector3d::UnitX()) * facing;
  Eigen::Vector3d extent = (axes.transpose() * to_patient).cwiseAbs() * size;
  if (view.steady) extent.fill(longest_diagonal(to_patient * size.asDiagonal()));
  const Eigen::Vector2d pixels(view.width, view.height);
  const double pixel_mm = extent.head<2>().cwiseQuotient(pixels).maxCoeff() / view.zoom;

  const Eigen::Matrix3d in_voxels = to_patient.inverse() * axes;
  const Eigen::Vector2d twice_centre =
      (pixels.array() - 1).matrix() + 2 * pixels.y() * Eigen::Vector2d(view.shift.data());
  const Eigen::Vector3d corner =
      (size.array() - 1).matrix() / 2 - in_voxels.leftCols<2>() * twice_centre * pixel_mm / 2;
  const Eigen::Vector3d step = in_voxels.col(2).normalized() * voxels_per_sample;
  const double samples = in_voxels.col(2).norm() * extent.z() / voxels_per_sample;
  if (!(samples < 2 * double{math::MOST_RAY_SAMPLES} && corner.norm() < 1e30))
    fail("the scan's voxels are too far from cubes to be drawn");
  const Eigen::Matrix3d to_view = in_voxels.transpose() / in_voxels.norm();

  math::RayCamera camera{};
  camera.width = view.width;
  camera.height = view.height;
  for (int axis = 0; axis < 3; ++axis) {
    camera.size[axis] = static_cast<std::int32_t>(grid.shape[axis]);
    camera.corner[axis] = static_cast<float>(corner[axis]);
    camera.across[axis] = static_cast<float>(in_voxels(axis, 0) * pixel_mm);
    camera.down[axis] = static_cast<float>(in_voxels(axis, 1) * pixel_mm);
    camera.step[axis] = static_cast<float>(step[axis]);
    for (int other = 0; other < 3; ++other)
      camera.to_view[axis][other] = static_cast<float>(to_view(axis, other));
  }
  return camera;
}

}  // namespace sclpp
