// Prints strings that end within a word, from the stack and from the heap that blocks share.
#include <hip/hip_runtime.h>

__global__ void k() {
  char name[32];
  unsigned length = threadIdx.x % 11;
  for (unsigned i = 0; i < length; i++) name[i] = 'a' + i;
  name[length] = 0;
  printf("%s %d %f\n", name, (int)blockIdx.x, 0.5 * threadIdx.x);

  int *kept = (int *)malloc(8 + 8 * threadIdx.x % 64);
  if (!kept) return;
  kept[0] = threadIdx.x;
  printf("%d\n", kept[0]);
  free(kept);
}
