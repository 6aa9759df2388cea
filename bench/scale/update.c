// update COUNT: the work of update.hip on a buffer of ones, as one plain loop.
#include <stdio.h>
#include <stdlib.h>

int main(int argc, char **argv) {
  unsigned count = argc == 2 ? strtoul(argv[1], NULL, 10) : 0, total = 0;
  volatile unsigned *data = malloc(count * sizeof *data);
  if (!count || !data) return 1;
  for (unsigned i = 0; i < count; i++) data[i] = 1;
  for (unsigned i = 0; i < count; i++) total += data[i] = (data[i] + i) * 2654435761u >> 7;
  printf("%u\n", total);
}
