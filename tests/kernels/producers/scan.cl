// An ordinary OpenCL kernel: local memory sized by the host, vectors, and printf.
kernel void scan(global int *values, local int *shared, float scale) {
  size_t id = get_local_id(0), size = get_local_size(0);
  shared[id] = values[get_global_id(0)];
  barrier(CLK_LOCAL_MEM_FENCE);
  int sum = 0;
  for (size_t i = 0; i <= id; i++) sum += shared[i];
  values[get_global_id(0)] = sum;
  if (id == size - 1)
    printf("group %d of %d: %s %d\t%.1v4hlf %v2hhd\n", (int)get_group_id(0), (int)get_num_groups(0), "ends", sum,
           (float4)(1, 2, 3, sum) * scale, (char2)(-1, id));
}
