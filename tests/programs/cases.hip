// One case for each thing that a program may rely on, or get wrong. The argument names the case.
// A comment such as `// @name` marks a line that a report must show.
#include "check.h"
#include <pthread.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

__global__ void say(int number) { printf("kernel %d\n", number); }
__global__ void roll() { printf("block %d thread %d\n", blockIdx.x, threadIdx.x); } // @roll
__global__ void store(int *data, int index) { data[index] = 1; } // @store

static void order() {
  printf("before\n");
  say<<<1, 1>>>(1);
  printf("launched\n");
  CHECK(hipDeviceSynchronize());
  printf("between\n");
  say<<<1, 1>>>(2);
  say<<<1, 1>>>(3);
  CHECK(hipDeviceSynchronize());
  printf("after\n");
}

// The program ends with its kernel still queued.
static void unawaited() { say<<<1, 1>>>(1); }

static void grid() {
  roll<<<2, 2>>>();
  say<<<1, 1>>>(7);
  CHECK(hipDeviceSynchronize());
}

__global__ void wide(const char *text) { printf("%s\n", text); }

// 5 MiB, which is more than the buffer of AMD's runtime holds.
static void flood() {
  char *text;
  CHECK(hipHostMalloc(&text, 1024));
  memset(text, 'x', 1023);
  text[1023] = 0;
  wide<<<20, 256>>>(text);
  CHECK(hipDeviceSynchronize());
}

__global__ void hang(volatile int *turns) {
  printf("hanging\n");
  for (;;) *turns += 1; // @hang
}

static void endless() {
  int *turns;
  CHECK(hipMalloc(&turns, 4));
  hang<<<1, 1>>>(turns);
  CHECK(hipDeviceSynchronize());
  puts("went on");
}

static void crash() {
  say<<<1, 1>>>(1);
  CHECK(hipDeviceSynchronize());
  raise(SIGKILL);
}

__global__ void await(int *flag) {
  while (!__hip_atomic_load(flag, __ATOMIC_ACQUIRE, __HIP_MEMORY_SCOPE_AGENT)) {} // @await
}

static int *new_flag() {
  int *flag;
  CHECK(hipMalloc(&flag, 4));
  CHECK(hipMemset(flag, 0, 4));
  CHECK(hipDeviceSynchronize());
  return flag;
}

static hipStream_t new_stream() {
  hipStream_t stream;
  CHECK(hipStreamCreateWithFlags(&stream, hipStreamNonBlocking));
  return stream;
}

static void deadlock() {
  await<<<1, 1>>>(new_flag());
  printf("%s\n", hipGetErrorName(hipDeviceSynchronize()));
}

__global__ void release(int *flag) { __hip_atomic_store(flag, 1, __ATOMIC_RELEASE, __HIP_MEMORY_SCOPE_AGENT); }

// Nothing here is a deadlock: a later kernel, and then another host thread, ends the wait.
static void rescue() {
  int *flag = new_flag();
  await<<<1, 1, 0, new_stream()>>>(flag);
  usleep(50000);
  release<<<1, 1, 0, new_stream()>>>(flag);
  CHECK(hipDeviceSynchronize());

  pthread_t thread;
  auto late = [](void *flag) -> void * {
    usleep(50000);
    CHECK(hipMemsetAsync(flag, 1, 4, new_stream()));
    return nullptr;
  };
  flag = new_flag();
  pthread_create(&thread, nullptr, late, flag);
  await<<<1, 1, 0, new_stream()>>>(flag);
  CHECK(hipDeviceSynchronize());
  pthread_join(thread, nullptr);
  puts("rescued");
}

__device__ __attribute__((noinline)) int descend(int depth) {
  volatile int frame[16];
  frame[depth % 16] = depth;
  return depth ? descend(depth - 1) + frame[depth % 16] : 0; // @descend
}
__global__ void recurse(int *out) { *out = descend(50); }

static void stack() {
  int *out;
  CHECK(hipHostMalloc(&out, 4));
  if (const char *limit = getenv("LIMIT")) CHECK(hipDeviceSetLimit(hipLimitStackSize, atoi(limit)));
  recurse<<<1, 1>>>(out); // @recurse
  CHECK(hipDeviceSynchronize());
  printf("%d\n", *out);
}

struct Span { long length; int *data; };
__global__ void store_last(int, Span span) { span.data[span.length] = 1; } // @store_last

static void field() {
  Span span = {6, nullptr};
  CHECK(hipMallocManaged(&span.data, 24)); // @managed
  store_last<<<1, 1>>>(0, span);
}

static void stale() {
  int *first, *other;
  CHECK(hipMalloc(&first, 64)); // @first
  CHECK(hipFreeAsync(first, 0)); // @freed
  for (int round = 0; round < 5000; round++) {
    CHECK(hipMalloc(&other, 64));
    if (round % 100) CHECK(hipFree(other));
  }
  store<<<1, 1>>>(first, 3);
}

static void textured() {
  hipArray_t array;
  hipChannelFormatDesc format = hipCreateChannelDesc<float>();
  printf("%s\n", hipGetErrorName(hipMallocArray(&array, &format, 4, 4))); // @texture
}

static void forked() {
  new_flag();
  fflush(stdout);
  if (fork() == 0) {
    printf("%s\n", hipGetErrorName(hipDeviceSynchronize()));
    exit(0);
  }
  wait(nullptr);
}

static void print_device_text() {
  char *text;
  CHECK(hipMalloc(&text, 8));
  printf("so far\n");
  printf("the text is %s\n", text); // @printed
}

// A crash that has nothing to do with the device is the program's own.
static void null() {
  new_flag();
  *(volatile int *)nullptr = 1;
}

__global__ void mix(unsigned *to, const unsigned *from, unsigned salt) {
  to[threadIdx.x] = to[threadIdx.x] * 33 + (from[threadIdx.x] ^ salt);
}

// Random work on random streams, ordered only by events, gives what doing it in turn gives. Every
// other seed first captures it all into a graph.
static void shuffle(unsigned seed) {
  enum { BUFFERS = 6, STREAMS = 4, WORDS = 8 };
  unsigned *buffers[BUFFERS], model[BUFFERS][WORDS] = {}, got[WORDS];
  hipEvent_t last_use[BUFFERS], begun;
  hipStream_t streams[STREAMS];
  bool is_captured = seed % 2;
  auto rand = [state = seed]() mutable { return rand_r(&state); };
  for (auto &stream : streams) stream = new_stream();
  for (auto &buffer : buffers) {
    CHECK(hipMalloc(&buffer, sizeof got));
    CHECK(hipMemsetAsync(buffer, 0, sizeof got, streams[0]));
  }
  if (is_captured) CHECK(hipStreamBeginCapture(streams[0], hipStreamCaptureModeGlobal));
  CHECK(hipEventCreate(&begun));
  CHECK(hipEventRecord(begun, streams[0]));
  for (auto &event : last_use) {
    CHECK(hipEventCreate(&event));
    CHECK(hipEventRecord(event, streams[0]));
  }
  for (int step = 0; step < 200; step++) {
    int to = rand() % BUFFERS, from = (to + 1 + rand() % (BUFFERS - 1)) % BUFFERS, kind = rand() % 16;
    unsigned salt = rand();
    hipStream_t stream = streams[rand() % STREAMS];
    for (int buffer : {to, from}) CHECK(hipStreamWaitEvent(stream, last_use[buffer], 0));
    if (kind == 0) {
      CHECK(hipMemsetD32Async(buffers[to], salt, 1, stream));
      model[to][0] = salt;
    } else if (kind == 1) {
      CHECK(hipMemcpyAsync(buffers[to], buffers[from] + 1, 8, hipMemcpyDefault, stream));
      memcpy(model[to], model[from] + 1, 8);
    } else {
      mix<<<1, WORDS, 0, stream>>>(buffers[to], buffers[from], salt);
      for (int word = 0; word < WORDS; word++) model[to][word] = model[to][word] * 33 + (model[from][word] ^ salt);
    }
    for (int buffer : {to, from}) CHECK(hipEventRecord(last_use[buffer], stream));
  }
  for (auto event : last_use) CHECK(hipStreamWaitEvent(streams[0], event, 0));
  if (is_captured) {
    hipGraph_t graph;
    hipGraphExec_t ready;
    CHECK(hipStreamEndCapture(streams[0], &graph));
    CHECK(hipGraphInstantiate(&ready, graph, nullptr, nullptr, 0));
    CHECK(hipGraphLaunch(ready, streams[0]));
  }
  for (int buffer = 0; buffer < BUFFERS; buffer++) {
    CHECK(hipMemcpyAsync(got, buffers[buffer], sizeof got, hipMemcpyDefault, streams[0]));
    CHECK(hipStreamSynchronize(streams[0]));
    if (memcmp(got, model[buffer], sizeof got)) printf("seed %u: buffer %d differs\n", seed, buffer);
  }
}

// Four host threads shuffle at once, but no capture may overlap another thread's allocation.
static void shuffles() {
  size_t seed = atoi(getenv("SEED")) * 8;
  pthread_t threads[4];
  auto run = [](void *seed) -> void * { return shuffle((size_t)seed), nullptr; };
  for (size_t index = 0; index < 4; index++) pthread_create(&threads[index], nullptr, run, (void *)(seed + 2 * index));
  for (auto thread : threads) pthread_join(thread, nullptr);
  shuffle(seed + 1);
  shuffle(seed + 3);
  puts("shuffled");
}

// Its constructor runs before this file's code is registered, and its destructor after `main`.
static struct Early {
  int *data = nullptr;
  Early() {
    if (getenv("EARLY")) CHECK(hipMalloc(&data, 4));
  }
  ~Early() {
    if (data) printf("freed late: %s\n", hipGetErrorName(hipFree(data)));
  }
} early;

static void target() {
  hipDeviceProp_t properties;
  CHECK(hipGetDeviceProperties(&properties, 0));
  printf("%s %d\n", properties.gcnArchName, properties.warpSize);
  say<<<1, 1>>>(1);
  printf("%s\n", hipGetErrorName(hipGetLastError()));
}

int main(int, char **argv) {
#define CASE(name) if (!strcmp(argv[1], #name)) return name(), 0;
  CASE(order) CASE(unawaited) CASE(grid) CASE(flood) CASE(endless) CASE(crash) CASE(deadlock) CASE(rescue)
  CASE(stack) CASE(field) CASE(stale) CASE(textured) CASE(forked) CASE(null) CASE(shuffles) CASE(target)
  CASE(print_device_text)
  return atoi(argv[1]);
}
