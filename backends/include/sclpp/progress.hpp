#pragma once

#include <functional>

#include "sclpp/error.hpp"

namespace sclpp {

/// Told the share of a job that is done, from 0 to 1, on the thread that started the job. Returning false
/// stops the job, which then throws Cancelled.
using Progress = std::function<bool(double done)>;

class Cancelled : public Error {
 public:
  Cancelled() : Error("cancelled") {}
};

inline void report(const Progress& progress, double done) {
  if (progress && !progress(done)) throw Cancelled();
}

/// The progress of part `part` among `parts` equal ones. `whole` must outlive it.
inline Progress part_of(const Progress& whole, double part, double parts) {
  if (!whole) return {};
  return [&whole, part, parts](double done) { return whole((part + done) / parts); };
}

}  // namespace sclpp
