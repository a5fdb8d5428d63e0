#include "watch/watcher.hpp"

#include <gtest/gtest.h>
#include <sys/resource.h>

#include <chrono>
#include <condition_variable>
#include <filesystem>
#include <map>
#include <mutex>
#include <thread>

#include "limn/resolver.hpp"
#include "support/allocations.hpp"
#include "support/results.hpp"
#include "support/scratch.hpp"

namespace limn::watch {
namespace {

namespace fs = std::filesystem;
using namespace std::chrono_literals;

/// Reads each file when it is reported, as an embedder would.
class Watching : public testing::Test {
 protected:
  /// Returns once each path has had its first report.
  void watch(const std::vector<std::string>& paths) {
    std::unique_lock lock(mutex_);
    seen_.clear();
    watcher_->watch(paths);
    ASSERT_TRUE(reported_.wait_for(lock, 10s, [&] { return seen_.size() == paths.size(); }));
  }

  bool comes_to_hold(const std::string& path, const std::string& text) {
    std::unique_lock lock(mutex_);
    return reported_.wait_for(lock, 10s, [&] { return seen_[path].text == text; });
  }

  bool shows_a_write(const std::string& watched, const std::string& written) {
    const std::string text = "version " + std::to_string(++version_);
    scratch.write(written, text);
    return comes_to_hold(watched, text);
  }

  int reports(const std::string& path) {
    const std::scoped_lock lock(mutex_);
    return seen_[path].reports;
  }

  void rename(const std::string& from, const std::string& to) { fs::rename(scratch.path(from), scratch.path(to)); }

  void link(const std::string& name, const std::string& target) {
    fs::create_symlink(target, scratch.path("new link"));
    rename("new link", name);
  }

  test::Scratch scratch;

 private:
  struct Seen {
    std::string text;
    int reports = 0;
  };

  void on_change(std::string_view path) {
    const std::scoped_lock lock(mutex_);
    Seen& seen = seen_[std::string(path)];
    seen = {FileResolver(scratch.folder()).read(path).value_or("missing"), seen.reports + 1};
    reported_.notify_all();
  }

  std::mutex mutex_;
  std::condition_variable reported_;
  std::map<std::string, Seen> seen_;
  int version_ = 0;
  std::unique_ptr<Watcher> watcher_ =
      test::must(Watcher::create(scratch.folder(), [this](std::string_view path) { on_change(path); }));
};

TEST_F(Watching, SeesEveryWriteInPlace) {
  scratch.write("mon été/a b.limn", "first");
  watch({"mon été/a b.limn"});
  for (int i = 0; i < 5; ++i) EXPECT_TRUE(shows_a_write("mon été/a b.limn", "mon été/a b.limn"));
}

TEST_F(Watching, SeesEverySaveThatRenamesOverTheFile) {
  scratch.write("a", "first");
  watch({"a"});
  for (const char* text : {"second", "third", "fourth"}) {
    scratch.write("a.tmp", text);
    rename("a.tmp", "a");
    EXPECT_TRUE(comes_to_hold("a", text));
  }
}

TEST_F(Watching, SeesEverySaveThatMovesTheFileAway) {
  scratch.write("a", "first");
  watch({"a"});
  for (int i = 0; i < 3; ++i) {
    rename("a", "a~");
    EXPECT_TRUE(comes_to_hold("a", "missing"));
    EXPECT_TRUE(shows_a_write("a", "a"));
  }
}

TEST_F(Watching, SeesAFileAppearInFoldersThatWereMissing) {
  watch({"x/y/z/a"});
  EXPECT_TRUE(shows_a_write("x/y/z/a", "x/y/z/a"));
  EXPECT_TRUE(shows_a_write("x/y/z/a", "x/y/z/a"));
}

TEST_F(Watching, GoesOnAfterAFolderIsRemovedAndMadeAgain) {
  scratch.write("x/y/a", "first");
  watch({"x/y/a"});
  for (int i = 0; i < 50; ++i) {
    fs::remove_all(scratch.path("x"));
    ASSERT_TRUE(shows_a_write("x/y/a", "x/y/a"));
    ASSERT_TRUE(shows_a_write("x/y/a", "x/y/a"));
  }
}

TEST_F(Watching, FollowsThePathWhenAFolderAboveIsSwapped) {
  scratch.write("x/y/a", "first");
  scratch.write("other/y/a", "second");
  watch({"x/y/a"});
  rename("x", "old");
  rename("other", "x");
  EXPECT_TRUE(comes_to_hold("x/y/a", "second"));
  EXPECT_TRUE(shows_a_write("x/y/a", "x/y/a"));
}

TEST_F(Watching, SeesThroughLinksAndNoticesWhenTheyChange) {
  scratch.write("one/a", "first");
  scratch.write("two/a", "second");
  scratch.write("here/other", "");
  link("current", scratch.path("one"));
  link("here/a", "../current/a");
  watch({"here/a"});
  EXPECT_TRUE(shows_a_write("here/a", "one/a"));
  link("current", "two");
  EXPECT_TRUE(comes_to_hold("here/a", "second"));
  EXPECT_TRUE(shows_a_write("here/a", "two/a"));
}

TEST_F(Watching, OutlastsDanglingAndCircularLinks) {
  link("a", "a");
  watch({"a"});
  link("a", "later/b");
  EXPECT_TRUE(shows_a_write("a", "later/b"));
}

TEST_F(Watching, ReportsEachSpellingOfAPath) {
  scratch.write("x/a", "first");
  watch({"x/../x/./a", scratch.path("x/a")});
  EXPECT_TRUE(shows_a_write("x/../x/./a", "x/a"));
  EXPECT_TRUE(shows_a_write(scratch.path("x/a"), "x/a"));
}

TEST_F(Watching, EndsABurstWithTheLastSave) {
  watch({"a"});
  for (int i = 0; i <= 500; ++i) scratch.write("a", std::to_string(i));
  EXPECT_TRUE(comes_to_hold("a", "500"));
}

TEST_F(Watching, IgnoresOtherFilesAndThoseNoLongerWatched) {
  watch({"a"});
  watch({"b", "c"});
  scratch.write("a", "text");
  scratch.write("b.swp", "text");
  EXPECT_TRUE(shows_a_write("c", "c"));
  EXPECT_EQ(reports("a"), 0);
  EXPECT_EQ(reports("b"), 1);
}

TEST_F(Watching, PollsIfTheSystemRefusesToWatch) {
  // With no file descriptor to be had, no watch can start.
  rlimit usual{};
  getrlimit(RLIMIT_NOFILE, &usual);
  const rlimit none{0, usual.rlim_max};
  setrlimit(RLIMIT_NOFILE, &none);
  watch({"a"});
  setrlimit(RLIMIT_NOFILE, &usual);
  EXPECT_TRUE(shows_a_write("a", "a"));
  EXPECT_TRUE(shows_a_write("a", "a"));
}

TEST_F(Watching, AllocatesNothingWhileItsFilesRest) {
  watch({"a"});
  std::this_thread::sleep_for(20ms);
  EXPECT_EQ(test::count_allocations([] { std::this_thread::sleep_for(150ms); }), 0U);
}

}  // namespace
}  // namespace limn::watch
