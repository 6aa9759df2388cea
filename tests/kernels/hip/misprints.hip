// Calls that AMD's decoder gets wrong. CASE picks one, since some spoil the whole module's output.
#include "kit.h"

extern "C" __global__ void k() {
#if CASE == 0
  printf("[%10s] [%d]\n", "ab", 7);
#elif CASE == 1
  printf("[%.2s] [%d]\n", "abcdefghijklmnop", 7);
#elif CASE == 2
  printf("twice %d\n", 1);
  printf("twice %d\n", 2);
#elif CASE == 3
  printf("[%d] [%d] end\n", 1);
#elif CASE == 4
  printf("C:\\new %d\n", 1);
#elif CASE == 5
  printf("[%s] [%d]\n", opaque((const char *)nullptr), 65);
#endif
}
