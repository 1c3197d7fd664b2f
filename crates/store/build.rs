fn main() {
    // The migrations are compiled in, and the compiler does not notice a new file by itself.
    println!("cargo::rerun-if-changed=../../migrations");
    // Only ./describe reads a database. Otherwise sqlx would try any DATABASE_URL that is set.
    println!("cargo::rerun-if-env-changed=SQLX_OFFLINE_DIR");
    if std::env::var_os("SQLX_OFFLINE_DIR").is_none() {
        println!("cargo::rustc-env=SQLX_OFFLINE=true");
    }
}
