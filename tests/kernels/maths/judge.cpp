// judge f32|f64 INPUTS RESULTS: holds the device's results to the host's C library.
// Prints each function's largest error in ulps, and the inputs of any that is over its bound.
#include <algorithm>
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

// Where the bitcode of AMD's library gives +0 although C asks for -0: the first two add a +0 to their argument, and
// the third selects a literal.
template <class T> static bool loses_sign(const char *name, T x) {
  if (!strcmp(name, "expm1")) return x == 0;
  if (!strcmp(name, "log1p")) return x == 0 && sizeof(T) == 8;
  return !strcmp(name, "tgamma") && x < -42 && sizeof(T) == 4;
}

template <class T> static int judge(FILE *inputs, FILE *results) {
  struct { const char *name; double bound, worst; int failures; } functions[64] = {};
  int rows = 0, count = 0, failures = 0;
  for (T in[4], found[64]; fread(in, sizeof in, 1, inputs) && fread(found, sizeof found, 1, results); rows++) {
    T x = in[0], y = in[1], z = in[2];
    int n = in[3], exponent;
    count = 0;
    auto compare = [&](const char *name, double bound, long double wanted) {
      T value = found[count];
      auto &function = functions[count++];
      double ulps = error(value, loses_sign(name, x) ? fabsl(wanted) : wanted);
      function = {name, bound, std::max(function.worst, ulps), function.failures + (ulps > bound)};
      if (ulps > bound && function.failures <= 3)
        fprintf(stderr, "%s x=%a y=%a z=%a n=%d: found %a, wanted %a\n", name, x, y, z, n, value, (double)wanted);
    };
#define EXACT(name, value) compare(#name, 0, value);
#define WITHIN(name, ulps, ...) compare(#name, ulps, name##l(__VA_ARGS__));
#include "functions.h"
  }
  for (int i = 0; i < count; i++) {
    printf("%s %.2f of %g\n", functions[i].name, functions[i].worst, functions[i].bound);
    failures += functions[i].failures;
  }
  printf("%d rows, %d failures\n", rows, failures);
  return failures != 0;
}

int main(int argc, char **argv) {
  FILE *inputs, *results;
  if (argc != 4 || !(inputs = fopen(argv[2], "rb")) || !(results = fopen(argv[3], "rb"))) return 2;
  return strcmp(argv[1], "f32") ? judge<double>(inputs, results) : judge<float>(inputs, results);
}
