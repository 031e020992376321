// Other ways to count keys into a large table.
#include <cub/device/device_histogram.cuh>

#include "harness/bench/cub_calls.cuh"
#include "harness/stage.hpp"

namespace ladder::bench {
namespace {

constexpr unsigned kThreads = 1024, kKeysInFlight = 8;

__global__ void count_globally(const int* keys, size_t n, unsigned* counts) {
  const size_t i = size_t{blockIdx.x} * blockDim.x + threadIdx.x;
  if (i < n) atomicAdd(&counts[__ldcs(keys + i)], 1u);
}

// The blocks along x hold a part of the table each, and read the same keys at about the same time.
__global__ void __launch_bounds__(kThreads)
    count_own_part(const int* keys, size_t n, unsigned part, unsigned* counts) {
  extern __shared__ unsigned own[];
  const unsigned lowest = blockIdx.x * part;
  for (unsigned k = threadIdx.x; k < part; k += kThreads) own[k] = 0;
  __syncthreads();
  constexpr size_t kTile = kKeysInFlight * kThreads;
  for (size_t i = blockIdx.y * kTile + threadIdx.x; i < n; i += gridDim.y * kTile) {
    unsigned slots[kKeysInFlight];
    for (unsigned k = 0; k < kKeysInFlight; ++k) {
      slots[k] = i + k * kThreads < n ? __ldg(keys + i + k * kThreads) - lowest : part;
    }
    for (const unsigned slot : slots) {
      if (slot < part) atomicAdd(&own[slot], 1u);
    }
  }
  __syncthreads();
  for (unsigned k = threadIdx.x; k < part; k += kThreads) {
    if (own[k] != 0) atomicAdd(&counts[lowest + k], own[k]);
  }
}

void clear_counts(const Workload& work) {
  check(cudaMemsetAsync(work.counts(), 0, work.shape().bins * sizeof(unsigned)),
        "clearing the bins");
}

Launch with_global_atomics(const Workload& work) {
  return [&work, n = work.shape().n()] {
    clear_counts(work);
    count_globally<<<blocks_for(n, 256), 256>>>(work.keys(), n, work.counts());
  };
}

Launch with_rereading(const Workload& work) {
  const unsigned parts = blocks_for(work.shape().bins, device().shared_bytes / sizeof(unsigned));
  const unsigned part = blocks_for(work.shape().bins, parts), bytes = part * sizeof(unsigned);
  int resident = 0;
  claim_shared_memory(count_own_part);
  check(cudaOccupancyMaxActiveBlocksPerMultiprocessor(&resident, count_own_part, kThreads, bytes),
        "sizing a grid");
  const dim3 grid(parts, std::max(1u, resident * device().sms / parts));
  return [=, &work] {
    clear_counts(work);
    count_own_part<<<grid, kThreads, bytes>>>(work.keys(), work.shape().n(), part, work.counts());
  };
}

Launch with_cub(const Workload& work) {
  const int bins = static_cast<int>(work.shape().bins), n = static_cast<int>(work.shape().n());
  return with_scratch([=, &work](void* scratch, size_t& bytes) {
    return cub::DeviceHistogram::HistogramEven(scratch, bytes, work.keys(), work.counts(), bins + 1,
                                               0, bins, n);
  });
}

}  // namespace

std::vector<Entrant> histogram_peers(const SharedWorkload& workload) {
  const Verifier verifier = [=](const Launch& launch) {
    return workload().verify(launch, 0).verdict;
  };
  return {verified(
              "global_atomics", [=] { return with_global_atomics(workload()); }, verifier),
          verified(
              "reread", [=] { return with_rereading(workload()); }, verifier),
          verified(
              "cub", [=] { return with_cub(workload()); }, verifier)};
}

}  // namespace ladder::bench
