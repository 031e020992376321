#include "harness/files/layout.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <numeric>
#include <set>
#include <utility>

#include "base/error.hpp"
#include "harness/files/number.hpp"

namespace ladder {
namespace {

constexpr size_t kSampleRows = 1000;
constexpr char kWholeLine = '\n';

using Rows = std::vector<Record>::const_iterator;

bool has_cell(const Record& row, const std::string& text) {
  return !text.empty() && std::ranges::count(row.cells, text) > 0;
}

bool has_number(const Record& row) { return std::ranges::any_of(row.cells, is_number); }

// The first rows of the file, cut at one delimiter.
struct Reading {
  char delimiter;
  std::vector<Record> rows;
  std::string comment;  // The last above the rows.
  size_t width = 0;     // The commonest among rows that hold a number.
  size_t fitting = 0;   // Such rows of that width.
  size_t numbered = 0;  // Such rows of any width.

  Reading(std::string_view text, char cut_at) : delimiter(cut_at) {
    RecordReader reader(text, delimiter);
    std::map<size_t, size_t> widths;
    try {
      for (Record row; rows.size() < kSampleRows && reader.next(row);) {
        if (row.comment && rows.empty()) comment = row.cells[0];
        if (!row.comment && row.filled() > 0) rows.push_back(row);
      }
    } catch (const Error&) {
      if (rows.empty() && delimiter == kWholeLine) throw;  // Later ones are met again, in order.
    }
    for (const Record& row : rows) {
      if (!has_number(row)) continue;
      ++numbered;
      if (++widths[row.cells.size()] > fitting) width = row.cells.size();
      fitting = widths[width];
    }
  }

  // The cells of the row above the first that fits, or 0.
  size_t header_width() const {
    return first_data() == rows.begin() ? 0 : first_data()[-1].cells.size();
  }

  Rows first_data() const {
    return std::find_if(rows.begin(), rows.end(), [&](const Record& row) {
      // A title such as "Results 2024" or "Rate,1000" holds a number too, but not where data does.
      return has_number(row) && (row.cells.size() >= width || is_number(row.cells[0]));
    });
  }
};

// "1,14", "2,3", "3,27" and so on: R numbers the rows so, and gives those numbers no heading.
// A few, or a regular series such as "1,5", "2,5", "3,5", are far likelier to be decimals. A subset
// of the rows has gaps; but no program writes the decimals "2,10" and "9,4" in one column.
bool could_be_numbered_rows(const Reading& commas) {
  std::set<std::string> rests;
  std::set<size_t> lengths;
  size_t rows = 0, last = 0;
  bool padded = false;
  for (Rows row = commas.first_data(); row != commas.rows.end(); ++row, ++rows) {
    const size_t number = std::strtoul(row->cells[0].c_str(), nullptr, 10);
    if (row->cells.size() != 2 || row->cells[0] != std::to_string(number)) return false;
    if (number <= std::exchange(last, number)) return false;
    rests.insert(row->cells[1]);
    lengths.insert(row->cells[1].size());
    padded = padded || (row->cells[1].size() > 1 && row->cells[1].ends_with('0'));
  }
  if (last != rows) return rows >= 5 && lengths.size() > 1 && padded;
  return (rows >= 5 && lengths.size() > 1) || (rows >= 10 && rests.size() > 1);
}

// NumPy's savetxt() writes the header as a comment. It counts only if it has the name asked for.
std::vector<std::string> names_in_comment(const Reading& reading, const std::string& wanted) {
  const std::string& line = reading.comment;
  if (is_number(wanted) || !line.starts_with('#') || std::ranges::count(line, '"') % 2 != 0)
    return {};
  Record row;
  RecordReader(std::string_view(line).substr(1), reading.delimiter).next(row);
  if (row.cells.size() != reading.width || !has_cell(row, wanted)) return {};
  return row.cells;
}

// "1,5" on every line is one column or two. Something else in the file, or the user, must say.
bool commas_are_in_numbers(const Reading& lines, const Reading& commas,
                           const ColumnRequest& request) {
  if (lines.numbered < commas.numbered || commas.first_data()->quoted) return false;
  if (request.decimal) return *request.decimal == ',' || commas.fitting < commas.numbered;
  if (commas.header_width() == commas.width) return false;
  if (!names_in_comment(commas, request.column).empty()) return false;
  const auto ends_in_comma = [](const Record& row) { return row.cells.back().empty(); };
  if (std::all_of(commas.first_data(), commas.rows.end(), ends_in_comma)) return false;
  const bool named_one = commas.header_width() == 1 && !is_number(request.column);
  if ((named_one && !could_be_numbered_rows(commas)) || commas.fitting < commas.numbered)
    return true;
  const Record& first = *lines.first_data();
  throw Error(fmt::format(
      "line {}: {} could be one number or {} columns. Say --decimal comma for one number, or "
      "--decimal point --column N for columns",
      first.line, quoted_cell(first.cells[0]), commas.width));
}

// "1,5 2,5", or "Pen 1,5" under "item price": blanks part the cells, and the commas are decimal.
bool blanks_outrank_commas(const Reading& blanks, const Reading& commas, std::optional<char> mark) {
  if (blanks.width < 2 || blanks.fitting < commas.numbered || mark == '.') return false;
  const Record& first = *blanks.first_data();
  // In R's `"Jan" 1,5`, a blank and no comma follows the quote.
  const bool sure = first.quoted && first.cells[0].find(',') == std::string::npos;
  const bool likely = blanks.header_width() == blanks.width || is_number(first.cells[0]);
  if (commas.header_width() == commas.width || !(sure || likely)) return false;
  for (const std::string& cell : first.cells) {
    if (cell.ends_with(',') || (cell.find(',') != cell.npos && !is_number(cell))) return false;
  }
  if (mark || sure) return true;
  throw Error(
      fmt::format("line {} could be parted by its commas or by its blanks. Say --decimal "
                  "point for the commas, or --decimal comma",
                  first.line));
}

Reading best_reading(std::string_view text, const ColumnRequest& request) {
  Reading lines(text, kWholeLine);
  // Rarest first: a file of semicolons may well hold commas and spaces too.
  for (const char delimiter : {'\t', ';', '|', ',', ' '}) {
    Reading cut(text, delimiter);
    if (delimiter == ' ' && 2 * cut.fitting <= cut.numbered) continue;  // Words in a few cells.
    if (cut.width < 2 || 2 * cut.numbered < lines.numbered) continue;
    const bool splits_data = 2 * cut.numbered >= cut.rows.size() || lines.numbered == 0 ||
                             (delimiter != ' ' && cut.header_width() == cut.width);
    if (!splits_data && cut.numbered <= lines.numbered) continue;
    if (delimiter == ',' && commas_are_in_numbers(lines, cut, request)) break;
    if (delimiter == ',' && blanks_outrank_commas({text, ' '}, cut, request.decimal)) continue;
    if (delimiter == ' ' && lines.numbered >= cut.numbered && request.column.empty()) {
      if (cut.fitting < cut.numbered) break;  // 950, 1 200, 12 500.
      const Record& first = *lines.first_data();
      throw Error(
          fmt::format("line {}: {} could be one number or {} columns. Remove the spaces, or "
                      "choose with --column N",
                      first.line, quoted_cell(first.cells[0]), cut.width));
    }
    if (!splits_data && delimiter != ' ') continue;
    return cut;
  }
  return lines;
}

[[noreturn]] void refuse_as_doubtful(const Record& row) {
  throw Error(
      fmt::format("line {} could be a header, or a row of data. Name the column with "
                  "--column, or leave one header of words above the data",
                  row.line));
}

// Does `test` hold for a cell of this row that stands over numbers?
template <typename Test>
bool over_numbers(const Record& row, const Layout& layout, Test test) {
  for (size_t c = 0; c < std::min(row.cells.size(), layout.width); ++c) {
    if (layout.numeric[c] && !row.cells[c].empty() && test(row.cells[c])) return true;
  }
  return false;
}

bool is_word(const std::string& cell) { return !is_number(cell) && !could_be_value(cell); }

// "---+---", or MATLAB's "____", under a header.
bool is_rule(const Record& row) {
  const std::string text = std::accumulate(row.cells.begin(), row.cells.end(), std::string());
  return text.size() > 2 && text.find_first_not_of("-_=+:| ") == text.npos;
}

// "Pen,n/a" or "Pen,12x": data, though it holds no number. But "city,2024Q1" is a header.
bool is_damaged_row(const Record& row, const Layout& layout) {
  const auto is_figure = [](const std::string& word) { return is_number(word) && !is_year(word); };
  if (layout.width == 1 && is_figure(row.cells[0].substr(0, row.cells[0].find(' ')))) return true;
  if (!layout.numeric[0] && is_figure(row.cells.back())) return true;  // Too short to fit.
  if (layout.numeric[0] && !row.cells[0].empty() && is_word(row.cells[0])) return false;
  return !is_rule(row) && over_numbers(row, layout, [&](const std::string& cell) {
    return !is_word(cell) && (layout.width == 1 || !is_year(cell.substr(0, 4)));
  });
}

// Is the first row that holds numbers a header? Years may be headings, and so may pandas' 0, 1, 2.
bool has_numbers_for_names(Rows first, Rows end, const Layout& layout, const std::string& wanted) {
  if (first + 1 == end) return false;
  size_t numbers = 0, years = 0, counted = 0;
  for (const std::string& cell : first->cells) {
    years += is_year(cell);
    counted += cell == std::to_string(numbers);
    numbers += is_number(cell);
  }
  const std::string &corner = first->cells[0], &below = first[1].cells[0];
  if ((corner.empty() && !below.empty()) || over_numbers(*first, layout, is_word)) {
    const bool named =
        !is_number(corner) &&
        (has_cell(*first, wanted) || (numbers > 1 && layout.numeric[0] && !corner.empty()));
    if (years < numbers && (counted < numbers || is_number(corner)) && !named)
      refuse_as_doubtful(*first);
    return true;
  }
  static const Words corners("name id index key label group category item"),
      quantiles("0.01 0.05 0.1 0.25 0.5 0.75 0.9 0.95 0.99");
  const auto quantiles_in = [](const Record& row) -> size_t {
    return std::ranges::count_if(row.cells,
                                 [](const std::string& cell) { return quantiles.has(cell); });
  };
  const bool of_quantiles =
      quantiles_in(*first) == numbers && quantiles_in(first[1]) == 0 &&
      (numbers > 2 || std::is_sorted(first->cells.begin() + 1, first->cells.end()));
  if (numbers > 1 && !is_number(corner) &&
      (of_quantiles || (corners.has(corner) && !corners.has(below))))
    refuse_as_doubtful(*first);
  const auto has_year = [](const Record& row) { return std::ranges::any_of(row.cells, is_year); };
  const auto gap_after = [&](Rows row) { return row + 1 == end ? 1 : row[1].line - row->line; };
  const bool stands_apart = gap_after(first) > gap_after(first + 1);  // As a title does.
  const bool dated = is_iso_date(corner) && is_iso_date(below);
  const bool lone_years =
      years == numbers && !dated &&
      ((stands_apart && !is_number(corner)) || std::none_of(first + 1, end, has_year));
  if (lone_years && (layout.width > 1 || below.find_first_of(".,") != below.npos))
    refuse_as_doubtful(*first);
  const bool goes_on =
      below == std::to_string(counted) || (layout.delimiter == ' ' && below == "1");
  if (counted == layout.width && counted > 1 && !goes_on) refuse_as_doubtful(*first);
  return false;
}

// "name,price" over "Pen,free": a header and a bad row, as likely as a title and a header.
bool could_be_second_row(const Record& row, const Record& above, const Layout& layout) {
  const auto is_name = [&](const std::string& cell) {
    const size_t blanks = std::ranges::count(cell, ' ');
    if (layout.width == 1 && (blanks > 0 || cell < "a")) return false;
    return !cell.empty() && !has_digit(cell) && !cell.ends_with(':') && blanks < 3;
  };
  const auto is_heading = [](const std::string& cell) {
    static const Words usual("usd eur gbp € price value values amount cost qty sales score count");
    return cell.size() < 3 || cell[0] == '(' || cell[0] == '[' || usual.has(cell);
  };
  // Between blanks, a title such as "Sales report" is as wide as "item mass".
  const Words never_a_label("name item id");
  if (layout.delimiter == ' ' && never_a_label.has(row.cells[0]) &&
      !never_a_label.has(above.cells[0]))
    return false;
  return above.line + 1 == row.line && above.cells.size() == row.cells.size() &&
         std::ranges::all_of(above.cells, is_name) &&
         std::ranges::count(layout.numeric, true) == 1 && !over_numbers(row, layout, is_heading);
}

// pandas writes a row for each level of its columns' names, and they may be numbers. The upper
// level repeats its names. Equal whole numbers under them, such as zeros, are data.
bool could_be_second_level(Rows first, Rows end, const Layout& layout) {
  if (first + 1 == end) return false;
  if (layout.names[0].empty() && first->cells[0].empty() && first[1].cells[0] == "0") return true;
  const auto repeats = [](const std::string& a, const std::string& b) {
    return a == b && !a.empty();
  };
  const auto is_whole = [](const std::string& cell) { return cell.find('.') == cell.npos; };
  const auto stands_out = [&](auto test) {
    const auto fails = [&](const std::string& cell) { return is_number(cell) && !test(cell); };
    return !over_numbers(*first, layout, fails) && !over_numbers(first[1], layout, test);
  };
  const size_t at = std::ranges::adjacent_find(layout.names, repeats) - layout.names.begin();
  return at + 1 < std::min(layout.names.size(), first->cells.size()) &&
         (stands_out(is_year) ||
          (first->cells[at] != first->cells[at + 1] && stands_out(is_whole)));
}

// "Rows,2" or "Table 1", though not "Table 120" or "Table,1".
bool speaks_of_the_file(const Record& row, char delimiter) {
  const Words numbered(delimiter == ' ' ? "table sheet page" : "page");
  return Words("rows records version").has(row.cells[0]) ||
         (numbered.has(row.cells[0]) && row.cells.back() == "1");
}

// `first` is the first row that holds numbers. Returns the end if there is no header.
Rows find_header(const Reading& reading, Rows first, const Layout& layout,
                 const std::string& wanted) {
  const Rows begin = reading.rows.begin(), end = reading.rows.end();
  const bool could_be_index =
      wanted.size() < 4 && is_number(wanted) && wanted.find('.') == wanted.npos;
  Rows fullest = end;  // Of equals, the nearest to the data.
  for (Rows row = begin; row <= first; ++row) {
    if (has_cell(*row, wanted) && !(row == first && could_be_index)) return row;
    const bool title = row->filled() == 1 && !row->cells[0].empty() && layout.width > 1 &&
                       (row->cells.size() < layout.width || !layout.numeric[0]);
    if (row == first || title || is_rule(*row) || is_damaged_row(*row, layout)) continue;
    if (fullest == end || row->filled() >= fullest->filled()) fullest = row;
  }
  const bool is_indexed = first + 1 != end && first->cells[0] == "0" && first[1].cells[0] == "1";
  const bool sure = fullest != end && (fullest->filled() > 1 || layout.width == 1 ||
                                       (fullest->cells[0].empty() && is_indexed));
  if (!sure && has_numbers_for_names(first, end, layout, wanted)) return first;
  if (fullest != end && fullest != begin && could_be_second_row(*fullest, fullest[-1], layout)) {
    refuse_as_doubtful(*fullest);
  }
  return fullest;
}

}  // namespace

Layout find_layout(std::string_view text, const ColumnRequest& request) {
  const Reading reading = best_reading(text, request);
  const Rows begin = reading.rows.begin(), end = reading.rows.end();
  Rows first = reading.first_data();
  if (begin == end) throw Error("is empty");
  if (first == end) {
    const Record& row = begin[end - begin > 1];
    throw Error(
        fmt::format("holds no numbers; line {} has {}", row.line, quoted_cell(row.cells[0])));
  }

  Layout layout{reading.delimiter, reading.width};
  for (size_t c = 0; c < layout.width; ++c) {
    const size_t numbers = std::count_if(first, end, [c](const Record& row) {
      return c < row.cells.size() && is_number(row.cells[c]);
    });
    layout.numeric.push_back(2 * numbers >= reading.fitting);
  }
  if (text.starts_with("%%MatrixMarket matrix")) {  // Comments, and then one line of sizes.
    first = std::find_if(begin, end, [](const Record& row) { return row.cells[0][0] != '%'; });
    if (first == end || ++first == end) throw Error("holds no numbers under its sizes");
  } else if (const Rows header = find_header(reading, first, layout, request.column);
             header != end) {
    layout.names = header->cells;
    // A row of units has no label, and a group's label, "Fruit,", has nothing beside it.
    const auto is_subheading = [&](const Record& row) {
      const auto is_no_dash = [](const std::string& cell) { return cell != "-"; };
      const bool no_unit = row.cells[0].empty() && !over_numbers(row, layout, is_no_dash);
      if (has_number(row) || (is_damaged_row(row, layout) && !no_unit)) return false;
      if (row.cells[0].empty()) return !layout.names[0].empty();
      const auto is_dated = [](const Record& any) { return has_digit(any.cells[0].substr(0, 1)); };
      if (is_dated(row) && is_dated(*reading.first_data())) return false;
      return row.filled() == 1 && !layout.numeric[0] && !has_cell(*header, request.column);
    };
    for (first = header + 1; first != end && (is_rule(*first) || is_subheading(*first));) ++first;
    if (first == end) throw Error("holds no numbers under its header");
    if (could_be_second_level(first, end, layout)) refuse_as_doubtful(*first);
    // R and pandas leave the column of row names without a heading.
    const bool indented =
        layout.delimiter == ' ' && header->indent >= first->indent + first->cells[0].size();
    const bool from_r = header->quoted && first->quoted && first->filled() > layout.names.size();
    if (indented || from_r) layout.names.insert(layout.names.begin(), "");
  } else if (first != begin && is_damaged_row(first[-1], layout)) {
    if (has_number(*--first)) refuse_as_doubtful(*first);
  } else if (layout.width == 2 && speaks_of_the_file(*first, layout.delimiter)) {
    refuse_as_doubtful(*first);
  } else {
    layout.names = names_in_comment(reading, request.column);
  }
  layout.headings.assign(begin, first);
  layout.sample.assign(first, end);
  for (const Record& row : layout.sample) {
    const auto last = std::find_if(row.cells.rbegin(), row.cells.rend(), is_number);
    if (row.cells.size() <= std::max(layout.width, layout.names.size()))
      layout.reach = std::max<size_t>(layout.reach, row.cells.rend() - last);
  }
  return layout;
}

}  // namespace ladder
