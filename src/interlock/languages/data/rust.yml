title: Rust
endings: {.rs: rust}
