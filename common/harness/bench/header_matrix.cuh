// The matrices of the header's contests, and the totals of their rows that verdicts are made from.
#pragma once

#include <set>

#include "harness/bench/header_support.cuh"

namespace ladder::bench {

constexpr size_t kMatrixElements = size_t{1} << 28;

// Those of real models: patches, hidden sizes, frames of audio and vocabularies.
inline std::set<size_t> model_widths_and(std::set<size_t> more = {}) {
  more.insert({49, 197, 768, 1500, 4096, 50257, 128256, 151936, 262144});
  return more;
}

// Every width shares one input and one output.
template <typename T>
struct Matrix {
  Shared<T> in = shared_random<T>(kMatrixElements), out = shared_buffer<T>(kMatrixElements);
  size_t cols = 1;

  Matrix of_width(size_t width) const { return {in, out, width}; }
  size_t rows() const { return kMatrixElements / cols; }
  size_t bytes() const { return rows() * cols * sizeof(T); }
  reduce::Layout layout() const { return {rows(), cols}; }

  Contest contest(const char* job, size_t out_bytes, std::vector<Entrant> entrants) const {
    return {job, std::is_same_v<T, float> ? "f32" : "bf16",
            std::to_string(rows()) + "x" + std::to_string(cols), 1.0 * bytes() + out_bytes,
            std::move(entrants)};
  }

  // `call(layout, workspace)` enters twice: as it is, and batch-invariant.
  template <typename Call>
  std::vector<Entrant> both_ways(Call call, const Verifier& verifier) const {
    const auto with = [=](reduce::Layout chosen) {
      return [=](reduce::Workspace workspace) { return call(chosen, workspace); };
    };
    return {ours(with(layout()), verifier),
            ours(with(layout().batch_invariant()), verifier, "reduce_invariant")};
  }
};

// The inputs are in [0, 1), so in double the textbook's formulas are good enough.
struct RowTotals {
  const double *sums, *squares, *exponentials;
  size_t cols;

  __device__ double mean(size_t row) const { return sums[row] / cols; }
  __device__ double variance(size_t row, double correction) const {
    return (squares[row] - sums[row] * mean(row)) / (cols - correction);
  }
};

template <typename T>
struct SquareOf : ElementOf<T> {
  __device__ double operator()(size_t i) const {
    return as_double(this->data[i]) * as_double(this->data[i]);
  }
};

template <typename T>
struct ExponentialOf : ElementOf<T> {
  __device__ double operator()(size_t i) const { return exp(as_double(this->data[i])); }
};

// The first `count` outputs must be as the function that want(totals) returns has them.
template <typename T, typename Want>
Verifier rows_verifier(const Matrix<T>& m, size_t count, Want want) {
  return [=](const Launch& launch) {
    const T* const in = m.in().data();
    const auto sums = reference_totals(m.rows(), m.cols, ElementOf<T>{in});
    const auto squares = reference_totals(m.rows(), m.cols, SquareOf<T>{{in}});
    const auto exponentials = reference_totals(m.rows(), m.cols, ExponentialOf<T>{{in}});
    const RowTotals totals{sums.data(), squares.data(), exponentials.data(), m.cols};
    return verify_outputs(launch, m.out().data(), count, want(totals));
  };
}

}  // namespace ladder::bench
