// One column of a text or CSV file, as floats.
#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "base/error.hpp"
#include "harness/files/column.hpp"
#include "harness/files/layout.hpp"
#include "harness/files/number.hpp"
#include "harness/files/totals.hpp"

namespace ladder {
namespace {

size_t cells_in_row(const Layout& layout) { return std::max(layout.width, layout.names.size()); }

// A comment may have a row's shape. Beside numbers or dates, "#3,10" was commented out, and so was
// "# Total,30". Among names, "#2 pencil,10" is a row, and "# pencil,10" could be either.
bool uncomment(Record& record, const Layout& layout, size_t column) {
  const std::string& line = record.cells[0];
  if (layout.numeric[0] || line[0] != '#' || std::ranges::count(line, '"') % 2 != 0) return false;
  const std::string row_text = "_" + line;
  Record row;
  RecordReader(row_text, layout.delimiter).next(row);
  if (row.cells.size() > cells_in_row(layout) || row.cells.size() <= column) return false;
  const std::string name = row.cells[0].substr(2), &value = row.cells[column];
  const bool like_others = has_digit(name.substr(0, name.find_first_not_of(' ') + 1)) &&
                           has_digit(layout.sample[0].cells[0].substr(0, 1));
  if (name.empty() || like_others || is_summary(row, column)) return false;
  if (has_digit(name.substr(0, name.find(' '))) && (is_number(value) || could_be_value(value))) {
    record.cells = row.cells;
    return true;
  }
  if (!is_number(value) || line.find(", ") != line.npos) return false;  // Prose.
  throw Error(fmt::format(
      "line {} could be a comment, or a row of data. Delete it, or put its first cell in quotes",
      record.line));
}

// A row may leave off cells of text at its end. Any other missing cell may have moved the rest.
bool has_shape(const Record& row, const Layout& layout, size_t width) {
  if (layout.delimiter == ' ') return row.cells.size() == layout.width;
  if (row.cells.size() >= width) return row.cells.size() == width;
  for (size_t c = 0; c < std::min(row.cells.size(), layout.width); ++c) {
    if (layout.numeric[c] && !is_number(row.cells[c]) && !row.cells[c].empty() &&
        !is_missing(row.cells[c]))
      return false;
  }
  return row.cells.size() >= layout.reach;
}

// Calls visit(row) for each row of data, once its shape is checked, until that returns false.
// Returns a note for each comment, and for each blank line between rows: it may be a lost value.
template <typename Visit>
std::vector<std::string> for_each_row(std::string_view text, const Layout& layout, size_t column,
                                      Visit visit) {
  RecordReader reader(text, layout.delimiter);
  const size_t width = cells_in_row(layout);
  std::vector<std::string> notes;
  // Under the header of a lone column, a blank line is how an empty first cell is saved.
  const bool is_lone = width == 1 && !layout.headings.empty() && !layout.names.empty();
  const size_t start = (is_lone ? layout.headings.back() : layout.sample[0]).line;
  size_t blank = 0;  // The first such line since the latest row.
  for (Record row; reader.next(row);) {
    const bool above = !layout.headings.empty() && row.line <= layout.headings.back().line;
    if (row.comment && (above || !uncomment(row, layout, column))) {
      if (row.line > layout.sample[0].line && row.cells[0].starts_with("# name: ") &&
          !row.cells[0].ends_with("<cell-element>")) {
        throw Error(
            fmt::format("line {} starts another of Octave's variables; save one", row.line));
      }
      notes.push_back(fmt::format("line {} is taken for a comment", row.line));
      continue;
    }
    const bool empty = row.filled() == 0;
    if (empty && blank == 0 && (row.line > start || (row.quoted && !above))) blank = row.line;
    if (above || empty) continue;
    if (blank != 0) notes.push_back(fmt::format("line {} is blank", std::exchange(blank, 0)));
    while (row.cells.size() > width && row.cells.back().empty()) row.cells.pop_back();
    if (!has_shape(row, layout, width)) {
      throw Error(fmt::format("line {} has {} cells, and the other rows have {}", row.line,
                              row.cells.size(), layout.delimiter == ' ' ? layout.width : width));
    }
    if (row.cells == layout.names) throw Error(fmt::format("line {} repeats the header", row.line));
    row.cells.resize(width);
    if (!visit(row)) break;
  }
  return notes;
}

// The first cell that reads only one way settles it for the column, or failing that for the file.
char decimal_mark(std::string_view text, const Layout& layout, size_t column) {
  std::optional<char> in_column, elsewhere;
  std::optional<Record> doubtful;
  bool bare = false, padded = false;  // "950", and "1.200".
  for_each_row(text, layout, column, [&](const Record& row) {
    const std::string& own = row.cells[column];
    (own.find('.') == own.npos ? bare : padded) |=
        own.find('.') == own.npos ? own.size() > 1 : own.ends_with('0');
    for (size_t c = 0; c < row.cells.size() && !in_column; ++c) {
      if (row.cells[c].find_first_of(".,") == own.npos) continue;
      const auto point = parse_number(row.cells[c], '.'), comma = parse_number(row.cells[c], ',');
      if (point.has_value() != comma.has_value())
        (c == column ? in_column : elsewhere) = point ? '.' : ',';
      if (c == column && point && comma && std::abs(*point - *comma) > 0 && !doubtful)
        doubtful = row;
    }
    return !in_column;
  });
  if (in_column) return *in_column;
  if (!doubtful) return '.';
  if (elsewhere) return *elsewhere;
  // Outside a file of semicolons, 1.250 is what programs write for one and a quarter. But not
  // beside 950, which they would have written as 950.000.
  const std::string& cell = doubtful->cells[column];
  if (layout.delimiter != ';' && cell.find(',') == cell.npos && !(bare && padded)) return '.';
  throw Error(fmt::format("line {}: {} could be {} or {}. Say --decimal point or --decimal comma",
                          doubtful->line, quoted_cell(cell), *parse_number(cell, '.'),
                          *parse_number(cell, ',')));
}

// pandas heads a column that has no name with its number, and writes no float so.
bool could_start_with_pandas_heading(const Layout& layout, size_t column) {
  const auto is_float = [&](const Record& row) {
    return column < row.cells.size() && row.cells[column].find_first_of(".e") != std::string::npos;
  };
  const std::vector<Record>& rows = layout.sample;
  return layout.headings.empty() && rows.size() > 1 && column < rows[0].cells.size() &&
         !is_float(rows[0]) && std::all_of(rows.begin() + 1, rows.end(), is_float);
}

// "1,5", "2,7", "3,9" were taken for decimals, though no line shows that they are not two columns.
bool could_be_two_columns(const Layout& layout) {
  return layout.width == 1 && std::ranges::all_of(layout.sample, [](const Record& row) {
           return !row.quoted && std::ranges::count(row.cells[0], ',') == 1;
         });
}

// The cell over `column`, or else the first with text. R and pandas start a header one column late.
std::string heading_over(size_t column, const Record& row, const Layout& layout) {
  std::vector<std::string> cells = row.cells;
  cells.insert(cells.begin(), "");
  if (cells != layout.names) cells = row.cells;
  if (column < cells.size() && !cells[column].empty()) return cells[column];
  return *std::ranges::find_if(cells, [](const std::string& cell) { return !cell.empty(); });
}

// How the file was understood, where its user might have meant it otherwise.
std::vector<std::string> notes_on(const Layout& layout, size_t column,
                                  const ColumnRequest& request) {
  std::vector<std::string> notes;
  notes.reserve(layout.headings.size());
  for (const Record& row : layout.headings) {
    notes.push_back(fmt::format("line {} is taken for a heading: {}", row.line,
                                quoted_cell(heading_over(column, row, layout))));
  }
  if (request.column.empty() && layout.width > 1)
    notes.push_back(fmt::format("column {} is read: no other is of numbers", column + 1));
  const Record& first = layout.sample[0];
  if (could_start_with_pandas_heading(layout, column)) {
    notes.push_back(
        fmt::format("line {} is read as the value {}. Delete it if it is pandas' heading",
                    first.line, quoted_cell(first.cells[column])));
  }
  if (!request.decimal && could_be_two_columns(layout)) {
    notes.push_back(
        fmt::format("line {}: {} is read as one number. If the rows are numbered, or it is two, "
                    "say --decimal point --column 2",
                    first.line, quoted_cell(first.cells[0])));
  }
  return notes;
}

// Lines that hold values, but not as a table does.
void refuse_printed_arrays(std::string_view text) {
  constexpr const char* kCure = "save the values as CSV, or one to a line";
  const size_t first = text.find_first_not_of(" \t\r\n"), last = text.find_last_not_of(" \t\r\n;");
  if (last != text.npos && Words("[] {}").has(std::string{text[first], text[last]}))
    throw Error(fmt::format("line 1 opens JSON or a printed array; {}", kCure));
  // MATLAB and Octave fold a wide matrix so.
  const std::string_view top = text.substr(0, 1000);
  for (const char* fold : {" Columns 1 through ", " Columns 1 and 2"}) {
    if (const size_t at = top.find(fold);
        at != top.npos && text.find(" Column", at + 1) != text.npos)
      throw Error(fmt::format("line {} opens a printed array; {}",
                              1 + std::count(top.begin(), top.begin() + at, '\n'), kCure));
  }
}

}  // namespace

Column parse_text_column(std::string_view bytes, const ColumnRequest& request) {
  const std::string text = decode_text(bytes);
  refuse_printed_arrays(text);
  const Layout layout = find_layout(text, request);
  const size_t column = choose_column(layout, request.column);
  const char decimal = request.decimal ? *request.decimal : decimal_mark(text, layout, column);

  Column result{.notes = notes_on(layout, column, request)};
  TotalsGuard totals(!layout.names.empty() && layout.names[0] == "Row Labels");
  const auto skipped = for_each_row(text, layout, column, [&](const Record& row) {
    const std::string& cell = row.cells[column];
    if (cell.empty()) throw Error(fmt::format("line {}: column {} is empty", row.line, column + 1));
    const std::optional<double> value = parse_number(cell, decimal);
    if (!value) {
      throw Error(fmt::format(
          "line {}: {} is not a number{}", row.line, quoted_cell(cell),
          is_number(cell) ? fmt::format(" with '{}' as the decimal mark", decimal) : ""));
    }
    if (!request.admits(static_cast<float>(*value))) {
      throw Error(fmt::format("line {}: {} is not a finite float", row.line, quoted_cell(cell)));
    }
    totals.add(row, column, request.keys || std::isinf(*value) ? 0 : *value);
    result.values.push_back(static_cast<float>(*value));
    return true;
  });
  if (const auto note = totals.finish()) result.notes.push_back(*note);
  constexpr size_t kMostNamed = 100;
  std::copy_n(skipped.begin(), std::min(skipped.size(), kMostNamed), back_inserter(result.notes));
  if (skipped.size() > kMostNamed)
    result.notes.push_back(fmt::format("and so on, {} more times", skipped.size() - kMostNamed));
  return result;
}

}  // namespace ladder
