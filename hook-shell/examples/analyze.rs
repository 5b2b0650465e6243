//! Prints what each argument would run: `cargo run --example analyze -- 'sudo rm -rf ~/x'`.
//! With no argument it reads one line, of any length, from standard input.

use hook_shell::{Context, analyze};

fn main() -> std::io::Result<()> {
    let mut context =
        Context::new(std::env::current_dir()?).with_env(|name| std::env::var(name).ok());
    if let Some(home) = std::env::home_dir() {
        context = context.with_home(home);
    }
    let mut lines: Vec<String> = std::env::args().skip(1).collect();
    if lines.is_empty() {
        lines.push(std::io::read_to_string(std::io::stdin())?);
    }
    for line in lines {
        let analysis = analyze(&line, &context);
        println!("{line}");
        for run in &analysis.invocations {
            match run.place.dir() {
                Some(dir) => println!("    {run}    # in {}", dir.display()),
                None if run.place.is_remote() => println!("    {run}    # remote"),
                None => println!("    {run}    # in an unknown directory"),
            }
        }
        for gap in &analysis.gaps {
            println!("    gap: {gap}");
        }
    }
    Ok(())
}
