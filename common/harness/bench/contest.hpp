// A contest is one job on one input, and everyone who is timed on it.
#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <vector>

#include "harness/verify.hpp"

namespace ladder::bench {

using Launch = std::function<void()>;  // Enqueues all of an entrant's work on the default stream.
using Verifier = std::function<Verdict(const Launch&)>;

// An entrant with its memory allocated.
struct Entry {
  Launch launch;
  std::function<Verdict()> verify;  // Runs it once on poisoned outputs. Empty for a limit.
};

struct Entrant {
  // A stage, "reduce", "cub" or "cub_MODE"; or the hardware's limit, "read" or "copy".
  std::string who;
  // Called once, and only if the entrant is selected. Throwing Error skips it, with the message.
  std::function<Entry()> prepare;
  bool bug = false;      // Wrong on purpose, or a peer that is known to be.
  std::string baseline;  // What a stage sets out to beat.
};

// An entrant whose launch is made by `prepare`, and verified by `verifier`.
inline Entrant verified(const char* who, const std::function<Launch()>& prepare,
                        const Verifier& verifier) {
  return {who, [=] {
            const Launch launch = prepare();
            return Entry{launch, [=] { return verifier(launch); }};
          }};
}

// Its benchmarks are named JOB/TYPE/WHO/SIZE.
struct Contest {
  std::string job;
  std::string type;
  std::string size;
  double bytes;  // The fewest that the job must read and write.
  std::vector<Entrant> entrants;

  std::string name(const std::string& who) const {
    return job + "/" + type + "/" + who + "/" + size;
  }
};

// Something that a contest's entrants share, made when the first of them asks for it.
template <typename T>
std::function<T&()> lazily(std::function<T()> make) {
  return [make = std::move(make), made = std::make_shared<std::optional<T>>()]() -> T& {
    if (!*made) made->emplace(make());
    return **made;
  };
}

}  // namespace ladder::bench
