#include "course/run/tools.hpp"

#include "base/lists.hpp"
#include "base/process.hpp"
#include "course/config.hpp"
#include "course/project.hpp"

namespace ladder::course {

fs::path tools_folder() {
  if (const fs::path chosen = env_variable("LADDER_TOOLS_DIR"); !chosen.empty())
    return fs::absolute(chosen);
  std::error_code unreadable;
  if (fs::path built_with = LADDER_TOOLS_DIR;
      !built_with.empty() && fs::exists(built_with / "complete", unreadable))
    return built_with;
  if (Project::get().build_dir()) return Project::get().root() / ".tools";
  const fs::path cache = env_variable("XDG_CACHE_HOME", env_variable("HOME") + "/.cache");
  return cache / "reduction-ladder";
}

void use_tools() {
  std::string path = env_variable("PATH") + ":" + fs::path(LADDER_NVCC).parent_path().string();
  std::error_code unreadable;
  if (fs::exists(tools_folder() / "complete", unreadable))
    path.insert(0, (tools_folder() / "env/bin").string() + ":");
  setenv("PATH", path.c_str(), 1);
}

bool install_tools(const std::vector<std::string>& groups) {
  constexpr const char* kScript =
      R"(root=$0; source "$root/common/setup/tools.sh"; use_local_tools; install_extras "$@")";
  Program bash{
      .argv = concat({"bash", "-euo", "pipefail", "-c", kScript, Project::get().root()}, groups),
      .env = {{"LADDER_TOOLS_DIR", tools_folder()}},
      .out = Stream::kToStderr,
      .err = Stream::kInherit};
  return run_program(bash).ok();
}

}  // namespace ladder::course
