use hiprun_device::{printf, println};

fn main() {
    printf!("%d\n", 1.5_f32);
    printf!("%d\n", 1_u64);
    printf!("%ld\n", 1_i32);
    printf!("%f\n", 1_i32);
    printf!("%s\n", 1_u8);
    printf!("%p\n", 1_usize);
    println!("{}", [1_u8, 2]);
    println!("{:x}", 1.5_f64);
    println!("{:e}", true);
    println!("{:1$}", 1_u8, 2_u32);
}
