// Copies and clears.
#include "sim/cudart/session.hpp"

using namespace ladder::sim;

namespace {

cudaError_t copy(void* to, size_t to_pitch, const void* from, size_t from_pitch, Rows rows,
                 cudaMemcpyKind kind, OnStream stream = {}) {
  return device_call([&](Device& device) {
    device.transfer(device.copy_request(to, to_pitch, from, from_pitch, rows, kind), stream);
  });
}

cudaError_t clear(void* to, size_t pitch, int value, Rows rows, OnStream stream = {}) {
  return device_call([&](Device& device) {
    device.transfer(device.clear_request(to, pitch, value, 1, rows), stream);
  });
}

cudaError_t to_symbol(const void* symbol, const void* from, size_t size, size_t offset,
                      cudaMemcpyKind kind, OnStream stream = {}) {
  return device_call([&](Device& device) {
    void* to = device.symbol_address(symbol, offset, size);
    device.transfer(device.copy_request(to, 0, from, 0, {size}, kind), stream);
  });
}

cudaError_t from_symbol(void* to, const void* symbol, size_t size, size_t offset,
                        cudaMemcpyKind kind, OnStream stream = {}) {
  return device_call([&](Device& device) {
    const void* from = device.symbol_address(symbol, offset, size);
    device.transfer(device.copy_request(to, 0, from, 0, {size}, kind), stream);
  });
}

cudaError_t copy_box(const cudaMemcpy3DParms* box, OnStream stream = {}) {
  return device_call(
      [&](Device& device) { device.transfer(device.copy_request(output(box)), stream); });
}

}  // namespace

extern "C" {

cudaError_t cudaMemcpy(void* to, const void* from, size_t size, cudaMemcpyKind kind) {
  return copy(to, 0, from, 0, {size}, kind);
}
cudaError_t cudaMemcpyAsync(void* to, const void* from, size_t size, cudaMemcpyKind kind,
                            cudaStream_t stream) {
  return copy(to, 0, from, 0, {size}, kind, stream);
}
cudaError_t cudaMemcpy2D(void* to, size_t to_pitch, const void* from, size_t from_pitch,
                         size_t width, size_t rows, cudaMemcpyKind kind) {
  return copy(to, to_pitch, from, from_pitch, {width, rows}, kind);
}
cudaError_t cudaMemcpy2DAsync(void* to, size_t to_pitch, const void* from, size_t from_pitch,
                              size_t width, size_t rows, cudaMemcpyKind kind, cudaStream_t stream) {
  return copy(to, to_pitch, from, from_pitch, {width, rows}, kind, stream);
}
cudaError_t cudaMemcpy3D(const cudaMemcpy3DParms* box) { return copy_box(box); }
cudaError_t cudaMemcpy3DAsync(const cudaMemcpy3DParms* box, cudaStream_t stream) {
  return copy_box(box, stream);
}

cudaError_t cudaMemset(void* to, int value, size_t size) { return clear(to, 0, value, {size}); }
cudaError_t cudaMemsetAsync(void* to, int value, size_t size, cudaStream_t stream) {
  return clear(to, 0, value, {size}, stream);
}
cudaError_t cudaMemset2D(void* to, size_t pitch, int value, size_t width, size_t rows) {
  return clear(to, pitch, value, {width, rows});
}
cudaError_t cudaMemset2DAsync(void* to, size_t pitch, int value, size_t width, size_t rows,
                              cudaStream_t stream) {
  return clear(to, pitch, value, {width, rows}, stream);
}

cudaError_t cudaMemcpyToSymbol(const void* symbol, const void* from, size_t size, size_t offset,
                               cudaMemcpyKind kind) {
  return to_symbol(symbol, from, size, offset, kind);
}
cudaError_t cudaMemcpyToSymbolAsync(const void* symbol, const void* from, size_t size,
                                    size_t offset, cudaMemcpyKind kind, cudaStream_t stream) {
  return to_symbol(symbol, from, size, offset, kind, stream);
}
cudaError_t cudaMemcpyFromSymbol(void* to, const void* symbol, size_t size, size_t offset,
                                 cudaMemcpyKind kind) {
  return from_symbol(to, symbol, size, offset, kind);
}
cudaError_t cudaMemcpyFromSymbolAsync(void* to, const void* symbol, size_t size, size_t offset,
                                      cudaMemcpyKind kind, cudaStream_t stream) {
  return from_symbol(to, symbol, size, offset, kind, stream);
}

cudaError_t cudaGetSymbolAddress(void** out, const void* symbol) {
  return device_call([&](Device& device) { output(out) = device.symbol_address(symbol, 0, 0); });
}
cudaError_t cudaGetSymbolSize(size_t* out, const void* symbol) {
  return device_call([&](Device& device) { output(out) = device.modules.variable(symbol).size(); });
}

}  // extern "C"
