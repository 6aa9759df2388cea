// large MIB noise|counts: fills that much device memory from the host, then launches a kernel that changes a word in each MiB.
#include <hip/hip_runtime.h>
#include <stdlib.h>
#include <string.h>

enum { WORDS = 1 << 18 };

__global__ void touch(unsigned *data) { data[(size_t)blockIdx.x * WORDS]++; }

int main(int, char **argv) {
  static unsigned piece[WORDS];
  size_t count = atoi(argv[1]);
  bool is_noise = !strcmp(argv[2], "noise");
  unsigned *data, state = 1;
  if (hipMalloc(&data, count * sizeof piece)) return 1;
  for (unsigned index = 0; index < WORDS; index++) {
    state ^= state << 13, state ^= state >> 17, state ^= state << 5;
    piece[index] = is_noise ? state : index % 1000;
  }
  for (size_t index = 0; index < count; index++)
    if (hipMemcpy(data + index * WORDS, piece, sizeof piece, hipMemcpyHostToDevice)) return 1;
  touch<<<count, 1>>>(data);
  return hipDeviceSynchronize();
}
