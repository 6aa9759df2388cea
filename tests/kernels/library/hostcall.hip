// Uses AMD's device libraries, whose printf, assert and malloc all go through hostcall.
#include <hip/hip_runtime.h>

#include <cassert>

extern "C" __global__ void greet(int *lengths) {
  unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
  lengths[i] = printf("%u %u %s\n", blockIdx.x, threadIdx.x, "a string that is longer than the fifty-six bytes of one packet"); // greets
}

extern "C" __global__ void print_and_spin(volatile unsigned *flag) {
  printf("live\n");
  while (!*flag) {}
}

extern "C" __global__ void insist(int value) {
  assert(value == 1); // asserts
}

extern "C" __global__ void make(unsigned **blocks, unsigned words) {
  unsigned *block = blocks[threadIdx.x] = (unsigned *)malloc(4 * words);
  for (unsigned i = 0; i < words; i++) block[i] = threadIdx.x;
}

extern "C" __global__ void sum_and_free(unsigned **blocks, unsigned words, unsigned *sums) {
  for (unsigned i = 0; i < words; i++) sums[threadIdx.x] += blocks[threadIdx.x][i];
  free(blocks[threadIdx.x]);
}

typedef long long2_t __attribute__((ext_vector_type(2)));
extern "C" __device__ long2_t __ockl_hostcall_preview(unsigned, ulong, ulong, ulong, ulong, ulong, ulong, ulong, ulong);
extern "C" __global__ void ask(unsigned service) { __ockl_hostcall_preview(service, 8, 0, 0, 0, 0, 0, 0, 0); }

extern "C" __global__ void free_twice(unsigned bytes) {
  void *volatile block = malloc(bytes);
  printf("before\n");
  free(block);
  free(block);
}

// Takes blocks until there are none, and gives them back.
extern "C" __global__ void exhaust(unsigned bytes, unsigned *count) {
  void **last = nullptr;
  for (*count = 0; void **block = (void **)malloc(bytes); ++*count, last = block) *block = last;
  for (void **next; last; last = next) next = (void **)*last, free(last);
}
