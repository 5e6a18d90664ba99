// Random numbers for seeded tests.

#ifndef SOLVENT_TESTS_SIMULATION_DICE_H_
#define SOLVENT_TESTS_SIMULATION_DICE_H_

#include <chrono>
#include <cstdint>
#include <random>

namespace solvent::server {

// The standard distributions differ between libraries; a seed here does not.
class Dice {
 public:
  explicit Dice(uint64_t seed) : engine_(seed) {}

  int64_t Between(int64_t low, int64_t high) {
    return low + static_cast<int64_t>(engine_() % (high - low + 1));
  }
  bool OneIn(int64_t count) { return Between(1, count) == 1; }
  std::chrono::milliseconds UpTo(std::chrono::milliseconds most) {
    return std::chrono::milliseconds(Between(0, most.count()));
  }

 private:
  std::mt19937_64 engine_;
};

}  // namespace solvent::server

#endif  // SOLVENT_TESTS_SIMULATION_DICE_H_
