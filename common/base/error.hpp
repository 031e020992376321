#pragma once

#include <stdexcept>

namespace ladder {

enum ExitStatus { kAllWell = 0, kFoundWrong = 1, kCannotRun = 2 };

// Bad usage, bad input, or something that this machine cannot run: kCannotRun.
struct Error : std::runtime_error {
  using std::runtime_error::runtime_error;
};

}  // namespace ladder
