#include "client/cli/reduce.h"

#include <utility>
#include <vector>

#include "client/cli/job.h"

namespace solvent::cli {
namespace {

// A table cannot say that it is a vector, so one column is taken for one,
// unless only a matrix has these `axes`.
Shape InputShape(const ArrayFile& file, const std::vector<int64_t>& axes) {
  const Shape& shape = file.array.shape();
  const bool is_vector = IsTable(file.format) && shape[1] == 1 &&
                         (axes.empty() || axes == std::vector<int64_t>{0} ||
                          axes == std::vector<int64_t>{-1});
  return is_vector ? Shape{shape[0]} : shape;
}

}  // namespace

ExitStatus RunReduce(const ServerFlags& server, const ReduceFlags& flags) {
  if (absl::Status output = CheckOutput(flags.output_path); !output.ok()) {
    return Fail(output);
  }
  const absl::StatusOr<ArrayFile> file = ReadInput(flags.input_path);
  if (!file.ok()) return Fail(file.status());
  const ArrayView x(file->array.dtype(), file->array.bytes(),
                    InputShape(*file, flags.axes));
  const ReduceOptions options = {
      .axes = flags.axes, .ddof = flags.ddof, .ord = flags.ord};

  absl::StatusOr<Client> client = Connect(server);
  if (!client.ok()) return Fail(client.status());
  const absl::StatusOr<ReduceResult> result = RunJob(
      *std::move(client), [&](const Client& on, const CallOptions& call) {
        return on.ReduceAsync(flags.op, x, options, call);
      });
  if (!result.ok()) {
    return Fail(result.status(),
                "cannot reduce " + DescribeInput(flags.input_path, x.shape()));
  }
  return WriteResult(result->value, flags.output_path);
}

}  // namespace solvent::cli
