#include "harness/files/totals.hpp"

#include <fmt/format.h>

#include "base/error.hpp"
#include "harness/files/number.hpp"

namespace ladder {
namespace {

const Words kSummaryWords(
    "total totals subtotal sum all overall average avg mean median count std stdev "
    "minimum maximum summe gesamt gesamtsumme insgesamt zwischensumme gesamtergebnis "
    "gesamtbetrag mittel mittelwert durchschnitt somme totaux moyenne totale totales totaal totalt "
    "gemiddelde suma "
    "soma somma summa promedio média razem ogółem celkem spolu ukupno skupaj összesen yhteensä "
    "kokku toplam jumlah tổng Σύνολο Σ Итого итого ИТОГО Итог Всего Сумма Среднее Разом Всього "
    "合计 合計 总计 總計 総計 小计 小計 总和 平均 합계 총계 평균 المجموع الإجمالي סה\"כ कुल รวม");
const Words kCountWords("n count number rows records length"), kLargest("max"), kSmallest("min"),
    kQualifiers("grand");

// What the other cells of a row say of its value.
struct Label {
  bool present = false;                 // Not all are empty, or other totals after an empty first.
  bool mentions = false;                // "Fruit total", but "Total Recall" too.
  bool is_bare = false;                 // "Grand total:", with nothing before it.
  bool counts = false;                  // "Number of rows"
  bool is_max = false, is_min = false;  // "Max" and "Min" are names as well.
};

// Unless `thorough`, it stops as soon as it knows whether the label is bare.
Label label_of(const Record& row, size_t column, bool thorough) {
  Label label{.present = row.cells.size() > 1 && !row.cells[column == 0].empty()};
  bool only_summary = true;
  for (size_t c = 0; c < row.cells.size() && (thorough || only_summary); ++c) {
    const std::string_view cell = row.cells[c];
    if (c == column || cell.empty()) continue;
    label.present = label.present || !is_number(cell);
    for (size_t at = 0, end = 0; at < cell.size() && (thorough || only_summary); at = end + 1) {
      end = std::min(cell.find_first_of(" :-_()*.#", at), cell.size());
      const std::string_view word = cell.substr(at, end - at);
      const bool summary = kSummaryWords.has(word) || kQualifiers.has(cell);
      only_summary &= summary || word.empty() || kQualifiers.has(word);
      label.mentions |= summary;
      label.counts |= thorough && kCountWords.has(word);
    }
    label.is_bare |= only_summary && label.mentions;
    label.is_max |= thorough && kLargest.has(cell);
    label.is_min |= thorough && kSmallest.has(cell);
    only_summary = false;
  }
  return label;
}

// A total that was written out may have been rounded.
bool about(double value, double total, double share = 0.005) {
  return std::abs(value - total) <= share * std::abs(total);
}

// Made-up and counted data add up by chance, as 10, 20, 30, 60 do. Three digits hardly ever agree.
bool is_round(double value) {
  return about(*parse_number(fmt::format("{:.1e}", value), '.'), value, 1e-9);
}

void refuse_total(size_t line) {
  throw Error(fmt::format(
      "line {} looks like a total or an average, which is not one of the values. Delete "
      "it, or if it is a value, move it among the others",
      line));
}

}  // namespace

bool is_summary(const Record& row, size_t column) { return label_of(row, column, false).is_bare; }

void TotalsGuard::add(const Record& row, size_t column, double value) {
  const bool extreme = value == largest_ || value == smallest_;
  const bool notable =
      rows_ == 0 || value == rows_ || extreme || about(value, sum_) || about(value, sum_ / rows_);
  const Label label = label_of(row, column, notable);
  const bool enough = value != 0 && rows_ >= (label.is_bare ? 1 : 2);
  const bool is_mean = enough && about(value, sum_ / rows_);
  // LibreOffice names a subtotal after the rows above it: "Fruit", and then "Fruit Result".
  const std::string& name = row.cells[column == 0 && row.cells.size() > 1];
  const bool extends = enough && about(value, sum_) && name.starts_with(only_name_ + " ");
  if (name != only_name_) only_name_ = rows_ == 0 ? name : "";
  if ((label.mentions || extends) && enough && about(value, sum_, label.is_bare ? 0.05 : 0.005))
    refuse_total(row.line);
  if (label.is_bare && (is_mean || suspect_ != 0))
    refuse_total(suspect_ != 0 ? suspect_ : row.line);
  if (rows_ == 0) top_ = {row.line, value, label.mentions, label.counts};
  if (top_.mentions && rows_ > 1 && about(top_.value, sum_ + value - top_.value))
    refuse_total(top_.line);

  // With no such word, a sum counts only if its label is of another kind than all above, as a
  // word or a gap under dates is, or if it is unlikely to be one by chance.
  const Kind kind = !label.present                                   ? Kind::kNone
                    : has_digit(row.cells[column == 0].substr(0, 1)) ? Kind::kFigure
                                                                     : Kind::kWord;
  const bool is_sum = enough && about(value, sum_, 1e-9);
  const bool doubles = value == 2 * latest_;  // Each of 1, 1, 2, 4 ... 1024 is the sum so far.
  const bool names_extreme = smallest_ < largest_ && ((label.is_max && value == largest_) ||
                                                      (label.is_min && value == smallest_));
  const bool suspect =
      label.is_bare || (label.mentions && is_mean && !extreme) ||
      (enough && label.counts && value == rows_) || names_extreme ||
      (enough && kind < kind_ && about(value, sum_, kind == Kind::kNone ? 0.005 : 1e-9)) ||
      (is_sum && nonzero_rows_ > 2 && !doubles && !is_round(value));
  coincidence_ = is_sum && nonzero_rows_ > 1 ? row.line : 0;
  latest_ = value;
  suspect_ = !suspect ? 0 : suspect_ != 0 ? suspect_ : row.line;
  kind_ = std::min(kind_, kind);
  if (groups_ == 0 || about(group_sum_, group_head_, 1e-9)) {
    ++groups_;
    group_head_ = value;
    group_sum_ = 0;
  } else {
    group_sum_ += value;
  }
  smallest_ = std::min(smallest_, value);
  largest_ = std::max(largest_, value);
  sum_ += value;
  ++rows_;
  nonzero_rows_ += value != 0;
}

std::optional<std::string> TotalsGuard::finish() const {
  if (suspect_ != 0) refuse_total(suspect_);
  const bool all_grouped =
      groups_ > 1 && rows_ > 2 * groups_ && about(group_sum_, group_head_, 1e-9);
  if (is_pivot_ && all_grouped) refuse_total(top_.line);
  if (top_.counts && rows_ > 2 && top_.value == rows_ - 1) refuse_total(top_.line);
  if (coincidence_ == 0) return std::nullopt;
  return fmt::format("line {} is the sum of the values above it. Delete it if it is their total",
                     coincidence_);
}

}  // namespace ladder
