// Allocating and freeing, and asking about pointers.
#include <fmt/format.h>

#include "sim/cudart/session.hpp"

using namespace ladder::sim;

namespace {

using Host = Region::Host;

// Pools only cache memory, so there is one, and its settings change nothing.
const auto kThePool = reinterpret_cast<cudaMemPool_t>(0x100);

// A refusal is no error, since the program may do without. What it does with no memory may be one.
cudaError_t allocate(void** pointer, size_t size, Host kind, OnStream stream = {}) {
  static constexpr Rule kRefused{
      "limit",
      "If the size is right and the program needs it, use a smaller input or raise --max-memory.",
      false};
  return device_call([&](Device& device) {
    output(pointer) = device.allocate(size, kind, stream);
    if (*pointer != nullptr || size == 0) return;
    const GlobalMemory& memory = device.context.memory;
    throw ApiError{
        cudaErrorMemoryAllocation, &kRefused,
        fmt::format(
            "an allocation of {} bytes is refused: {} of the simulated device's {} are free", size,
            memory.available(), memory.capacity())};
  });
}

cudaError_t release(void* pointer, std::initializer_list<Host> kinds, OnStream stream = {}) {
  return device_call([&](Device& device) { device.free(pointer, kinds, stream); });
}

cudaError_t refuse_arguments() {
  return call([](Device&) { require_argument(false); });
}

// Hints move managed memory nearer to its user, and the simulator has only one place for it.
cudaError_t accept_hint(const void* pointer) {
  return device_call(
      [&](Device& device) { require_argument(device.region_holding(pointer) != nullptr); });
}

}  // namespace

extern "C" {

cudaError_t cudaMalloc(void** out, size_t size) { return allocate(out, size, Host::kHidden); }
cudaError_t cudaMallocHost(void** out, size_t size) { return allocate(out, size, Host::kPinned); }
cudaError_t cudaHostAlloc(void** out, size_t size, unsigned flags) {
  return flags < 2 * cudaHostAllocWriteCombined ? cudaMallocHost(out, size) : refuse_arguments();
}
cudaError_t cudaMallocManaged(void** out, size_t size, unsigned flags) {
  const bool valid = size != 0 && (flags == cudaMemAttachGlobal || flags == cudaMemAttachHost);
  return valid ? allocate(out, size, Host::kManaged) : refuse_arguments();
}
cudaError_t cudaMallocAsync(void** out, size_t size, cudaStream_t stream) {
  return allocate(out, size, Host::kHidden, stream);
}
cudaError_t cudaMallocFromPoolAsync(void** out, size_t size, cudaMemPool_t, cudaStream_t stream) {
  return cudaMallocAsync(out, size, stream);
}

cudaError_t cudaMallocPitch(void** out, size_t* pitch, size_t width, size_t height) {
  size_t size = 0;
  if (pitch == nullptr) return refuse_arguments();
  *pitch = round_up(width, 512);
  return cudaMalloc(out, __builtin_mul_overflow(*pitch, height, &size) ? SIZE_MAX : size);
}

cudaError_t cudaFreeAsync(void* pointer, cudaStream_t stream) {
  return release(pointer, {Host::kHidden, Host::kManaged}, stream);
}
cudaError_t cudaFree(void* pointer) { return release(pointer, {Host::kHidden, Host::kManaged}); }
cudaError_t cudaFreeHost(void* pointer) { return release(pointer, {Host::kPinned}); }
cudaError_t cudaHostUnregister(void* pointer) { return release(pointer, {Host::kRegistered}); }
cudaError_t cudaHostRegister(void* pointer, size_t size, unsigned) {
  return device_call([&](Device& device) { device.register_host_memory(pointer, size); });
}

cudaError_t cudaHostGetDevicePointer(void** out, void* host, unsigned) {
  return device_call([&](Device& device) {
    const Region* region = device.region_holding(host);
    require_argument(region != nullptr && region->host != Host::kHidden);
    output(out) = host;
  });
}

cudaError_t cudaPointerGetAttributes(cudaPointerAttributes* attributes, const void* pointer) {
  return device_call([&](Device& device) {
    output(attributes) = {};
    const Region* region = device.region_holding(pointer);
    attributes->device = region != nullptr ? 0 : cudaInvalidDeviceId;
    if (region == nullptr || region->host != Host::kHidden)
      attributes->hostPointer = const_cast<void*>(pointer);
    if (region == nullptr) return;
    attributes->devicePointer = const_cast<void*>(pointer);
    attributes->type = region->host == Host::kHidden    ? cudaMemoryTypeDevice
                       : region->host == Host::kManaged ? cudaMemoryTypeManaged
                                                        : cudaMemoryTypeHost;
  });
}

cudaError_t cudaMemGetInfo(size_t* free, size_t* total) {
  return device_call([&](Device& device) {
    if (free != nullptr) *free = device.context.memory.available();
    if (total != nullptr) *total = device.context.memory.capacity();
  });
}

#if CUDART_VERSION >= 13000
cudaError_t cudaMemPrefetchAsync(const void* at, size_t, cudaMemLocation, unsigned, cudaStream_t) {
  return accept_hint(at);
}
cudaError_t cudaMemAdvise(const void* at, size_t, cudaMemoryAdvise, cudaMemLocation) {
  return accept_hint(at);
}
#else
cudaError_t cudaMemPrefetchAsync(const void* at, size_t, int, cudaStream_t) {
  return accept_hint(at);
}
cudaError_t cudaMemAdvise(const void* at, size_t, cudaMemoryAdvise, int) { return accept_hint(at); }
#endif
cudaError_t cudaStreamAttachMemAsync(cudaStream_t, void* at, size_t, unsigned) {
  return accept_hint(at);
}

cudaError_t cudaMemPoolCreate(cudaMemPool_t* pool, const cudaMemPoolProps*) {
  return device_call([&](Device&) { output(pool) = kThePool; });
}
cudaError_t cudaDeviceGetMemPool(cudaMemPool_t* pool, int) { return cudaMemPoolCreate(pool, {}); }
cudaError_t cudaDeviceGetDefaultMemPool(cudaMemPool_t* pool, int) {
  return cudaMemPoolCreate(pool, {});
}
cudaError_t cudaMemPoolTrimTo(cudaMemPool_t pool, size_t) {
  return device_call([&](Device&) { require_argument(pool == kThePool); });
}
cudaError_t cudaMemPoolDestroy(cudaMemPool_t pool) { return cudaMemPoolTrimTo(pool, 0); }
cudaError_t cudaMemPoolSetAttribute(cudaMemPool_t pool, cudaMemPoolAttr, void*) {
  return cudaMemPoolTrimTo(pool, 0);
}

}  // extern "C"
