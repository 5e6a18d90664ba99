#include "server/ops/request.h"

#include <utility>

#include <absl/container/flat_hash_map.h>
#include <absl/strings/escaping.h>
#include <absl/strings/str_cat.h>
#include <absl/strings/str_join.h>

#include "kernels/core/errors.h"
#include "server/ops/catalogue.h"

namespace solvent::server {
namespace {

using kernels::Error;
using kernels::Reason;
using kernels::Within;

constexpr char kChainLabel[] = "chain";
// More than a reply takes beside its arrays and their names.
constexpr int64_t kReportBytes = 128;

// A client's name for an array, made safe to repeat in a message.
std::string Quoted(absl::string_view name) {
  constexpr size_t kShown = 48;
  return absl::StrCat("\"", absl::CHexEscape(name.substr(0, kShown)),
                      name.size() > kShown ? "...\"" : "\"");
}

absl::Status CheckCount(const char* field, int64_t count, int64_t limit) {
  if (count <= limit) return absl::OkStatus();
  return Error(Reason::kLimitExceeded, "the job has ", count, " ", field,
               "; the limit is ", limit);
}

absl::Status CheckArity(const char* field, int64_t count, int64_t expected) {
  if (count == expected) return absl::OkStatus();
  return Error(Reason::kBadName, field, " has ", count, " names; expected ",
               expected);
}

class Planner {
 public:
  absl::Status AddInput(const std::string& name, const v1::Array& array) {
    const absl::StatusOr<kernels::ArraySpec> spec = SpecOf(array);
    if (!spec.ok())
      return Within(absl::StrCat("input ", Quoted(name)), spec.status());
    planned_.inputs.push_back(&array);
    if (!array.values().empty()) planned_.reply_encoding = Encoding::kValues;
    return Define(name, planned_.plan.AddInput(*spec));
  }

  absl::Status AddStep(const v1::Step& step, const CatalogueEntry& entry) {
    SOLVENT_RETURN_IF_ERROR(
        CheckArity("inputs", step.inputs_size(), entry.inputs));
    std::vector<ValueId> inputs;
    std::vector<kernels::ArraySpec> specs;
    for (const std::string& name : step.inputs()) {
      SOLVENT_ASSIGN_OR_RETURN(inputs.emplace_back(), Find("inputs", name));
      specs.push_back(planned_.plan.values()[inputs.back()].spec);
    }
    SOLVENT_ASSIGN_OR_RETURN(auto operation, entry.bind(step, specs));

    const std::vector<ValueId>& outputs =
        planned_.plan.AddStep(std::move(operation), std::move(inputs)).outputs;
    SOLVENT_RETURN_IF_ERROR(
        CheckArity("outputs", step.outputs_size(), std::ssize(outputs)));
    for (int i = 0; i < step.outputs_size(); ++i) {
      SOLVENT_RETURN_IF_ERROR(Define(step.outputs(i), outputs[i]));
    }
    return absl::OkStatus();
  }

  absl::Status AddOutput(const std::string& name) {
    SOLVENT_ASSIGN_OR_RETURN(const ValueId id, Find("outputs", name));
    const PlannedValue& value = planned_.plan.values()[id];
    if (value.staging_offset) {
      return Error(Reason::kBadName, "outputs names ", Quoted(name),
                   ", which is an input or is named twice; expected a step's "
                   "output, once");
    }
    planned_.plan.Return(id);
    planned_.reply_bytes +=
        std::ssize(name) + EncodedBytes(value.spec, planned_.reply_encoding);
    return absl::OkStatus();
  }

  absl::StatusOr<PlannedRequest> Finish(int64_t max_reply_bytes) && {
    if (planned_.reply_bytes <= max_reply_bytes) return std::move(planned_);
    return Error(Reason::kReplyTooLarge, "the reply would take ",
                 planned_.reply_bytes, " bytes; the limit is ", max_reply_bytes,
                 " (--max-message-size)");
  }

 private:
  absl::Status Define(const std::string& name, ValueId value) {
    if (names_.emplace(name, value).second) return absl::OkStatus();
    return Error(Reason::kBadName, "outputs names ", Quoted(name),
                 ", which is taken; expected a new name");
  }

  absl::StatusOr<ValueId> Find(const char* field,
                               const std::string& name) const {
    const auto found = names_.find(name);
    if (found != names_.end()) return found->second;
    return Error(Reason::kBadName, field, " names ", Quoted(name),
                 "; expected an input of the job or an earlier step's output");
  }

  PlannedRequest planned_{.reply_bytes = kReportBytes};
  absl::flat_hash_map<absl::string_view, ValueId> names_;  // Borrowed keys.
};

absl::Status UnknownOperation(int index) {
  const auto name = [](std::string* text, const CatalogueEntry& entry) {
    text->append(entry.name);
  };
  return Error(Reason::kUnknownOperation, "step ", index,
               ": operation is missing, or unknown to this server; expected "
               "one of ",
               absl::StrJoin(Catalogue(), ", ", name));
}

}  // namespace

absl::StatusOr<PlannedRequest> PlanRequest(const v1::RunRequest& request,
                                           int64_t max_reply_bytes) {
  SOLVENT_RETURN_IF_ERROR(
      CheckCount("inputs", request.inputs_size(), kMaxInputs));
  SOLVENT_RETURN_IF_ERROR(CheckCount("steps", request.steps_size(), kMaxSteps));
  if (request.steps().empty()) {
    return Error(Reason::kUnknownOperation,
                 "steps is empty; expected at least one");
  }
  if (request.outputs().empty()) {
    return Error(Reason::kBadName,
                 "outputs is empty; expected at least one name");
  }

  Planner planner;
  for (const auto& [name, array] : request.inputs()) {
    SOLVENT_RETURN_IF_ERROR(planner.AddInput(name, array));
  }
  for (int i = 0; i < request.steps_size(); ++i) {
    const CatalogueEntry* entry = FindOperation(request.steps(i));
    if (entry == nullptr) return UnknownOperation(i);
    const absl::Status status = planner.AddStep(request.steps(i), *entry);
    if (!status.ok()) {
      return Within(absl::StrCat("step ", i, " (", entry->name, ")"), status);
    }
  }
  for (const std::string& name : request.outputs()) {
    SOLVENT_RETURN_IF_ERROR(planner.AddOutput(name));
  }
  return std::move(planner).Finish(max_reply_bytes);
}

const char* OpLabel(const v1::RunRequest& request) {
  const CatalogueEntry* only =
      request.steps_size() == 1 ? FindOperation(request.steps(0)) : nullptr;
  return only != nullptr ? only->name : kChainLabel;
}

std::vector<std::string> OpLabels() {
  std::vector<std::string> labels = {kChainLabel};
  for (const CatalogueEntry& entry : Catalogue())
    labels.emplace_back(entry.name);
  return labels;
}

}  // namespace solvent::server
