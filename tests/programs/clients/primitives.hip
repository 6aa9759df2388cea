// rocPRIM's reduce, scan and radix sort against the C++ library's.
#include "../check.h"
#include <algorithm>
#include <numeric>
#include <rocprim/device/device_radix_sort.hpp>
#include <rocprim/device/device_reduce.hpp>
#include <rocprim/device/device_scan.hpp>
#include <vector>

// rocPRIM is called once to size its scratch memory, and once to work.
template <class Call> static void compare(const char *name, Call call, unsigned *out, const std::vector<unsigned> &want) {
  void *scratch = nullptr;
  size_t bytes = 0;
  CHECK(call(scratch, bytes));
  CHECK(hipMalloc(&scratch, bytes));
  CHECK(call(scratch, bytes));
  std::vector<unsigned> got(want.size());
  CHECK(hipMemcpy(got.data(), out, 4 * got.size(), hipMemcpyDeviceToHost));
  CHECK(hipFree(scratch));
  printf("%s %s\n", name, got == want ? "agrees" : "differs");
}

int main(int, char **argv) {
  const size_t count = atoi(argv[1]);
  std::vector<unsigned> keys(count), want(count);
  std::generate(keys.begin(), keys.end(), [state = 1u]() mutable { return state = state * 1664525 + 1013904223; });
  unsigned *in, *out;
  CHECK(hipMalloc(&in, 4 * count));
  CHECK(hipMalloc(&out, 4 * count));
  CHECK(hipMemcpy(in, keys.data(), 4 * count, hipMemcpyHostToDevice));
  rocprim::plus<unsigned> plus;

  std::partial_sum(keys.begin(), keys.end(), want.begin());
  auto reduce = [&](void *scratch, size_t &bytes) { return rocprim::reduce(scratch, bytes, in, out, count, plus); };
  compare("reduce", reduce, out, {want.back()});
  auto scan = [&](void *scratch, size_t &bytes) { return rocprim::inclusive_scan(scratch, bytes, in, out, count, plus); };
  compare("scan", scan, out, want);
  std::sort(keys.begin(), keys.end());
  auto sort = [&](void *scratch, size_t &bytes) { return rocprim::radix_sort_keys(scratch, bytes, in, out, count); };
  compare("sort", sort, out, keys);
}
