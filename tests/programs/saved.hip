// Cases for `--device hip`, `--capture` and `replay`, built with buffered printf. The argument names the case.
// FIXED mends `smooth`; MOVED shifts every global and function; ROUNDED changes the last bits of `scale`.
#include <hip/hip_runtime.h>

#ifdef MOVED
__device__ int early[100] = {1};
__global__ void first() { early[threadIdx.x]++; }
#endif

struct Span { long length; int *data; };

__global__ void fill(int *data) { data[threadIdx.x] = threadIdx.x * threadIdx.x; }

__global__ void smooth(int *out, Span span) {
#ifdef FIXED
  if (threadIdx.x + 1 == span.length) return;
#endif
  out[threadIdx.x] = span.data[threadIdx.x] + span.data[threadIdx.x + 1]; // @smooth
}

__device__ int bias = 5, tally[4];
__constant__ int factor = 1;
__managed__ int visits = 100;
static __device__ int calls;
struct Node { Node *next; int value; };
struct Shape { __device__ virtual int sides() { return 0; } };
struct Square : Shape { __device__ int sides() override { return 4; } };

__global__ void build(void *room) { calls += 3, new (room) Square; }

// It reaches memory by a list, a table of virtual functions, a pointer to a global, and every kind of variable.
__global__ void gather(int *out, Node *node, Shape *shape, int *counter) {
  for (; node; node = node->next) out[0] += node->value;
  out[1] = bias + factor, out[2] = ++calls, out[3] = ++visits, out[4] = shape->sides();
  *counter += 7;
  out[5] = tally[2];
  printf("gathered %d\n", out[0]);
}

extern "C" __global__ void scale(float *data) {
#ifdef ROUNDED
  data[threadIdx.x] *= 1.000001f;
#endif
  data[threadIdx.x] *= 3;
}

__global__ void say(int number) { printf("kernel %d %a\n", number, 0.5); }
__global__ void chat() { printf("thread %d\n", threadIdx.x); }

__global__ void last_words(int *data, int how) {
  printf("last words\n");
  if (how == 0) data[1 << 20] = 1;
  if (how == 1) __builtin_trap();
  for (;;) *(volatile int *)data += 1;
}

__global__ void spin(volatile int *data) { for (;;) *data += 1; }
__global__ void racy(int *data) { *data = blockIdx.x; } // @racy

__device__ __attribute__((noinline)) int descend(int depth) {
  volatile int frame[16];
  frame[depth % 16] = depth;
  return depth ? descend(depth - 1) + frame[depth % 16] : 0;
}
__global__ void recurse(int *out, int depth) { *out = descend(depth); }

#ifndef KERNELS_ONLY
#include "check.h"
#include <pthread.h>
#include <string.h>

template <typename T> static T *zeroed(size_t count) {
  T *data, *zeros = (T *)calloc(count, sizeof(T));
  CHECK(hipMalloc(&data, count * sizeof(T))); // @zeroed
  CHECK(hipMemcpy(data, zeros, count * sizeof(T), hipMemcpyHostToDevice));
  return data;
}

static int number(const char *name) { return getenv(name) ? atoi(getenv(name)) : 0; }

static void overrun() {
  Span span = {8, zeroed<int>(8)};
  int *out = zeroed<int>(8);
  fill<<<1, 8>>>(span.data);
  smooth<<<1, 8>>>(out, span);
  fill<<<1, 8>>>(out);
  printf("%s\n", hipGetErrorName(hipDeviceSynchronize()));
}

static void stale() {
  int *data = zeroed<int>(8), *other = zeroed<int>(8);
  fill<<<1, 8>>>(other);
  CHECK(hipFree(data)); // @freed
  fill<<<1, 8>>>(data);
  printf("%s\n", hipGetErrorName(hipDeviceSynchronize()));
}

static void state() {
  int *out = zeroed<int>(6), *counters, results[6], zero = 0, ten = 10;
  Node *nodes;
  CHECK(hipHostMalloc(&nodes, 2 * sizeof(Node)));
  nodes[0] = {nodes + 1, 20}, nodes[1] = {nullptr, 22};
  CHECK(hipMemcpyToSymbol(bias, &zero, 4));
  CHECK(hipMemcpyToSymbol(factor, &ten, 4));
  CHECK(hipGetSymbolAddress((void **)&counters, tally));
  visits += 10;
  void *room = zeroed<long>(1);
  build<<<1, 1>>>(room);
  gather<<<1, 1>>>(out, nodes, (Shape *)room, counters + 2);
  CHECK(hipMemcpy(results, out, sizeof results, hipMemcpyDeviceToHost));
  for (int result : results) printf("%d ", result);
  puts("");

  // Between two pages of zeros.
  float *floats = zeroed<float>(3072), values[4] = {1.5f, 2.25f, -3, 1e10f};
  CHECK(hipMemcpy(floats + 1024, values, sizeof values, hipMemcpyHostToDevice));
  scale<<<1, 4>>>(floats + 1024);
  racy<<<2, 1>>>(out);
  CHECK(hipDeviceSynchronize());
}

// A kernel that prints, by every way to launch one.
static void ways() {
  int value = 1;
  void *arguments[] = {&value};
  size_t size = sizeof value;
  void *extra[] = {HIP_LAUNCH_PARAM_BUFFER_POINTER, &value, HIP_LAUNCH_PARAM_BUFFER_SIZE, &size, HIP_LAUNCH_PARAM_END};
  hipStream_t stream;
  hipFunction_t function;
  CHECK(hipStreamCreate(&stream));
  say<<<1, 1, 0, stream>>>(value++);
  CHECK(hipStreamSynchronize(stream));
  CHECK(hipGetFuncBySymbol(&function, (void *)say));
  CHECK(hipModuleLaunchKernel(function, 1, 1, 1, 1, 1, 1, 0, hipStreamPerThread, nullptr, extra));
  CHECK(hipDeviceSynchronize());
  value++;
  CHECK(hipConfigureCall(1, 1));
  CHECK(hipSetupArgument(&value, size, 0));
  CHECK(hipLaunchByPtr((void *)say));

  hipModule_t module;
  CHECK(hipModuleLoad(&module, getenv("MODULE")));
  CHECK(hipModuleGetFunction(&function, module, "greet"));
  decltype(&hipModuleLaunchKernel) launch;
  CHECK(hipGetProcAddress("hipModuleLaunchKernel", (void **)&launch, 600, 0, nullptr));
  value++;
  CHECK(launch(function, 1, 1, 1, 1, 1, 1, 0, nullptr, arguments, nullptr));
  CHECK(hipModuleUnload(module));

  hipGraph_t graph;
  hipGraphExec_t ready;
  hipGraphNode_t recorded, added;
  CHECK(hipStreamBeginCapture(stream, hipStreamCaptureModeGlobal));
  say<<<1, 1, 0, stream>>>(++value);
  CHECK(hipStreamEndCapture(stream, &graph));
  size = 1;
  CHECK(hipGraphGetNodes(graph, &recorded, &size));
  hipKernelNodeParams node = {};
  node.func = (void *)say, node.gridDim = node.blockDim = dim3(1), node.kernelParams = arguments;
  value++;
  CHECK(hipGraphAddKernelNode(&added, graph, &recorded, 1, &node));
  CHECK(hipGraphInstantiate(&ready, graph, nullptr, nullptr, 0));
  for (int round = 0; round < 2; round++) CHECK(hipGraphLaunch(ready, stream));
  CHECK(hipStreamSynchronize(stream));
  say<<<1, 2048>>>(0);
  puts(hipGetLastError() ? "refused" : "accepted");
}

static void chatter() {
  chat<<<1, 64>>>();
  CHECK(hipDeviceSynchronize());
}

static void dying() {
  printf("the host's words\n");
  last_words<<<1, 1>>>(zeroed<int>(1), number("HOW"));
  printf("%s\n", hipGetErrorName(hipDeviceSynchronize()));
}

// An abort of the program's own is no fault, even on another thread and while a kernel runs.
static void aborting() {
  pthread_t thread;
  spin<<<1, 1>>>(zeroed<int>(1));
  pthread_create(&thread, nullptr, [](void *) -> void * { abort(); }, nullptr);
  pthread_join(thread, nullptr);
}

static void stack() {
  int *out;
  CHECK(hipHostMalloc(&out, 4));
  for (int round = 0; round < 2; round++) recurse<<<1, 1>>>(out, number("DEPTH"));
  CHECK(hipDeviceSynchronize());
  printf("%d\n", *out);
}

// It is constructed before HIP is first called, and calls it after `main`.
static struct Late {
  int *data = nullptr;
  ~Late() {
    if (data) printf("freed late: %s\n", hipGetErrorName(hipFree(data)));
  }
} late;

static void lasting() { fill<<<1, 8>>>(late.data = zeroed<int>(8)); }

int main(int, char **argv) {
#define CASE(name) if (!strcmp(argv[1], #name)) return name(), 0;
  CASE(overrun) CASE(stale) CASE(state) CASE(ways) CASE(chatter) CASE(dying) CASE(aborting) CASE(stack) CASE(lasting)
  return 2;
}
#endif
