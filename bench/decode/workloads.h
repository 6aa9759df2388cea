// The lines that the decoder's benchmark prints, for the GPU and for glibc alike.
#ifndef WORKLOAD_FUNCTION
#define WORKLOAD_FUNCTION static inline
#endif

// Makes the digits differ from line to line, so that no branch is easy to predict.
WORKLOAD_FUNCTION unsigned mix(unsigned n) {
  n = (n ^ n >> 16) * 0x7feb352du;
  n = (n ^ n >> 15) * 0x846ca68bu;
  return n ^ n >> 16;
}

// From 2^-40 to 2^40, so that %g takes both of its forms.
WORKLOAD_FUNCTION double any_magnitude(unsigned n) { return __builtin_ldexp(mix(n), (int)(mix(n + 1) % 80) - 72); }

WORKLOAD_FUNCTION void mixed(unsigned n) {
  printf("thread %d block %d x=%f\n", (int)(n % 256), (int)(n / 256), (int)mix(n) * 1e-6);
}

WORKLOAD_FUNCTION void integers(unsigned n) {
  printf("%u: %d %6d %08x\n", n, (int)mix(n), (int)mix(~n) >> 16, mix(n + 1));
}

WORKLOAD_FUNCTION void strings(unsigned n) {
  const char *text = "the quick brown fox jumps over a dog";
  printf("[%s] %s: %-12s\n", mix(n) & 1 ? "warning" : "info", text + mix(n) % 32, text + 28 + n % 8);
}

WORKLOAD_FUNCTION void general(unsigned n) { printf("%g %g\n", any_magnitude(n), -any_magnitude(~n)); }

WORKLOAD_FUNCTION void exponent(unsigned n) { printf("%e %.15e\n", any_magnitude(n), -any_magnitude(~n)); }
