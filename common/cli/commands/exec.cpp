// In a checkout, ./ladder does this itself, before there is a command to ask.
#include <unistd.h>

#include <cstring>

#include "cli/shared.hpp"

namespace ladder::cli {
namespace {

int execute(const Arguments& arguments) {
  const std::vector<std::string> words = concat(arguments.all("COMMAND"), arguments.passed_on);
  if (words.empty()) throw Error("COMMAND is required");
  execvp(words[0].c_str(), pointers_to(words).data());
  throw Error(fmt::format("cannot start {}: {}", words[0], std::strerror(errno)));
}

}  // namespace

Command exec_command() {
  return {"exec",
          "Run any program with the tools on PATH: nvcc, Meson, Ninja and the rest",
          {{.name = "COMMAND", .help = "And its words", .repeats = true}},
          {"exec nvcc --version", "exec bash"},
          execute,
          true};
}

}  // namespace ladder::cli
