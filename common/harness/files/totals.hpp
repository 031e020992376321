// A spreadsheet's own total or average, among the rows, would be counted as one more of them.
#pragma once

#include <cmath>
#include <optional>

#include "harness/files/records.hpp"

namespace ladder {

// Is its label only a word such as "Total"?
bool is_summary(const Record& row, size_t column);

// Watches the rows go by. Both functions throw Error, with the line, for one that sums up others.
class TotalsGuard {
 public:
  // A pivot table puts each group's total above the group, under its bare name.
  explicit TotalsGuard(bool is_pivot) : is_pivot_(is_pivot) {}

  void add(const Record& row, size_t column, double value);
  // Returns a note if the last row may be a total, and may as well be a value.
  std::optional<std::string> finish() const;

 private:
  enum class Kind { kNone, kWord, kFigure };
  bool is_pivot_;
  std::string only_name_;  // Of every row so far, or else empty.
  size_t groups_ = 0;      // Of rows that add up to the one above them. The last may be unfinished.
  double group_head_ = 0, group_sum_ = 0;
  size_t rows_ = 0, nonzero_rows_ = 0;
  double sum_ = 0, smallest_ = HUGE_VAL, largest_ = -HUGE_VAL;
  Kind kind_ = Kind::kFigure;  // The least among the labels.
  size_t suspect_ = 0;         // The latest row's line, if it would be a total at the foot.
  size_t coincidence_ = 0;     // The same, if nothing but its value says so.
  double latest_ = 0;
  struct {
    size_t line;
    double value;
    bool mentions, counts;  // Its label speaks of a total, or of the number of rows.
  } top_{};
};

}  // namespace ladder
