// What every benchmark case produces.

#ifndef SOLVENT_BENCH_CASE_H_
#define SOLVENT_BENCH_CASE_H_

#include <algorithm>
#include <string>
#include <vector>

namespace solvent::bench {

// Medians of one run on one machine, of results that were checked.
struct Measurement {
  double ours_seconds = 0;
  double peer_seconds = 0;
  std::string device;
  // What a Trial changed, if anything. It is reported as part of the case's
  // name.
  std::string trial;
};

// Departures from the stated cases, to try their code on a modest machine.
struct Trial {
  bool small = false;
  bool numpy_peer = false;  // In place of CuPy.
};

inline double Median(std::vector<double> samples) {
  const auto middle = samples.begin() + std::ssize(samples) / 2;
  std::ranges::nth_element(samples, middle);
  return *middle;
}

}  // namespace solvent::bench

#endif  // SOLVENT_BENCH_CASE_H_
