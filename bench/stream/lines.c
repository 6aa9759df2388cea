// lines COUNT BLOCKS: the text of the kernel `lines` in tests/kernels/output/print.hip, for blocks of 250 threads.
#include <stdio.h>
#include <stdlib.h>

int main(int argc, char **argv) {
  if (argc != 3) return 2;
  unsigned count = atoi(argv[1]);
  unsigned blocks = atoi(argv[2]);
  for (unsigned block = 0; block < blocks; block++)
    for (unsigned thread = 0; thread < 250; thread++)
      for (unsigned i = 0; i < count; i++) printf("%u %u %u\n", block, thread, i);
}
