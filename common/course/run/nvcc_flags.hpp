// The flags that people paste from their nvcc command.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace ladder::course {

// By the name of a library, or of one of its functions. These need a driver. A program that calls
// one is stopped at that call.
bool is_of_the_toolkit(std::string_view name);

// 0 if `word` is no such flag, 2 if the next word is its value, and otherwise 1.
int words_in_nvcc_flag(std::string_view word, std::string_view next);

// Less the shortest, which are a slip away from any other.
std::vector<std::string> nvcc_flag_names();

struct NvccFlags {
  std::vector<std::string> to_compile, to_link;  // For nvcc, and safe in its shell.
  std::vector<std::string> to_host;              // For the host's compiler: any text.
  std::vector<std::string> library_folders;
  std::string standard;
  bool all_cuda = false;  // -x cu
  bool relocatable = false;
  bool specific_to_hopper = false;  // sm_90a
};

// Each is a flag with its value, if it has one, after "=" or joined to it. Those that choose a GPU,
// an output or diagnostics are dropped. Throws Error at a value that a shell would change.
NvccFlags sort_nvcc_flags(const std::vector<std::string>& flags);

}  // namespace ladder::course
