#include "picture/picture.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "base/lists.hpp"
#include "base/text.hpp"
#include "picture/canvas.hpp"
#include "picture/diagram.hpp"
#include "report/text.hpp"

namespace ladder::picture {
namespace {

constexpr int kWidth = 1400;
constexpr double kLeft = 135, kPlotWidth = 790, kNotes = kLeft + kPlotWidth + 22;
constexpr double kTop = 110, kWidestPitch = 24, kGap = 14;
constexpr size_t kCodeColumns = 46;

const std::map<Mark, const char*> kMarkNames = {{Mark::kRace, "race"},
                                                {Mark::kUnwritten, "never written"},
                                                {Mark::kOutside, "out of bounds"},
                                                {Mark::kAbsent, "sender is absent"},
                                                {Mark::kBankConflict, "bank conflict"},
                                                {Mark::kRemote, "another block's memory"}};

std::string cut_to(const std::string& text, size_t columns) {
  return width_of(text) <= columns ? text : shortened(text, columns - 1, "…");
}

// What a line does, without the loop that it hangs from or its comment.
std::string gist(std::string code) {
  code.erase(std::min(code.find("  //"), code.size()));
  int depth = 0;
  for (size_t at = 0; code.starts_with("for (") && code.ends_with(';') && at + 2 < code.size();
       ++at) {
    if (code[at] == '(') ++depth;
    if (code[at] == ')' && --depth == 0) return code.substr(at + 2);
  }
  return code;
}

int warp_of(int thread) { return thread / 32; }

class Painter {
 public:
  explicit Painter(const Steps& trace) : trace_(trace), diagram_(arrange(trace.steps)) {
    const double gaps = warp_of(trace.threads() - 1) * kGap / 2;
    pitch_ = std::min(kWidestPitch, (kPlotWidth - gaps) / trace.threads());
  }

  std::string paint_all(const std::string& title, const std::string& footnote) {
    canvas_.text({20, 30}, cut_to(title, 95), {.size = 24, .bold = true});
    label_threads();
    double y = kTop;
    Places above;
    for (size_t r = 0; r < diagram_.rows.size(); ++r) {
      const Row& row = diagram_.rows[r];
      if (r > 0) y += room_above(r);
      const Places places = paint_row(r, y);
      paint_links(row, above, places);
      if (!row.arriving.empty()) annotate(r, (above.y + y) / 2);
      paint_barriers(row, y);
      above = places;
    }
    y = paint_legend(y + 56);
    if (!footnote.empty()) canvas_.text({20, y += 30}, footnote, {.colour = kFaintInk});
    return canvas_.document(kWidth, static_cast<int>(y + 28), title);
  }

 private:
  // Where a row's words lie.
  struct Places {
    double y = 0, pitch = 0;
    std::map<Word, double> words;
  };

  double thread_x(int thread) const {
    return kLeft + (thread + 0.5) * pitch_ + warp_of(thread) * kGap / 2;
  }

  double room_above(size_t r) const {
    const Row &row = diagram_.rows[r], &above = diagram_.rows[r - 1];
    if (row.arriving.empty()) return 50;
    const bool crowded = !row.barriers.empty() || !above.barriers.empty();
    if (fans_out(row)) return 110;
    return continues_line(r) ? (crowded ? 36 : 32) : crowded ? 68 : 48;
  }

  // Lines that meet at one thread or one word need more height, or they run together.
  bool fans_out(const Row& row) const {
    constexpr int kMany = 4;
    std::map<int, int> at_thread;
    std::map<Word, int> at_word;
    for (const Step& step : row.arriving) {
      for (const Touch& touch : step.touches) {
        for (const Word& word : diagram_.words_of(step, touch)) {
          if (++at_thread[touch.thread] >= kMany || ++at_word[word] >= kMany) return true;
        }
      }
    }
    return false;
  }

  // The store of `a[i] += b`, under its loads: it needs no notes of its own.
  bool continues_line(size_t r) const {
    const std::vector<Step>&steps = diagram_.rows[r].arriving,
          &before = diagram_.rows[r - 1].arriving;
    return steps[0].type == "store" && !before.empty() && before.back().type == "load" &&
           before.back().line == steps[0].line;
  }

  void label_threads() {
    const bool by_block = trace_.blocks.size() > 1;
    const int span = by_block ? trace_.block_threads : 32;
    for (int first = 0; first < trace_.threads(); first += span) {
      const std::string label = by_block ? fmt::format("block {}", trace_.blocks[first / span])
                                         : fmt::format("warp {}", first / span);
      const double x =
          (thread_x(first) + thread_x(std::min(first + span, trace_.threads()) - 1)) / 2;
      canvas_.text({x, 68}, label, {.colour = kFaintInk, .anchor = "middle"});
    }
  }

  // Calls visit(step, touch) for the steps into and out of a row.
  template <typename Visit>
  void for_each_touch(size_t r, Visit visit) const {
    for (size_t k = r; k < std::min(r + 2, diagram_.rows.size()); ++k) {
      for (const Step& step : diagram_.rows[k].arriving) {
        for (const Touch& touch : step.touches) visit(step, touch);
      }
    }
  }

  Places paint_row(size_t r, double y) {
    const Row& row = diagram_.rows[r];
    const std::string label = row.of_threads()             ? "threads"
                              : row.arrays.begin()->shared ? "shared"
                                                           : "global";
    canvas_.text({kLeft - 16, y}, label, {.colour = kFaintInk, .anchor = "end"});
    if (!row.of_threads()) return paint_words(r, y);
    std::set<int> active;
    for_each_touch(r, [&](const Step&, const Touch& touch) { active.insert(touch.thread); });
    for (int t = 0; t < trace_.threads(); ++t)
      canvas_.thread({thread_x(t), y}, pitch_, active.contains(t));
    return {y, pitch_};
  }

  // An array with a word for each thread lies under the threads; any other is given room to fit.
  Places place_words(const Row& row, double y) const {
    size_t words = 0, breaks = 0;
    for (const Array& array : row.arrays) {
      const std::vector<int64_t>& all = diagram_.strips.at(array).words;
      words += all.size();
      for (size_t k = 0; k < all.size(); ++k) breaks += k == 0 || all[k] != all[k - 1] + 1;
    }
    const double gap = std::min(2 * kGap, kPlotWidth / 3 / breaks);
    const bool few = words <= 8 * row.arrays.size();
    const bool ends_in_name = diagram_.strips.at(*row.arrays.rbegin()).words.size() <= 8;
    const double width = kPlotWidth - (ends_in_name ? 70 : 0);
    Places places{y, std::min(few ? kWidestPitch : pitch_, (width - (breaks - 1) * gap) / words)};
    double x = kLeft - gap;
    for (const Array& array : row.arrays) {
      const std::vector<int64_t>& all = diagram_.strips.at(array).words;
      if (few) x = std::max(x, thread_x(array.owner * trace_.block_threads) - pitch_ / 2 - gap);
      for (size_t k = 0; k < all.size(); ++k, x += places.pitch) {
        if (k == 0 || all[k] != all[k - 1] + 1) x += gap;
        places.words[{array, all[k]}] = x + places.pitch / 2;
      }
      if (few) x += 130;  // For its name.
    }
    return places;
  }

  Places paint_words(size_t r, double y) {
    const Row& row = diagram_.rows[r];
    Places places = place_words(row, y);
    std::set<Word> touched;
    for_each_touch(r, [&](const Step& step, const Touch& touch) {
      for (const Word& word : diagram_.words_of(step, touch)) touched.insert(word);
    });
    for (const auto& [word, x] : places.words) {
      canvas_.word({x, y}, places.pitch, word.first.shared, touched.contains(word));
    }
    for (const Array& array : row.arrays) name_array(array, places, r);
    return places;
  }

  // Beside a short array. Over a long one, where no line comes in, with each stretch's first index.
  void name_array(const Array& array, const Places& places, size_t r) {
    const std::vector<int64_t>& all = diagram_.strips.at(array).words;
    const Font font{.size = 15, .colour = kFaintInk, .code = true};
    const std::string name =
        array.shared || array.name.find(' ') == std::string::npos ? array.name : "";
    if (all.size() <= 8) {
      canvas_.plate({places.words.at({array, all.back()}) + places.pitch, places.y},
                    cut_to(name, 13), font);
    } else if (diagram_.rows[r].arriving.empty()) {
      double free_from = 0;
      for (size_t k = 0; k < all.size(); ++k) {
        const double x = places.words.at({array, all[k]}) - places.pitch / 2;
        if ((k > 0 && all[k] == all[k - 1] + 1) || x < free_from) continue;
        const std::string label = fmt::format("{}[{}]", cut_to(name, 13), all[k]);
        canvas_.text({x, places.y - 19}, label, font);
        free_from = x + 10.0 * label.size();
      }
    }
  }

  void paint_links(const Row& row, const Places& above, const Places& here) {
    const Places &near = row.of_threads() ? here : above, &far = row.of_threads() ? above : here;
    for (const Step& step : row.arriving) {
      for (const Touch& touch : step.touches) {
        const auto join = [&](double x, const std::set<Mark>& marks) {
          canvas_.link({thread_x(touch.thread), near.y}, {x, far.y}, marks, step.type == "atomic");
          if (!marks.empty()) canvas_.mark({x, far.y}, far.pitch, *marks.begin());
          marks_.insert(marks.begin(), marks.end());
        };
        if (!step.is_access()) {
          if (touch.source != touch.thread) join(thread_x(touch.source), touch.marks);
          continue;
        }
        for (const Word& word : diagram_.words_of(step, touch)) {
          std::set<Mark> marks = touch.marks;  // A vector's may be true of only some of its words.
          if (written_.contains(word) && diagram_.words_of(step, touch).size() > 1)
            marks.erase(Mark::kUnwritten);
          join(far.words.at(word), marks);
          if (step.type == "store") written_.insert(word);
        }
      }
    }
  }

  void annotate(size_t r, double y) {
    if (continues_line(r)) return;
    std::vector<Step> steps = diagram_.rows[r].arriving;
    const size_t own = steps.size();
    if (r + 1 < diagram_.rows.size() && !diagram_.rows[r + 1].arriving.empty() &&
        continues_line(r + 1)) {
      steps = concat(steps, diagram_.rows[r + 1].arriving);
    }
    std::set<int> threads, warps;
    std::set<std::string> alarms;
    for (const Step& step : steps) {
      for (const Touch& touch : step.touches) {
        if (step.type == steps[0].type) {
          threads.insert(touch.thread);
          warps.insert(touch.thread / trace_.block_threads * 32 +
                       touch.thread % trace_.block_threads / 32);
        }
        for (const Mark mark : touch.marks)
          alarms.insert(mark == Mark::kRemote ? "remote" : kMarkNames.at(mark));
      }
    }
    const Step& step = steps[own - 1];
    const std::string what =
        fmt::format("{}: {}, {}", own > 1 ? counted(own, step.type) : step.type,
                    counted(threads.size(), "thread"), counted(warps.size(), "warp"));
    canvas_.text({kNotes, y - 9}, cut_to(gist(source_line(step.file, step.line)), kCodeColumns),
                 {.size = 15, .code = true});
    canvas_.text({kNotes, y + 10}, what, {.size = 15, .colour = kFaintInk});
    canvas_.text({kWidth - 16, y + 10}, cut_to(fmt::format("{}", fmt::join(alarms, ", ")), 22),
                 {.size = 15, .colour = kAlarmInk, .anchor = "end", .bold = true});
  }

  void paint_barriers(const Row& row, double y) {
    if (row.barriers.empty()) return;
    const auto has = [&](const char* type) {
      return std::ranges::count(row.barriers, type, &Step::type) > 0;
    };
    const bool wide = has("cluster_barrier") || has("barrier");
    canvas_.barrier(kLeft - 8, kWidth - 12, y, wide);
    std::string label = has("cluster_barrier") ? "cluster barrier"
                        : wide                 ? "block barrier"
                                               : "warp barrier";
    const auto arrived = std::ssize(row.barriers.back().touches);
    if (row.barriers.back().type == "barrier" && arrived % trace_.block_threads != 0) {
      label += fmt::format(": only {} of {} threads", arrived, trace_.threads());
    }
    canvas_.text({kNotes, y}, label, {.size = 15, .colour = "#116329", .bold = true});
  }

  double paint_legend(double y) {
    double x = 30;
    const auto entry = [&](std::string_view label) {
      canvas_.text({x + 20, y}, label);
      x += 52 + 9.2 * label.size();
    };
    canvas_.thread({x, y}, kWidestPitch, true);
    entry("working");
    canvas_.thread({x, y}, kWidestPitch, false);
    entry("idle");
    canvas_.word({x, y}, 16, true, true);
    entry("word in use");
    for (const Mark mark : marks_) {
      if (x > kWidth - 300) x = 30, y += 30;
      canvas_.mark({x, y}, kWidestPitch, mark);
      if (mark == Mark::kRemote) canvas_.link({x - 14, y}, {x + 12, y}, {mark});
      entry(kMarkNames.at(mark));
    }
    canvas_.text({kWidth - 16, 68}, "values flow down the page",
                 {.colour = kFaintInk, .anchor = "end"});
    return y;
  }

  const Steps& trace_;
  Diagram diagram_;
  Canvas canvas_;
  double pitch_;
  std::set<Mark> marks_;
  std::set<Word> written_;
};

}  // namespace

std::string draw_picture(const Steps& trace, const std::string& title,
                         const std::string& footnote) {
  return Painter(trace).paint_all(title, footnote);
}

}  // namespace ladder::picture
