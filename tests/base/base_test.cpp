#include <gtest/gtest.h>
#include <rapidcheck.h>

#include <atomic>
#include <cstring>
#include <numeric>

#include "base/arena.hpp"
#include "base/jobs.hpp"
#include "base/pool.hpp"
#include "limn/resolver.hpp"
#include "support/allocations.hpp"
#include "support/results.hpp"
#include "support/scratch.hpp"

namespace limn::test {
namespace {

TEST(Diagnostic, MarksTheColumnUnderTabsAndAccents) {
  const Diagnostic diagnostic{.id = "unknown-name", .message = "no 'abc'", .place = {"a.limn", 3, 6, 3, "\té = abc;"}};
  EXPECT_EQ(to_string(diagnostic),
            "a.limn:3:6: error[unknown-name]: no 'abc'\n"
            "    3 | \té = abc;\n"
            "      | \t    ^~~\n");
}

TEST(Arena, AllocationsNeverOverlap) {
  EXPECT_TRUE(rc::check([](const std::vector<uint16_t>& sizes) {
    Arena arena;
    std::vector<std::span<uint8_t>> blocks;
    for (const uint16_t size : sizes) {
      blocks.push_back(arena.make_array<uint8_t>(size));
      std::ranges::fill(blocks.back(), static_cast<uint8_t>(blocks.size()));
    }
    for (size_t i = 0; i < blocks.size(); ++i) {
      if (!blocks[i].empty()) RC_ASSERT(blocks[i].front() == i + 1 && blocks[i].back() == i + 1);
    }
  }));
}

TEST(Arena, RepeatedWorkStopsAllocating) {
  Arena arena;
  const auto work = [&] {
    arena.reset();
    for (int i = 0; i < 100; ++i) arena.make_array<double>(1000);
  };
  EXPECT_GT(count_allocations(work), 0U);
  EXPECT_EQ(count_allocations(work), 0U);
}

TEST(Arena, KeepsLargeBlocksOnlyWhileTheyAreUsed) {
  Arena arena;
  const auto work_after = [&](uint32_t resets) {
    for (uint32_t i = 0; i < resets; ++i) arena.reset();
    return count_allocations([&] { EXPECT_NE(arena.allocate(Arena::large + 1, 8), arena.allocate(Arena::large, 8)); });
  };
  EXPECT_GT(work_after(0), 0U);
  EXPECT_EQ(work_after(Arena::idle_resets), 0U);
  EXPECT_EQ(work_after(Arena::idle_resets + 1), 2U);
}

TEST(Allocations, CountsThoseMadeInsideTheStandardLibrary) {
  std::string text;
  EXPECT_EQ(count_allocations([&] { text.reserve(1000); }), 1U);
}

TEST(Pool, AStaleHandleNeverFindsItsSuccessor) {
  Pool<int> pool;
  const auto first = pool.add(1);
  pool.remove(first);
  const auto second = pool.add(2);
  EXPECT_EQ(first.index, second.index);
  EXPECT_EQ(pool.find(first), nullptr);
  EXPECT_EQ(pool.find({}), nullptr);
  EXPECT_EQ(pool[second], 2);
}

TEST(Jobs, ParallelForVisitsEachIndexOnceWithOrWithoutThreads) {
  for (const unsigned workers : {0U, 3U}) {
    Jobs jobs(workers);
    std::vector<std::atomic<int>> visits(100);
    jobs.parallel_for(10, [&](size_t i) { jobs.parallel_for(10, [&](size_t j) { ++visits[i * 10 + j]; }); });
    for (const auto& count : visits) EXPECT_EQ(count, 1);
  }
}

TEST(Jobs, ParallelForAllocatesNothing) {
  Jobs jobs(3);
  std::atomic<size_t> total = 0;
  const auto work = [&] { jobs.parallel_for(100, [&](size_t i) { total += i; }); };
  work();
  EXPECT_EQ(count_allocations(work), 0U);
  EXPECT_EQ(total, 9900U);
}

TEST(FileResolver, ReadsBesideItsFolderAndNamesWhatIsMissing) {
  const Scratch scratch;
  scratch.write("café au lait/a.txt", std::string("a\0b", 3));
  FileResolver resolver(scratch.folder());
  EXPECT_EQ(must(resolver.read("café au lait/a.txt")), std::string("a\0b", 3));
  EXPECT_EQ(error_id(resolver.read("b.txt")), "missing-file");
  EXPECT_EQ(error_id(resolver.read("café au lait")), "unreadable-file");
}

}  // namespace
}  // namespace limn::test
