#include "base/count.hpp"

#include <charconv>
#include <optional>
#include <string>

#include "base/error.hpp"

namespace ladder {
namespace {

using Count = std::optional<uint64_t>;

// Separators count only between groups of three digits: "1,5" is not fifteen.
Count digits(std::string_view text) {
  std::string bare(text);
  for (size_t at = bare.size(); at > 4 && (bare[at - 4] == ',' || bare[at - 4] == '_'); at -= 4) {
    bare.erase(at - 4, 1);
  }
  uint64_t value = 0;
  const auto [end, error] = std::from_chars(bare.data(), bare.data() + bare.size(), value);
  return error == std::errc{} && end == bare.data() + bare.size() ? Count(value) : std::nullopt;
}

Count times_power(Count factor, Count base, Count exponent) {
  if (!factor || !base || !exponent || *exponent > 64) return std::nullopt;
  uint64_t value = *factor;
  for (uint64_t k = 0; k < *exponent; ++k) {
    if (__builtin_mul_overflow(value, *base, &value)) return std::nullopt;
  }
  return value;
}

Count term(std::string_view text) {
  const size_t at = text.find_first_of("^eE");
  if (at == text.npos) return digits(text);
  const Count left = digits(text.substr(0, at)), right = digits(text.substr(at + 1));
  return text[at] == '^' ? times_power(1, left, right) : times_power(left, 10, right);
}

Count expression(std::string_view text) {
  const size_t at = text.find_first_of("+-");
  if (at == text.npos) return term(text);
  const Count left = term(text.substr(0, at)), right = term(text.substr(at + 1));
  if (!left || !right) return std::nullopt;
  uint64_t value = 0;
  const bool overflow = text[at] == '+' ? __builtin_add_overflow(*left, *right, &value)
                                        : __builtin_sub_overflow(*left, *right, &value);
  return overflow ? std::nullopt : Count(value);
}

}  // namespace

uint64_t parse_count(std::string_view option, std::string_view text) {
  if (const Count count = expression(text)) return *count;
  throw Error(std::string(option) + " needs a whole number from 0 to 2^64-1, such as 65025, 1e6 " +
              "or 2^24+1, and got '" + std::string(text) + "'");
}

}  // namespace ladder
