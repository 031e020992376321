// How blocks hand their partial results to the block that finishes a row, in the same launch.
//
// A ticket costs a fence, an atomic and a load, one after another. Here each 32-bit word of a
// result travels with a flag, in one 64-bit store. Whoever sees the flag has the word too, so no
// fence is needed. The collector clears each flag that it has seen, which leaves the workspace
// ready again.
#pragma once

#include "collectives.cuh"

namespace ladder::reduce::detail {

template <class Acc>
struct Partial {
  // Not 1: what was left in a workspace that nobody cleared is then unlikely to pass for a result.
  static constexpr uint64_t kFlag = 0x9e3779b9;

  uint64_t cells[kWords<Acc>];

  __device__ void publish(const Acc& value) {
    const Words<Acc> words = detail::to_words(value);
#pragma unroll
    for (unsigned w = 0; w < kWords<Acc>; ++w) store(&cells[w], kFlag << 32 | words.word[w]);
  }

  // Zero if it has all arrived, or does not exist. Unless it has arrived, `value` is spoilt.
  __device__ unsigned try_read(Acc& value, bool exists) const {
    unsigned words[kWords<Acc>];
    unsigned missing = 0;
#pragma unroll
    for (unsigned w = 0; w < kWords<Acc>; ++w) {
      const uint64_t cell = load(&cells[w], exists);
      words[w] = static_cast<unsigned>(cell);
      missing |= cell >> 32 ^ kFlag;
    }
    memcpy(&value, words, sizeof(Acc));
    return missing;
  }

  __device__ void clear() {
#pragma unroll
    for (uint64_t& cell : cells) store(&cell, 0);
  }

 private:
  __device__ static void store(uint64_t* cell, uint64_t bits) {
    asm volatile("st.relaxed.gpu.global.u64 [%0], %1;" ::"l"(__cvta_generic_to_global(cell)),
                 "l"(bits)
                 : "memory");
  }

  // The test is in the PTX because, under an `if`, every look would work out its address afresh.
  __device__ static uint64_t load(const uint64_t* cell, bool exists) {
    uint64_t bits = kFlag << 32;
    asm volatile(
        "{ .reg .pred p;\n"
        "  setp.ne.u32 p, %2, 0;\n"
        "  @p ld.relaxed.gpu.global.u64 %0, [%1]; }"
        : "+l"(bits)
        : "l"(__cvta_generic_to_global(cell)), "r"(unsigned{exists})
        : "memory");
    return bits;
  }
};

// This thread's share of `count` partial results, in an order that does not depend on their
// arrival. The block's first `threads` call, in whole warps, and each waits for kAtOnce results
// together. It must be a later block than those it waits for. Blocks start in order, so those are
// then running or done, however few fit on the device.
template <unsigned kAtOnce, class Acc, class Op>
__device__ Acc collect(Partial<Acc>* partials, unsigned count, unsigned threads, Op op,
                       Acc identity) {
  Acc acc = identity;
#pragma unroll 1
  for (unsigned first = 0; first < count; first += kAtOnce * threads) {
    Partial<Acc>* const own = partials + (first + threadIdx.x);
    const auto exists = [=](unsigned k) { return first + threadIdx.x + k * threads < count; };
    Slots<Acc, kAtOnce> values;
    unsigned missing;
    do {
      missing = 0;
#pragma unroll
      for (unsigned k = 0; k < kAtOnce; ++k)
        missing |= own[k * threads].try_read(values[k], exists(k));
    } while (__any_sync(kAllLanes, missing));  // A warp that split here would shuffle slowly.
#pragma unroll
    for (unsigned k = 0; k < kAtOnce; ++k) {
      if (!exists(k)) continue;
      acc = op(acc, values[k]);
      own[k * threads].clear();
    }
  }
  return acc;
}

}  // namespace ladder::reduce::detail
