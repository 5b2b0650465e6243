//! Links the guard for a quick start, because it runs before every tool call.
//!
//! A release archive is static throughout. This gets a plain `cargo build` or `cargo install`
//! part of the way there.

use std::env::var;

fn main() {
    println!("cargo::rerun-if-changed=build.rs");
    let target = |key: &str| var(format!("CARGO_CFG_TARGET_{key}")).unwrap_or_default();
    let is_static = target("FEATURE").contains("crt-static");
    if target("OS") == "linux" && target("ENV") == "gnu" && !is_static {
        // At a fixed address the loader has no tables of pointers to patch, page by page.
        println!("cargo::rustc-link-arg-bins=-no-pie");
        // With the C compiler's own copy of the unwinder, `libgcc_s` need not be loaded.
        println!("cargo::rustc-link-arg-bins=-Wl,--whole-archive,-lgcc_eh,--no-whole-archive");
    }
}
