// Prints what hipMallocPitch answers for rows of 100 bytes.
#include <stdio.h>

int hipMallocPitch(void **address, size_t *pitch, size_t width, size_t height);

int main(void) {
  void *address = 0;
  size_t pitch = 0;
  int status = hipMallocPitch(&address, &pitch, 100, 7);
  printf("status %d, pitch %zu, %s\n", status, pitch, address ? "allocated" : "null");
}
