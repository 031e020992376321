// What the reduction header's tests share: a fixture, guarded arrays, and seeded sizes and values.
#pragma once

#include <cuda_bf16.h>
#include <cuda_fp16.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <cstring>
#include <limits>
#include <optional>
#include <random>
#include <type_traits>
#include <vector>

#include "../on_device.hpp"

namespace ladder::reduce::test {

using Exact = long double;  // Holds every int64_t and every double.
constexpr Exact kInf = std::numeric_limits<Exact>::infinity();
constexpr Exact kNan = std::numeric_limits<Exact>::quiet_NaN();

using Reals = testing::Types<float, double, __half, __nv_bfloat16>;
using Numbers = testing::Types<float, double, __half, __nv_bfloat16, int8_t, int32_t, int64_t>;

template <class T>
Exact exact(T x) {
  return static_cast<std::conditional_t<std::is_class_v<T>, float, T>>(x);
}

template <class T>
T rounded(Exact x) {
  return static_cast<T>(static_cast<std::conditional_t<std::is_class_v<T>, float, T>>(x));
}

template <class T>
std::vector<T> rounded(const std::vector<Exact>& values) {
  std::vector<T> result(values.size());
  std::transform(values.begin(), values.end(), result.begin(),
                 [](Exact x) { return rounded<T>(x); });
  return result;
}

// The gap between 1 and the next T.
template <class T>
constexpr Exact kEpsilon = std::is_same_v<T, __half>          ? 0x1p-10
                           : std::is_same_v<T, __nv_bfloat16> ? 0x1p-7
                           : std::is_same_v<T, float>         ? 0x1p-23
                           : std::is_same_v<T, double>        ? 0x1p-52
                                                              : 0;

// More additions than any element of a row this long goes through.
inline Exact depth(size_t cols) { return 64 + static_cast<Exact>(cols) / 2048; }

// An array on the device, `offset` elements past an aligned address. On a bare GPU it starts as
// poison and has more on both sides. A simulator or sanitizer sees further if there is none.
template <class T>
class Array {
 public:
  explicit Array(size_t count, size_t offset = 0)
      : count_(count), offset_(offset), memory_(offset + count + (device().observed ? 0 : kGuard)) {
    if (!device().observed)
      check(cudaMemset(memory_.data(), kPoison, memory_.bytes()), "poisoning");
  }

  explicit Array(const std::vector<T>& values, size_t offset = 0) : Array(values.size(), offset) {
    copy(data(), values.data(), count_, cudaMemcpyHostToDevice);
  }

  T* data() const { return memory_.data() + offset_; }

  void set(size_t i, T value) const { copy(data() + i, &value, 1, cudaMemcpyHostToDevice); }

  T at(size_t i) const {
    T value;
    copy(&value, data() + i, 1, cudaMemcpyDeviceToHost);
    return value;
  }

  // Also fails the test if anything wrote just outside the array.
  std::vector<T> read() const {
    std::vector<T> values(count_);
    copy(values.data(), data(), count_, cudaMemcpyDeviceToHost);
    if (!device().observed) {
      expect_poison(memory_.data(), offset_);
      expect_poison(data() + count_, kGuard);
    }
    return values;
  }

 private:
  static constexpr size_t kGuard = 64;
  static constexpr int kPoison = 0xff;  // A NaN in every floating-point type.

  static void copy(void* to, const void* from, size_t count, cudaMemcpyKind kind) {
    if (count > 0) check(cudaMemcpy(to, from, count * sizeof(T), kind), "copying");
  }

  static void expect_poison(const T* guard, size_t count) {
    std::vector<uint8_t> bytes(count * sizeof(T));
    copy(bytes.data(), guard, count, cudaMemcpyDeviceToHost);
    EXPECT_EQ(bytes, std::vector<uint8_t>(bytes.size(), kPoison)) << "written out of bounds";
  }

  size_t count_;
  size_t offset_;
  DeviceBuffer<T> memory_;
};

class OnDevice : public NeedsDevice {
 protected:
  // The simulator and the sanitizers are thousands of times slower than a GPU.
  static size_t budget(size_t observed, size_t bare) { return device().observed ? observed : bare; }

  size_t below(size_t limit) { return random_() % limit; }

  // Up to `limit`, with each order of magnitude as likely as the next.
  size_t any_size(size_t limit) {
    return static_cast<size_t>(std::pow(limit, std::uniform_real_distribution<>(0, 1)(random_)));
  }

  // Never 0, so a dropped or doubled element shows; and small, so that every float sum is exact.
  template <class T>
  std::vector<T> small_integers(size_t n) {
    std::vector<T> values(n);
    for (T& value : values) {
      const auto bits = static_cast<int>(below(8));
      value = rounded<T>(bits < 4 ? bits - 4 : bits - 3);
    }
    return values;
  }

  // Reals in [low, high), or integers from the type's whole range.
  template <class T>
  std::vector<T> any_values(size_t n, double low = -1, double high = 1) {
    std::vector<T> values(n);
    for (T& value : values) {
      if constexpr (std::is_integral_v<T>) {
        value = static_cast<T>(random_());
      } else {
        value = rounded<T>(std::uniform_real_distribution<>(low, high)(random_));
      }
    }
    return values;
  }

 private:
  std::mt19937_64 random_{20240607};
};

template <class T>
bool same_bits(const std::vector<T>& a, const std::vector<T>& b) {
  return a.size() == b.size() && std::memcmp(a.data(), b.data(), a.size() * sizeof(T)) == 0;
}

// Whether `got` is within `bound` of `want`, or is the same infinity, or both are NaN.
inline testing::AssertionResult near(Exact got, Exact want, Exact bound = 0) {
  if (got == want || (std::isnan(got) && std::isnan(want)) ||
      (std::isfinite(want) && std::abs(got - want) <= bound)) {
    return testing::AssertionSuccess();
  }
  return testing::AssertionFailure() << "got " << got << ", want " << want << " within " << bound;
}

}  // namespace ladder::reduce::test
