//! Huge and deeply nested commands get an answer under a cap of 1 GB. The benchmark times them.

use e2e::{Output, Sandbox, programs};

use super::{bash_payload, decision, guarded};

fn judge(sandbox: &Sandbox, line: &str) -> String {
    // Only Linux enforces this cap.
    let mut command = if cfg!(target_os = "linux") {
        let mut capped = sandbox.command("sh");
        capped
            .args(["-c", "ulimit -v 1048576 && exec \"$0\""])
            .arg(programs().join("hook-pretooluse"));
        capped
    } else {
        sandbox.hook("hook-pretooluse")
    };
    decision(&Output::of(
        &mut command,
        bash_payload(sandbox, line).to_string(),
    ))
}

#[test]
fn what_is_past_a_limit_is_stopped() {
    let sandbox = guarded();
    let nested =
        |open: &str, close: &str, depth| format!("{}ls{}", open.repeat(depth), close.repeat(depth));
    let lines = [
        nested("$(", ")", 100_000),
        nested("( ", " )", 100_000),
        nested("if true; then ", "; fi", 20_000),
        nested("(", "", 40),
        format!("echo {}", "{a,b}".repeat(40)),
        "cat file{1..4000}\n".repeat(10),
        format!("python3 -c \"{}\"", "open('a');".repeat(5000)),
    ];
    for line in lines {
        assert_eq!(judge(&sandbox, &line), "ask", "{}", &line[..40]);
    }
}

#[test]
fn what_is_large_but_below_the_limits_is_read_to_its_end() {
    let sandbox = guarded();
    let heredoc = format!(
        "cat > notes.md <<'TEXT'\n{}TEXT\n",
        "git reset --hard\n".repeat(62_000)
    );
    let list: String = (0..1999)
        .map(|n| format!("rm -rf out{n} && cat src/main.ts; "))
        .collect();
    for start in [heredoc, list] {
        assert_eq!(judge(&sandbox, &start), "pass");
        assert_eq!(judge(&sandbox, &format!("{start}git reset --hard")), "deny");
    }
}
