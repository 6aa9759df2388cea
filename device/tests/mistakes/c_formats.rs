use hiprun_device::printf;

fn main() {
    printf!("%d and %d\n", 1);
    printf!("%*d\n", 1);
    printf!("%d\n", 1, 2);
    printf!("100%\n");
    printf!("%{}");
    printf!("%1$d\n", 1);
    printf!("%n", 1);
    printf!("%Lf", 1.0);
    printf!("text\0");
    printf!(FORMAT);
}
