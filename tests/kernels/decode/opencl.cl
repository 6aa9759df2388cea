// OpenCL's conversions, and the quirks of LLVM's lowering. Run with the arguments 0 and 1.5.
#include <hiprun.h>
#pragma OPENCL EXTENSION cl_khr_fp16 : enable

kernel void k(int zero, float x) {
  printf("plain: text,\ttab \"quoted\" 100%%\n");
  printf("");
  printf("%d %u %#x %hhd %hu %c %ld %lx\n", zero - 2, zero - 2, zero + 255, (char)(zero - 3), (ushort)(zero - 1),
         'A' + zero, zero - (1L << 40), zero + (1UL << 63));
  printf("%f %.2e %g %a %8.3f|\n", x, (double)x / 3, (half)x, x, 0.25);
  printf("%f %f\n", x / zero, -x / zero);
  printf("[%s] [%s] [%6s] [%.2s] %d\n", "", "a", "abc", "abcde", zero + 1);
  printf("%s=%d\n", "four", zero + 111);
  printf("%s=%d\n", "hello", zero);
  printf("%s %s %s %ld\n", "eight ch", "abc", "twelve chars", zero - 1L);
  printf("%d %s\n", zero, "last");
  printf("%v2hhd %v3hhu %#v4hhx\n", (char2)(-1, zero), (uchar3)(1, 2, zero + 200), (uchar4)(zero, 1, 128, 255));
  printf("%v2hd %v3hu %3v8hd\n", (short2)(-1, zero), (ushort3)(1, 2, zero - 1), (short8)(zero, 1, 2, 3, 4, 5, 6, -7));
  printf("%v3hld %v2lx %d\n", (int3)(zero, -1, 2), (ulong2)(zero + 10, -1), zero + 9);
  printf("%.1v4hlf %v3lg %v2hg\n", (float4)(1, 2, 3, 4) * x, (double3)(x, -x, 1e100), (half2)((half)x, -2));
  printf("%v16hhu\n", (uchar16)(zero, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15));
  printf("%d surplus\n", zero, 2);
}
