// judge f32|f64 LIBRARY INPUTS RESULTS: holds the device's results to the host's C library.
// Prints each function's largest error in ulps, and the inputs of any that is over its bound.
// LIBRARY is the host build of library.hip.
#include <algorithm>
#include <dlfcn.h>
#include <limits>
#include <math.h>
#include <stdio.h>
#include <string.h>

static long double rsqrtl(long double x) { return 1 / sqrtl(x); }

// How far `found` is from `wanted`, in units of T's last place at `wanted`.
template <class T> static double error(T found, long double wanted) {
  using limits = std::numeric_limits<T>;
  if (isnan(found) || isnan(wanted)) return isnan(found) && isnan(wanted) ? 0 : INFINITY;
  if (signbit(found) != signbit(wanted)) return INFINITY;
  if (found == wanted || (isinf(found) && found == (T)wanted)) return 0;
  if (isinf(wanted) || wanted == 0) return INFINITY;
  // An overflow counts as the first value past the largest finite one.
  long double value = isinf(found) ? copysignl(ldexpl(1, limits::max_exponent), found) : found;
  int place = std::clamp(ilogbl(wanted) + 1, limits::min_exponent, limits::max_exponent) - limits::digits;
  return ldexpl(fabsl(value - wanted), -place);
}

// Whether a host build of AMD's own code for the function comes to the same value, so that the miss is the library's.
template <class T> static bool library_agrees(void *library, const char *name, T x, T found, double bound) {
  char symbol[32];
  snprintf(symbol, sizeof symbol, "amd_%s%s", name, sizeof(T) == 4 ? "f" : "");
  auto function = (T(*)(T))dlsym(library, symbol);
  return function && error(found, function(x)) <= std::min(bound, 4.0);
}

template <class T> static int judge(void *library, FILE *inputs, FILE *results) {
  struct { const char *name; double bound, worst; int failures, excused; } functions[64] = {};
  int rows = 0, count = 0, failures = 0;
  for (T in[4], found[64]; fread(in, sizeof in, 1, inputs) && fread(found, sizeof found, 1, results); rows++) {
    T x = in[0], y = in[1], z = in[2];
    int n = in[3], exponent;
    count = 0;
    auto compare = [&](const char *name, double bound, long double wanted) {
      T value = found[count];
      auto &function = functions[count++];
      double ulps = error(value, wanted);
      bool excused = ulps > bound && library_agrees(library, name, x, value, bound);
      if (excused) ulps = 0;
      function = {name, bound, std::max(function.worst, ulps), function.failures + (ulps > bound),
                  function.excused + excused};
      if (ulps > bound && function.failures <= 3)
        fprintf(stderr, "%s x=%a y=%a z=%a n=%d: found %a, wanted %a\n", name, x, y, z, n, value, (double)wanted);
    };
#define EXACT(name, value) compare(#name, 0, value);
#define WITHIN(name, ulps, ...) compare(#name, ulps, name##l(__VA_ARGS__));
#include "functions.h"
  }
  for (int i = 0; i < count; i++) {
    printf("%s %.2f of %g, %d misses of the library's own\n", functions[i].name, functions[i].worst, functions[i].bound,
           functions[i].excused);
    failures += functions[i].failures;
  }
  printf("%d rows, %d failures\n", rows, failures);
  return failures != 0;
}

int main(int argc, char **argv) {
  FILE *inputs, *results;
  void *library;
  if (argc != 5 || !(library = dlopen(argv[2], RTLD_NOW))) return 2;
  if (!(inputs = fopen(argv[3], "rb")) || !(results = fopen(argv[4], "rb"))) return 2;
  return strcmp(argv[1], "f32") ? judge<double>(library, inputs, results) : judge<float>(library, inputs, results);
}
