#include "base/encoding.hpp"

#include <iconv.h>

#include <algorithm>

namespace ladder {
namespace {

std::optional<std::string> converted(std::string_view bytes, const char* encoding) {
  iconv_t converter = iconv_open("UTF-8", encoding);
  if (converter == reinterpret_cast<iconv_t>(-1)) return std::nullopt;
  std::string text(3 * bytes.size(), '\0');
  char *in = const_cast<char*>(bytes.data()), *out = text.data();
  size_t in_left = bytes.size(), out_left = text.size();
  const bool whole = iconv(converter, &in, &in_left, &out, &out_left) != static_cast<size_t>(-1);
  iconv_close(converter);
  text.resize(text.size() - out_left);
  return whole ? std::optional(std::move(text)) : std::nullopt;
}

bool is_wide(std::string_view bytes) {
  return bytes.starts_with("\xff\xfe") || bytes.starts_with("\xfe\xff");
}

std::optional<std::string> unmarked(std::string_view text) {
  if (text.find('\0') != text.npos) return std::nullopt;
  return std::string(text.substr(text.starts_with("\ufeff") ? 3 : 0));
}

}  // namespace

std::optional<std::string> as_utf8(std::string_view bytes) {
  std::optional<std::string> text = converted(bytes, is_wide(bytes) ? "UTF-16" : "UTF-8");
  if (!text && !is_wide(bytes)) text = converted(bytes, "WINDOWS-1252");
  return text ? unmarked(*text) : text;
}

std::optional<std::string> as_code(std::string_view bytes) {
  return is_wide(bytes) ? as_utf8(bytes) : unmarked(bytes);
}

std::string recoded(std::string_view code) {
  std::string text;
  for (auto at = code.begin(); at != code.end();) {
    const auto end = std::find_if(at, code.end(), [&](char c) { return (c ^ *at) & 0x80; });
    const std::string run(at, end);  // All ASCII, or none of it.
    text += converted(run, "UTF-8") ? run : converted(run, "WINDOWS-1252").value_or(run);
    at = end;
  }
  return text;
}

}  // namespace ladder
