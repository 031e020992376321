// The header's sums of ragged segments, beside CUB's.
#include <cub/device/device_segmented_reduce.cuh>
#include <random>

#include "harness/bench/header_support.cuh"

namespace ladder::bench {
namespace {

constexpr int kElements = 1 << 26;

// Each segment's length, from a uniform number in (0, 1] and from where the segment starts.
using Spread = std::function<double(double chance, int start)>;

Spread up_to(int longest) {
  return [=](double chance, int) { return (1 - chance) * (longest + 1); };
}

double pareto(double chance, int) { return std::pow(chance, -1 / 1.1); }

double half_in_one(double chance, int start) {
  const bool is_the_one = start >= kElements / 4 && start < kElements / 2;
  return is_the_one ? kElements / 2 : up_to(2000)(chance, start);
}

std::vector<int> offsets_of(const Spread& spread) {
  std::mt19937_64 random(1);
  std::vector<int> offsets = {0};
  for (int start = 0; start < kElements; offsets.push_back(start)) {
    const double length = spread(((random() >> 11) + 1) * 0x1p-53, start);
    start += static_cast<int>(std::min<double>(length, kElements - start));
  }
  return offsets;
}

struct AddToSegment {
  const float* in;
  const int* offsets;
  size_t segments;
  double* totals;
  __device__ void operator()(size_t i) const {
    size_t low = 0, high = segments;
    while (high - low > 1) (offsets[(low + high) / 2] <= int(i) ? low : high) = (low + high) / 2;
    atomicAdd(&totals[low], in[i]);
  }
};

// `in` has room for the offsets' bytes too, which the limit loads from there.
Contest segment_sum(const char* job, const Spread& spread, const Shared<float>& in,
                    const Shared<float>& out) {
  const size_t segments = offsets_of(spread).size() - 1;
  const Shared<int> offsets = lazily<DeviceBuffer<int>>([=] {
    DeviceBuffer<int> buffer(segments + 1);
    upload(buffer.data(), offsets_of(spread).data(), buffer.bytes());
    return buffer;
  });
  const Verifier verifier = [=](const Launch& launch) {
    const DeviceBuffer<double> totals = zeros(segments);
    for_each_index(kElements, AddToSegment{in().data(), offsets().data(), segments, totals.data()});
    return verify_outputs(launch, out().data(), segments, ElementOf<double>{totals.data()});
  };
  const auto call = [=](reduce::Workspace workspace) {
    return reduce::segment_sum(in().data(), kElements, offsets().data(), segments, out().data(),
                               workspace);
  };
  const auto peer = [=](void* scratch, size_t& bytes) {
    return cub::DeviceSegmentedReduce::Sum(scratch, bytes, in().data(), out().data(), segments,
                                           offsets().data(), offsets().data() + 1);
  };
  const size_t loaded = (kElements + segments) * 4, stored = segments * 4;
  return {job,
          "f32",
          std::to_string(kElements),
          1.0 * loaded + stored,
          {ours(call, verifier), cubs("cub", peer, verifier), read_limit(in, loaded, out, stored)}};
}

}  // namespace

std::vector<Contest> segment_contests() {
  const Shared<float> in = shared_random<float>(2 * kElements),
                      out = shared_buffer<float>(kElements);
  return {segment_sum("segment_sum_to_8", up_to(8), in, out),
          segment_sum("segment_sum_to_64", up_to(64), in, out),
          segment_sum("segment_sum_to_1024", up_to(1024), in, out),
          segment_sum("segment_sum_to_65536", up_to(65536), in, out),
          segment_sum("segment_sum_pareto", pareto, in, out),
          segment_sum("segment_sum_half_in_one", half_in_one, in, out)};
}

}  // namespace ladder::bench
