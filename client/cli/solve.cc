#include "client/cli/solve.h"

#include <algorithm>
#include <cmath>
#include <iostream>
#include <map>
#include <tuple>
#include <utility>
#include <vector>

#include <absl/functional/function_ref.h>
#include <absl/strings/str_cat.h>
#include <absl/strings/str_format.h>
#include <absl/strings/str_join.h>

#include "client/cli/files/elements.h"
#include "client/cli/job.h"

namespace solvent::cli {
namespace {

// One column or one row is a vector, except that for systems of one equation a
// row is several right-hand sides. A .npy file's column stays one, as in NumPy.
Shape RightHandShape(const Shape& a, const ArrayFile& file) {
  const Shape& b = file.array.shape();
  if (b.size() != 2) return b;
  if (b[1] == 1) return IsTable(file.format) ? Shape{b[0]} : b;
  if (b[0] == 1 && a.size() >= 2 && a[a.size() - 2] != 1) return {b[1]};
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
    case SystemStatus::kNotPositiveDefinite:
      return "leave out --assume-a pos to solve it by LU";
    case SystemStatus::kRankDeficient:
      return "A lacks full rank";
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

// Prints a line for each system that was diagnosed.
void ReportFigures(const SolveResult& result) {
  std::string lines;
  for (size_t i = 0; i < result.rcond.size(); ++i) {
    if (!result.batch_shape.empty()) {
      absl::StrAppend(&lines, "system ", FormatIndex(i, result.batch_shape),
                      ": ");
    }
    // Without abs, a NaN would print its sign.
    absl::StrAppendFormat(&lines, "backward_error %.3g, rcond %.3g\n",
                          std::abs(result.backward_error[i]),
                          std::abs(result.rcond[i]));
  }
  std::cerr << lines;
}

using StartSolve = absl::FunctionRef<Future<SolveResult>(
    const Client&, const Operand& a, const Operand& b, const CallOptions&)>;

ExitStatus SolveFiles(const ServerFlags& server, const SystemFiles& files,
                      StartSolve start) {
  if (absl::Status output = CheckOutput(files.output_path); !output.ok()) {
    return Fail(output);
  }
  absl::StatusOr<ArrayFile> a_file = ReadInput(files.a_path);
  if (!a_file.ok()) return Fail(a_file.status());
  absl::StatusOr<ArrayFile> b_file = ReadInput(files.b_path);
  if (!b_file.ok()) return Fail(b_file.status());
  Array& a = a_file->array;
  Array& b = b_file->array;
  const Dtype dtype = SolveDtype(a.dtype(), b.dtype());
  for (const auto& [array, path] :
       {std::tie(a, files.a_path), std::tie(b, files.b_path)}) {
    absl::StatusOr<Array> widened = Widen(array, dtype);
    if (!widened.ok()) return Fail(widened.status(), path);
    array = *std::move(widened);
  }
  const ArrayView right(b.dtype(), b.bytes(),
                        RightHandShape(a.shape(), *b_file));

  absl::StatusOr<Client> client = Connect(server);
  if (!client.ok()) return Fail(client.status());
  const absl::StatusOr<SolveResult> result = RunJob(
      *std::move(client), [&](const Client& on, const CallOptions& call) {
        return start(on, a, right, call);
      });
  if (!result.ok()) {
    return Fail(
        result.status(),
        absl::StrCat("cannot solve ", DescribeInput(files.a_path, a.shape()),
                     " with ", DescribeInput(files.b_path, b.shape())));
  }

  ReportFigures(*result);
  ReportSystems(*result, files.a_path);
  if (std::ranges::all_of(result->status, IsSolved)) {
    return WriteResult(result->x, files.output_path);
  }
  // A bad system does not cost its neighbours their solutions.
  if (std::ranges::any_of(result->status, IsSolved)) {
    WriteResult(result->x, files.output_path);
  }
  return ExitStatus::kJobFailed;
}

}  // namespace

ExitStatus RunSolve(const ServerFlags& server, const SystemFiles& files,
                    const SolveOptions& options) {
  return SolveFiles(server, files,
                    [&](const Client& on, const Operand& a, const Operand& b,
                        const CallOptions& call) {
                      return on.SolveAsync(a, b, options, call);
                    });
}

ExitStatus RunLstsq(const ServerFlags& server, const SystemFiles& files,
                    const LstsqOptions& options) {
  return SolveFiles(server, files,
                    [&](const Client& on, const Operand& a, const Operand& b,
                        const CallOptions& call) {
                      return on.LstsqAsync(a, b, options, call);
                    });
}

}  // namespace solvent::cli
