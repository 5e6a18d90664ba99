#ifndef SOLVENT_SERVER_ARRAYS_REAPER_H_
#define SOLVENT_SERVER_ARRAYS_REAPER_H_

#include <stop_token>
#include <thread>

#include "server/arrays/array_table.h"

namespace solvent::server {

// The thread that frees a table's arrays as their leases end, and logs it.
class Reaper {
 public:
  explicit Reaper(ArrayTable& table) : thread_(Run, std::ref(table)) {}

 private:
  static void Run(const std::stop_token& stop, ArrayTable& table);

  std::jthread thread_;
};

}  // namespace solvent::server

#endif  // SOLVENT_SERVER_ARRAYS_REAPER_H_
