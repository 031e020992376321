// Reductions on the GPU, for sm_75 and later. The manual is notes/reference/reduce.md.
//
// Every pointer is to device memory, aligned as its element type. A call enqueues its kernels on
// `stream` and returns: it never waits or allocates. The same call on the same
// device gives the same bits. A bad argument gets cudaErrorInvalidValue, with nothing enqueued.
#pragma once

#include "array.cuh"
#include "cluster.cuh"
#include "collectives.cuh"
#include "long_rows.cuh"
#include "rescale.cuh"
#include "short_rows.cuh"

namespace ladder::reduce {

// Combines the elements, each converted to Acc, under `Acc op(Acc, Acc)`, which must be associative
// and commutative. `identity` may be combined in any number of times; it is the result when n is 0.
template <class T, class Acc, class Op>
[[nodiscard]] cudaError_t fold(const T* in, size_t n, Acc* out, Op op,
                               std::common_type_t<Acc> identity, Workspace workspace,
                               cudaStream_t stream = nullptr) {
  const detail::Plain<T, Acc, Op> job{in, op, identity};
  return detail::reduce_array(job, n, detail::Store<Acc>{out}, workspace, stream);
}

template <class T>
[[nodiscard]] cudaError_t sum(const T* in, size_t n, Wide<T>* out, Workspace workspace,
                              cudaStream_t stream = nullptr) {
  return reduce::fold(in, n, out, Sum{}, 0, workspace, stream);
}

template <class T>
[[nodiscard]] cudaError_t dot(const T* a, const T* b, size_t n, Wide<T>* out, Workspace workspace,
                              cudaStream_t stream = nullptr) {
  using namespace detail;
  if (!is_valid(b, 1, n)) return cudaErrorInvalidValue;
  const Store<Wide<T>> store{out};
  const bool in_step =
      (reinterpret_cast<uintptr_t>(a) - reinterpret_cast<uintptr_t>(b)) % kPackBytes == 0;
  return in_step ? reduce_array(Products<T, true>{{a, {}, 0}, b}, n, store, workspace, stream)
                 : reduce_array(Products<T, false>{{a, {}, 0}, b}, n, store, workspace, stream);
}

// A NaN anywhere is the result. With no elements, it is +inf or the type's largest value.
template <class T>
[[nodiscard]] cudaError_t min(const T* in, size_t n, T* out, Workspace workspace,
                              cudaStream_t stream = nullptr) {
  return detail::reduce_array(detail::extreme<Min>(in), n, detail::Store<T>{out}, workspace,
                              stream);
}

// A NaN anywhere is the result. With no elements, it is -inf or the type's lowest value.
template <class T>
[[nodiscard]] cudaError_t max(const T* in, size_t n, T* out, Workspace workspace,
                              cudaStream_t stream = nullptr) {
  return detail::reduce_array(detail::extreme<Max>(in), n, detail::Store<T>{out}, workspace,
                              stream);
}

// min(), and the first index that holds it. With no elements the index is -1.
template <class T>
[[nodiscard]] cudaError_t argmin(const T* in, size_t n, T* value, int64_t* index,
                                 Workspace workspace, cudaStream_t stream = nullptr) {
  const detail::StoreLocated<T> out{{value}, {index}};
  return detail::reduce_array(detail::located<Min>(in), n, out, workspace, stream);
}

// max(), and the first index that holds it. With no elements the index is -1.
template <class T>
[[nodiscard]] cudaError_t argmax(const T* in, size_t n, T* value, int64_t* index,
                                 Workspace workspace, cudaStream_t stream = nullptr) {
  const detail::StoreLocated<T> out{{value}, {index}};
  return detail::reduce_array(detail::located<Max>(in), n, out, workspace, stream);
}

// The rest take a dense row-major matrix. This one writes `rows` sums.
template <class T>
[[nodiscard]] cudaError_t row_sum(const T* in, size_t rows, size_t cols, Wide<T>* out,
                                  Workspace workspace, cudaStream_t stream = nullptr) {
  const detail::Plain<T, Wide<T>, Sum> job{in, {}, 0};
  return detail::reduce_rows(job, rows, cols, detail::Store<Wide<T>>{out}, workspace, stream);
}

// Divides each element by its row's sum. `out` may be `in`, but may not otherwise overlap it.
template <class T>
[[nodiscard]] cudaError_t normalize(const T* in, size_t rows, size_t cols, T* out,
                                    Workspace workspace, cudaStream_t stream = nullptr) {
  return detail::rescale<detail::Normalize>(in, rows, cols, out, workspace, stream);
}

// exp(x) over its row's sum of the same, with no overflow. `out` is as for normalize().
template <class T>
[[nodiscard]] cudaError_t softmax(const T* in, size_t rows, size_t cols, T* out,
                                  Workspace workspace, cudaStream_t stream = nullptr) {
  return detail::rescale<detail::Softmax>(in, rows, cols, out, workspace, stream);
}

}  // namespace ladder::reduce
