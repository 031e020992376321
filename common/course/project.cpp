#include "course/project.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <mutex>
#include <nlohmann/json.hpp>
#include <set>

#include "base/error.hpp"
#include "base/lists.hpp"
#include "base/process.hpp"
#include "base/text.hpp"
#include "course/config.hpp"

namespace ladder::course {
namespace {

// A compiler that fails takes its unfinished files away, so a full disk has a little room again.
constexpr uint64_t kFullBelowMb = 64;
constexpr const char* kGoesOn = "run this again: it goes on from here";

std::mutex building;
std::set<std::string> current_targets;

std::string why_the_build_failed(const fs::path& build) {
  std::error_code unknown;
  for (const fs::path& folder : {build, fs::temp_directory_path(unknown)}) {
    const uint64_t free = fs::space(folder, unknown).available >> 20;
    if (unknown || free >= kFullBelowMb) continue;
    return fmt::format("the disk that holds {} is full ({} MB free). Make room, and {}",
                       shown(folder), free, kGoesOn);
  }
  return "the build failed; the compiler's message is above";
}

// Those that this process has not yet found or made up to date.
std::vector<std::string> unseen(const std::vector<Target>& targets) {
  std::vector<std::string> names;
  // Meson sets the first for tests, once it has built all that they depend on.
  if (!Project::get().build_dir() || std::getenv("MESON_TEST_ITERATION") != nullptr ||
      std::getenv("LADDER_BUILT") != nullptr)
    return names;
  for (const Target& target : targets) {
    if (!current_targets.contains(target.built)) names.push_back(target.built);
  }
  return names;
}

Descriptor lock_build(const fs::path& build) {
  return lock_folder(build, "ladder: waiting for another build in " + shown(build));
}

// Whether Ninja has nothing to do for them.
bool are_current(const fs::path& build, const std::vector<std::string>& targets) {
  const Program dry_run{.argv = concat({Project::get().ninja(), "-n"}, targets),
                        .directory = build};
  if (run_program(dry_run).out.find("no work to do") == std::string::npos) return false;
  current_targets.insert(targets.begin(), targets.end());
  return true;
}

}  // namespace

Target stage_target(const std::string& stage) { return {"stages/" + stage, "stages/" + stage}; }
Target simulator_target(const std::string& lean) {
  return {
      fmt::format("common/sim/libcudart{}{}.so." LADDER_CUDA_MAJOR, lean.empty() ? "" : "_", lean),
      "sim/libcudart.so." LADDER_CUDA_MAJOR};
}
Target small_simulator_target(const std::string& lean) {
  const std::optional<fs::path>& build = Project::get().build_dir();
  const bool optimised = !build || fs::exists(*build / "common/sim/libsim_core.a");
  return simulator_target(optimised ? lean : "first_" + lean);
}

const Project& Project::get() {
  static const Project project;
  return project;
}

Project::Project() {
  const fs::path here = fs::canonical("/proc/self/exe").parent_path();
  const fs::path build = here.parent_path().parent_path();  // From common/cli.
  if (const fs::path info = build / "meson-info/meson-info.json"; fs::exists(info)) {
    root_ = nlohmann::json::parse(read_file(info))["directories"]["source"].get<std::string>();
    build_dir_ = programs_ = build;
  } else {
    root_ = (here / LADDER_BIN_TO_DATA).lexically_normal();
    programs_ = (here / LADDER_BIN_TO_PROGRAMS).lexically_normal();
  }
}

fs::path Project::ninja() const {
  const fs::path pinned = build_dir_.value_or("") / "pinned/ninja";
  return access(pinned.c_str(), X_OK) == 0 ? pinned : "ninja";
}

bool Project::has_built(const std::vector<Target>& targets) const {
  const std::lock_guard one_thread(building);
  const std::vector<std::string> names = unseen(targets);
  if (names.empty()) return true;
  const Descriptor lock = lock_build(programs_);
  return are_current(programs_, names);
}

void Project::build(const std::vector<Target>& targets, bool quiet) const {
  const std::lock_guard one_thread(building);
  const std::vector<std::string> names = unseen(targets);
  if (names.empty()) return;
  const Descriptor lock = lock_build(programs_);
  if (are_current(programs_, names)) return;

  Program build{.argv = concat({ninja()}, names),
                .directory = programs_,
                .out = quiet ? Stream::kCapture : Stream::kToStderr,
                .err = Stream::kInherit,
                .activity = quiet ? "building" : ""};
  try {
    if (const Finished finished = run_program(build); !finished.ok()) {
      fmt::print(stderr, "{}", finished.out);
      throw Error(why_the_build_failed(programs_));
    }
  } catch (const Interrupted&) {
    fmt::print(stderr, "\nladder: interrupted. To finish, {}\n", kGoesOn);
    throw;
  }
  current_targets.insert(names.begin(), names.end());
}

fs::path Project::path_of(const Target& target) const {
  return programs_ / (build_dir_ ? target.built : target.installed);
}

fs::path Project::built(const Target& target) const {
  build({target});
  return path_of(target);
}

fs::path Project::nvcc() const {
  if (access(LADDER_NVCC, X_OK) == 0) return LADDER_NVCC;
  if (fs::path found = find_on_path("nvcc"); !found.empty()) return found;
  throw Error("nvcc is not on PATH. This needs CUDA " LADDER_CUDA_MAJOR "'s compiler");
}

std::string Project::command(const std::vector<std::string>& words) const {
  std::string text = build_dir_ ? "./ladder" : "ladder";
  for (const std::string& word : words) text += " " + shell_word(word);
  return text;
}

}  // namespace ladder::course
