// The header's whole-array jobs, beside CUB's.
#include "harness/bench/header_support.cuh"

namespace ladder::bench {
namespace {

constexpr size_t kFloats = kInputBytes / sizeof(float);

// The header, its peers, and the limit of only reading `in`.
template <typename T>
std::vector<Entrant> line_up(const Entrant& header, std::vector<Entrant> peers, const Shared<T>& in,
                             size_t bytes = kInputBytes) {
  peers.insert(peers.begin(), header);
  peers.push_back(read_limit(in, bytes));
  return peers;
}

template <typename T>
Contest typed_sum(const char* type) {
  using Acc = reduce::Wide<T>;
  constexpr size_t kCount = kInputBytes / sizeof(T);
  const Shared<T> in = shared_random<T>(kCount);
  const Shared<Acc> out = shared_buffer<Acc>(1);
  const Verifier verifier = sums_verifier<ElementOf<T>>(in, out, 1, kCount);
  const auto call = [=](reduce::Workspace workspace) {
    return reduce::sum(in().data(), kCount, out().data(), workspace);
  };
  const auto summands = [=] { return Summands<const T*, Acc>{in().data(), kCount, out().data()}; };
  return {"sum", type, std::to_string(kCount), kInputBytes,
          line_up(ours(call, verifier), cub_sum_modes(summands, verifier), in)};
}

// The two arrays are the two halves of one input.
struct Product {
  const float* data;
  __device__ double operator()(size_t i) const { return double{data[i]} * data[kFloats / 2 + i]; }
};

// CUB has no dot product, and loads an iterator's items one by one. So each item is four products.
struct FourProducts {
  const float4* data;
  __host__ __device__ float operator()(int i) const {
    const float4 a = data[i], b = data[kFloats / 8 + i];
    return a.x * b.x + a.y * b.y + a.z * b.z + a.w * b.w;
  }
};

Contest dot(const Shared<float>& in) {
  constexpr size_t kCount = kFloats / 2;
  const Shared<float> out = shared_buffer<float>(1);
  const Verifier verifier = sums_verifier<Product>(in, out, 1, kCount);
  const auto call = [=](reduce::Workspace workspace) {
    return reduce::dot(in().data(), in().data() + kCount, kCount, out().data(), workspace);
  };
  const auto summands = [=] {
    using Items =
        thrust::transform_iterator<FourProducts, thrust::counting_iterator<int>, float, float>;
    const Items items(thrust::counting_iterator<int>(0),
                      {reinterpret_cast<const float4*>(in().data())});
    return Summands<Items, float>{items, kCount / 4, out().data()};
  };
  return {"dot", "f32", std::to_string(kCount), kInputBytes,
          line_up(ours(call, verifier), cub_sum_modes(summands, verifier), in)};
}

// The input's one value above 1.
constexpr float kPeak = 1.5f;
constexpr int64_t kPeakIndex = kFloats - 12345;

DeviceBuffer<float> input_with_peak() {
  DeviceBuffer<float> in = random_buffer<float>(kFloats);
  upload(in.data() + kPeakIndex, &kPeak, sizeof kPeak);
  return in;
}

struct Constant {
  double value;
  __device__ double operator()(size_t) const { return value; }
};

template <typename T>
Verifier gives(const Shared<T>& out, double want) {
  return
      [=](const Launch& launch) { return verify_outputs(launch, out().data(), 1, Constant{want}); };
}

Contest max(const Shared<float>& in) {
  const Shared<float> out = shared_buffer<float>(1);
  const auto call = [=](reduce::Workspace workspace) {
    return reduce::max(in().data(), kFloats, out().data(), workspace);
  };
  const auto peer = [=](void* scratch, size_t& bytes) {
    return cub::DeviceReduce::Max(scratch, bytes, in().data(), out().data(), int{kFloats});
  };
  return {"max", "f32", std::to_string(kFloats), kInputBytes,
          line_up(ours(call, gives(out, kPeak)), {cubs("cub", peer, gives(out, kPeak))}, in)};
}

Contest argmax(const Shared<float>& in) {
  const Shared<float> value = shared_buffer<float>(1);
  const Shared<int64_t> index = shared_buffer<int64_t>(1);
  const Verifier verifier = gives(index, kPeakIndex);
  const auto call = [=](reduce::Workspace workspace) {
    return reduce::argmax(in().data(), kFloats, value().data(), index().data(), workspace);
  };
  const auto peer = [=]([[maybe_unused]] void* scratch,
                        [[maybe_unused]] size_t& bytes) -> cudaError_t {
#if CUB_VERSION >= 200800  // Older versions return a pair, with a 32-bit index.
    return cub::DeviceReduce::ArgMax(scratch, bytes, in().data(), value().data(), index().data(),
                                     kFloats);
#else
    throw needs_cub("2.8");
#endif
  };
  return {"argmax", "f32", std::to_string(kFloats), kInputBytes,
          line_up(ours(call, verifier), {cubs("cub", peer, verifier)}, in)};
}

// CUB's nearest mode gives the same bits on any GPU, but not the nearest float.
Contest exact_sum(const Shared<float>& in, size_t n) {
  const Shared<float> out = shared_buffer<float>(1);
  const Verifier verifier = sums_verifier<ElementOf<float>>(in, out, 1, n);
  const auto call = [=](reduce::Workspace workspace) {
    return reduce::exact_sum(in().data(), n, out().data(), workspace);
  };
  const auto peer = [=] {
    return cub_with<Determinism::kGpuToGpu>(
        Summands<const float*, float>{in().data(), static_cast<int>(n), out().data()});
  };
  Entrant cub = verified("cub_gpu_to_gpu", peer, verifier);
  cub.bug = n >= size_t{1} << 30;  // On an H100, CUB 3.5's sum is then 2.9% too large.
  const size_t bytes = n * sizeof(float);
  return {"exact_sum", "f32", std::to_string(n), 1.0 * bytes,
          line_up(ours(call, verifier), {cub}, in, bytes)};
}

}  // namespace

std::vector<Contest> flat_contests() {
  const Shared<float> floats = lazily<DeviceBuffer<float>>(input_with_peak);
  std::vector<Contest> contests = {typed_sum<double>("f64"),
                                   typed_sum<__half>("f16"),
                                   typed_sum<__nv_bfloat16>("bf16"),
                                   typed_sum<int8_t>("i8"),
                                   typed_sum<int32_t>("i32"),
                                   typed_sum<int64_t>("i64"),
                                   max(floats),
                                   argmax(floats),
                                   dot(floats)};
  const Shared<float> longest = shared_random<float>(size_t{1} << 30);
  for (int log2 = 10; log2 <= 30; log2 += 2)
    contests.push_back(exact_sum(longest, size_t{1} << log2));
  return contests;
}

}  // namespace ladder::bench
