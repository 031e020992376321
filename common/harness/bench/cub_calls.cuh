// CUB, called as its manual says, with its scratch memory allocated beforehand.
#pragma once

#include <cub/device/device_reduce.cuh>
#include <cub/version.cuh>
#include <cuda/std/functional>

#include "harness/bench/entrants.hpp"

namespace ladder::bench {

// A peer that this CUB lacks stays in its contest, and is reported as skipped.
inline Error needs_cub(const std::string& version) {
  return Error("this mode needs CUB " + version + " or later, and the build has " + cub_version() +
               "; see -Dcccl_dir");
}

// `call(scratch, bytes)` follows CUB's convention: with null scratch it only sets `bytes`.
template <typename Call>
Launch with_scratch(Call call) {
  size_t bytes = 0;
  check(call(nullptr, bytes), "sizing CUB's scratch memory");
  const auto scratch = std::make_shared<DeviceBuffer<char>>(bytes + 1);
  return [=] {
    size_t size = bytes;
    check(call(scratch->data(), size), "launching CUB");
  };
}

// CUB is quickest with a 32-bit count. The benchmark's sizes all fit one.
template <typename In, typename Acc>
struct Summands {
  In in;
  int count;
  Acc* out;
};

// CUB tunes itself for plus<>, which cannot add a 16-bit float to a float.
template <typename In, typename Acc>
using CubPlus = std::conditional_t<std::is_class_v<typename std::iterator_traits<In>::value_type>,
                                   cuda::std::plus<Acc>, cuda::std::plus<>>;

template <typename In, typename Acc>
Launch cub_run_to_run(Summands<In, Acc> s) {
  return with_scratch([=](void* scratch, size_t& bytes) {
    return cub::DeviceReduce::Reduce(scratch, bytes, s.in, s.out, s.count, CubPlus<In, Acc>{},
                                     Acc{});
  });
}

#if CUB_VERSION >= 300200
// The call that takes a mode asks a memory resource for its scratch on every use. This one
// allocates at the first, which is never timed.
struct KeptScratch {
  std::shared_ptr<std::optional<DeviceBuffer<char>>> kept =
      std::make_shared<std::optional<DeviceBuffer<char>>>();

  void* allocate_sync(size_t bytes, size_t = 0) const {
    if (!*kept || (*kept)->size() <= bytes) kept->emplace(bytes + 1);
    return (*kept)->data();
  }
  void* allocate(cuda::stream_ref, size_t bytes, size_t = 0) const { return allocate_sync(bytes); }
  void deallocate_sync(void*, size_t, size_t = 0) const {}
  void deallocate(cuda::stream_ref, void*, size_t, size_t = 0) const {}
  bool operator==(const KeptScratch&) const = default;
};
#endif

enum class Determinism { kNotGuaranteed, kGpuToGpu };

template <Determinism kWanted, typename In, typename Acc>
Launch cub_with([[maybe_unused]] Summands<In, Acc> s) {
#if CUB_VERSION >= 300200
  namespace execution = cuda::std::execution;
  namespace determinism = cuda::execution::determinism;
  using Mode = std::conditional_t<kWanted == Determinism::kGpuToGpu, determinism::gpu_to_gpu_t,
                                  determinism::not_guaranteed_t>;
  const execution::env options{cuda::execution::require(Mode{}),
                               execution::prop{cuda::mr::get_memory_resource, KeptScratch{}}};
  return [=] {
    check(cub::DeviceReduce::Reduce(s.in, s.out, s.count, CubPlus<In, Acc>{}, Acc{}, options),
          "launching CUB");
  };
#else
  throw needs_cub("3.2");
#endif
}

// Each of CUB's quick modes, on what `summands()` returns once one of them is selected.
template <typename Lazy>
std::vector<Entrant> cub_sum_modes(Lazy summands, const Verifier& verifier) {
  return {verified(
              "cub", [=] { return cub_run_to_run(summands()); }, verifier),
          verified(
              "cub_atomic", [=] { return cub_with<Determinism::kNotGuaranteed>(summands()); },
              verifier)};
}

}  // namespace ladder::bench
