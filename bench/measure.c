// measure RUNS COMMAND...: runs a command with its stdout on /dev/null, and prints the least wall time and the least
// CPU time in seconds, and the highest peak of resident memory in KiB. Fails if the command does.
//
// A child's peak starts at its parent's, so this is a small program and not part of a larger one.
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

static double now(void) {
  struct timespec time;
  clock_gettime(CLOCK_MONOTONIC, &time);
  return time.tv_sec + time.tv_nsec * 1e-9;
}

static double seconds(struct timeval time) { return time.tv_sec + time.tv_usec * 1e-6; }

int main(int argc, char **argv) {
  if (argc < 3 || atoi(argv[1]) < 1) {
    fprintf(stderr, "usage: %s RUNS COMMAND...\n", argv[0]);
    return 2;
  }
  double least_wall = INFINITY, least_cpu = INFINITY;
  long peak = 0;
  for (int left = atoi(argv[1]); left > 0; left--) {
    double start = now();
    pid_t child = fork();
    if (child == 0) {
      if (freopen("/dev/null", "w", stdout)) execvp(argv[2], argv + 2);
      perror(argv[2]);
      _exit(127);
    }
    int status;
    struct rusage usage;
    if (child < 0 || wait4(child, &status, 0, &usage) < 0 || status != 0) {
      fprintf(stderr, "%s failed\n", argv[2]);
      return 1;
    }
    double wall = now() - start, cpu = seconds(usage.ru_utime) + seconds(usage.ru_stime);
    if (wall < least_wall) least_wall = wall;
    if (cpu < least_cpu) least_cpu = cpu;
    if (usage.ru_maxrss > peak) peak = usage.ru_maxrss;
  }
  printf("%.4f %.4f %ld\n", least_wall, least_cpu, peak);
  return 0;
}
