#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace ladder {

// A file's bytes as UTF-8, with no byte-order mark at the start. They may be UTF-8, UTF-16 with a
// mark, or Windows-1252. None if they are not text.
std::optional<std::string> as_utf8(std::string_view bytes);

// Source code as it was saved, less a byte-order mark. Only UTF-16 becomes UTF-8, since stored
// digests are of these bytes. None if they are not text.
std::optional<std::string> as_code(std::string_view bytes);

// Code to compile, parse or quote. A comment may be in any encoding, whatever the rest is in, so
// only the letters that are Windows-1252 and not UTF-8 change.
std::string recoded(std::string_view code);

}  // namespace ladder
