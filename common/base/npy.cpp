#include "base/npy.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <bit>
#include <cstring>

#include "base/count.hpp"
#include "base/error.hpp"
#include "base/text.hpp"

namespace ladder {
namespace {

static_assert(std::endian::native == std::endian::little);

// The header from the value of `key` on.
std::string_view value_of(std::string_view header, std::string_view key) {
  const size_t colon = header.find(':', header.find(key));
  const size_t start = colon == header.npos ? colon : header.find_first_not_of(' ', colon + 1);
  if (start == header.npos) throw Error(fmt::format("its .npy header has no '{}'", key));
  return header.substr(start);
}

std::vector<size_t> shape_of(std::string_view header) {
  std::string_view text = value_of(header, "shape");
  if (!text.starts_with('(') || text.find(')') == text.npos)
    throw Error("its .npy shape is damaged");
  const std::string sides = replace_all(text.substr(1, text.find(')') - 1), ",", " ");
  std::vector<size_t> shape;
  for (const std::string& side : split_words(sides))  // Python 2 wrote "3L".
    shape.push_back(parse_count("its .npy shape", replace_all(side, "L", "")));
  return shape;
}

// Where an element lies when the first index runs fastest, given where it lies when the last does.
size_t transposed(size_t index, const std::vector<size_t>& shape) {
  size_t place = 0;
  for (auto side = shape.rbegin(); side != shape.rend(); index /= *side++)
    place = place * *side + index % *side;
  return place;
}

}  // namespace

Npy parse_npy(std::string_view bytes) {
  if (!bytes.starts_with(kNpyMagic)) throw Error("is not a .npy file");
  if (bytes.size() < 12) throw Error("ends inside its .npy header");
  const int version = static_cast<unsigned char>(bytes[6]);
  if (version < 1 || version > 3)
    throw Error(fmt::format("is .npy version {}, not 1 to 3", version));
  const size_t start = version == 1 ? 10 : 12;
  size_t length = 0;
  std::memcpy(&length, &bytes[8], start - 8);
  if (length > bytes.size() - start) throw Error("ends inside its .npy header");
  const std::string_view header = bytes.substr(start, length), data = bytes.substr(start + length);

  constexpr std::string_view kTypes[] = {"f2", "f4", "f8", "b1", "i1", "i2",
                                         "i4", "i8", "u1", "u2", "u4", "u8"};
  const std::string_view descr = value_of(header, "descr");  // Such as '<f4'.
  if (descr.size() <= 4 || descr[4] != descr[0] ||
      std::ranges::count(kTypes, descr.substr(2, 2)) == 0)
    throw Error("holds records, text, objects or complex numbers; save array.astype('float32')");
  Npy array{std::string(descr.substr(2, 2)), shape_of(header), std::string(data)};
  const size_t width = array.width();
  long double promised = width;
  for (const size_t side : array.shape) promised *= side;
  if (promised != data.size()) {
    throw Error(
        fmt::format("its header promises {} values of {} bytes, but {} bytes follow",
                    fmt::join(array.shape.empty() ? std::vector<size_t>{1} : array.shape, " x "),
                    width, data.size()));
  }
  const bool by_column = value_of(header, "fortran_order").starts_with("True");
  for (size_t index = 0; index < data.size() / width; ++index) {
    char* element = &array.values[index * width];
    if (by_column) std::memcpy(element, &data[transposed(index, array.shape) * width], width);
    if (descr[1] == '>') std::reverse(element, element + width);
  }
  return array;
}

}  // namespace ladder
