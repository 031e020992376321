#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace ladder {

// A file's bytes as UTF-8, with no byte-order mark at the start. They may be UTF-8, UTF-16 with a
// mark, or Windows-1252. None if they are not text.
std::optional<std::string> as_utf8(std::string_view bytes);

// Source code as a compiler takes it: UTF-16 becomes UTF-8, and any other encoding stays as it is,
// less a byte-order mark. None if the bytes are not text.
std::optional<std::string> as_code(std::string_view bytes);

}  // namespace ladder
