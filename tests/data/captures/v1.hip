// v1.capture is launch 1 of this program. It was built with -nogpulib, and without line tables, which hold paths.
#include <hip/hip_runtime.h>

struct Span { long length; int *data; };
__device__ int bias;

__global__ void fill(int *data) {
  int thread = __builtin_amdgcn_workitem_id_x();
  data[thread] = thread * thread, bias = 100;
}

__global__ void total(float *mean, Span span) {
  int sum = bias++;
  for (long index = 0; index < span.length; index++) sum += span.data[index];
  *mean = sum / 8.0f;
}

int main() {
  Span span = {8};
  float *mean;
  if (hipMalloc(&span.data, 3 * 4096) || hipHostMalloc(&mean, 4)) return 1;
  fill<<<1, 8>>>(span.data);
  total<<<1, 1>>>(mean, span);
  return hipDeviceSynchronize();
}
