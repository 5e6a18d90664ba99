#include "server/rpc/one_step.h"

#include <utility>

namespace solvent::server {
namespace {

void AddInput(v1::RunRequest& run, const char* name, v1::Array* array) {
  (*run.mutable_inputs())[name] = std::move(*array);
  run.mutable_steps(0)->add_inputs(name);
}

void AddOutput(v1::RunRequest& run, const char* name) {
  run.mutable_steps(0)->add_outputs(name);
  run.add_outputs(name);
}

v1::Array TakeOutput(v1::RunResponse& run, const char* name) {
  return std::move((*run.mutable_outputs())[name]);
}

}  // namespace

v1::RunRequest AsRun(v1::SolveRequest request) {
  v1::RunRequest run;
  *run.add_steps()->mutable_solve() = request.options();
  run.set_allocated_job(request.release_job());
  AddInput(run, "a", request.mutable_a());
  AddInput(run, "b", request.mutable_b());
  AddOutput(run, "x");
  AddOutput(run, "status");
  if (request.options().diagnose()) {
    AddOutput(run, "backward_error");
    AddOutput(run, "rcond");
  }
  return run;
}

v1::RunRequest AsRun(v1::ReduceRequest request) {
  v1::RunRequest run;
  *run.add_steps()->mutable_reduce() = request.options();
  run.set_allocated_job(request.release_job());
  AddInput(run, "x", request.mutable_x());
  AddOutput(run, "result");
  return run;
}

v1::RunRequest AsRun(v1::RunRequest request) { return request; }

void FromRun(v1::RunResponse run, v1::SolveResponse& response) {
  *response.mutable_x() = TakeOutput(run, "x");
  *response.mutable_status() = TakeOutput(run, "status");
  if (run.outputs().contains("rcond")) {
    *response.mutable_backward_error() = TakeOutput(run, "backward_error");
    *response.mutable_rcond() = TakeOutput(run, "rcond");
  }
  response.set_allocated_report(run.release_report());
}

void FromRun(v1::RunResponse run, v1::ReduceResponse& response) {
  *response.mutable_result() = TakeOutput(run, "result");
  response.set_allocated_report(run.release_report());
}

void FromRun(v1::RunResponse run, v1::RunResponse& response) {
  response = std::move(run);
}

}  // namespace solvent::server
