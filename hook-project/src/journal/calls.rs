//! Looking before and after a call.

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;
use std::rc::Rc;
use std::time::SystemTime;

use hook_core::event::Common;

use super::activity::{Maker, OpenCall};
use super::change::{Author, Change};
use super::recorder::{Pace, Recorder};
use super::scan::is_bookkeeping;
use super::version::{name_of, path_of};
use super::{Journal, JournalError, Reach, ToolCall};
use crate::paths;

/// Under a registration with no `PostToolUse`, calls are never seen to end.
const MOST_OPEN_CALLS: usize = 64;

type Places = BTreeMap<String, Option<Vec<String>>>;

impl Journal {
    /// Keeps what a call could destroy. It starts git only for [`Reach::Anything`].
    ///
    /// # Errors
    ///
    /// If the checkout cannot be looked at. It then counts as [slow](Self::is_slow).
    pub fn before_call<'a>(
        &self,
        call: impl Into<ToolCall<'a>>,
        reach: &Reach,
    ) -> Result<(), JournalError> {
        let (call, mut places) = (call.into(), self.places(reach));
        if places.is_empty() {
            return Ok(());
        }
        let (common, key) = (call.common, call.key());
        let mut recorder = Recorder::open(self, Pace::Call);
        if self.fault().is_some() {
            return Ok(());
        }
        let session = recorder.activity.session(common);
        // The main agent goes on, so its last stop was blocked.
        session.is_stopped &= common.agent_id.is_some();
        self.leave_out_slow(&mut recorder, &mut places);
        if matches!(reach, Reach::Anything { .. }) {
            let session = recorder.activity.session(common);
            session.shows_calls = !places.is_empty();
            session.last_command = Some(SystemTime::now());
            // What is gone by now is not this command's doing.
            (recorder.activity.checkouts).retain(|key, _| !self.is_removed(key));
        }
        let is_background =
            matches!(reach, Reach::Anything { is_background, .. } if *is_background);
        let looked = self.look_in(&mut recorder, &places, None, Some(common));
        self.leave_out_slow(&mut recorder, &mut places);

        let maker = call.maker(recorder.next_number(), reach);
        if is_background {
            recorder.activity.session(common).background = Some(maker.clone());
        }
        let calls = &mut recorder.activity.calls;
        calls.retain(|open| open.key != key);
        calls.drain(..calls.len().saturating_sub(MOST_OPEN_CALLS));
        for open in calls.iter_mut().filter(|open| open.maker.is(common)) {
            // A file tool takes an instant. A command may still be running beside a file tool.
            let is_file_tool = open.places.values().all(Option::is_some);
            open.is_overtaken |= is_file_tool && !matches!(reach, Reach::Files(_));
        }
        calls.push(open_call(key, maker, places));
        recorder.take_suspects(common, false);
        recorder.commit();
        looked
    }

    /// What a call changed, whether it succeeded or failed. The policies of one hook run share the
    /// answer. A file can have two changes, as in `git pull && sed -i …`.
    ///
    /// It is empty while the journal is off, and for a command in a [slow](Self::is_slow) checkout.
    ///
    /// # Errors
    ///
    /// If the checkout cannot be looked at.
    pub fn after_call<'a>(
        &self,
        call: impl Into<ToolCall<'a>>,
        reach: &Reach,
    ) -> Result<Rc<[Change]>, JournalError> {
        if let Some(changes) = self.run.borrow().of_call.clone() {
            return Ok(changes);
        }
        let (call, mut places) = (call.into(), self.places(reach));
        let (common, key) = (call.common, call.key());
        let is_command = matches!(reach, Reach::Anything { .. });
        // The command may have deleted the `hooks.toml` under which it began.
        if places.is_empty() && !(is_command && self.has_running_command()) {
            return Ok(Rc::default());
        }
        let mut recorder = Recorder::open(self, Pace::Call);
        if self.fault().is_some() {
            return Ok(Rc::default());
        }
        recorder.activity.session(common).sees_commands_end |= call.is_shell();
        let calls = &mut recorder.activity.calls;
        let mut open = match calls.iter().position(|open| open.key == key) {
            Some(at) => {
                let earlier = calls[..at].iter_mut().filter(|it| it.maker.is(common));
                earlier.for_each(|open| open.is_overtaken = true);
                calls.remove(at)
            }
            None => {
                // Nothing was read beforehand, so only a whole look knows the old content.
                places.values_mut().for_each(|names| *names = None);
                open_call(key, call.maker(recorder.next_number(), reach), places)
            }
        };
        let known = recorder.activity.checkouts.keys();
        let removed = known.filter(|key| is_command && self.is_removed(key));
        open.places.extend(removed.map(|key| (key.clone(), None)));
        self.leave_out_slow(&mut recorder, &mut open.places);
        open.is_overtaken = false;
        self.run.borrow_mut().ended = Some(open.maker.id);
        let (parts, looked) = self.end_call(&mut recorder, open);
        let session = recorder.activity.session(common);
        session.unseen.retain(|number| !parts.contains(number));
        recorder.take_suspects(common, false);
        recorder.commit();
        let changes: Rc<[_]> = self.hand_out(&parts, |steps| steps).into();
        self.run.borrow_mut().of_call = Some(changes.clone());
        looked.map(|()| changes)
    }

    /// Runs `write`, in which a hook rewrites these files, and records what it did. `label` names
    /// the program. The old content is stored first, so it can be brought back if the hook is killed.
    ///
    /// The rewrite is listed and undone with the call whose files it rewrote.
    pub fn rewrite<T>(
        &self,
        common: &Common,
        label: &str,
        files: &[PathBuf],
        write: impl FnOnce() -> T,
    ) -> T {
        let places = self.places(&Reach::Files(files.to_vec()));
        self.run.borrow_mut().snapshot = None;
        if places.is_empty() {
            return write();
        }
        let mut recorder = Recorder::open(self, Pace::Call);
        // Named files are read without git, which cannot fail.
        let _ = self.look_in(&mut recorder, &places, None, Some(common));
        let maker = Maker {
            tool: Some("hook".into()),
            command: Some(label.to_owned()),
            ..Maker::new(recorder.next_number(), Author::Hook, Some(common))
        };
        let key = format!("rewrite {}", maker.id);
        let open = open_call(key.clone(), maker.clone(), places.clone());
        recorder.activity.calls.push(open);
        recorder.commit();

        let result = write();

        let mut recorder = Recorder::open(self, Pace::Call);
        recorder.activity.calls.retain(|open| open.key != key);
        for (checkout, names) in &places {
            let journal = self.beside(checkout);
            let mut by_call = BTreeMap::<_, Vec<_>>::new();
            for name in names.iter().flatten() {
                let writer = self.run.borrow().writers.get(name).copied();
                let id = writer.unwrap_or(maker.id);
                by_call.entry(id).or_default().push(name.clone());
            }
            for (id, names) in by_call {
                recorder.look_at(
                    &journal,
                    &names,
                    &Maker {
                        id,
                        ..maker.clone()
                    },
                );
            }
        }
        recorder.commit();
        result
    }

    /// Returns the numbers of all the parts that the call made.
    fn end_call(
        &self,
        recorder: &mut Recorder,
        open: OpenCall,
    ) -> (Vec<u64>, Result<(), JournalError>) {
        let (places, maker) = (open.places.clone(), open.maker.clone());
        recorder.activity.calls.push(open);
        let looked = self.look_in(recorder, &places, Some(&maker), None);
        let parts = recorder.activity.calls.pop().map(|open| open.parts);
        (parts.unwrap_or_default(), looked)
    }

    /// With no `maker`, whatever is found happened before the call.
    fn look_in(
        &self,
        recorder: &mut Recorder,
        places: &Places,
        maker: Option<&Maker>,
        asker: Option<&Common>,
    ) -> Result<(), JournalError> {
        for (checkout, names) in places {
            let journal = self.beside(checkout);
            let meanwhile = || recorder.meanwhile(&journal, asker);
            let maker = maker.cloned().unwrap_or_else(meanwhile);
            match names {
                Some(names) => recorder.look_at(&journal, names, &maker),
                None => drop(recorder.look(&journal, &maker)?),
            }
        }
        Ok(())
    }

    /// Whether this is another checkout, such as a subagent's worktree, whose folder is gone.
    fn is_removed(&self, checkout: &str) -> bool {
        checkout != self.key && !path_of(checkout).exists()
    }

    fn leave_out_slow(&self, recorder: &mut Recorder, places: &mut Places) {
        let checkouts = &recorder.activity.checkouts;
        let count = places.len();
        places.retain(|key, names| {
            names.is_some() || checkouts.get(key).is_none_or(|it| !it.is_slow)
        });
        self.run.borrow_mut().is_slow |= places.len() < count;
    }

    fn places(&self, reach: &Reach) -> Places {
        let mut places = Places::new();
        match reach {
            Reach::Files(files) if self.is_on() => {
                // A file tool writes through a link, and deletes the link itself.
                let real = files.iter().map(|file| paths::resolve(file));
                let links = files.iter().filter(|file| file.is_symlink());
                let links = links.filter_map(|link| {
                    Some(paths::resolve(link.parent()?).join(link.file_name()?))
                });
                for file in real.chain(links).collect::<BTreeSet<_>>() {
                    if let Some(at) = self.project.locate(file)
                        && let name = name_of(&at.relative)
                        && !is_bookkeeping(&name)
                        && !name.split('/').any(|part| part == ".git")
                    {
                        let names = places.entry(name_of(&at.tree)).or_default();
                        names.get_or_insert_default().push(name);
                    }
                }
            }
            Reach::Anything { folders, .. } if self.is_on() => {
                let others = folders.iter().filter_map(|dir| self.project.locate(dir));
                places.extend(others.map(|at| (name_of(&at.tree), None)));
                places.insert(self.key.clone(), None);
            }
            _ => {}
        }
        places
    }
}

fn open_call(key: String, maker: Maker, places: Places) -> OpenCall {
    OpenCall {
        key,
        maker,
        began: SystemTime::now(),
        places,
        is_overtaken: false,
        parts: Vec::new(),
    }
}
