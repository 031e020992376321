// The header's jobs with one result for each row or column, beside CUB's segmented sums.
#include <cub/device/device_segmented_reduce.cuh>

#include "harness/bench/header_matrix.cuh"

namespace ladder::bench {
namespace {

using Floats = Matrix<float>;

Contest against_read(const Floats& m, const char* job, size_t results,
                     std::vector<Entrant> entrants) {
  entrants.push_back(read_limit(m.in, m.bytes(), m.out, results * sizeof(float)));
  return m.contest(job, results * sizeof(float), std::move(entrants));
}

struct RowStart {
  int cols;
  __host__ __device__ int operator()(int row) const { return row * cols; }
};

Contest row_sum(const Floats& m) {
  const Verifier verifier = sums_verifier<ElementOf<float>>(m.in, m.out, m.rows(), m.cols);
  const auto call = [m](reduce::Layout layout, reduce::Workspace workspace) {
    return reduce::row_sum(m.in().data(), layout, m.out().data(), workspace);
  };
  const int cols = static_cast<int>(m.cols);
  const auto fixed_size = [=]([[maybe_unused]] void* scratch,
                              [[maybe_unused]] size_t& bytes) -> cudaError_t {
#if CUB_VERSION >= 300100
    return cub::DeviceSegmentedReduce::Sum(scratch, bytes, m.in().data(), m.out().data(), m.rows(),
                                           cols);
#else
    throw needs_cub("3.1");
#endif
  };
  const auto by_offsets = [=](void* scratch, size_t& bytes) {
    const auto starts =
        thrust::make_transform_iterator(thrust::counting_iterator<int>(0), RowStart{cols});
    return cub::DeviceSegmentedReduce::Sum(scratch, bytes, m.in().data(), m.out().data(), m.rows(),
                                           starts, starts + 1);
  };
  std::vector<Entrant> entrants = m.both_ways(call, verifier);
  entrants.push_back(cubs("cub", fixed_size, verifier));
  entrants.push_back(cubs("cub_offsets", by_offsets, verifier));
  return against_read(m, "row_sum", m.rows(), entrants);
}

struct Statistic {
  RowTotals totals;
  bool is_variance;
  __device__ double operator()(size_t row) const {
    return is_variance ? totals.variance(row, 1) : log(totals.exponentials[row]);
  }
};

Contest statistic(const Floats& m, bool is_variance) {
  const Verifier verifier = rows_verifier(m, m.rows(), [=](RowTotals totals) {
    return Statistic{totals, is_variance};
  });
  const auto call = [=](reduce::Layout layout, reduce::Workspace workspace) {
    return is_variance ? reduce::variance(m.in().data(), layout, m.out().data(), workspace)
                       : reduce::logsumexp(m.in().data(), layout, m.out().data(), workspace);
  };
  return against_read(m, is_variance ? "variance" : "logsumexp", m.rows(),
                      m.both_ways(call, verifier));
}

struct Transposed {
  const float* data;
  size_t rows, cols;
  __device__ double operator()(size_t i) const { return data[i % rows * cols + i / rows]; }
};

Contest column_sum(const Floats& m) {
  const Verifier verifier = [m](const Launch& launch) {
    const auto totals =
        reference_totals(m.cols, m.rows(), Transposed{m.in().data(), m.rows(), m.cols});
    return verify_outputs(launch, m.out().data(), m.cols, ElementOf<double>{totals.data()});
  };
  const auto call = [m](reduce::Workspace workspace) {
    return reduce::column_sum(m.in().data(), m.layout(), m.out().data(), workspace);
  };
  return against_read(m, "column_sum", m.cols, {ours(call, verifier)});
}

}  // namespace

std::vector<Contest> row_contests() {
  const Floats floats;
  std::vector<Contest> contests;
  for (const size_t cols : model_widths_and({3, 7, 8, 10, 32, 33, 256, 1 << 16, 1 << 20, 1 << 24}))
    contests.push_back(row_sum(floats.of_width(cols)));
  for (const bool is_variance : {false, true}) {
    for (const size_t cols : model_widths_and())
      contests.push_back(statistic(floats.of_width(cols), is_variance));
  }
  for (const size_t cols : model_widths_and())
    contests.push_back(column_sum(floats.of_width(cols)));
  return contests;
}

}  // namespace ladder::bench
