/* Each MPI rank runs a kernel of the module in the first argument, and the ranks add up their results.
   The rank in the second argument gives the kernel too little memory. */
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>

int hipMalloc(void *, size_t), hipMemcpyDtoH(void *, void *, size_t), hipModuleLoad(void *, const char *),
    hipModuleGetFunction(void *, void *, const char *),
    hipModuleLaunchKernel(void *, int, int, int, int, int, int, int, void *, void **, void **);

int main(int argc, char **argv) {
  int rank, squares[4] = {0}, sum;
  void *module, *kernel, *device, *arguments[] = {&device, &rank};
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  if (hipModuleLoad(&module, argv[1]) || hipModuleGetFunction(&kernel, module, "square")) return 9;
  hipMalloc(&device, rank == atoi(argv[2]) ? 12 : 16);
  hipModuleLaunchKernel(kernel, 1, 1, 1, 4, 1, 1, 0, NULL, arguments, NULL);
  hipMemcpyDtoH(squares, device, 12);
  MPI_Reduce(&squares[2], &sum, 1, MPI_INT, MPI_SUM, 0, MPI_COMM_WORLD);
  if (rank == 0) printf("sum %d\n", sum);
  return MPI_Finalize();
}
