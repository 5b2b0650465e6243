//! What the person and the agent are told of destroyed work.

use std::collections::BTreeMap;

use hook_core::{Answer, Event, can};
use hook_project::journal::{Author, InGit, Kind, Loss};

const MOST_NAMED: usize = 10;

pub(super) fn to_the_person<E: Event>(losses: &[Loss]) -> Answer<E> {
    text(losses).map_or_else(Answer::no_opinion, Answer::message)
}

pub(super) fn to_both<E: Event + can::AddContext>(losses: &[Loss]) -> Answer<E> {
    let advice = match losses.iter().any(can_be_undone) {
        true => "Unless the user asked for this, run the undo now and tell them.",
        false => "Unless the user asked for this, tell them.",
    };
    text(losses).map_or_else(Answer::no_opinion, |text| {
        Answer::context(format!("{text} {advice}")).with_message(text)
    })
}

fn can_be_undone(loss: &Loss) -> bool {
    loss.omission.is_none() && loss.in_git.is_none()
}

/// One line for each call, the latest first.
fn text(losses: &[Loss]) -> Option<String> {
    let mut by_call = BTreeMap::<_, Vec<_>>::new();
    for loss in losses {
        by_call.entry(loss.id).or_default().push(loss);
    }
    let lines = by_call.into_values().rev().map(|losses| of_call(&losses));
    lines.reduce(|all, line| all + "\n" + &line)
}

fn of_call(losses: &[&Loss]) -> String {
    let culprit = match losses[0].is_of_this_call {
        true => "That command",
        false => "A command in this turn",
    };
    let mut files: Vec<_> = losses.iter().take(MOST_NAMED).map(|it| file(it)).collect();
    if losses.len() > MOST_NAMED {
        files.push(format!("and {} more", losses.len() - MOST_NAMED));
    }
    let id = losses[0].id;
    let from_git = losses
        .iter()
        .filter_map(|loss| match loss.in_git.as_ref()? {
            InGit::Stash(id) => Some(format!(
                "`git stash apply {id}` brings back a dropped stash."
            )),
            InGit::Staged => Some(format!(
                "`{}` brings back a staged version.",
                loss.change.staging_command()?
            )),
        });
    let mut ways_back: Vec<_> = from_git.collect();
    ways_back.dedup();
    ways_back.truncate(MOST_NAMED);
    ways_back.extend(match losses.iter().filter(|it| can_be_undone(it)).count() {
        0 => (ways_back.is_empty()).then(|| "`hookctl undo` cannot bring it back.".to_owned()),
        count if count == losses.len() => Some(format!("`hookctl undo {id}` brings it back.")),
        _ => Some(format!(
            "`hookctl undo {id}` brings back the working files that were kept."
        )),
    });
    let way_back = ways_back.join(" ");
    format!(
        "{culprit} destroyed uncommitted work from before the turn began: {}. No file, commit or \
         stash holds it now. {way_back}",
        files.join(", ")
    )
}

fn file(loss: &Loss) -> String {
    let escaped = loss.change.name.escape_debug().to_string();
    let name = escaped.replace("\\'", "'").replace("\\\"", "\"");
    let fate = match (loss.change.kind(), loss.change.author) {
        (Kind::Deleted, _) => "deleted",
        (_, Author::Git) => "reverted",
        _ if loss.change.restores_the_commit() => "reverted",
        _ => "overwritten",
    };
    match (&loss.in_git, loss.omission) {
        (Some(InGit::Stash(_)), _) => format!("{name} (stashed)"),
        (Some(InGit::Staged), _) => format!("{name} (its staged version)"),
        (_, Some(omission)) => format!("{name} ({fate}; {omission})"),
        _ => format!("{name} ({fate})"),
    }
}
