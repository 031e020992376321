#include "cli/shared.hpp"
#include "course/archive.hpp"
#include "course/assignment.hpp"
#include "course/hand_in.hpp"

namespace ladder::cli {
namespace {

int pack(const Arguments& arguments) {
  const Assignment assignment = read_assignment(arguments.text("--assignment"));
  const fs::path zip = fs::absolute(arguments.text("ZIP", "handin.zip"));
  require_zip(zip);
  const HandIn work = hand_in(assignment);
  write_zip(zip, work.files);

  Table table({"file", "state"});
  nlohmann::json all = nlohmann::json::array();
  for (const auto& [file, state] : work.states) {
    table.add({one_line(file), state});
    all.push_back({{"file", file}, {"state", state}, {"packed", work.files.contains(file)}});
  }
  if (arguments.has("--json")) {
    print_json({{"file", zip.string()}, {"exercises", all}});
  } else {
    fmt::print("{}\nWrote {}, with {}. Hand in that one file.\n", table.text(), shown(zip),
               counted(work.files.size(), "exercise"));
  }
  return kAllWell;
}

}  // namespace

Command pack_command() {
  return {
      "pack",
      "Zip your exercises, to hand in",
      {{"ZIP", "", "The file to write (default: handin.zip)"}, assignment_option(), json_option()},
      {"pack", "pack ../week1.zip"},
      pack};
}

}  // namespace ladder::cli
