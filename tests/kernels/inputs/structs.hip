// Arguments that hold pointers, and globals.
struct Params { const float* in; float* out; int n; float scale; };
__global__ void byval(Params p) { if (threadIdx.x < p.n) p.out[threadIdx.x] = p.in[threadIdx.x] * p.scale; }
__global__ void batched(float** ps) { ps[threadIdx.x][0] = 1; }
__constant__ float coef[4];
__device__ int counter;
__global__ void conv(float* o) { o[threadIdx.x] = coef[threadIdx.x]; atomicAdd(&counter, 1); }
struct Mixed { int n; float s; };
__global__ void mixed(Mixed m, float* o) { o[0] = m.n * m.s; }
struct Padded { char c; double d; short s; struct { const char *text; float **rows; } inner; };
__global__ void padded(Padded p) { printf("%d %g %d %s %g\n", p.c, p.d, p.s, p.inner.text, p.inner.rows[1][2]); }
struct Wrapper { float *data; };
__global__ void wrapped(Wrapper w) { w.data[0] = 7; }
__global__ void pointed(const Params *p) { p->out[0] = p->in[1] * p->scale; }
__global__ void by_address(long address) { ((int *)address)[threadIdx.x] = threadIdx.x; }
__global__ void keep(void *) {}
namespace tuning { __device__ double table[2][2]; }
__device__ float *target;
__global__ void through_global(float *o) { *o = target[2] + tuning::table[1][0]; }
