// Which column of a text file is meant.
#include <fmt/format.h>
#include <strings.h>

#include <algorithm>

#include "base/error.hpp"
#include "base/text.hpp"
#include "harness/files/layout.hpp"
#include "harness/files/number.hpp"

namespace ladder {
namespace {

std::string column_list(const Layout& layout) {
  constexpr size_t kMostListed = 12;
  if (layout.names.empty()) return fmt::format("1 to {}", layout.width);
  std::string list;
  for (size_t c = 0; c < std::min(layout.names.size(), kMostListed); ++c) {
    list += fmt::format("{}{} {}", c == 0 ? "" : ", ", c + 1, quoted_cell(layout.names[c]));
  }
  return layout.names.size() > kMostListed ? list + " and more" : list;
}

std::vector<size_t> columns_named(const Layout& layout, const std::string& name) {
  std::vector<size_t> exact, any_case;
  for (size_t c = 0; c < layout.names.size(); ++c) {
    if (layout.names[c] == name) exact.push_back(c);
    if (strcasecmp(layout.names[c].c_str(), name.c_str()) == 0) any_case.push_back(c);
  }
  return exact.empty() ? any_case : exact;
}

// Row numbers, years and codes are numbers that nobody adds up, unless their name says so.
bool only_identifies(const Layout& layout, size_t column) {
  static const Words identifiers("id no no. nr # index row zip code year date"),
      quantities("qty quantity count units amount value values val v x y");
  const std::string name = column < layout.names.size() ? layout.names[column] : "";
  bool years = true, counts = column == 0;
  for (size_t r = 0; r < layout.sample.size(); ++r) {
    const std::vector<std::string>& cells = layout.sample[r].cells;
    years = years && column < cells.size() && is_year(cells[column]);
    counts = counts && (cells[0] == std::to_string(r) || cells[0] == std::to_string(r + 1));
  }
  return identifiers.has(name.substr(name.find_last_of(" _") + 1)) ||
         ((years || counts) && !quantities.has(name));
}

// An ISO date, or the index that R prints. It has digits, and is surely no value.
bool is_row_label(const std::string& cell) { return cell == "[1]" || is_iso_date(cell); }

// With no --column, the one column of plain numbers must have no rival, such as one that is mostly
// NA. If it only identifies the rows, or has no name, "$5" and "5 kg" are rivals too.
size_t only_column(const Layout& layout) {
  const size_t column = std::ranges::find(layout.numeric, true) - layout.numeric.begin();
  const size_t rows = layout.sample.size();
  const bool unnamed = layout.names.empty();
  const bool weak = only_identifies(layout, column) || (rows == 1 && unnamed);
  bool doubt = std::ranges::count(layout.numeric, true) != 1;
  for (size_t c = 0; c < layout.width; ++c) {
    size_t values = 0, digits = 0, words = 0;
    bool has_amount = false;
    for (const Record& row : layout.sample) {
      if (c == column || c >= row.cells.size()) continue;
      const std::string& cell = row.cells[c];
      const bool with_unit = c > column && could_be_value(cell) && cell.find(' ') != cell.npos;
      const bool of_array = (cell.find('[') == cell.npos) != (cell.find(']') == cell.npos);
      doubt = doubt || (row.cells[0] == "[1]" && is_number(cell));  // R prints a vector so.
      values += is_number(cell) || is_missing(cell) || of_array ||
                (unnamed && (with_unit || is_amount(cell)));
      digits += has_digit(cell) && !(c < column && is_row_label(cell));
      words += !cell.empty() && !has_digit(cell) && !is_missing(cell);
      has_amount = has_amount || is_number(cell) || is_amount(cell) ||
                   (c > column && has_digit(cell) && could_be_value(cell));
    }
    // Among names, an "A4 paper" or an "n/a" makes no column of values.
    const bool is_text = !has_amount && words >= std::max(digits, values) + (c > column);
    const bool beside_index = !unnamed && layout.names[0].empty() && c != column;
    doubt = doubt || (digits > 0 && 2 * values > rows) ||
            (weak && ((!is_text && digits + values > 0) || beside_index));
  }
  if (!doubt) return column;
  throw Error(fmt::format("line {} has several columns of numbers; choose with --column: {}",
                          layout.sample[0].line, column_list(layout)));
}

// A header with more or fewer cells than its rows may not stand over the columns that it names.
void require_aligned(const Layout& layout, size_t column) {
  const size_t names = layout.names.size();
  bool shifted = layout.delimiter == ' ' && names > layout.width && column > 0;
  for (size_t c = column + 1; c + names <= column + layout.width; ++c)
    shifted = shifted || layout.numeric[c];
  if (!shifted) return;
  throw Error(fmt::format(
      "line {} has {} cells under a header of {}, so a name may not be over its column. "
      "Choose by number, with --column 1 to {}",
      layout.sample[0].line, layout.width, names, layout.width));
}

}  // namespace

size_t choose_column(const Layout& layout, const std::string& wanted) {
  if (wanted.empty()) return only_column(layout);
  const std::vector<size_t> matches = columns_named(layout, wanted);
  if (matches.size() == 1) {
    require_aligned(layout, matches[0]);
    return matches[0];
  }
  if (matches.empty() && wanted.size() < 10 &&
      wanted.find_first_not_of("0123456789") == wanted.npos) {
    if (const size_t number = std::stoul(wanted); number >= 1 && number <= layout.width)
      return number - 1;
  }
  const std::string near = matches.empty() ? one_line(did_you_mean(wanted, layout.names)) : "";
  throw Error(fmt::format("has {} column {}; its columns are {}.{}",
                          matches.empty() ? "no" : "more than one", quoted_cell(wanted),
                          column_list(layout), near));
}

}  // namespace ladder
