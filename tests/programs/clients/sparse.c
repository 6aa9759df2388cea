/* Multiplies a sparse matrix by a vector with Debian's binary rocSPARSE. */
#include <stdio.h>
#include <stdlib.h>

int hipMalloc(void *, size_t), hipMemcpyHtoD(void *, const void *, size_t), hipMemcpyDtoH(void *, void *, size_t);
int rocsparse_create_handle(void *), rocsparse_create_mat_descr(void *),
    rocsparse_scsrmv(void *, int, int, int, int, float *, void *, void *, void *, void *, void *, void *, float *, void *);

enum { NOT_TRANSPOSED = 111 };

static void *upload(const void *host, size_t bytes) {
  void *device;
  if (hipMalloc(&device, bytes) || hipMemcpyHtoD(device, host, bytes)) exit(9);
  return device;
}

int main(void) {
  int rows[] = {0, 2, 3, 5}, columns[] = {0, 2, 1, 0, 2};
  float values[] = {1, 2, 3, 4, 5}, x[] = {1, 10, 100}, y[3] = {0}, one = 1, zero = 0;
  void *handle, *matrix, *out = upload(y, sizeof y);
  int status = rocsparse_create_handle(&handle) | rocsparse_create_mat_descr(&matrix);
  status |= rocsparse_scsrmv(handle, NOT_TRANSPOSED, 3, 3, 5, &one, matrix, upload(values, sizeof values),
                             upload(rows, sizeof rows), upload(columns, sizeof columns), NULL, upload(x, sizeof x),
                             &zero, out);
  status |= hipMemcpyDtoH(y, out, sizeof y);
  printf("status %d: %g %g %g\n", status, y[0], y[1], y[2]);
}
