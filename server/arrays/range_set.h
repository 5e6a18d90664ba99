#ifndef SOLVENT_SERVER_ARRAYS_RANGE_SET_H_
#define SOLVENT_SERVER_ARRAYS_RANGE_SET_H_

#include <algorithm>
#include <cstdint>
#include <iterator>
#include <map>

namespace solvent::server {

// The union of half-open ranges.
class RangeSet {
 public:
  void Add(int64_t begin, int64_t end) {
    if (begin == end) return;
    auto next = ends_.upper_bound(begin);
    if (next != ends_.begin() && std::prev(next)->second >= begin) --next;
    while (next != ends_.end() && next->first <= end) {
      begin = std::min(begin, next->first);
      end = std::max(end, next->second);
      covered_ -= next->second - next->first;
      next = ends_.erase(next);
    }
    ends_.emplace_hint(next, begin, end);
    covered_ += end - begin;
  }

  // The least number, from zero up, that is in no range.
  int64_t FirstGap() const {
    return ends_.empty() || ends_.begin()->first > 0 ? 0
                                                     : ends_.begin()->second;
  }

  int64_t covered() const { return covered_; }
  // How many separate ranges it takes.
  int64_t pieces() const { return std::ssize(ends_); }

 private:
  std::map<int64_t, int64_t> ends_;  // By beginning. No two touch.
  int64_t covered_ = 0;
};

}  // namespace solvent::server

#endif  // SOLVENT_SERVER_ARRAYS_RANGE_SET_H_
