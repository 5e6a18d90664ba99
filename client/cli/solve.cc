#include "client/cli/solve.h"

#include <algorithm>
#include <map>
#include <utility>
#include <vector>

#include <absl/strings/str_cat.h>
#include <absl/strings/str_join.h>

#include "client/cli/job.h"

namespace solvent::cli {
namespace {

Array ToFloat64(const Array& array) {
  if (array.dtype() == Dtype::kFloat64) return array;
  const std::span<const float> values = array.values<float>();
  return Array(std::vector<double>(values.begin(), values.end()),
               array.shape());
}

// One column or one row is a vector, except that for systems of one equation a
// row is several right-hand sides. A .npy file's column stays one, as in NumPy.
Shape RightHandShape(const Shape& a, const ArrayFile& file) {
  const Shape& b = file.array.shape();
  if (b.size() != 2) return b;
  if (b[1] == 1) return IsTable(file.format) ? Shape{b[0]} : b;
  if (b[0] == 1 && !a.empty() && a.back() != 1) return {b[1]};
  return b;
}

// Such as "7", or "[1, 2]" in a batch of two axes.
std::string FormatIndex(int64_t flat, const Shape& batch_shape) {
  if (batch_shape.size() == 1) return absl::StrCat(flat);
  Shape index(batch_shape.size());
  for (size_t axis = index.size(); axis-- > 0;) {
    index[axis] = flat % batch_shape[axis];
    flat /= batch_shape[axis];
  }
  return absl::StrCat("[", absl::StrJoin(index, ", "), "]");
}

std::string NameSystems(const std::vector<int64_t>& systems,
                        const Shape& batch_shape) {
  if (batch_shape.empty()) return "the system is";
  constexpr size_t kMostNamed = 10;
  std::vector<std::string> names;
  for (size_t i = 0; i < std::min(systems.size(), kMostNamed); ++i) {
    names.push_back(FormatIndex(systems[i], batch_shape));
  }
  if (systems.size() == 1) return absl::StrCat("system ", names[0], " is");
  const std::string rest =
      systems.size() > kMostNamed
          ? absl::StrCat(" and ", systems.size() - kMostNamed, " more")
          : "";
  return absl::StrCat("systems ", absl::StrJoin(names, ", "), rest, " are");
}

const char* Explain(SystemStatus status) {
  switch (status) {
    case SystemStatus::kNearSingular:
      return "x may be inaccurate";
    case SystemStatus::kNonFinite:
      return "A, b or x holds a NaN or an infinity";
    default:
      return "there is no unique solution";
  }
}

// Prints a line for each status other than OK, naming its systems.
void ReportSystems(const SolveResult& result, const std::string& a_path) {
  std::map<SystemStatus, std::vector<int64_t>> flagged;
  for (int64_t i = 0; i < std::ssize(result.status); ++i) {
    if (result.status[i] != SystemStatus::kOk) {
      flagged[result.status[i]].push_back(i);
    }
  }
  for (const auto& [status, systems] : flagged) {
    const auto print = IsSolved(status) ? PrintWarning : PrintError;
    print(absl::StrCat(a_path, ": ", NameSystems(systems, result.batch_shape),
                       " ", std::string(SystemStatusName(status)), ": ",
                       Explain(status)));
  }
}

}  // namespace

ExitStatus RunSolve(const ServerFlags& server, const SolveFlags& flags) {
  if (absl::Status output = CheckOutput(flags.output_path); !output.ok()) {
    return Fail(output);
  }
  absl::StatusOr<ArrayFile> a_file = ReadInput(flags.a_path);
  if (!a_file.ok()) return Fail(a_file.status());
  absl::StatusOr<ArrayFile> b_file = ReadInput(flags.b_path);
  if (!b_file.ok()) return Fail(b_file.status());
  Array& a = a_file->array;
  Array& b = b_file->array;
  if (a.dtype() != b.dtype()) {
    a = ToFloat64(a);
    b = ToFloat64(b);
  }

  const ArrayView right(b.dtype(), b.bytes(),
                        RightHandShape(a.shape(), *b_file));

  absl::StatusOr<Client> client = Connect(server);
  if (!client.ok()) return Fail(client.status());
  const absl::StatusOr<SolveResult> result = RunJob(
      *std::move(client), [&](const Client& on, const CallOptions& call) {
        return on.SolveAsync(a, right, {}, call);
      });
  if (!result.ok()) {
    return Fail(
        result.status(),
        absl::StrCat("cannot solve ", DescribeInput(flags.a_path, a.shape()),
                     " with ", DescribeInput(flags.b_path, b.shape())));
  }

  ReportSystems(*result, flags.a_path);
  if (std::ranges::all_of(result->status, IsSolved)) {
    return WriteResult(result->x, flags.output_path);
  }
  // A bad system does not cost its neighbours their solutions.
  if (std::ranges::any_of(result->status, IsSolved)) {
    WriteResult(result->x, flags.output_path);
  }
  return ExitStatus::kJobFailed;
}

}  // namespace solvent::cli
