// What a cell holds.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <unordered_set>

namespace ladder {

// A cell as a number, if it is one with this decimal mark ('.' or ','). The other mark, spaces and
// apostrophes may part the thousands. NaN and infinity count, so that none passes for a heading.
std::optional<double> parse_number(std::string_view cell, char decimal);

inline bool is_number(std::string_view cell) {
  return parse_number(cell, '.') || parse_number(cell, ',');
}

bool has_digit(std::string_view cell);
bool is_year(std::string_view cell);
bool is_iso_date(std::string_view cell);
bool is_spreadsheet_error(std::string_view cell);  // "#N/A", "#DIV/0!", "#WERT!", "Err:502"
bool is_missing(std::string_view cell);            // Those, "NA", "null", "-" and the like.
bool is_amount(std::string_view cell);             // "$5", "5 €", "12%", "(3)"

// Those, a number, or a damaged one such as "12x" or "about 1.5": none may pass for a heading.
bool could_be_value(std::string_view cell);

// Words, given between spaces, to be looked up in any case.
class Words {
 public:
  explicit Words(const std::string& list);
  bool has(std::string_view word) const;

 private:
  std::unordered_set<std::string> words_;
};

// A cell, cut short and with nothing in it that a terminal would obey, for a message.
std::string quoted_cell(std::string_view cell);

}  // namespace ladder
