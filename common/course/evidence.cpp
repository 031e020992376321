#include "course/evidence.hpp"

#include <fmt/format.h>

#include "base/text.hpp"
#include "course/answers.hpp"
#include "course/explanation.hpp"
#include "course/project.hpp"
#include "course/workspace.hpp"
#include "report/json.hpp"

namespace ladder::course {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Reading, count, got, at_least, at_most, why, idle)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(CaseResult, what, large, right, raced, error)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Survey, cases, readings, from_input)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Evidence, right, clean, within_budget, outcome, text, refusal,
                                   verdict, survey, timed_out, unmodelled, seconds)

namespace {

fs::path verdicts_folder() {
  if (const auto& build = Project::get().build_dir()) return *build / "verdicts";
  const fs::path cache = env_variable("XDG_CACHE_HOME", env_variable("HOME", ".") + "/.cache");
  return cache / "ladder-verdicts";
}

// The programs that reach a verdict.
std::string judge_digest() {
  const Project& project = Project::get();
  std::string all = fmt::format("{} {}", project.nvcc().string(), fs::file_size(project.nvcc()));
  for (const fs::path& file :
       {fs::path("/proc/self/exe"), project.path_of(kDriverTarget),
        project.path_of(simulator_target()), project.root() / "common/harness/exercise.hpp",
        project.root() / "common/harness/stage.hpp"}) {
    all += fmt::format(" {:x}", std::hash<std::string>()(read_file(file)));
  }
  return all;
}

// Leaves only the last name of each path that starts at one of this machine's top folders.
std::string without_folders(std::string text) {
  for (size_t at = 0; (at = text.find('/', at)) != text.npos; ++at) {
    if (at > 0 && std::string_view(" \t\n\"'`(<[").find(text[at - 1]) == text.npos) continue;
    const std::string path = text.substr(at, text.find_first_of(" \t\n\"'`()<>:", at) - at);
    const size_t second = path.find('/', 1);
    std::error_code unreadable;
    if (second > 1 && second != path.npos && fs::is_directory(path.substr(0, second), unreadable)) {
      text.erase(at, path.rfind('/') + 1);
    }
  }
  return text;
}

void for_each_text(nlohmann::json& json, const std::function<std::string(std::string)>& change) {
  if (json.is_string()) json = change(json);
  if (!json.is_structured()) return;
  for (nlohmann::json& item : json) for_each_text(item, change);
}

}  // namespace

Examiner::Examiner(const Assignment& assignment, const Sandbox& sandbox, bool fresh)
    : assignment_(assignment), sandbox_(sandbox), fresh_(fresh), folder_(verdicts_folder()) {
  const std::string common =
      fmt::format("{} {} {} {} {} {}\n", judge_digest(), assignment.seed, assignment.version,
                  assignment.caps.seconds, assignment.caps.memory_mib, sandbox.confines());
  for (const Assigned& task : assignment.tasks) {
    const Exercise& exercise = task.exercise;
    settings_[exercise.name] = digest_of(
        common + read_file(exercise.folder / exercise.rules()) + read_file(exercise.start()) +
        (exercise.answer.ends_with(".py") ? read_file(answer_script(exercise)) : ""));
  }
}

fs::path Examiner::file_for(const Exercise& exercise, const std::string& source) const {
  return folder_ / fmt::format("{}-{}-{}.json", exercise.name, settings_.at(exercise.name),
                               digest_of(source));
}

Evidence Examiner::judge(const Exercise& exercise, const std::string& source) const {
  const auto start = std::chrono::steady_clock::now();
  const TempDir folder;
  const fs::path file = folder / (exercise.name + ".cu");  // Findings quote its lines.
  write_scratch(file, source);
  const CompiledExercise code(exercise, file, source, sandbox_);
  Judgement judgement = judge_compiled(
      code, {.seed = assignment_.seed, .threads = 1, .every_case = assignment_.version > 1});
  explain_failure(code, judgement);

  const auto unplaced = [&](std::string text) {
    text = replace_all(text, file.string(), file.filename().string());
    return without_folders(replace_all(text, shown(file), file.filename().string()));
  };
  const Finding* error = first_error(judgement.findings);
  Evidence evidence{
      judgement,
      error != nullptr ? error->kind : "passed",
      unplaced(without_colour(judgement_text(exercise, judgement))),
      judgement.survey.cases.empty() && error != nullptr ? unplaced(error->message) : "",
      judgement_json(exercise, judgement),
      judgement.survey,
      std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count()};
  for_each_text(evidence.verdict, unplaced);
  return evidence;
}

Examiner::Found Examiner::read_or_judge(const fs::path& file, const Exercise& exercise,
                                        const std::string& source) {
  try {
    if (!fresh_) return {nlohmann::json::parse(read_file(file)).get<Evidence>(), true};
  } catch (const std::exception&) {  // It is not there, or is damaged.
  }
  const Evidence evidence = judge(exercise, source);
  try {
    fs::create_directories(folder_);
    write_file(file, json_text(evidence));
  } catch (const std::runtime_error& error) {
    std::call_once(warned_, [&] {
      fmt::print(stderr, "warning: this run cannot be resumed: {}\n", error.what());
    });
  }
  return {evidence};
}

Examiner::Found Examiner::examine(const Exercise& exercise, const std::string& source) {
  const fs::path file = file_for(exercise, source);
  std::unique_lock lock(mutex_);
  const auto [entry, is_new] =
      asked_.try_emplace(file, std::async(std::launch::deferred, [this, file, &exercise, source] {
                           return read_or_judge(file, exercise, source);
                         }));
  const std::shared_future<Found> answer = entry->second;
  lock.unlock();
  Found found = answer.get();
  found.judged_before |= !is_new;
  lock.lock();
  if (found.evidence.timed_out) timeouts_.push_back(file);
  return found;
}

void Examiner::forget(const Exercise& exercise, const std::string& source) {
  std::error_code gone;
  fs::remove(file_for(exercise, source), gone);
}

void Examiner::forget_timeouts() {
  std::error_code gone;
  for (const fs::path& file : timeouts_) fs::remove(file, gone);
}

}  // namespace ladder::course
