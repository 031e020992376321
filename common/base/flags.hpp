// A program's options and help as data. flags.cpp alone turns these into CLI11's, which is slow to
// compile.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "base/error.hpp"

namespace ladder {

struct Option {
  std::string name;   // "--block", "-I,--include", or "STAGE" for a positional one.
  std::string value;  // What its value is called in the help. Empty for a flag or a positional one.
  std::string help;
  std::vector<std::string> choices;
  bool repeats = false;
  bool required = false;
  // Another program's flags, which may be given bare: how many words the one that starts here has.
  int (*claims)(std::string_view word, std::string_view next) = nullptr;
  std::vector<std::string> claimed_names;  // For suggestions.

  // How Arguments knows it: the last of its names.
  std::string key() const { return name.substr(name.find(',') + 1); }
};

Option json_option();

struct Arguments {
  std::map<std::string, std::vector<std::string>> given;
  std::vector<std::string> passed_on;  // What followed "--".

  bool has(const std::string& key) const { return given.contains(key); }
  std::string text(const std::string& key, const std::string& otherwise = "") const;
  std::vector<std::string> all(const std::string& key) const;

  // Throws Error unless it is a count in this range.
  std::optional<uint64_t> count(const std::string& key, uint64_t least = 0,
                                uint64_t most = UINT64_MAX) const;

  // Those of these options that were given, as words for another program.
  std::vector<std::string> words_for(const std::vector<Option>& options) const;
};

struct Command {
  std::string name;
  std::string summary;
  std::vector<Option> options;
  std::vector<std::string> examples;  // What follows the program's name.
  int (*run)(const Arguments&);       // Throws Error for kCannotRun.
  bool passes_on = false;             // Takes more words after "--".
  bool takes_number = false;  // It is suggested for a number that stands in a command's place.
};

// All of main(): parses the words, and runs the subcommand that they name, or else `top`, whose
// name is the program's. An Error is printed, and gives kCannotRun.
int run_command_line(int argc, char** argv, const Command& top,
                     const std::vector<Command>& subcommands = {}, const std::string& version = "");

}  // namespace ladder
