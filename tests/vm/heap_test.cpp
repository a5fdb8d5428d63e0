#include "vm/heap.hpp"

#include <gtest/gtest.h>

#include <array>
#include <random>

#include "support/allocations.hpp"

namespace limn::vm {
namespace {

struct Heaps : testing::Test, ResourceOwner, Roots {
  Heap heap{*this};
  std::vector<Word> roots;
  std::vector<uint64_t> released;

  Heaps() { heap.add_roots(*this); }
  void release(ResourceKind /*kind*/, uint64_t key) override { released.push_back(key); }
  void visit_roots(FunctionRef<void(std::span<const Word>)> visit) const override { visit(roots); }
};

TEST_F(Heaps, KeepWhatTheRootsReachAndNothingElse) {
  const Ref name = heap.make_string("kept");
  heap.make_string("lost");
  roots = {7, 0, heap.make_list(std::array{heap.make_list(std::array{name}, true)}, true)};
  heap.collect();
  EXPECT_EQ(heap.live_objects(), 3);
  EXPECT_EQ(heap.string(name), "kept");
  heap.remove_roots(*this);
  heap.collect();
  EXPECT_EQ(heap.live_objects(), 0);
}

TEST_F(Heaps, DoNotSearchListsOfNumbers) {
  roots = {heap.make_list(std::array{heap.make_string("lost")}, false)};
  heap.collect();
  EXPECT_EQ(heap.live_objects(), 1);
}

TEST_F(Heaps, DoNotReviveAFreedObjectThatAStaleWordNames) {
  const Ref stale = heap.make_resource(ResourceKind::mesh, 5);
  heap.collect();
  roots = {stale};
  heap.collect();
  EXPECT_EQ(heap.live_objects(), 0);
  EXPECT_EQ(released, std::vector<uint64_t>{5});
}

TEST_F(Heaps, CollectCyclesAndFollowLongChains) {
  const Ref first = heap.make_list({}, true);
  Ref last = first;
  for (int i = 0; i < 200000; ++i) last = heap.make_list(std::array{last}, true);
  heap.list(first).push_back(last);
  roots = {first};
  heap.collect();
  EXPECT_EQ(heap.live_objects(), 200001);
  roots.clear();
  heap.collect();
  EXPECT_EQ(heap.live_objects(), 0);
}

TEST_F(Heaps, CountPins) {
  const Ref texture = heap.make_resource(ResourceKind::texture, 9);
  const Ref holder = heap.make_list(std::array{texture}, true);
  heap.pin(holder);
  heap.pin(holder);
  heap.unpin(holder);
  heap.collect();
  EXPECT_EQ(heap.resource(texture), 9);
  EXPECT_TRUE(released.empty());
  heap.unpin(holder);
  heap.collect();
  EXPECT_EQ(released, std::vector<uint64_t>{9});
}

TEST_F(Heaps, ReleaseAResourceAtTheEndOfTheFrameThatReplacedIt) {
  for (int i = 0; i < 50000; ++i) roots.push_back(heap.make_string("ballast"));
  roots.push_back(heap.make_resource(ResourceKind::texture, 1));
  heap.tidy();
  roots.back() = heap.make_resource(ResourceKind::texture, 2);
  heap.tidy();
  EXPECT_EQ(released, std::vector<uint64_t>{1});
}

TEST_F(Heaps, DoNotSearchALargeHeapForALittleGarbage) {
  for (int i = 0; i < 50000; ++i) roots.push_back(heap.make_string("ballast"));
  heap.tidy();
  heap.make_string("garbage");
  heap.tidy();
  EXPECT_EQ(heap.live_objects(), 50001);
}

TEST_F(Heaps, StopAllocatingWhenFramesRepeat) {
  const std::vector<Word> words(500);
  const auto frame = [&] {
    heap.make_string("long enough to need a buffer of its own");
    heap.make_list(words, false);
    heap.make_list(std::span(words).first(3), true);
    heap.tidy();
  };
  frame();
  EXPECT_EQ(test::count_allocations([&] {
              for (int i = 0; i < 100; ++i) frame();
            }),
            0);
}

TEST_F(Heaps, StopAllocatingSoonHoweverSeldomTheyAreSearched) {
  for (int i = 0; i < 50000; ++i) roots.push_back(heap.make_string("ballast"));
  const std::vector<Word> words(500);
  const std::string letters(30, 'x');
  size_t collections = 0;
  heap.on_collected = [&] { return ++collections == 0; };
  const auto frames = [&](size_t count) {
    for (size_t i = 0; i < count; ++i) {
      heap.make_string(std::string_view(letters).substr(i % 9));
      heap.make_list(words, false);
      heap.make_borrowed(i);
      heap.tidy();
    }
  };
  frames(3);
  collections = 0;
  EXPECT_EQ(test::count_allocations([&] { frames(5000); }), 0);
  EXPECT_GE(collections, 2);
  EXPECT_LE(collections, 10);
  EXPECT_TRUE(released.empty());
}

TEST_F(Heaps, KeepWhatIsReachedAndStaySmallWhateverFramesMake) {
  std::mt19937 random(5);
  std::vector<std::string> texts(5000, "ballast");
  for (const std::string& text : texts) roots.push_back(heap.make_string(text));
  for (int frame = 0; frame < 20000; ++frame) {
    for (size_t left = random() % 4; left > 0; --left) {
      const size_t at = random() % texts.size();
      roots[at] = heap.make_string(texts[at] = std::string(random() % 99, static_cast<char>('a' + frame % 26)));
      ASSERT_LT(Heap::index(roots[at]), 2 * texts.size());
    }
    heap.tidy();
  }
  for (size_t i = 0; i < texts.size(); ++i) ASSERT_EQ(heap.string(roots[i]), texts[i]);
}

TEST_F(Heaps, DoNotLetASmallSurvivorKeepALargeBuffer) {
  heap.make_list(std::vector<Word>(1U << 20U), false);
  heap.collect();
  roots = {heap.make_list(std::array<Word, 2>{4, 5}, false)};
  heap.collect();
  EXPECT_EQ(heap.list(roots[0]), (std::vector<Word>{4, 5}));
  EXPECT_LT(heap.list(roots[0]).capacity(), 100);
}

TEST_F(Heaps, CopyTheirOwnStrings) {
  Ref string = heap.make_string("short");
  for (int i = 0; i < 100; ++i) string = heap.make_string(heap.string(string));
  EXPECT_EQ(heap.string(string), "short");
  EXPECT_EQ(heap.string(0), "");
}

TEST_F(Heaps, CountGarbageAgainstTheLimitUntilItIsCollected) {
  heap.note_growth(Heap::max_bytes);
  EXPECT_TRUE(heap.crowded());
  EXPECT_FALSE(heap.has_room(1));
  heap.collect();
  EXPECT_TRUE(heap.has_room(1));
}

}  // namespace
}  // namespace limn::vm
