//! Which branches of a remote a `git push` updates, by its words and by the configuration.

use hook_shell::Word;

use super::Git;
use crate::call::Call;
use crate::call::git::Config;

/// What a push does to one branch or tag of the remote.
pub(super) struct Update {
    /// `None` if it is only known when the line runs. It holds a `*` if it could be any.
    pub(super) name: Option<String>,
    /// Whether the refspec starts with `+`.
    pub(super) is_forced: bool,
    pub(super) deletes: bool,
}

pub(super) struct Push<'a> {
    call: &'a Call<'a>,
    git: &'a Git<'a>,
    pub(super) config: Config,
    /// The branch that is checked out by then.
    current: Option<String>,
}

impl<'a> Push<'a> {
    pub(super) fn new(call: &'a Call, git: &'a Git) -> Self {
        let current = match &git.run.branch {
            Some(switched) => switched.known().map(str::to_owned),
            None => git.repository().and_then(|found| found.branch()),
        };
        Self {
            call,
            git,
            config: Config::of(call, git),
            current,
        }
    }

    fn remote(&self) -> &str {
        let read = &self.git.arguments;
        let of_branch = |key| self.of_branch(self.current.as_deref()?, key);
        (read.operands.first().or(read.value("repo")).map(Word::text))
            .or_else(|| of_branch("pushRemote"))
            .or_else(|| self.config.get("remote.pushDefault"))
            .or_else(|| of_branch("remote"))
            .unwrap_or("origin")
    }

    fn of_branch(&self, branch: &str, key: &str) -> Option<&str> {
        self.config.get(&format!("branch.{branch}.{key}"))
    }

    fn configured_refspecs(&self) -> Vec<&str> {
        self.config.all(&format!("remote.{}.push", self.remote()))
    }

    fn named_refspecs(&self) -> &[Word] {
        self.git.arguments.operands.get(1..).unwrap_or_default()
    }

    pub(super) fn mirrors(&self) -> bool {
        let key = format!("remote.{}.mirror", self.remote());
        // Git refuses to mirror when it is given refspecs.
        self.git.arguments.has("mirror")
            || self.named_refspecs().is_empty() && self.config.switch(&key) == Some(true)
    }

    pub(super) fn updates(&self) -> Vec<Update> {
        let named = self.named_refspecs();
        let refspecs = match self.configured_refspecs() {
            _ if !named.is_empty() => named.iter().map(|one| self.completed(one)).collect(),
            _ if self.git.arguments.has("tags") => return vec![Update::of(None, false)],
            configured if !configured.is_empty() => {
                configured.into_iter().map(Word::from).collect()
            }
            _ => Vec::from_iter(self.default_refspec()),
        };
        refspecs.iter().flat_map(|one| self.expand(one)).collect()
    }

    fn default_refspec(&self) -> Option<Word> {
        let upstream = || self.upstream(self.current.as_deref()?);
        match self.config.get("push.default") {
            Some("nothing") => None,
            Some("matching") => Some(":".into()),
            _ => Some(format!("HEAD:{}", upstream().unwrap_or("HEAD")).into()),
        }
    }

    /// The branch that this one follows, if `push.default` sends it there.
    fn upstream(&self, branch: &str) -> Option<&str> {
        let goes_there = matches!(
            self.config.get("push.default"),
            Some("upstream" | "tracking")
        );
        self.of_branch(branch, "merge").filter(|_| goes_there)
    }

    /// A branch that is named with no destination goes where the configuration sends it.
    fn completed(&self, refspec: &Word) -> Word {
        let Some(branch) = refspec.known().filter(|text| !text.contains(':')) else {
            return refspec.clone();
        };
        let branch = short(branch);
        let mapped = |configured: &str| {
            let (source, destination) = configured.trim_start_matches('+').split_once(':')?;
            let plus = if configured.starts_with('+') { "+" } else { "" };
            let destination = map(source, destination, branch)?;
            Some(format!("{plus}{branch}:{destination}"))
        };
        let upstream = || Some(format!("{branch}:{}", self.upstream(branch)?));
        let completed = self.configured_refspecs().into_iter().find_map(mapped);
        (completed.or_else(upstream))
            .filter(|_| !self.git.arguments.has("delete"))
            .map_or_else(|| refspec.clone(), Word::from)
    }

    fn expand(&self, refspec: &Word) -> Vec<Update> {
        let plus = refspec.strip_prefix("+");
        let refspec = plus.as_ref().unwrap_or(refspec);
        let (source, destination) = match refspec.split_once(':') {
            _ if refspec == ":" => ("*".into(), "*".into()),
            Some(both) => both,
            None => (refspec.clone(), refspec.clone()),
        };
        let update = |name| Update {
            deletes: self.git.arguments.has("delete") || source.text().is_empty(),
            ..Update::of(name, plus.is_some())
        };
        match self.branches_if(short(source.text()).starts_with('*')) {
            Some(branches) => (branches.iter())
                .map(|branch| update(map(source.text(), destination.text(), branch)))
                .collect(),
            None => vec![update(self.name_of(&destination))],
        }
    }

    fn branches_if(&self, is_wanted: bool) -> Option<Vec<String>> {
        let dir = self.git.dir().filter(|_| is_wanted)?;
        let question = ["for-each-ref", "--format=%(refname)", "refs/heads"];
        let listed = self.call.git.ask(&dir, &question)?;
        Some(listed.lines().map(|name| short(name).to_owned()).collect())
    }

    /// The branch that the destination of a refspec names.
    fn name_of(&self, destination: &Word) -> Option<String> {
        let prints_current = |arg: &Word| {
            matches!(
                arg.known(),
                Some("--show-current" | "--abbrev-ref" | "symbolic-ref")
            )
        };
        let mut producers = self.call.analysis.producers(destination).iter();
        if matches!(destination.known(), Some("HEAD" | "@"))
            || producers.any(|run| run.args.iter().any(prints_current))
        {
            return self.current.clone();
        }
        (destination.origin().is_none()).then(|| short(destination.text()).to_owned())
    }
}

impl Update {
    fn of(name: Option<String>, is_forced: bool) -> Self {
        Self {
            name,
            is_forced,
            deletes: false,
        }
    }
}

fn short(name: &str) -> &str {
    let name = name.strip_prefix("refs/").unwrap_or(name);
    name.strip_prefix("heads/").unwrap_or(name)
}

/// Where the refspec `source:destination` sends a branch, if it covers it.
fn map(source: &str, destination: &str, branch: &str) -> Option<String> {
    let wild = match short(source).split_once('*') {
        Some((start, end)) => branch.strip_prefix(start)?.strip_suffix(end)?,
        None => (short(source) == branch).then_some("")?,
    };
    Some(short(destination).replacen('*', wild, 1))
}
