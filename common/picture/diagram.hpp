// Steps arranged for drawing: rows of threads and rows of words, from top to bottom in time.
#pragma once

#include "picture/steps.hpp"

namespace ladder::picture {

// An array's words, left to right. Long stretches that nothing touched are left out.
struct Strip {
  int word_bytes = 0;
  std::vector<int64_t> words;
};

struct Row {
  std::set<Array> arrays;      // Empty for a row of threads.
  std::vector<Step> arriving;  // The steps that lead here from the row above.
  std::vector<Step> barriers;  // Those met while things stand as this row shows.

  bool of_threads() const { return arrays.empty(); }
};

using Word = std::pair<Array, int64_t>;

struct Diagram {
  std::vector<Row> rows;
  std::map<Array, Strip> strips;

  // None unless the step is an access.
  std::vector<Word> words_of(const Step& step, const Touch& touch) const;
};

Diagram arrange(const std::vector<Step>& steps);

}  // namespace ladder::picture
