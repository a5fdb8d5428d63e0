// The floor and the peers of compute_bench, timed in the same way: 20 calls, then a wait, by the wall clock.
// Build it with `nvcc -O3 -std=c++20 -arch=native peers.cu`.

#include <algorithm>
#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <cub/cub.cuh>
#include <vector>

namespace {

constexpr int most_items = 1 << 28;
constexpr size_t room_bytes = size_t{1} << 30;
constexpr int block = 256;

__global__ void copy(const uint4* from, uint4* to, int count) {
  if (const int i = blockIdx.x * block + threadIdx.x; i < count) to[i] = from[i];
}

__global__ void scramble(unsigned* keys) {
  unsigned key = blockIdx.x * block + threadIdx.x;
  for (int round = 0; round < 3; ++round) key = (key ^ key >> 15) * 0x2C1B3C6DU;
  keys[blockIdx.x * block + threadIdx.x] = key ^ key >> 15;
}

__global__ void count_falls(const unsigned* keys, int count, unsigned* falls) {
  if (const int i = blockIdx.x * block + threadIdx.x + 1; i < count && keys[i - 1] > keys[i]) atomicAdd(falls, 1);
}

void require(bool holds, const char* what) {
  if (holds) return;
  std::fprintf(stderr, "%s\n", what);
  std::exit(1);
}
void check(cudaError_t status) { require(status == cudaSuccess, cudaGetErrorString(status)); }

unsigned* allocate(size_t bytes) {
  unsigned* words = nullptr;
  check(cudaMalloc(&words, bytes));
  return words;
}

unsigned fetch(const unsigned* word) {
  unsigned value = 0;
  check(cudaMemcpy(&value, word, sizeof value, cudaMemcpyDeviceToHost));
  return value;
}

void report(const char* name, int items, int words, auto work) {
  constexpr int repeats = 20;
  std::vector<double> times;
  for (int frame = -4; frame < 21; ++frame) {
    const auto start = std::chrono::steady_clock::now();
    for (int i = 0; i < repeats; ++i) work();
    check(cudaDeviceSynchronize());
    const std::chrono::duration<double, std::micro> time = std::chrono::steady_clock::now() - start;
    if (frame >= 0) times.push_back(time.count() / repeats);
  }
  std::sort(times.begin(), times.end());
  std::printf("%-15s %10d %10.1f us (%.1f to %.1f)", name, items, times[10], times[5], times[15]);
  std::printf(words != 0 ? " %8.1f GB/s\n" : "\n", 4e-3 * words * items / times[10]);
}

}  // namespace

int main() {
  unsigned* const in = allocate(most_items * sizeof(unsigned));
  unsigned* const out = allocate(most_items * sizeof(unsigned));
  unsigned* const room = allocate(room_bytes);
  size_t bytes = room_bytes;
  scramble<<<most_items / block, block>>>(in);
  std::printf("CUB %d\n", CUB_VERSION);
  for (const int n : {1000, 1'000'000, most_items}) {
    report("copy", n, 2, [&] { copy<<<(n / 4 - 1) / block + 1, block>>>((uint4*)in, (uint4*)out, n / 4); });
    require(fetch(out + n - 1) == fetch(in + n - 1), "the copy is wrong");
    report("sum", n, 1, [&] { check(cub::DeviceReduce::Sum(room, bytes, in, out, n)); });
    const unsigned total = fetch(out);
    report("scan", n, 2, [&] { check(cub::DeviceScan::ExclusiveSum(room, bytes, in, out, n)); });
    require(fetch(out + n - 1) + fetch(in + n - 1) == total, "the sum and the scan disagree");

    const int keys = std::min(n, most_items / 4);
    report("sort", keys, 0, [&] { check(cub::DeviceRadixSort::SortKeys(room, bytes, in, out, keys)); });
    report("sort-pairs", keys, 0,
           [&] { check(cub::DeviceRadixSort::SortPairs(room, bytes, in, out, in + keys, out + keys, keys)); });
    check(cudaMemset(room, 0, sizeof(unsigned)));
    count_falls<<<keys / block + 1, block>>>(out, keys, room);
    require(fetch(room) == 0, "the sort is wrong");
  }
}
