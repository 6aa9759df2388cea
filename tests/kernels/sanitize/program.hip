// A whole program. Its argument picks a mistake: `race`, `uninit` or `short-copy`.
#include <hip/hip_runtime.h>
#include <string.h>

__global__ void accumulate(const int *in, int *sums) {
  sums[threadIdx.x] += in[threadIdx.x]; // accumulate
}

__global__ void total(const int *sums, int *out, bool is_atomic) {
  if (is_atomic) atomicAdd(out, sums[threadIdx.x]);
  else if (threadIdx.x % 64 == 0) *out += sums[threadIdx.x]; // plain
}

int main(int argc, char **argv) {
  auto has = [&](const char *mistake) { return argc > 1 && !strcmp(argv[1], mistake); };
  int host[128], *in, *sums, *out;
  for (int i = 0; i < 128; i++) host[i] = i + 1;
  if (hipMalloc(&in, sizeof host) || hipMalloc(&sums, sizeof host) || hipMalloc(&out, 4)) return 1;
  if (hipMemcpy(in, host, has("short-copy") ? 128 : sizeof host, hipMemcpyHostToDevice)) return 1;
  if (!has("uninit") && hipMemset(sums, 0, sizeof host)) return 1;
  if (hipMemset(out, 0, 4)) return 1;
  for (int round = 0; round < 3; round++) {
    accumulate<<<1, 128>>>(in, sums);
    total<<<1, 128>>>(sums, out, !has("race"));
  }
  return hipDeviceSynchronize();
}
