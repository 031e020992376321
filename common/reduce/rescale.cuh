// Rescales each row by a total of that row: normalisation and softmax.
//
// The row waits in registers while its total is found, spread over some lanes of a warp, a block or
// a cluster, so it is read once. Only a row too long for a cluster is read twice.
#pragma once

#include "cluster.cuh"
#include "long_rows.cuh"

namespace ladder::reduce::detail {

// A rule's prepare() finds the Total of one thread's values, and may rewrite them. Totals combine
// under Op. finish() then turns the values into results. kPadding stands in for absent elements.
template <class Real>
struct Normalize {
  using Total = Real;
  using Op = Sum;
  static constexpr Real kPadding = 0;
  static constexpr Total identity() { return 0; }

  template <unsigned N>
  __device__ static Total prepare(Real (&values)[N]) {
    Real sum = 0;
#pragma unroll
    for (const Real value : values) sum += value;
    return sum;
  }

  template <unsigned N>
  __device__ static void finish(Real (&values)[N], Total, Total row) {
    // One division a thread, not one an element. A tiny sum is lifted, or its inverse would
    // overflow.
    const Real lift = fabs(row) < Real{0x1p-100} ? Real{0x1p64} : Real{1};
    const Real inverse = 1 / (row * lift);
#pragma unroll
    for (Real& value : values) value = value * lift * inverse;
  }
};

// Each thread subtracts its own peak, and corrects for the row's at the end. That takes one
// exponential an element and one exchange a row, where finding the row's peak first would take two.
template <class Real>
struct Softmax {
  struct Total {
    Real peak;  // Never below kFloor, so that -inf less the peak is -inf and not NaN.
    Real sum;   // Of exp(value - peak).
  };
  static constexpr Real kPadding = kLowest<Real>;
  static constexpr Real kFloor = std::numeric_limits<Real>::lowest();
  static constexpr Total identity() { return {kFloor, 0}; }

  // __expf, less the three instructions in eight that it spends on results under 2^-126.
  __device__ static float exponential(float x) {
    constexpr float kLog2E = 1.44269504f;
    asm("ex2.approx.ftz.f32 %0, %1;" : "=f"(x) : "f"(x * kLog2E));
    return x;
  }
  __device__ static double exponential(double x) { return exp(x); }

  struct Op {
    __device__ Total operator()(Total a, Total b) const {
      const Total high = a.peak < b.peak ? b : a;
      const Total low = a.peak < b.peak ? a : b;
      return {high.peak, high.sum + low.sum * exponential(low.peak - high.peak)};
    }
  };

  template <unsigned N>
  __device__ static Total prepare(Real (&values)[N]) {
    Total own{kFloor, 0};
#pragma unroll
    for (const Real value : values) own.peak = fmax(own.peak, value);
#pragma unroll
    for (Real& value : values) {
      value = exponential(value - own.peak);
      own.sum += value;
    }
    return own;
  }

  template <unsigned N>
  __device__ static void finish(Real (&values)[N], Total own, Total row) {
    const Real factor = exponential(own.peak - row.peak) / row.sum;
#pragma unroll
    for (Real& value : values) value *= factor;
  }
};

// The job that finds rows' totals beforehand, for rows that are read twice.
template <class T, class Rule>
struct Totals : Plain<T, typename Rule::Total, typename Rule::Op> {
  template <unsigned kWidth>
  __device__ typename Rule::Total fold(const Pack<T, kWidth>& pack, size_t) const {
    Promoted<T> values[kWidth];
#pragma unroll
    for (unsigned k = 0; k < kWidth; ++k) values[k] = convert<Promoted<T>>(pack[k]);
    return Rule::prepare(values);
  }
};

// The elements that a thread holds: 32 registers of the 64 it has in a full block.
template <class T>
constexpr unsigned kHeld = 128 / sizeof(Promoted<T>);

// The same for a very short row, where most of so many would be padding.
constexpr unsigned kFewHeld = 8;

// Who shares a row, and so how its total is found.
enum class Team { kLanes, kBlock, kCluster, kGrid };

// A row is spread over `blocks` blocks, or, when it is short, over blockDim.x lanes with blockDim.y
// rows to a block. Under Team::kGrid the totals are known already.
template <class Rule, unsigned kWidth, unsigned kValues, class T>
__global__ void __launch_bounds__(kMaxThreads)
    rescale_kernel(const T* in, size_t rows, size_t cols, T* out, Team team, unsigned blocks,
                   const typename Rule::Total* totals) {
  using Real = Promoted<T>;
  constexpr unsigned kPacks = kValues / kWidth;
  if (team == Team::kCluster) open_mailbox</*kReused=*/false>(threadIdx.x == 0);

  const size_t row = size_t{blockIdx.x / blocks} * blockDim.y + threadIdx.y;
  const size_t col = size_t{blockIdx.x % blocks} * blockDim.x * kValues + threadIdx.x * kWidth;
  const unsigned stride = blockDim.x * kWidth;
  const size_t rest = row < rows && col < cols ? cols - col : 0;
  const unsigned reach = rest < kPacks * stride ? static_cast<unsigned>(rest) : kPacks * stride;
  const size_t first = row * cols + col;

  // Past the row's end, a thread loads its first pack again. With an `if` on each load, ptxas runs
  // out of predicates, and waits for some loads before it issues the rest.
  Pack<T, kWidth> packs[kPacks];
  if (reach != 0) {
#pragma unroll
    for (unsigned p = 0; p < kPacks; ++p) {
      const unsigned offset = p * stride < reach ? p * stride : 0;
      packs[p] = Pack<T, kWidth>::template load<L1::kUse>(in + first + offset);
    }
  }
  Real values[kValues];
#pragma unroll
  for (unsigned k = 0; k < kValues; ++k) {
    values[k] =
        k / kWidth * stride < reach ? convert<Real>(packs[k / kWidth][k % kWidth]) : Rule::kPadding;
  }

  const typename Rule::Op op;
  const auto own = Rule::prepare(values);
  auto total = own;
  if (team == Team::kLanes) {
    total = broadcast(team_fold(own, op, blockDim.x), kAllLanes, blockDim.x);
  } else if (team == Team::kGrid) {
    total = totals[row];
  } else {
    total = block_fold<true>(own, op);
    if (team == Team::kCluster) total = cluster_fold(total, op, kWarp);
    total = block_broadcast(total);
  }
  Rule::finish(values, own, total);

#pragma unroll
  for (unsigned p = 0; p < kPacks; ++p) {
    T results[kWidth];
#pragma unroll
    for (unsigned k = 0; k < kWidth; ++k) results[k] = convert<T>(values[p * kWidth + k]);
    if (p * stride < reach) Pack<T, kWidth>::store(out + first + p * stride, results);
  }
}

template <class Rule, unsigned kWidth, class T>
cudaError_t rescale_packs(const T* in, size_t rows, size_t cols, T* out, Workspace workspace,
                          cudaStream_t stream) {
  using Total = typename Rule::Total;
  constexpr unsigned kThreads = 128;  // A block's, unless the row needs fewer or more.

  if (cols <= kWarp * kFewHeld) {
    const unsigned lanes = power_of_two(ceil_div(cols, kFewHeld), kWarp);
    const dim3 block(lanes, 2 * kThreads / lanes);
    return launch(rescale_kernel<Rule, kWidth, kFewHeld, T>, {{ceil_div(rows, block.y)}, block},
                  stream, in, rows, cols, out, Team::kLanes, 1, nullptr);
  }

  const auto kernel = rescale_kernel<Rule, kWidth, kHeld<T>, T>;
  const auto on_chip = [&](Team team, dim3 block, unsigned blocks) {
    const Shape shape{{ceil_div(rows, block.y) * blocks}, block, blocks};
    return launch(kernel, shape, stream, in, rows, cols, out, team, blocks, nullptr);
  };
  const size_t holders = ceil_div(cols, kHeld<T>);
  const unsigned team = power_of_two(holders, kMaxThreads);
  if (team < kWarp) return on_chip(Team::kLanes, dim3(team, kThreads / team), 1);
  if (team < kMaxThreads) return on_chip(Team::kBlock, team, 1);

  bool has_clusters = false;
  LADDER_REDUCE_TRY(has_sm90_code(kernel, has_clusters));
  if (has_clusters && holders <= kPortableCluster * kMaxThreads) {
    // Small blocks, so that an SM has several rows, and loads one while it waits on another.
    const unsigned threads = power_of_two(ceil_div(holders, kPortableCluster), kMaxThreads);
    return on_chip(Team::kCluster, threads, static_cast<unsigned>(ceil_div(holders, threads)));
  }
  if (holders <= kMaxThreads) return on_chip(Team::kBlock, team, 1);

  constexpr size_t kBatch = kHalfWorkspace / sizeof(Total);
  Total* const totals = static_cast<Total*>(workspace.data) + kBatch;
  const size_t blocks = ceil_div(holders, kThreads);
  for (size_t row = 0; row < rows; row += kBatch) {
    const size_t batch = std::min(kBatch, rows - row);
    const Totals<T, Rule> job{{in + row * cols, {}, Rule::identity()}};
    LADDER_REDUCE_TRY(reduce_long_rows(job, batch, cols, Store<Total>{totals}, workspace, stream));
    LADDER_REDUCE_TRY(launch(kernel, {{batch * blocks}, kThreads}, stream, job.data, batch, cols,
                             out + row * cols, Team::kGrid, static_cast<unsigned>(blocks), totals));
  }
  return cudaSuccess;
}

template <template <class> class Rule, class T>
cudaError_t rescale(const T* in, size_t rows, size_t cols, T* out, Workspace workspace,
                    cudaStream_t stream) {
  static_assert(std::is_floating_point_v<Promoted<T>>, "only floating-point rows can be rescaled");
  if (!is_valid(in, rows, cols) || !is_valid(out, rows, cols) || !is_valid(workspace))
    return cudaErrorInvalidValue;
  if (rows == 0 || cols == 0) return cudaSuccess;
  if (in != out && overlap(in, out, rows * cols)) return cudaErrorInvalidValue;

  using Chosen = Rule<Promoted<T>>;
  return rows_are_packed(in, cols) && rows_are_packed(out, cols)
             ? rescale_packs<Chosen, kFullWidth<T>>(in, rows, cols, out, workspace, stream)
             : rescale_packs<Chosen, 1>(in, rows, cols, out, workspace, stream);
}

}  // namespace ladder::reduce::detail
