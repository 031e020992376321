// The simulator's trace, with the warps lined up: one step for each instruction that they share.
#pragma once

#include <map>
#include <set>
#include <string>
#include <vector>

#include "report/trace.hpp"

namespace ladder::picture {

enum class Mark { kRace, kUnwritten, kOutside, kAbsent, kBankConflict, kRemote };

// A variable or an allocation. Each block has its own copy of a shared one.
struct Array {
  std::string name;
  bool shared = false;
  int owner = 0;  // Among the traced blocks.

  auto operator<=>(const Array&) const = default;
};

// What one thread did in a step. Threads are numbered across the traced blocks.
struct Touch {
  int thread = 0;
  Array array;         // For an access.
  int64_t offset = 0;  // In bytes.
  int source = 0;      // For a shuffle: the thread that the value came from.
  std::set<Mark> marks;
  std::vector<ValueId> values, before, after;  // As in the trace, if that has values.
};

struct Step {
  std::string type;  // As in the trace: "load", "shuffle", "barrier" and so on.
  std::string file;
  int line = 0;
  int size = 0;  // Of an access, in bytes.
  std::string operation;
  int64_t origin = 0;
  unsigned wavefronts = 0;          // Of its worst bank conflict.
  std::optional<TraceRival> rival;  // Of its first touch that races.
  std::vector<Touch> touches;

  bool is_barrier() const { return type.ends_with("barrier") || type == "cluster_wait"; }
  bool is_access() const { return type == "load" || type == "store" || type == "atomic"; }
};

struct Steps {
  std::string kernel;
  int block_threads = 0;
  std::vector<int> blocks;
  std::vector<Step> steps;
  bool truncated = false;

  int threads() const { return block_threads * static_cast<int>(blocks.size()); }
};

Steps line_up(const Trace& trace);

// "shuffles", "global", "shared", or nothing for any other step.
std::string kind_of(const Step& step);

struct Selection {
  std::vector<std::string> hidden;  // Of "shuffles", "global" and "shared".
  size_t first = 1, most = 80;
};

// Leaves the threads and the steps that were asked for and that fit. Returns what to say of the
// rest.
std::string select(const Selection& selection, Steps& trace);

}  // namespace ladder::picture
