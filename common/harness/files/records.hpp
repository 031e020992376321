// Text into rows of cells, as RFC 4180 and spreadsheets have it.
//
// No library does this for us. libcsv and fast-cpp-csv-parser are not on conda-forge, and Boost's
// tokenizer loses a doubled quote and takes `12" pipe,5` for one cell.
#pragma once

#include <algorithm>
#include <string>
#include <string_view>
#include <vector>

namespace ladder {

// UTF-8 with no byte-order mark, from UTF-8, UTF-16 or Windows-1252. Throws Error for binary data.
std::string decode_text(std::string_view bytes);

struct Record {
  size_t line = 0;                 // From 1.
  size_t indent = 0;               // Blanks before the first cell.
  bool quoted = false;             // The first cell was.
  bool comment = false;            // Its one cell is the whole line.
  std::vector<std::string> cells;  // Unquoted and trimmed.

  size_t filled() const { return cells.size() - std::count(cells.begin(), cells.end(), ""); }
};

class RecordReader {
 public:
  // A space as the delimiter means any run of blanks; '\n' means that a line is one cell.
  RecordReader(std::string_view text, char delimiter) : text_(text), delimiter_(delimiter) {}

  // False at the end. Throws Error for an open quote.
  bool next(Record& record);

 private:
  bool at_line_end() const;
  bool at_cell_end() const;
  void skip_blanks();
  std::string read_cell();

  std::string_view text_;
  char delimiter_;
  size_t at_ = 0;
  size_t line_ = 1;
  // Octave puts an array's sizes under a comment, with no # of their own.
  bool sizes_follow_ = false;
};

}  // namespace ladder
