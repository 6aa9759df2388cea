// The calls whose strings are hard to decode. Both of HIP's printf schemes must give the same text.
#include <hip/hip_runtime.h>

__device__ const char *volatile absent = nullptr;
__device__ const char *volatile run_time_format = "%s=%d [%-8.3s]\n";
__device__ const char *volatile name = "device text";

extern "C" __global__ void k() {
  printf("[%10s] [%.2s] %d\n", "ab", name, 7);
  printf("[%s] %d\n", absent, 65);
  printf("%d [%s]\n", 1, absent);
  printf("[%s] %g [%s]\n", absent, 2.5, name);
  printf("[%s] [%s] [%s] [%s]\n", "", "1234567", "12345678", "\x01\xc3\xa9");
  printf(run_time_format, name, 3, name + 7);
  printf("");
  printf("C:\\new: %d%%, %c%n %d %s\n", 100, 'x', (int *)nullptr, 2, "end", 9);
  for (int i = 0; i < 2; i++) printf("twice %d\n", i);
  printf("twice %d\n", 2);
  printf("[%d] [%d] too few\n", 1);
}
