// Neighbouring elements that move to and from global memory in one instruction.
#pragma once

#include <cuda_runtime.h>

#include <cstdint>
#include <cstring>

namespace ladder::reduce::detail {

constexpr unsigned kPackBytes = 16;

// Elements in a full pack. One, for a type whose arrays need not ever reach a 16-byte boundary.
template <class T>
constexpr unsigned kFullWidth = sizeof(T) == alignof(T) && sizeof(T) < kPackBytes
                                    ? kPackBytes / sizeof(T)
                                    : 1;

template <class T>
__host__ __device__ bool is_aligned(const T* p, size_t bytes = alignof(T)) {
  return reinterpret_cast<uintptr_t>(p) % bytes == 0;
}

// The elements between p and the first whole pack.
template <class T>
__host__ __device__ unsigned to_boundary(const T* p) {
  return (0 - reinterpret_cast<uintptr_t>(p) / sizeof(T)) % kFullWidth<T>;
}

// On an H100, bypassing L1 is quicker for a kernel that only reads a large input, and slower for
// one that writes as much as it reads. It also keeps the input from settling in L2.
enum class L1 { kBypass, kUse };

// A full pack, at an address that is a multiple of 16.
template <class T, unsigned kWidth>
struct Pack {
  static_assert(kWidth * sizeof(T) == kPackBytes);
  uint4 bits;

  // These are PTX because nvcc may split a plain uint4 access in four. No load is .nc, since the
  // output may be the input.
  template <L1 kPolicy>
  __device__ static Pack load(const T* from) {
    const size_t address = __cvta_generic_to_global(from);
    uint4 v;
    if constexpr (kPolicy == L1::kBypass) {
      asm volatile("ld.global.L1::no_allocate.v4.u32 {%0, %1, %2, %3}, [%4];"
                   : "=r"(v.x), "=r"(v.y), "=r"(v.z), "=r"(v.w)
                   : "l"(address)
                   : "memory");
    } else {
      asm volatile("ld.global.v4.u32 {%0, %1, %2, %3}, [%4];"
                   : "=r"(v.x), "=r"(v.y), "=r"(v.z), "=r"(v.w)
                   : "l"(address)
                   : "memory");
    }
    return {v};
  }

  __device__ static void store(T* to, const T (&elements)[kWidth]) {
    uint4 v;
    memcpy(&v, elements, kPackBytes);
    asm volatile("st.global.v4.u32 [%0], {%1, %2, %3, %4};"
                 :
                 : "l"(__cvta_generic_to_global(to)), "r"(v.x), "r"(v.y), "r"(v.z), "r"(v.w)
                 : "memory");
  }

  __device__ T operator[](unsigned i) const {
    T elements[kWidth];
    memcpy(elements, &bits, kPackBytes);
    return elements[i];
  }
};

// One element, anywhere.
template <class T>
struct Pack<T, 1> {
  T element;

  template <L1>
  __device__ static Pack load(const T* from) {
    return {*from};
  }
  __device__ static void store(T* to, const T (&elements)[1]) { *to = elements[0]; }
  __device__ T operator[](unsigned) const { return element; }
};

// Whether every row of a matrix is made of full packs.
template <class T>
bool rows_are_packed(const T* data, size_t cols) {
  return is_aligned(data, kPackBytes) && cols % kFullWidth<T> == 0;
}

}  // namespace ladder::reduce::detail
