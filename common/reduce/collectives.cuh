// Reductions over a warp and a block, for use inside a kernel.
//
// Every thread of the group calls, and every one gets the same result. The operator must be
// associative and commutative; no identity is needed. T is any trivially copyable type. Blocks may
// have any size and shape, and calls may follow one another with no barrier between.
#pragma once

#include <cuda_runtime.h>

#include <cstdint>
#include <cstring>
#include <type_traits>

namespace ladder::reduce {
namespace detail {

constexpr unsigned kWarp = 32;
constexpr unsigned kAllLanes = 0xffffffff;

__device__ inline unsigned thread_rank() {
  return (threadIdx.z * blockDim.y + threadIdx.y) * blockDim.x + threadIdx.x;
}

__device__ inline unsigned block_size() { return blockDim.x * blockDim.y * blockDim.z; }

// How many lanes this thread's warp has: the last warp of a block may be short.
__device__ inline unsigned warp_size() {
  return ::min(kWarp, block_size() - thread_rank() / kWarp * kWarp);
}

__device__ inline unsigned first_lanes(unsigned count) { return kAllLanes >> (kWarp - count); }

// Room for N values of a type that may have a constructor.
template <class T, unsigned N>
struct Slots {
  alignas(T) unsigned char bytes[N * sizeof(T)];
  __device__ T& operator[](unsigned i) { return reinterpret_cast<T*>(bytes)[i]; }
};

template <class T>
constexpr unsigned kWords = (sizeof(T) + 3) / 4;

// A value's bytes, padded with zeros.
template <class T>
struct Words {
  unsigned word[kWords<T>];
};

template <class T>
__device__ Words<T> to_words(const T& value) {
  static_assert(std::is_trivially_copyable_v<T>, "a value moves between threads as its bytes");
  Words<T> words{};
  memcpy(&words, &value, sizeof(T));
  return words;
}

// Moves a value of any size between lanes, a word at a time.
template <class T, class ShuffleWord>
__device__ T shuffle(T value, ShuffleWord shuffle_word) {
  Words<T> words = detail::to_words(value);
#pragma unroll  // With a range for, nvcc leaves the words in local memory.
  for (unsigned w = 0; w < kWords<T>; ++w) words.word[w] = shuffle_word(words.word[w]);
  memcpy(&value, &words, sizeof(T));
  return value;
}

// The value of the first lane of each team of `team` lanes.
template <class T>
__device__ T broadcast(T value, unsigned mask, unsigned team = kWarp) {
  return shuffle(value, [=](unsigned word) { return __shfl_sync(mask, word, 0, team); });
}

// Splits a whole warp into teams of `team` lanes, a power of two. A team's first lane gets its
// result.
template <class T, class Op>
__device__ T team_fold(T value, Op op, unsigned team = kWarp) {
  for (unsigned step = team / 2; step > 0; step /= 2) {
    value =
        op(value, shuffle(value, [=](unsigned w) { return __shfl_xor_sync(kAllLanes, w, step); }));
  }
  return value;
}

// The first `lanes` lanes call; lane 0 gets the result of the first `count` of them.
template <class T, class Op>
__device__ T ragged_fold(T value, Op op, unsigned lane, unsigned count, unsigned lanes) {
#pragma unroll
  for (unsigned step = kWarp / 2; step > 0; step /= 2) {
    if (step >= count) continue;
    // A lane with no partner still calls, since it may be a sender; it reads itself.
    const bool paired = lane + step < count;
    const unsigned from = paired ? lane + step : lane;
    const T other =
        shuffle(value, [=](unsigned w) { return __shfl_sync(first_lanes(lanes), w, from); });
    if (paired) value = op(value, other);
  }
  return value;
}

// Thread 0 gets the result. A barrier must come before the next call. kRegular promises a
// one-dimensional block of 32, 64, 128... threads, which spares the arithmetic for a ragged one.
template <bool kRegular, class T, class Op>
__device__ T block_fold(T value, Op op) {
  __shared__ Slots<T, kWarp> of_warp;
  const unsigned thread = kRegular ? threadIdx.x : thread_rank();
  const unsigned warps = kRegular ? blockDim.x / kWarp : (block_size() + kWarp - 1) / kWarp;
  const unsigned lane = thread % kWarp;

  value = kRegular ? team_fold(value, op) : ragged_fold(value, op, lane, warp_size(), warp_size());
  if (lane == 0) of_warp[thread / kWarp] = value;
  __syncthreads();
  if (thread >= kWarp) return value;
  if (lane < warps) value = of_warp[lane];
  return kRegular ? team_fold(value, op, warps) : ragged_fold(value, op, lane, warps, warp_size());
}

// Hands thread 0's value to the whole block. A barrier must come before the next call.
template <class T>
__device__ T block_broadcast(T value) {
  __shared__ Slots<T, 1> slot;
  if (thread_rank() == 0) slot[0] = value;
  __syncthreads();
  return slot[0];
}

}  // namespace detail

// Over the first `lanes` lanes of the warp (1 to 32), which are the only ones to call.
template <class T, class Op>
__device__ T warp_reduce(T value, Op op, unsigned lanes) {
  value = detail::ragged_fold(value, op, detail::thread_rank() % detail::kWarp, lanes, lanes);
  return detail::broadcast(value, detail::first_lanes(lanes));
}

// Over all the lanes that the warp has.
template <class T, class Op>
__device__ T warp_reduce(T value, Op op) {
  return warp_reduce(value, op, detail::warp_size());
}

template <class T, class Op>
__device__ T block_reduce(T value, Op op) {
  return detail::block_broadcast(detail::block_fold<false>(value, op));
}

}  // namespace ladder::reduce
