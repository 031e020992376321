// By which routes the input's elements reach the host: shuffles, atomics, shared memory and so on.
//
// `explain` knows which elements a value holds, but a move leaves no mark on it. This keeps the
// other half: how many elements, and what moved them. Wherever it is unsure it counts too many.
#include <cmath>
#include <unordered_map>

#include "sim/observers/analysis.hpp"

namespace ladder::sim {
namespace {

enum Route : uint8_t {
  kAnyRoute,
  kByShuffle,
  kByRedux,
  kByGlobalAtomic,
  kBySharedAtomic,
  kBySharedMemory,
  kByGlobalMemory,
  kByRemoteAccess,
  kRoutes
};

// The elements in a value, by the routes that they have taken.
struct Cargo {
  std::array<uint16_t, kRoutes> by{};

  static Cargo one() { return {{1}}; }
  explicit operator bool() const { return by[kAnyRoute] != 0; }

  Cargo& operator+=(const Cargo& other) {
    for (size_t k = 0; k < kRoutes; ++k) by[k] = std::min(by[k] + other.by[k], UINT16_MAX);
    return *this;
  }
  Cargo& widen_to(const Cargo& other) {
    for (size_t k = 0; k < kRoutes; ++k) by[k] = std::max(by[k], other.by[k]);
    return *this;
  }
  void take(Route route) { by[route] = by[kAnyRoute]; }
};

class RouteTracer : public Analysis {
 public:
  void add_to(Report& report) const override {
    Counts& carried = report.carried.emplace();
    carried.bytes_to_host = arrived_.by[kAnyRoute];
    carried.shuffles = arrived_.by[kByShuffle];
    carried.warp_reductions = arrived_.by[kByRedux];
    carried.global_atomics = arrived_.by[kByGlobalAtomic];
    carried.shared_atomics = arrived_.by[kBySharedAtomic];
    carried.shared_requests = carried.barriers = arrived_.by[kBySharedMemory];
    carried.global_store_requests = arrived_.by[kByGlobalMemory];
    carried.remote_accesses = arrived_.by[kByRemoteAccess];
    report.read_back = read_back_;
  }

  void on_operation_begin(const Operation& operation) override {
    if (const auto* free = std::get_if<Free>(&operation.work)) memory_.erase(free->region);
    if (const auto* clear = std::get_if<Clear>(&operation.work))
      fill(clear->to.region, clear->to.offset, clear->size, {});
    const auto* transfer = std::get_if<Copy>(&operation.work);
    if (transfer == nullptr) return;
    const Place &to = transfer->to, &from = transfer->from;
    if (!from.on_device()) return fill(to.region, to.offset, transfer->size, Cargo::one());
    if (to.region != nullptr)
      copy(*to.region, to.offset, *from.region, from.offset, transfer->size);
    for (uint64_t at = 0; !to.on_device() && at + 4 <= transfer->size; at += 4)
      arrive(*from.region, from.offset + at, 4);
  }

  Interest on_launch_begin(const Launch&) override {
    steered_ = chosen_ = {};
    return Interest::kInstructions;
  }

  void on_block_start(const Block& block) override {
    blocks_.start(block).assign(block.warps.size(),
                                Registers(block.warps[0].program().slot_bits.size()));
  }

  void on_block_retired(const Block& block) override {
    for (const Region& region : block.shared) memory_.erase(&region);
  }

  void on_argument(const Region& to, Span target, const Region& from, Span source) override {
    copy(to, target.offset, from, source.offset, std::min(target.size, source.size));
  }

  void before_instruction(const Warp& warp, const Instruction& instruction, Lanes lanes,
                          Lanes active) override {
    Registers& registers = registers_of(warp);
    for (const unsigned lane : Each{registers.lanes(instruction.guard) & active})
      steer(registers.get(instruction.guard, lane));
    Lanes followed = 0;
    for (const Slot slot : instruction.in) followed |= registers.lanes(slot) & lanes;
    if (instruction.scalar == nullptr) {
      const bool counts_votes = instruction.opcode.starts_with("bar");
      for (const unsigned lane : Each{counts_votes ? followed : 0})
        steer(mixed(registers, instruction, lane));
      return;
    }
    for (const unsigned lane : Each{followed}) {
      const Cargo cargo = calculated(warp, instruction, lane);
      for (unsigned k = 0; k < instruction.outs; ++k)
        registers.set(instruction.out[k], lane, cargo);
    }
    for (unsigned k = 0; k < instruction.outs; ++k)
      registers.clear(instruction.out[k], lanes & ~followed);
  }

  void on_access(const Access& access) override {
    if (access.agent == Access::kMbarrier) return;
    const Instruction& instruction = access.instruction;
    const bool is_copy = instruction.opcode == "cp";
    const unsigned bytes = is_copy ? 4 : instruction.type.bytes();
    for (const unsigned lane : Each{access.valid}) {
      if (instruction.control == Instruction::Control::kCall) {  // printf() reads an argument.
        if (access.size >= 4) arrive(*access.region[lane], access.offset[lane], access.size);
        continue;
      }
      for (unsigned k = 0; k * bytes < access.size; ++k) follow(access, lane, k, bytes, is_copy);
    }
  }

  void on_collective(const Collective& collective) override {
    if (collective.kind == Collective::kSync) return;
    PerLane<Cargo> given;
    Cargo all;
    for (const unsigned lane : Each{collective.lanes})
      all += given[lane] = handed(collective.warp, collective.at[lane]->in[0], lane);
    if (collective.kind == Collective::kRedux) all.take(kByRedux);
    for (const unsigned lane : Each{collective.lanes}) {
      Cargo cargo = all;
      if (collective.kind == Collective::kShuffle) {
        cargo = given[collective.source[lane] % kWarpSize];
        if (collective.source[lane] != lane) cargo.take(kByShuffle);
      }
      registers_of(collective.warp).set(collective.at[lane]->out[0], lane, cargo);
    }
  }

 private:
  class Registers {
   public:
    explicit Registers(size_t slots) : followed_(slots), cargo_(slots) {}

    Lanes lanes(Slot slot) const { return (slot & kConstantSlot) != 0 ? 0 : followed_[slot]; }
    Cargo get(Slot slot, unsigned lane) const {
      return has(lanes(slot), lane) ? cargo_[slot][lane] : Cargo{};
    }
    void clear(Slot slot, Lanes lanes) { followed_[slot] &= ~lanes; }
    void set(Slot slot, unsigned lane, const Cargo& cargo) {
      if (!cargo || slot == kZeroSlot) return clear(slot, bit(lane));
      followed_[slot] |= bit(lane);
      cargo_[slot].resize(kWarpSize);
      cargo_[slot][lane] = cargo;
    }

   private:
    std::vector<Lanes> followed_;
    std::vector<std::vector<Cargo>> cargo_;
  };

  struct Word {
    Cargo cargo;
    uint64_t writer = 0;  // A thread of a block, from 1. 0 for the host, or an atomic.
  };

  Registers& registers_of(const Warp& warp) { return blocks_[warp.block()][warp.index()]; }

  static Cargo mixed(const Registers& registers, const Instruction& instruction, unsigned lane) {
    Cargo all;
    for (const Slot slot : instruction.in) all += registers.get(slot, lane);
    return all;
  }

  // A test against a constant passes on none of its operand's routes, or `if (x == 12345)` would
  // make any idle x count. Nor does 0 * x, or x - x.
  Cargo calculated(const Warp& warp, const Instruction& instruction, unsigned lane) {
    const Registers& registers = registers_of(warp);
    const auto operand = [&](unsigned k) { return registers.get(instruction.in[k], lane); };
    if (instruction.opcode == "selp") {
      const unsigned taken = (warp.values(instruction.in[2])[lane] & 1) != 0 ? 0 : 1;
      return operand(taken).widen_to(operand(2));
    }
    const bool compares = instruction.opcode == "setp" || instruction.opcode == "set";
    const bool of_two = operand(0) && operand(1) && instruction.in[0] != instruction.in[1];
    if (compares && !of_two) return Cargo::one().widen_to(operand(2));
    const auto is_zero = [&](unsigned k) {
      return !operand(k) &&
             (warp.values(instruction.in[k])[lane] & low_bits(instruction.type.bits)) == 0;
    };
    const std::string_view opcode = instruction.opcode;
    const bool scales = opcode == "mul" || opcode == "fma" || opcode == "mad" || opcode == "and";
    if (scales && (is_zero(0) || is_zero(1))) return operand(2);
    if (opcode == "sub" && instruction.in[0] == instruction.in[1]) return {};
    return mixed(registers, instruction, lane);
  }

  // A branch moves no data, yet a count or a maximum can be written with branches alone.
  void steer(const Cargo& predicate) {
    steered_ += predicate;
    if (predicate.by[kAnyRoute] > 1) chosen_ += predicate;
  }

  // What a thread gives to memory or to its warp. A constant 0 tells nothing.
  Cargo handed(const Warp& warp, Slot slot, unsigned lane) {
    if (Cargo own = registers_of(warp).get(slot, lane)) return own.widen_to(chosen_);
    return static_cast<uint32_t>(warp.values(slot)[lane]) != 0 ? steered_ : Cargo{};
  }

  // Element k of one lane's access.
  void follow(const Access& access, unsigned lane, unsigned k, unsigned bytes, bool is_copy) {
    const Instruction& instruction = access.instruction;
    Registers& registers = registers_of(access.warp);
    const Region& region = *access.region[lane];
    const uint64_t offset = access.offset[lane] + uint64_t{k} * bytes;
    const Block& block = access.warp.block();
    const uint64_t thread = (uint64_t{block.id} << 16 | access.warp.thread(lane)) + 1;
    const bool is_shared = region.owner != nullptr, is_remote = is_shared && region.owner != &block;
    const Cargo address = registers.get(instruction.address[0].base, lane);

    Word held = word_at(region, offset);
    if (bytes > 4) held.cargo += word_at(region, offset + 4).cargo;
    const bool is_the_hosts = region.host != Region::Host::kHidden;  // Pinned or managed.
    Cargo seen = is_the_hosts && !held.cargo ? Cargo::one() : held.cargo;
    if (held.writer != 0 && held.writer != thread && region.space != Space::kLocal)
      seen.take(is_shared ? kBySharedMemory : kByGlobalMemory);
    if (is_remote) seen.take(kByRemoteAccess);
    seen += address;
    if (access.kind == Access::kLoad) {
      if (!is_copy) return registers.set(instruction.out[k], lane, seen);
      copied_[lane].resize(k);
      return copied_[lane].push_back(seen);
    }

    const unsigned operand = instruction.compares ? instruction.ins / 2 + k : k;
    Cargo given = !is_copy                   ? handed(access.warp, instruction.in[operand], lane)
                  : k < copied_[lane].size() ? copied_[lane][k]
                                             : Cargo{};
    given += address;
    if (is_remote) given.take(kByRemoteAccess);
    if (access.kind == Access::kAtomic) {
      given.take(is_shared ? kBySharedAtomic : kByGlobalAtomic);
      if (is_shared) given.take(kBySharedMemory);
      if (k < instruction.outs) registers.set(instruction.out[k], lane, seen);
    }
    if (access.kind == Access::kAtomic || bytes < 4) given += held.cargo;
    fill(&region, offset, bytes, given, access.kind == Access::kAtomic ? 0 : thread);
    if (is_the_hosts && bytes >= 4) arrive(region, offset, std::min(bytes, 8U));
  }

  Word word_at(const Region& region, uint64_t offset) {
    const auto& words = memory_[&region];
    const auto found = words.find(offset / 4);
    return found != words.end() ? found->second : Word{};
  }

  void fill(const Region* region, uint64_t offset, uint64_t bytes, const Cargo& cargo,
            uint64_t writer = 0) {
    if (region == nullptr) return;
    auto& words = memory_[region];
    for (uint64_t word = offset / 4; 4 * word < offset + bytes; ++word) {
      if (cargo) words[word] = {cargo, writer};
      if (!cargo) words.erase(word);
    }
  }

  void copy(const Region& to, uint64_t target, const Region& from, uint64_t source,
            uint64_t bytes) {
    for (uint64_t at = 0; at < bytes; at += 4) {
      const Word word = word_at(from, source + at);
      fill(&to, target + at, 1, word.cargo, word.writer);
    }
  }

  // A word or a double reaches the host.
  void arrive(const Region& region, uint64_t offset, unsigned bytes) {
    constexpr size_t kMostReadBack = 256;
    arrived_ += word_at(region, offset).cargo;
    const auto note = [&](auto number) {
      std::memcpy(&number, region.data() + offset, sizeof number);
      if (read_back_.size() < kMostReadBack && std::isfinite(number)) read_back_.push_back(number);
    };
    if (bytes == 8) return note(double{});
    note(float{});
    note(int32_t{});
  }

  PerBlock<std::vector<Registers>> blocks_;
  std::unordered_map<const Region*, std::unordered_map<uint64_t, Word>> memory_;
  PerLane<std::vector<Cargo>> copied_;  // What an asynchronous copy has just read.
  Cargo steered_;                       // What has decided a branch in this launch.
  Cargo chosen_;                        // The part of that in which elements met one another.
  Cargo arrived_;
  std::vector<double> read_back_;
};

}  // namespace

std::unique_ptr<Analysis> follow_routes(Device& device) {
  auto tracer = std::make_unique<RouteTracer>();
  device.observe(*tracer);
  return tracer;
}

}  // namespace ladder::sim
