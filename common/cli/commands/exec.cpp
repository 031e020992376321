// In a checkout, ./ladder does this itself, before there is a command to ask.
#include <unistd.h>

#include <cstring>

#include "cli/shared.hpp"

namespace ladder::cli {
namespace {

int execute(const Arguments& arguments) {
  std::vector<std::string> words = concat(arguments.all("COMMAND"), arguments.passed_on);
  if (words.empty()) throw Error("COMMAND is required");
  std::vector<char*> argv(words.size() + 1);
  for (size_t k = 0; k < words.size(); ++k) argv[k] = words[k].data();
  execvp(argv[0], argv.data());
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
