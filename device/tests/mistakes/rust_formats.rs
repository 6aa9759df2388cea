use hiprun_device::println;

fn main() {
    println!("{} and {}", 1);
    println!("{}", 1, 2);
    println!("{a}", a = 1, a = 2);
    println!("{a} {}", a = 1, 2);
    println!("{missing}");
    println!("{", 1);
    println!("}");
    println!("{:d}", 1);
    println!("{:70000}", 1);
}
