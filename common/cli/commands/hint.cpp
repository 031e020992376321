#include "cli/shared.hpp"
#include "course/workspace.hpp"

namespace ladder::cli {
namespace {

int give_hint(const Arguments& arguments) {
  const Exercise& exercise = *find_exercise_file(arguments.text("NAME"), all_exercises()).exercise;
  const size_t all = exercise.hints.size();
  if (all == 0) throw Error(fmt::format("{} was handed out with no hints", exercise.name));
  size_t step = arguments.count("--step", 1, all).value_or(1);
  update_progress(exercise, [&](Standing& standing) {
    if (!arguments.has("--step")) step = std::min(standing.hints + 1, all);
    standing.hints = std::max(standing.hints, step);
  });

  const std::vector<std::string> hints(exercise.hints.begin(), exercise.hints.begin() + step);
  if (arguments.has("--json")) {
    print_json({{"name", exercise.name}, {"hints", hints}, {"left", all - step}});
    return kAllWell;
  }
  for (size_t k = 0; k < step; ++k) {
    fmt::print("{} {}\n", paint(Colour::kBold, fmt::format("Hint {} of {}.", k + 1, all)),
               hints[k]);
  }
  if (step < all) {
    fmt::print("\nFor the next: {} hint {}{}\n", Project::get().command(), exercise.name,
               workspace() ? "" : fmt::format(" --step {}", step + 1));
  }
  return kAllWell;
}

}  // namespace

Command hint_command() {
  return {"hint",
          "Show one more of an exercise's hints",
          {exercise_option(), {"--step", "N", "Show the hints up to this one"}, json_option()},
          {"hint block_tree"},
          give_hint};
}

}  // namespace ladder::cli
