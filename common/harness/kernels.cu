#include "harness/kernels.hpp"

namespace ladder {
namespace {

constexpr long long kGateCycles = 200'000'000;  // A tenth of a second: never a hang.

// Plain loads: no-allocate loads would leave the older lines in L2.
__global__ void evict_l2(float4* lines, size_t count) {
  const size_t i = size_t{blockIdx.x} * blockDim.x + threadIdx.x;
  if (i >= count) return;
  const float4 line = lines[i];
  if (line.x + line.y + line.z + line.w != 0.0f) lines[i].x = 0.0f;  // Never; keeps the load.
}

// Holds the stream until the host has enqueued all of the work, so that it runs back to back.
__global__ void gate(const volatile int* open) {
  const long long start = clock64();
  while (*open == 0 && clock64() - start < kGateCycles) {
  }
}

__global__ void fill_shared(float value, unsigned count) {
  extern __shared__ volatile float words[];
  for (unsigned i = threadIdx.x; i < count; i += blockDim.x) words[i] = value;
}

}  // namespace

void launch_evict_l2(void* zeros, size_t count) {
  evict_l2<<<count / 256 + 1, 256>>>(static_cast<float4*>(zeros), count);
}

void launch_gate(const volatile int* open) { gate<<<1, 1>>>(open); }

void launch_fill_shared(unsigned blocks, unsigned bytes, float value) {
  fill_shared<<<blocks, 1024, bytes>>>(value, bytes / sizeof(float));
}

const void* fill_shared_kernel() { return reinterpret_cast<const void*>(fill_shared); }

}  // namespace ladder
