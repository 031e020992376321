#include <unistd.h>

#include "base/process.hpp"
#include "base/text.hpp"
#include "cli/command.hpp"
#include "course/config.hpp"

namespace ladder::cli {

int start(std::vector<char*> words, const std::vector<Command>& subcommands) {
  use_colour(isatty(STDOUT_FILENO) != 0 && env_variable("NO_COLOR").empty());
  catch_interrupts();
  return run_command_line(static_cast<int>(words.size()), words.data(), climb_command(),
                          subcommands, "ladder " LADDER_VERSION);
}

}  // namespace ladder::cli
