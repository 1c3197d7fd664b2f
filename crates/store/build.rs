fn main() {
    // The migrations are compiled in, and the compiler does not notice a new file by itself.
    println!("cargo::rerun-if-changed=../../migrations");
}
