#include "course/marks.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <cmath>

#include "base/text.hpp"

namespace ladder::course {
namespace {

constexpr double kNearCeiling = 1.5;     // Within this many times a ceiling, the task was done,
constexpr double kNearKeeps = 0.75;      // and this much is kept.
constexpr double kLeastProgress = 0.3;   // Towards a budget. Less may be an accident.
constexpr double kEdgesCost = 1.0 / 3;   // Of what one edge case keeps, if nearly all fail.
constexpr double kRaceKeepsOfFew = 0.8;  // Of the technique's share, where nothing else is earned.

// Takes shares away, one after another, in whole hundredths of a point.
class Deductions {
 public:
  explicit Deductions(double points) : points_(points), mark_{points} {}

  Deductions& leave(double share, std::string fault, std::string why) {
    share_ = share;
    const double score = std::min(mark_.score, std::round(points_ * share * 100) / 100);
    const double lost = std::round((mark_.score - score) * 1e6) / 1e6;
    if (lost > 0) mark_.losses.push_back({lost, std::move(fault), std::move(why)});
    mark_.score = score;
    return *this;
  }
  Deductions& keep(double part, std::string fault, std::string why) {
    return leave(share_ * part, std::move(fault), std::move(why));
  }
  const Mark& mark() const { return mark_; }

 private:
  double points_, share_ = 1;
  Mark mark_;
};

std::string fault_name(const std::string& kind) {
  return kind == "compile"                  ? "does not compile"
         : kind == "result" || kind.empty() ? "wrong result"
                                            : kind;
}

std::string fault_name(const Reading& reading) {
  if (reading.in_range()) return reading.label() + " for show";
  return (reading.got > reading.at_most ? "too many: " : "too few: ") + reading.label();
}

std::string broken_text(const Reading& reading) {
  if (reading.in_range()) {
    return fmt::format("The answer does not come through {}. {}", route_of(reading.count),
                       reading.why);
  }
  return fmt::format("The count of {} is {}, where the budget is {}. {}", reading.label(),
                     grouped(reading.got), reading.allowed(), reading.why);
}

double distance_to_budget(const Reading& reading) {
  return reading.in_range()              ? 0
         : reading.got > reading.at_most ? reading.got - reading.at_most
                                         : reading.at_least - reading.got;
}

bool is_sound(const CaseResult& result) { return result.right && result.error.empty(); }
bool is_flawless(const CaseResult& result) { return is_sound(result) && !result.raced; }

// Where the file was handed out with a bug: is it still there on most of the cases that showed it?
bool charge_bug_left(Deductions& deductions, const Survey& work, const Survey& start,
                     double off_task) {
  size_t showed = 0, mended = 0;
  for (size_t k = 0; k < start.cases.size(); ++k) {
    showed += !is_flawless(start.cases[k]);
    mended += !is_flawless(start.cases[k]) && is_flawless(work.cases[k]);
  }
  if (2 * mended >= showed) return false;
  deductions.keep(
      off_task * 2 * mended / showed, "not mended",
      fmt::format("The fault is not mended: {} of the {} that failed as handed out still "
                  "fail.",
                  showed - mended, counted(showed, "case")));
  return true;
}

// Where it was handed out right and slow: how far each count has come. Those are then settled.
void charge_slowness_left(Deductions& deductions, std::vector<Reading>& readings,
                          const Survey& start) {
  if (!std::ranges::all_of(start.cases, is_flawless)) return;
  for (size_t k = 0; k < std::min(readings.size(), start.readings.size()); ++k) {
    const Reading& before = start.readings[k];
    if (before.in_range() || readings[k].in_range()) continue;
    const double progress = 1 - distance_to_budget(readings[k]) / distance_to_budget(before);
    const bool counts = progress >= kLeastProgress;
    deductions.keep(
        counts ? kNearKeeps * progress * progress : 0,
        counts ? fault_name(readings[k]) : "not mended",
        fmt::format("{} As handed out it had {}.", broken_text(readings[k]), grouped(before.got)));
    readings[k] = {.at_most = UINT64_MAX};
  }
}

// The share of the marks that a reading leaves. None if it shows that the task was not done.
std::optional<double> kept_despite(const Reading& reading, const Bound& bound, bool raced) {
  // A barrier that is missing has been charged for as the race.
  if (reading.kept() || (raced && !reading.idle && reading.count == "barriers")) return 1;
  const bool is_near =
      reading.got > reading.at_most && reading.got <= kNearCeiling * reading.at_most;
  if (is_near) return std::max(kNearKeeps, 1 - bound.costs);
  return bound.costs < 1 ? std::optional(1 - bound.costs) : std::nullopt;
}

// Returns the share of what is left that a race would leave.
double charge_results(Deductions& deductions, const Assigned& task, const Survey& work,
                      bool was_right) {
  const auto is_large_and_right = [](const CaseResult& each) { return each.large && each.right; };
  const bool works =
      work.cases.back().right || std::ranges::count_if(work.cases, is_large_and_right) > 1;
  std::vector<std::string> failing;
  std::map<std::string, size_t> kinds;
  for (const CaseResult& result : work.cases) {
    if (is_sound(result) || (works && result.raced)) continue;  // The race is charged once.
    failing.push_back(result.what);
    ++kinds[result.error];
  }
  const Shares& shares = task.shares;
  if (failing.empty()) return shares.race;
  const std::string kind =
      std::ranges::max_element(kinds, {}, [](const auto& each) { return each.second; })->first;
  const bool only_empty = failing == std::vector{work.cases[0].what};
  const std::string which = fmt::format(
      "{} of the {} cases {}: {}{}.", failing.size(), work.cases.size(),
      failing.size() == 1 ? "fails" : "fail",
      fmt::join(failing.begin(), failing.begin() + std::min<size_t>(failing.size(), 2), "; "),
      failing.size() > 2 ? "; and so on" : "");
  if (!works) {
    deductions.keep(was_right ? shares.technique / 2 : shares.technique, fault_name(kind),
                    "The technique is there, but it does not work. " + which);
    return std::max(shares.race, kRaceKeepsOfFew);
  }
  const double spread = (failing.size() - 1.0) / work.cases.size();
  deductions.keep(shares.edge_case * (1 - kEdgesCost * spread),
                  only_empty ? "the empty input" : fault_name(kind), which);
  return shares.race;
}

}  // namespace

Mark mark_by_parts(const Assigned& task, const Evidence& work) {
  if (work.passed()) return {task.points};
  const Credit& credit = task.credit;
  const double results = credit.results * work.right, clean = credit.no_findings * work.clean;
  const std::string fault = fault_name(work.outcome);
  Deductions deductions(task.points);
  if (!work.right) {
    return deductions
        .leave(0, fault, "Not every result is right, and no part is earned without that.")
        .mark();
  }
  if (!work.clean) {
    deductions.leave(results + credit.within_budget, fault, "The simulator found an error.");
  }
  if (!work.within_budget)
    deductions.leave(results + clean, "budget", "It is not within the budget.");
  return deductions.mark();
}

Mark mark_by_task(const Assigned& task, const Evidence& work,
                  const std::optional<Evidence>& start) {
  if (work.passed()) return {task.points};
  Deductions deductions(task.points);
  const Survey& survey = work.survey;
  if (survey.cases.empty()) {
    return deductions.keep(0, fault_name(work.outcome), "It was not run: " + work.refusal + ".")
        .mark();
  }
  if (start && charge_bug_left(deductions, survey, start->survey, task.shares.off_task)) {
    return deductions.mark();
  }
  std::vector<Reading> readings = survey.readings;
  if (start) charge_slowness_left(deductions, readings, start->survey);

  const size_t races = std::ranges::count_if(survey.cases, &CaseResult::raced);
  const bool flawless = std::ranges::all_of(survey.cases, is_flawless);
  if (!survey.from_input) {
    return deductions
        .keep(0, work.outcome == "result" ? "no answer from the input" : fault_name(work.outcome),
              "On the large cases, it gives no answer that a kernel made from the input.")
        .mark();
  }
  const auto kept = [&](size_t k) {
    return kept_despite(readings[k], task.exercise.budget[k], races > 0);
  };
  for (size_t k = 0; k < readings.size(); ++k) {
    if (kept(k)) continue;
    deductions.keep(task.shares.off_task, fault_name(readings[k]),
                    "This is not the task. " + broken_text(readings[k]));
    if (!flawless)
      deductions.keep(0, races > 0 ? "race" : "wrong result", "Nor is every case right.");
    return deductions.mark();
  }

  const bool was_right = start && std::ranges::all_of(start->survey.cases, is_flawless);
  const double race_keeps = charge_results(deductions, task, survey, was_right);
  if (races > 0) {
    deductions.keep(
        race_keeps, "race",
        fmt::format("It has a race, on {} of the {} cases.", races, survey.cases.size()));
  }
  for (size_t k = 0; k < readings.size(); ++k) {
    deductions.keep(kept(k).value_or(1), fault_name(readings[k]), broken_text(readings[k]));
  }
  return deductions.mark();
}

}  // namespace ladder::course
