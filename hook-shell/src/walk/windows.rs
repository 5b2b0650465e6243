//! The commands that act on PowerShell or `cmd` itself.

use super::{Failure, Walk};
use crate::syntax::OWN;
use crate::wrappers::is_block;
use crate::{Dialect, Invocation, Options, Word, program};

const ITEM: Options = Options::new(
    "path,literalpath= childpath= name= value= itemtype,type= stackname= erroraction,ea= scope=",
)
.single_dash();

impl Walk<'_> {
    /// Cmdlets and the builtins of `cmd` expand wildcards themselves, quoted or not, and cmdlets `~`.
    pub(super) fn expand_for_cmdlet(&mut self, program: &str, args: &mut [Word]) {
        let cmdlet = self.state.dialect == Dialect::PowerShell && program::is_cmdlet(program);
        let builtin = self.state.dialect == Dialect::Cmd && program::is_cmd_builtin(program);
        if !cmdlet && !builtin {
            return;
        }
        let home = self
            .home()
            .filter(|_| cmdlet)
            .map(|home| Word::from_path(&home));
        let mut literal = false;
        for word in args.iter_mut().filter(|word| !is_block(word)) {
            let rest = word
                .strip_prefix("~")
                .filter(|rest| rest.is_empty() || rest.text().starts_with(['/', '\\']));
            if let (Some(home), Some(rest)) = (&home, rest) {
                *word = Word::join([home, &rest], "").with_source(&word.source().into());
            }
            // The `?` in `\\?\C:\` is no wildcard.
            let plain = word.strip_prefix(r"\\?\");
            if let Some(path) = plain.filter(|path| path.text().get(1..2) == Some(":")) {
                *word = path.with_source(&word.source().into());
            }
            let taken = std::mem::take(word);
            *word = if literal {
                taken.into_literal()
            } else {
                taken.into_pattern()
            };
            literal = word
                .text()
                .get(..2)
                .is_some_and(|start| start.eq_ignore_ascii_case("-l"));
        }
    }

    /// As [`Self::builtin`].
    pub(super) fn windows_builtin(&mut self, run: &Invocation, index: usize) -> Option<Failure> {
        let read = ITEM.read(&run.args);
        let operands = || {
            read.operands
                .iter()
                .filter(|word| !word.text().eq_ignore_ascii_case("/d"))
        };
        let target = match run.dialect {
            // `cd` takes the rest of the line, blanks and all.
            Dialect::Cmd => Some(Word::join(operands(), " ")),
            _ => read.value("path").or(operands().next()).cloned(),
        };
        match &*run.program {
            _ if is_block(&run.name) => {
                return Some(self.within(index, |walk| walk.block(&run.name)));
            }
            "set-location" | "cd" => return Some(self.change_dir(target.as_ref())),
            "push-location" | "pushd" => {
                return Some(self.push_dir(target.as_ref().or(Some(&".".into()))));
            }
            "pop-location" | "popd" => self.pop_dir(),
            "set" => {
                let (name, value) = Word::join(&run.args, " ").split_once('=')?;
                let value = if name.text().starts_with('/') {
                    Word::variable("%value%")
                } else {
                    value
                };
                self.assign(name.text().rsplit(' ').next()?, vec![value]);
            }
            "set-variable" | "new-variable" | "set-alias" | "new-alias" => {
                let mut operands = read.operands.iter();
                let name = read
                    .value("name")
                    .or_else(|| operands.next())?
                    .known()?
                    .to_ascii_uppercase();
                let value = read.value("value").or_else(|| operands.next())?.clone();
                if run.program.ends_with("alias") {
                    let cost = self.state.aliases.set(&name, value.into());
                    self.spend(cost);
                } else {
                    self.assign(&format!("{OWN}{name}"), vec![value]);
                }
            }
            "call" => {
                return Some(
                    self.within(index, |walk| walk.start(run.args.clone(), Vec::new(), true)),
                );
            }
            "invoke-expression" => {
                let read = Options::new("command").single_dash().read(&run.args);
                return Some(self.within(index, |walk| match read.operands.is_empty() {
                    true => walk.script_file(None, run),
                    false => walk.script(&Word::join(&read.operands, "\n")),
                }));
            }
            "foreach-object" | "where-object" | "measure-command" | ".foreach" | ".where"
            | ".invoke" => {
                self.within(index, |walk| walk.for_each_object(run));
                self.print(None);
                return Some(None);
            }
            "throw" => self.jump("exit"),
            name @ ("exit" | "return" | "break" | "continue") => self.jump(name),
            _ => return None,
        }
        Some(self.state.never())
    }

    fn for_each_object(&mut self, run: &Invocation) {
        let input = std::mem::take(&mut self.input);
        let spelled = input
            .text
            .as_ref()
            .map(|text| text.split(|c| c == '\n').filter(|item| !item.is_empty()));
        let mut items: Vec<Word> = spelled
            .into_iter()
            .flatten()
            .take(crate::limits::LOOP_ITEMS + 1)
            .collect();
        if items.is_empty() || items.len() > crate::limits::LOOP_ITEMS {
            items = vec![Word::unknown(
                "$_",
                crate::Origin::Fed,
                input.upstream.clone(),
            )];
        }
        for item in items {
            self.assign(&format!("{OWN}_"), vec![item]);
            for block in run.args.iter().filter(|word| is_block(word)) {
                let start = self.snapshot();
                let failure = self.block(block);
                self.merge(failure);
                self.merge(Some(start));
            }
        }
        self.input = input;
    }

    fn block(&mut self, block: &Word) -> Failure {
        self.script(&crate::wrappers::block_body(block))
    }

    /// What a cmdlet prints, where that follows from its words.
    pub(super) fn cmdlet_output(&mut self, run: &Invocation) -> Option<Word> {
        let read = ITEM.read(&run.args);
        let mut paths = read
            .values("path")
            .chain(&read.operands)
            .chain(read.values("childpath"));
        Some(match &*run.program {
            "write-output" => Word::join(&run.args, "\n"),
            "join-path" | "[io.path]::combine" => {
                let trim =
                    |path: &Word| path.slice(0..path.text().trim_end_matches(['/', '\\']).len());
                Word::join(&paths.map(trim).collect::<Vec<_>>(), "/")
            }
            "resolve-path" | "convert-path" | "get-item" => paths.next()?.clone(),
            "out-string" => return run.stdin.clone(),
            "[io.path]::gettemppath" => {
                Word::join([self.variable("TEMP")?.first()?, &Word::default()], "/")
            }
            "new-temporaryfile" | "[io.path]::gettempfilename" => {
                let name = Word::join(
                    [self.variable("TEMP")?.first()?, &"tmpXXXX.tmp".into()],
                    "/",
                );
                self.disk.note_temp(&name, &run.place);
                name
            }
            "new-guid" | "get-random" | "[guid]::newguid" | "[io.path]::getrandomfilename" => {
                Word::unknown("$(random)", crate::Origin::Number, 0..0)
            }
            _ => return None,
        })
    }
}
