// Reduces long rows, a block or several to each.
#pragma once

#include "jobs.cuh"
#include "launch.cuh"
#include "partials.cuh"

namespace ladder::reduce::detail {

constexpr unsigned kMaxThreads = 1024;
constexpr unsigned kLoads = 2;  // In flight a thread.

// Results that a collecting thread waits for together. More would take the kernel past 32
// registers, and so halve the threads that an SM can have reading.
template <class Acc>
constexpr unsigned kPolledAtOnce = kWords<Acc> <= 2 ? 2 : 1;

// Adds to `acc` those of kCount packs, `stride` apart from i on, for which exists(index) holds. All
// the loads are issued before any is waited for.
template <unsigned kCount, class Job, class Exists>
__device__ void fold_packs(const Job& job, typename Job::Acc& acc, size_t i, unsigned stride,
                           Exists exists) {
  constexpr unsigned kWidth = kFullWidth<typename Job::Element>;
  decltype(job.template load<kWidth>(i)) packs[kCount];
#pragma unroll
  for (unsigned k = 0; k < kCount; ++k) {
    if (exists(i + k * stride)) packs[k] = job.template load<kWidth>(i + k * stride);
  }
#pragma unroll
  for (unsigned k = 0; k < kCount; ++k) {
    if (exists(i + k * stride)) acc = job.op(acc, job.fold(packs[k], i + k * stride));
  }
}

// This thread's share of the elements [begin, begin + count). They are cut into tiles, which are
// dealt out in turn to `parts` blocks, of which this is number `part`.
template <class Job>
__device__ typename Job::Acc thread_fold(const Job& job, size_t begin, size_t count, unsigned part,
                                         unsigned parts) {
  constexpr unsigned kWidth = kFullWidth<typename Job::Element>;
  const unsigned head = ::min(size_t{to_boundary(job.data + begin)}, count);
  const unsigned tail = (count - head) % kWidth;
  const size_t end = begin + count - tail;
  const unsigned stride = blockDim.x * kWidth;

  auto acc = job.identity;
  size_t i = begin + head + (part * kLoads * stride + threadIdx.x * kWidth);
#pragma unroll 1
  for (; i + (kLoads - 1) * stride < end; i += parts * kLoads * stride) {
    fold_packs<kLoads>(job, acc, i, stride, [](size_t) { return true; });
  }
  fold_packs<kLoads - 1>(job, acc, i, stride, [end](size_t j) { return j < end; });

  if (part == 0 && threadIdx.x < head + tail) {  // At most 15 + 15, and a block has 32 threads.
    i = threadIdx.x < head ? begin + threadIdx.x : end + (threadIdx.x - head);
    acc = job.op(acc, job.fold(job.template load<1>(i), i));
  }
  return acc;
}

// Along x, each row has `parts` blocks that read it and, if that is more than one, a last block
// that collects their results. Rows run along y, and on into z.
template <class Job, class Out>
__global__ void __launch_bounds__(kMaxThreads)
    fold_long_rows(Job job, size_t rows, size_t cols, unsigned parts,
                   Partial<typename Job::Acc>* partials, Out out) {
  constexpr unsigned kPolls = kPolledAtOnce<typename Job::Acc>;
  const size_t row = size_t{blockIdx.z} * gridDim.y + blockIdx.y;
  if (row >= rows) return;
  partials += static_cast<unsigned>(row) * parts;  // Used only when rows are few.

  auto acc = blockIdx.x < parts
                 ? thread_fold(job, row * cols, cols, blockIdx.x, parts)
                 : collect<kPolls>(partials, parts, blockDim.x, job.op, job.identity);
  acc = block_fold<true>(acc, job.op);
  if (threadIdx.x != 0) return;
  if (blockIdx.x == gridDim.x - 1) {
    out(row, acc);
  } else {
    partials[blockIdx.x].publish(acc);
  }
}

// The block that reads this many elements with `loads` loads a thread, or the largest one.
template <class T>
unsigned threads_to_cover(size_t count, unsigned loads) {
  return std::max(kWarp, power_of_two(ceil_div(count, kFullWidth<T> * loads), kMaxThreads));
}

struct Split {
  size_t parts;  // Blocks that read a row.
  unsigned threads;
};

// Little work is spread thin, in small blocks, to use every SM. Much work is cut into many waves of
// large ones, so that no SM is left to finish alone, but no more than the collector keeps up with.
template <class T, class Acc>
Split split_rows(size_t rows, size_t cols, size_t sms) {
  const size_t room = kHalfWorkspace / sizeof(Partial<Acc>) / rows;
  const size_t few = 4 * sms, many = 32 * sms;  // Blocks in a grid.
  const auto tiles = [cols](unsigned threads) {
    return ceil_div(cols, threads * kLoads * kFullWidth<T>);
  };

  // Rows that fill the device by themselves are not worth a collector each.
  if (room < 2 || rows >= 2 * few || (rows >= sms && tiles(kMaxThreads) < 16)) {
    return {1, threads_to_cover<T>(cols, 2 * kLoads)};
  }
  const unsigned wanted = rows * tiles(256) <= few ? 256 : rows * tiles(512) <= many ? 512 : 1024;
  const unsigned threads = std::min(wanted, threads_to_cover<T>(cols, kLoads));
  const size_t parts = std::max(many / rows, tiles(threads) * kPolledAtOnce<Acc> / 8);
  return {std::min({parts, tiles(threads), room}), threads};
}

template <class Job, class Out>
cudaError_t reduce_long_rows(const Job& job, size_t rows, size_t cols, Out out, Workspace workspace,
                             cudaStream_t stream) {
  using Slot = Partial<typename Job::Acc>;
  int sms = 0;
  LADDER_REDUCE_TRY(count_sms(sms));
  const auto [parts, threads] =
      split_rows<typename Job::Element, typename Job::Acc>(rows, cols, sms);
  const size_t layers = ceil_div(rows, USHRT_MAX);
  const Shape shape{{parts == 1 ? 1 : parts + 1, ceil_div(rows, layers), layers}, threads};
  return launch(fold_long_rows<Job, Out>, shape, stream, job, rows, cols,
                static_cast<unsigned>(parts), static_cast<Slot*>(workspace.data), out);
}

}  // namespace ladder::reduce::detail
