#include "picture/steps.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <bit>
#include <span>

#include "base/error.hpp"
#include "picture/lockstep.hpp"

namespace ladder::picture {
namespace {

constexpr int kLanes = 32, kBanks = 32, kBankBytes = 4;
constexpr int kMostThreads = 256;  // A picture of a thousand shows nothing.

constexpr std::pair<uint32_t TraceEvent::*, Mark> kObjections[] = {
    {&TraceEvent::raced, Mark::kRace},
    {&TraceEvent::unwritten, Mark::kUnwritten},
    {&TraceEvent::outside, Mark::kOutside},
    {&TraceEvent::absent, Mark::kAbsent}};

void mark_bank_conflicts(std::span<Touch> touches) {
  std::map<int64_t, std::set<int64_t>> words_in_bank;
  const auto word = [](const Touch& touch) { return touch.offset / kBankBytes; };
  for (Touch& touch : touches) words_in_bank[word(touch) % kBanks].insert(word(touch));
  for (Touch& touch : touches) {
    if (words_in_bank[word(touch) % kBanks].size() > 1) touch.marks.insert(Mark::kBankConflict);
  }
}

void add_event(const TraceEvent& event, const Steps& trace, Step& step) {
  const auto index_of = [&](int64_t block) {
    return static_cast<int>(std::ranges::find(trace.blocks, block) - trace.blocks.begin());
  };
  const int block = index_of(event.block);
  const int first_thread = block * trace.block_threads + event.warp * kLanes;
  const size_t before = step.touches.size();
  for (int lane = 0; lane < kLanes; ++lane) {
    if ((event.lanes >> lane & 1) == 0) continue;
    const size_t k = step.touches.size() - before;
    Touch touch{first_thread + lane};
    if (!event.sources.empty()) touch.source = first_thread + event.sources.at(k);
    if (!event.space.empty()) {
      const bool shared = event.space == "shared";
      touch.array = {event.variable, shared, shared ? index_of(event.owners.at(k)) : 0};
      touch.offset = event.offsets.at(k);
      if (shared && touch.array.owner != block) touch.marks.insert(Mark::kRemote);
    }
    for (const auto& [lanes, mark] : kObjections) {
      if ((event.*lanes >> lane & 1) != 0) touch.marks.insert(mark);
    }
    const auto own_part = [&](const std::vector<ValueId>& all) {
      const size_t each = all.size() / std::popcount(event.lanes);
      return std::vector(all.begin() + k * each, all.begin() + (k + 1) * each);
    };
    touch.values = own_part(event.values);
    touch.before = own_part(event.before);
    touch.after = own_part(event.after);
    step.touches.push_back(touch);
  }
  if (!step.rival) step.rival = event.rival;
  if (event.wavefronts > std::max(1u, event.ideal_wavefronts) && event.type != "atomic") {
    mark_bank_conflicts(std::span(step.touches).subspan(before));
    step.wavefronts = std::max(step.wavefronts, event.wavefronts);
  }
}

}  // namespace

std::string kind_of(const Step& step) {
  if (!step.is_access()) return step.type == "shuffle" ? "shuffles" : "";
  return !step.touches.empty() && step.touches[0].array.shared ? "shared" : "global";
}

Steps line_up(const Trace& recorded) {
  Steps trace{recorded.kernel,
              static_cast<int>(recorded.block_threads),
              {recorded.blocks.begin(), recorded.blocks.end()},
              {},
              recorded.truncated};
  for (const std::vector<const TraceEvent*>& group : in_lockstep(recorded)) {
    const TraceEvent& one = *group[0];
    Step step{one.type,      one.file,  static_cast<int>(one.line), static_cast<int>(one.size),
              one.operation, one.origin};
    for (const TraceEvent* event : group) add_event(*event, trace, step);
    trace.steps.push_back(std::move(step));
  }
  return trace;
}

std::string select(const Selection& selection, Steps& trace) {
  std::vector<std::string> notes;
  if (const int all = trace.threads(); all > kMostThreads) {
    trace.block_threads = std::min(trace.block_threads, kMostThreads);
    trace.blocks.resize(kMostThreads / trace.block_threads);
    for (Step& step : trace.steps) {
      std::erase_if(step.touches,
                    [&](const Touch& touch) { return touch.thread >= trace.threads(); });
    }
    notes.push_back(fmt::format("The first {} threads of {}.", trace.threads(), all));
  }
  for (const std::string kind : {"shuffles", "global", "shared"}) {
    if (std::count(selection.hidden.begin(), selection.hidden.end(), kind) == 0) continue;
    std::erase_if(trace.steps, [&](const Step& step) { return kind_of(step) == kind; });
    notes.push_back(kind == "shuffles" ? "Shuffles are not shown."
                                       : fmt::format("Accesses to {} memory are not shown.", kind));
  }
  const size_t total = trace.steps.size(), first = selection.first - 1;
  if (first > 0 && first >= total)
    throw Error(fmt::format("there are only {} steps to draw", total));
  const size_t last = std::min(total, first + selection.most);
  if (last - first < total || trace.truncated) {
    notes.push_back(fmt::format("Steps {} to {} of {}{} (see --first-step and --steps).", first + 1,
                                last, trace.truncated ? "more than " : "", total));
  }
  trace.steps = {trace.steps.begin() + first, trace.steps.begin() + last};
  return fmt::format("{}", fmt::join(notes, " "));
}

}  // namespace ladder::picture
