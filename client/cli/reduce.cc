#include "client/cli/reduce.h"

#include <utility>

#include "client/cli/job.h"

namespace solvent::cli {
namespace {

// A table cannot say that it is a vector, so one column is taken for one,
// unless `axis` is one that only a matrix has.
Shape InputShape(const ArrayFile& file, int64_t axis) {
  const Shape& shape = file.array.shape();
  const bool is_vector =
      IsTable(file.format) && shape[1] == 1 && (axis == 0 || axis == -1);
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
                    InputShape(*file, flags.axis.value_or(0)));
  ReduceOptions options = {.ddof = flags.ddof, .ord = flags.ord};
  if (flags.axis) options.axes = {*flags.axis};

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
