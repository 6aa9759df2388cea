// A literal of four bytes leaves the end of its packet unwritten for good.
#include <hiprun.h>

kernel void whole(volatile global int *flag) {
  printf("%s %d\n", "abc", 5);
  while (!*flag) {}
}

kernel void short_literal(volatile global int *flag) {
  printf("%s %d\n", "abcd", 5);
  while (!*flag) {}
}
