#include "cli/shared.hpp"
#include "course/workspace.hpp"

namespace ladder::cli {
namespace {

int reset_exercise(const Arguments& arguments) {
  const ExerciseFile named = find_exercise_file(arguments.text("NAME"), all_exercises());
  const Exercise& exercise = *named.exercise;
  const fs::path file = require_workspace() / exercise.file();
  if (named.file != file)
    throw Error(fmt::format("{} is not your working copy, {}", shown(named.file), shown(file)));
  update_progress(exercise, [](Standing& standing) { standing = {.hints = standing.hints}; });
  const std::optional<fs::path> backup = restore(exercise);

  if (arguments.has("--json")) {
    print_json({{"name", exercise.name},
                {"file", exercise.file()},
                {"backup", backup ? nlohmann::json(shown(*backup)) : nlohmann::json()}});
    return kAllWell;
  }
  fmt::print("{} is as it was handed out.\n", shown(file));
  if (backup) fmt::print("Your version is kept as {}\n", shown(*backup));
  return kAllWell;
}

}  // namespace

Command reset_command() {
  return {"reset",
          "Restore an exercise, and keep your version as a backup",
          {exercise_option(), json_option()},
          {"reset block_tree"},
          reset_exercise};
}

}  // namespace ladder::cli
