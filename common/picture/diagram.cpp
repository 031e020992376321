#include "picture/diagram.hpp"

#include <algorithm>

namespace ladder::picture {
namespace {

constexpr int64_t kLongestGap = 32;  // In words. Shorter ones are drawn, so that strides show.

std::set<Array> arrays_of(const Step& step) {
  std::set<Array> arrays;
  for (const Touch& touch : step.touches) arrays.insert(touch.array);
  return arrays;
}

void add_strips(const std::vector<Step>& steps, Diagram& diagram) {
  for (const Step& step : steps) {
    if (!step.is_access()) continue;
    for (const Touch& touch : step.touches) {
      int& bytes = diagram.strips[touch.array].word_bytes;
      bytes = std::max(1, bytes == 0 ? step.size : std::min(bytes, step.size));
    }
  }
  std::set<Word> touched;
  for (const Step& step : steps) {
    for (const Touch& touch : step.touches) {
      for (const Word& word : diagram.words_of(step, touch)) touched.insert(word);
    }
  }
  for (const auto& [array, word] : touched) {
    std::vector<int64_t>& words = diagram.strips[array].words;
    const bool near = !words.empty() && word - words.back() <= kLongestGap;
    while (near && words.back() + 1 < word) words.push_back(words.back() + 1);
    words.push_back(word);
  }
}

// Several loads in a row, or several stores, are drawn as one.
bool joins_last_row(const std::vector<Row>& rows, const Step& step) {
  if (rows.empty() || rows.back().arriving.empty() || !rows.back().barriers.empty()) return false;
  const Step& last = rows.back().arriving.back();
  return step.is_access() && last.type == step.type &&
         last.touches[0].array.shared == step.touches[0].array.shared;
}

void place(const Step& step, std::vector<Row>& rows) {
  const std::set<Array> arrays = step.is_access() ? arrays_of(step) : std::set<Array>{};
  const bool loads = step.type == "load";
  if (joins_last_row(rows, step)) {
    rows[rows.size() - (loads ? 2 : 1)].arrays.insert(arrays.begin(), arrays.end());
    rows.back().arriving.push_back(step);
    return;
  }
  const std::set<Array> from = loads ? arrays : std::set<Array>{};
  const auto is_shown = [&](const Array& array) { return rows.back().arrays.contains(array); };
  const bool follows_on = !rows.empty() && rows.back().of_threads() == from.empty() &&
                          std::all_of(from.begin(), from.end(), is_shown);
  if (!follows_on) rows.push_back({from});
  rows.push_back({loads ? std::set<Array>{} : arrays, {step}});
}

}  // namespace

std::vector<Word> Diagram::words_of(const Step& step, const Touch& touch) const {
  if (!step.is_access()) return {};
  const int bytes = strips.at(touch.array).word_bytes;
  std::vector<Word> words;
  for (int at = 0; at < std::max(step.size, 1); at += bytes)
    words.emplace_back(touch.array, (touch.offset + at) / bytes);
  return words;
}

Diagram arrange(const std::vector<Step>& steps) {
  Diagram diagram;
  add_strips(steps, diagram);
  for (const Step& step : steps) {
    if (step.touches.empty()) continue;
    if (!step.is_barrier()) {
      place(step, diagram.rows);
      continue;
    }
    if (diagram.rows.empty()) diagram.rows.emplace_back();
    diagram.rows.back().barriers.push_back(step);
  }
  return diagram;
}

}  // namespace ladder::picture
