#include "svm/newton_system.hpp"

#include <algorithm>
#include <iterator>

namespace sclpp::svm {
namespace {

/// The bias is free. This much curvature keeps the system regular, and hardly shortens a step.
double bias_curvature(double penalty) {
  return 1e-3 * std::min(penalty, 1.0);
}

}  // namespace

void NewtonSystem::solve(std::span<const std::uint32_t> margin, double penalty, std::span<double> vector) {
  if (margin.size() <= features_) {
    solve_among_rows(margin, penalty, vector);
  } else {
    solve_among_features(margin, penalty, vector);
  }
}

std::vector<const float*> NewtonSystem::rows_at(std::span<const std::uint32_t> indices) const {
  std::vector<const float*> rows(indices.size());
  std::ranges::transform(indices, rows.begin(), [&](std::uint32_t row) { return rows_[row]; });
  return rows;
}

// By the Woodbury identity.
void NewtonSystem::solve_among_rows(std::span<const std::uint32_t> margin, double penalty,
                                    std::span<double> vector) {
  const std::vector<const float*> rows = rows_at(margin);
  update_gram(margin, rows);
  const std::size_t size = margin.size();
  const double bias_scale = 1 / bias_curvature(penalty);
  spare_.reset(size);
  for (std::size_t line = 0; line < size; ++line) {
    std::transform(gram_.line(line) + line, gram_.line(line) + size, spare_.line(line) + line,
                   [&](double product) { return product + bias_scale; });
    spare_.line(line)[line] += 1 / penalty;
  }

  const double bias = vector[features_];
  vector[features_] *= bias_scale;
  std::vector<double> factors(margin.size());
  multiply_rows(rows, vector, factors.data());
  spare_.solve(factors);
  for (double& factor : factors) factor = -factor;
  vector[features_] = bias;
  add_rows(rows, factors.data(), vector);
  vector[features_] *= bias_scale;
}

void NewtonSystem::solve_among_features(std::span<const std::uint32_t> margin, double penalty,
                                        std::span<double> vector) {
  update_scatter(margin);
  const std::size_t size = features_ + 1;
  spare_.reset(size);
  for (std::size_t line = 0; line < size; ++line) {
    std::transform(scatter_.line(line) + line, scatter_.line(line) + size, spare_.line(line) + line,
                   [&](double product) { return penalty * product; });
    spare_.line(line)[line] += line < features_ ? 1 : bias_curvature(penalty);
  }
  spare_.solve(vector);
}

void NewtonSystem::update_gram(std::span<const std::uint32_t> margin, RowList rows) {
  const std::size_t size = margin.size();
  // The places of the rows that stayed, and then of those that came.
  std::vector<std::uint32_t> places;
  std::vector<std::uint32_t> old_places;
  std::vector<std::uint32_t> came;
  for (std::size_t place = 0, old = 0; place < size; ++place) {
    while (old < in_gram_.size() && in_gram_[old] < margin[place]) ++old;
    const bool stayed = old < in_gram_.size() && in_gram_[old] == margin[place];
    (stayed ? places : came).push_back(place);
    if (stayed) old_places.push_back(old);
  }
  const std::size_t stayers = places.size();
  if (stayers == size && size == in_gram_.size()) return;
  places.insert(places.end(), came.begin(), came.end());

  spare_.reset(size);
  for (std::size_t own = 0; own < stayers; ++own) {
    const double* old_line = gram_.line(old_places[own]);
    double* line = spare_.line(places[own]);
    for (std::size_t other = own; other < stayers; ++other) line[places[other]] = old_line[old_places[other]];
  }
  std::vector<const float*> listed(size);
  std::ranges::transform(places, listed.begin(), [&](std::uint32_t place) { return rows[place]; });
  std::vector<double> widened(vectors_at_once * length_);
  std::vector<double> products(vectors_at_once * size);
  for (std::size_t first = stayers; first < size; first += vectors_at_once) {
    const std::size_t end = std::min(first + vectors_at_once, size);
    for (std::size_t own = first; own < end; ++own)
      std::copy_n(listed[own], features_, &widened[(own - first) * length_]);
    multiply_rows_by_several(RowList(listed).first(end), widened, products.data());
    for (std::size_t own = first; own < end; ++own) {
      for (std::size_t other = 0; other <= own; ++other) {
        const auto [line, column] = std::minmax(places[own], places[other]);
        spare_.line(line)[column] = products[(own - first) * end + other];
      }
    }
  }
  std::swap(gram_, spare_);
  in_gram_.assign(margin.begin(), margin.end());
}

void NewtonSystem::update_scatter(std::span<const std::uint32_t> margin) {
  std::vector<std::uint32_t> changed;
  std::ranges::set_difference(margin, in_scatter_, std::back_inserter(changed));
  std::size_t added = changed.size();
  std::ranges::set_difference(in_scatter_, margin, std::back_inserter(changed));
  if (changed.size() >= margin.size()) {
    changed.assign(margin.begin(), margin.end());
    added = margin.size();
    scatter_.reset(features_ + 1);
  }
  const std::vector<const float*> rows = rows_at(changed);
  scatter_.add_products(RowList(rows).first(added), 1);
  scatter_.add_products(RowList(rows).subspan(added), -1);
  in_scatter_.assign(margin.begin(), margin.end());
}

}  // namespace sclpp::svm
