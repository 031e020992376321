#include "harness/device.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <string_view>

#include "harness/kernels.hpp"

// Its header is not in every installation of the toolkit.
extern "C" cudaError_t cudaProfilerStart();

namespace ladder {
namespace {

bool is_kernel_fault(cudaError_t status) {
  return status == cudaErrorIllegalAddress || status == cudaErrorMisalignedAddress ||
         status == cudaErrorIllegalInstruction || status == cudaErrorInvalidAddressSpace ||
         status == cudaErrorLaunchFailure || status == cudaErrorAssert;
}

// compute-sanitizer and ncu announce themselves to their child through its environment.
bool under_nvidia_tool() {
  for (char** variable = environ; *variable != nullptr; ++variable) {
    const std::string_view text = *variable;
    if (text.starts_with("NV_SANITIZER_") || text.starts_with("NV_COMPUTE_PROFILER_")) return true;
  }
  return false;
}

Device find_device() {
  int count = 0;
  if (const cudaError_t status = cudaGetDeviceCount(&count); status != cudaSuccess) {
    int driver = 0;
    cudaDriverGetVersion(&driver);
    if (driver == 0) throw Error("no usable GPU: no NVIDIA driver is installed");
    if (status == cudaErrorInsufficientDriver) {
      throw Error(fmt::format("no usable GPU: the driver is for CUDA {}, and this build needs {}",
                              cuda_version_text(driver), cuda_version_text(CUDART_VERSION)));
    }
    throw Error(fmt::format("no usable GPU: {}", cudaGetErrorString(status)));
  }
  cudaDeviceProp properties{};
  check(cudaGetDeviceProperties(&properties, 0), "asking what the device is");
  const std::string name = properties.name;
  const bool simulated = name.find("simulator") != std::string::npos;
  return {.name = name,
          .capability = properties.major * 10 + properties.minor,
          .sms = static_cast<unsigned>(properties.multiProcessorCount),
          .sm_threads = static_cast<unsigned>(properties.maxThreadsPerMultiProcessor),
          .shared_bytes = static_cast<unsigned>(properties.sharedMemPerBlockOptin),
          .memory_bytes = properties.totalGlobalMem,
          .l2_bytes = static_cast<size_t>(properties.l2CacheSize),
          .simulated = simulated,
          .observed = simulated || under_nvidia_tool()};
}

std::string bytes_text(double bytes) {
  constexpr double kMiB = 1 << 20, kGiB = 1 << 30;
  return bytes < kGiB ? fmt::format("{:.1f} MiB", bytes / kMiB)
                      : fmt::format("{:.1f} GiB", bytes / kGiB);
}

}  // namespace

void check(cudaError_t status, const char* doing) {
  if (status == cudaSuccess) return;
  cudaGetLastError();  // Or the next launch would be blamed for this error too.
  std::string message =
      fmt::format("{} while {}: {}", cudaGetErrorName(status), doing, cudaGetErrorString(status));
  if (is_kernel_fault(status)) throw KernelFault(message);
  if (status == cudaErrorNoKernelImageForDevice) {
    message +=
        fmt::format(". To build for this GPU: ./ladder setup -Dgpu_arch={}", device().capability);
  }
  if (status == cudaErrorUnsupportedPtxVersion) {
    message += fmt::format(" Only a driver for CUDA {} or later compiles this build's PTX",
                           cuda_version_text(CUDART_VERSION));
  }
  if (status == cudaErrorInvalidClusterSize) {
    message += ". A slice of a GPU (MIG) may have no room for this cluster; --on sim has";
  }
  if (status == cudaErrorLaunchOutOfResources) {
    message += ". The block needs more registers than an SM has: try a smaller --block";
  }
  throw Error(message);
}

const Device& device() {
  static const Device found = find_device();
  return found;
}

unsigned largest_cluster() {
  if (device().capability < 90) return 0;
  // The runtime answers for a kernel, not for a device.
  const cudaLaunchConfig_t config = {
      .gridDim = 8, .blockDim = 1024, .dynamicSmemBytes = device().shared_bytes};
  int blocks = 0;
  claim_shared_memory(fill_shared_kernel());
  check(cudaOccupancyMaxPotentialClusterSize(&blocks, fill_shared_kernel(), &config),
        "asking how large a cluster may be");
  return blocks < 8 ? blocks : 8;
}

void finish_kernels() {
  check(cudaGetLastError(), "launching the kernel");
  check(cudaDeviceSynchronize(), "running the kernel");
}

void start_profiler() { check(cudaProfilerStart(), "starting the profiler"); }

std::string cuda_version_text(int version) {
  return fmt::format("{}.{}", version / 1000, version % 1000 / 10);
}

void require_memory(double bytes) {
  size_t free = 0, total = 0;
  check(cudaMemGetInfo(&free, &total), "asking how much memory is free");
  if (bytes <= static_cast<double>(free)) return;
  throw Error(fmt::format("this size needs {} of device memory, and {} has {} free{}",
                          bytes_text(bytes), device().name, bytes_text(free),
                          device().simulated ? " (--max-memory raises that)" : ""));
}

void* allocate(size_t bytes) {
  void* memory = nullptr;
  const cudaError_t status = cudaMalloc(&memory, bytes);
  if (status == cudaErrorMemoryAllocation) {
    cudaGetLastError();
    require_memory(bytes);
  }
  check(status, "allocating device memory");
  return memory;
}

}  // namespace ladder
