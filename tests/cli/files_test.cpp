// Writing a user's file.
#include <unistd.h>

#include "ladder.hpp"

namespace {

constexpr uid_t kNobody = 65534;

size_t files_in(const TempDir& home) {
  return std::distance(fs::directory_iterator(home.path()), {});
}

}  // namespace

TEST(Files, AnOutputMayHaveTheLongestName) {
  const TempDir home;
  const std::string stem(251, 'a');
  EXPECT_EQ(ladder_in(home.path(), {"draw", "7", "--out", stem + ".svg"}).exit_code, 0);
  EXPECT_THAT(read_file(home / (stem + ".svg")), testing::StartsWith("<svg"));
  EXPECT_EQ(files_in(home), 1);
  expect_refusal({"draw", "7", "--out", home / (stem + "a.svg")}, "cannot write");
}

TEST(Files, AReplacedFileKeepsItsPermissions) {
  const TempDir home;
  for (const auto allowed : {fs::perms{0600}, fs::perms{0664}, fs::perms{0750}}) {
    write_file(home / "grades.csv", "old");
    fs::permissions(home / "grades.csv", allowed);
    write_file(home / "grades.csv", "new");
    EXPECT_EQ(fs::status(home / "grades.csv").permissions(), allowed);
    EXPECT_EQ(read_file(home / "grades.csv"), "new");
  }
}

TEST(Files, ALinkStaysALinkEvenToAFileThatIsNotThereYet) {
  const TempDir home;
  fs::create_symlink("real", home / "link");
  for (const char* text : {"first", "second"}) {
    write_file(home / "link", text);
    EXPECT_TRUE(fs::is_symlink(home / "link"));
    EXPECT_EQ(read_file(home / "real"), text);
  }
}

TEST(Files, AWritableFileMayLieInAReadOnlyFolder) {
  const TempDir home;
  write_file(home / "marks.csv", "old");
  const bool root = geteuid() == 0;  // To whom no folder is read-only.
  ASSERT_TRUE(!root || chown((home / "marks.csv").c_str(), kNobody, kNobody) == 0);
  fs::permissions(home.path(), fs::perms{0555});
  const auto write_as_a_user = [&] {
    if (root && (chdir(home.path().c_str()) != 0 || setuid(kNobody) != 0)) _exit(1);
    write_file(root ? "marks.csv" : home / "marks.csv", "new");
    _exit(0);
  };
  EXPECT_EXIT(write_as_a_user(), testing::ExitedWithCode(0), "");
  fs::permissions(home.path(), fs::perms{0700});
  EXPECT_EQ(read_file(home / "marks.csv"), "new");
}
