// The harness's own kernels. They are kept from the code that uses them, since nvcc reads every
// header that a file includes several times over.
#pragma once

#include <cstddef>

namespace ladder {

// These enqueue a kernel on the default stream, and check nothing.

// Reads `count` words of 16 bytes, which must be zeros.
void launch_evict_l2(void* zeros, size_t count);
// Holds the stream until the host sets *open, or for a tenth of a second.
void launch_gate(const volatile int* open);
// Each block, of 1,024 threads, writes `value` all over `bytes` of shared memory.
void launch_fill_shared(unsigned blocks, unsigned bytes, float value);

// For the runtime's calls that take a kernel.
const void* fill_shared_kernel();

}  // namespace ladder
