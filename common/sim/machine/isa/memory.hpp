// What the families of memory instructions share.
#pragma once

#include "sim/machine/access.hpp"
#include "sim/machine/isa/decoder.hpp"

namespace ladder::sim {

// Takes ".v4.f32" and the like, and returns how many elements that is. A .b128 is two .b64.
unsigned take_elements(Decoder& decoder);

// Stores the instruction's first inputs for the valid lanes.
void write_inputs(Access& access, unsigned elements);

// Tells the warp what a strong read saw, in case it is spinning.
void poll(const Access& access, const uint64_t* seen);

// Takes ".add", ".min" and the like.
void take_atomic_operation(Decoder& decoder);

// Applies that to the element `at` bytes into a valid lane's access. Returns the old value.
Value update(Access& access, unsigned lane, unsigned at, Value operand, Value replacement = {});

// The copy that these lanes began has put `bytes` in place: counts that down on its mbarrier.
void complete_transaction(Warp& warp, const Instruction& instruction, const Address& mbarrier,
                          Lanes lanes, unsigned bytes);

void decode_mbarrier(Decoder& decoder);
void decode_copy_arrival(Decoder& decoder);  // cp.async.mbarrier.arrive
void decode_async_store(Decoder& decoder);   // st.async and red.async

}  // namespace ladder::sim
