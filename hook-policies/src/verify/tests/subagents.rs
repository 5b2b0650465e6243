//! Subagents, their worktrees, and work in the background.

use super::*;

const WORKTREE: &str = ".claude/worktrees/agent-a";

impl Session {
    fn of_agent<E: Event>(&self, sample: Sample<E>, id: &str, dir: &str) -> Sample<E> {
        let sample = self.sample(sample).in_dir(self.scratch.root().join(dir));
        sample.set("agent_id", id).set("agent_type", "coder")
    }

    fn start_agent(&self, id: &str, dir: &str) {
        assert_silent(self.fire(self.of_agent(Sample::<SubagentStart>::new(), id, dir)));
    }

    fn agent_stop(&self, id: &str, dir: &str) -> Sample<SubagentStop> {
        self.of_agent(Sample::<SubagentStop>::new(), id, dir)
            .set("background_tasks", running(&[("subagent", id)]))
    }
}

fn running(tasks: &[(&str, &str)]) -> serde_json::Value {
    let task = |(kind, id): &(&str, &str)| json!({"id": id, "type": kind, "status": "running"});
    tasks.iter().map(task).collect()
}

#[test]
fn a_subagent_answers_for_its_own_changes_with_its_own_count() {
    let session = Session::started(CHECK);
    session.write("api/code", "bad");
    session.start_agent("a", "");
    assert_silent(session.fire(session.agent_stop("a", "")));
    assert_eq!(session.runs(), 0);

    for attempt in 0..5 {
        session.write("api/code", &format!("bad {attempt}"));
        session
            .fire(session.agent_stop("a", ""))
            .assert_blocked("api");
    }
    session
        .fire(session.agent_stop("a", ""))
        .assert_message("Still red");
    assert_eq!(session.blocks_while_trying(), 5);
}

#[test]
fn the_hosts_own_helpers_are_left_alone() {
    let session = Session::started(CHECK);
    session.write("api/code", "bad");
    assert_silent(session.fire(session.agent_stop("a", "").set("agent_type", "")));
    assert_eq!(session.runs(), 0);
}

#[test]
fn a_subagent_that_only_read_is_not_blamed_for_the_main_agents_edit() {
    let row = |block| json!({"type": "assistant", "message": {"content": [block]}});
    for (tool, is_left_alone) in [("Grep", true), ("mcp__files__write", false)] {
        let session = Session::started(CHECK);
        session.start_agent("a", "");
        session.write("api/code", "bad");
        let call = row(json!({"type": "tool_use", "id": "1", "name": tool, "input": {}}));
        let answer = row(json!({"type": "text", "text": "done"}));
        let path = session.scratch.home().join("agent.jsonl");
        fs::write(&path, format!("{call}\n{answer}\n")).unwrap();
        let stop = session
            .agent_stop("a", "")
            .set("agent_transcript_path", path.to_str());
        assert_eq!(session.fire(stop).goes_ahead(), is_left_alone, "{tool}");
    }
}

#[test]
fn a_subagent_in_a_worktree_is_tested_there() {
    let session = Session::started(CHECK);
    session.scratch.git(&["worktree", "add", WORKTREE]);
    session.start_agent("a", WORKTREE);
    session.write(&format!("{WORKTREE}/api/code"), "bad in the worktree");
    let others = running(&[("subagent", "a"), ("subagent", "b")]);
    let stop = session.agent_stop("a", &format!("{WORKTREE}/api"));
    let stop = session.fire(stop.set("background_tasks", others));
    stop.assert_blocked("bad in the worktree");
    assert_silent(session.stop());
    assert_eq!(session.runs(), 1);
}

#[test]
fn only_agents_that_edit_this_checkout_put_the_gate_off() {
    let session = Session::started(CHECK);
    session.scratch.git(&["worktree", "add", WORKTREE]);
    session.start_agent("here", "");
    session.start_agent("away", WORKTREE);
    session.write("api/code", "bad");
    let stop = |tasks| {
        let stop = session.sample(Sample::<Stop>::new());
        session.fire(stop.set("background_tasks", running(tasks)))
    };
    assert_silent(stop(&[("shell", "server"), ("subagent", "here")]));
    assert_silent(stop(&[("subagent", "unknown")]));
    assert_eq!(session.runs(), 0);
    stop(&[("shell", "server"), ("monitor", "log")]).assert_blocked("api");
    session.write("api/code", "bad again");
    stop(&[("subagent", "away")]).assert_blocked("api");
    session.write("api/code", "bad, by the subagent");
    session
        .fire(session.agent_stop("here", ""))
        .assert_blocked("api");
}

#[test]
fn entering_a_worktree_is_no_change() {
    let session = Session::started(CHECK);
    session.write("api/draft", "the person's own");
    session.start("clear");
    session.scratch.git(&["worktree", "add", WORKTREE]);
    let stop = || {
        let stop = session.sample(Sample::<Stop>::new());
        session.fire(stop.in_dir(session.scratch.root().join(WORKTREE)))
    };
    assert_silent(stop());
    assert_eq!(session.runs(), 0);
    session.write(&format!("{WORKTREE}/api/code"), "bad");
    stop().assert_blocked("api");
}
