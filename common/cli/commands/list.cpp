#include "cli/shared.hpp"
#include "course/stages.hpp"

namespace ladder::cli {
namespace {

int list(const Arguments& arguments) {
  auto stages = nlohmann::json::array();
  Table table({"stage", "idea", ""});
  for (const StageInfo& stage : all_stages()) {
    const StageInfo* baseline = baseline_of(stage);
    stages.push_back(
        {{"name", stage.name},
         {"job", stage.job},
         {"bug", or_null(stage.bug)},
         {"idea", stage.idea},
         {"baseline", baseline != nullptr ? nlohmann::json(baseline->name) : nlohmann::json()},
         {"from", or_null(stage.from)},
         {"size", stage.size},
         {"clusters", stage.clusters}});
    table.add({stage.name, stage.idea,
               stage.bug.empty() ? "" : paint(Colour::kYellow, "bug: " + stage.bug)});
  }
  if (arguments.has("--json")) {
    print_json({{"stages", stages}});
  } else {
    fmt::print("{}", table.text());
  }
  return kAllWell;
}

}  // namespace

Command list_command() { return {"list", "List the stages", {json_option()}, {"list"}, list}; }

}  // namespace ladder::cli
