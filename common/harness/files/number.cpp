#include "harness/files/number.hpp"

#include <algorithm>
#include <charconv>
#include <cstdlib>

#include "base/text.hpp"

namespace ladder {
namespace {

// One to three digits that do not start with 0, then groups of three behind the same mark.
bool well_grouped(std::string_view whole, size_t first_mark) {
  if (first_mark < 1 || first_mark > 3 || whole[0] == '0') return false;
  if ((whole.size() - first_mark) % 4 != 0) return false;
  for (size_t at = first_mark; at < whole.size(); ++at) {
    const bool is_mark = (at - first_mark) % 4 == 0;
    if (is_mark ? whole[at] != whole[first_mark] : whole[at] < '0' || whole[at] > '9') return false;
  }
  return true;
}

}  // namespace

std::optional<double> parse_number(std::string_view cell, char decimal) {
  const bool negative = cell.starts_with('-');
  if (negative || cell.starts_with('+')) cell.remove_prefix(1);
  if (cell.starts_with('-')) return std::nullopt;

  const size_t point = std::min(cell.find(decimal), cell.size());
  std::string plain(cell.substr(0, point));
  if (plain.find("’") != plain.npos) plain = replace_all(plain, "’", "'");  // As in Switzerland.
  if (const size_t mark = plain.find_first_of(".,' "); mark != plain.npos) {
    if (!well_grouped(plain, mark)) return std::nullopt;
    std::erase(plain, char{plain[mark]});
  }
  if (point < cell.size()) plain.append(".").append(cell.substr(point + 1));

  double value = 0;
  const auto [end, error] = std::from_chars(plain.data(), plain.data() + plain.size(), value);
  if (error == std::errc::invalid_argument || end != plain.data() + plain.size())
    return std::nullopt;
  if (error == std::errc::result_out_of_range) value = std::strtod(plain.c_str(), nullptr);
  return negative ? -value : value;
}

bool has_digit(std::string_view cell) { return cell.find_first_of("0123456789") != cell.npos; }

bool is_year(std::string_view cell) {
  return cell.size() == 4 && cell >= "1900" && cell < "2100" &&
         cell.find_first_not_of("0123456789") == cell.npos;
}

bool is_iso_date(std::string_view cell) {
  return cell.size() >= 10 && is_year(cell.substr(0, 4)) && cell[4] == '-' && cell[7] == '-';
}

Words::Words(const std::string& list) {
  for (const std::string& word : split_words(list)) words_.insert(word);
}

bool Words::has(std::string_view word) const {
  std::string lower(word);
  for (char& c : lower) c += c >= 'A' && c <= 'Z' ? 'a' - 'A' : 0;
  return words_.contains(lower);
}

bool is_spreadsheet_error(std::string_view cell) {
  static const Words unavailable("#n/a #nv #n/b #n/d #na");
  const bool capitals = cell.size() > 3 && cell[1] >= 'A' && cell[1] <= 'Z' && cell[2] < 'a';
  return unavailable.has(cell) || (cell.size() == 7 && cell.starts_with("Err:5")) ||
         (cell.starts_with('#') && capitals && (cell.ends_with('!') || cell.ends_with('?')));
}

bool is_missing(std::string_view cell) {
  static const Words missing(
      "na n/a n.a. <na> nat n.d. null \\n nil none missing unknown undefined tbd pending err "
      "- -- – — ? ?? . .. ... *");
  return is_spreadsheet_error(cell) || cell.starts_with("###") || missing.has(cell);
}

bool is_amount(std::string_view cell) {
  static const Words currencies("usd eur gbp chf jpy cny inr cad aud brl r$ us$ rs rs. kr zł");
  const size_t unit = cell.find(' ');
  if (unit != cell.npos && currencies.has(cell.substr(0, unit)) && !is_year(cell.substr(unit + 1)))
    cell.remove_prefix(unit);
  constexpr std::string_view kMarks = " $€£¥₹%()<>~≈–-+='\"\u200b\u200e";  // Taken as bytes.
  const size_t first = cell.find_first_not_of(kMarks), last = cell.find_last_not_of(kMarks);
  return first != cell.npos && !is_number(cell) && is_number(cell.substr(first, last - first + 1));
}

bool could_be_value(std::string_view cell) {
  if (cell.starts_with("% ")) return false;  // MATLAB's comment.
  if (cell.starts_with("np.float") || cell.starts_with("tensor(")) return true;
  const size_t start = cell.find_first_not_of("+-.([{$<>~ "), space = cell.find(' ');
  const bool digit_first = start != cell.npos && has_digit(cell.substr(start, 1));
  static const Words truths("true false");
  if (is_missing(cell) || truths.has(cell) || is_amount(cell) ||
      (cell >= "\uff10" && cell < "\uff1a"))
    return true;
  const bool wordless = cell.find_first_not_of("0123456789 \t.,;|+-eE") == cell.npos;
  if (space == cell.npos || wordless) return digit_first;
  const auto fraction = [](std::string_view word) {
    return is_number(word) && word.find_first_of(".,") != word.npos;
  };
  const std::string_view first = cell.substr(0, space), rest = cell.substr(space + 1);
  if (rest.find(' ') != rest.npos) return false;
  return fraction(first) || fraction(rest) || (digit_first && !is_year(first) && rest.size() < 5);
}

std::string quoted_cell(std::string_view cell) {
  constexpr size_t kLongest = 40;
  return "'" + one_line(shortened(replace_all(cell, "\x7f", "?"), kLongest, "...")) + "'";
}

}  // namespace ladder
