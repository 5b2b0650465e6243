//! What the cmdlets of PowerShell and the commands of `cmd` touch.

use std::rc::Rc;

use hook_shell::{Arguments, Dialect, Invocation, Options, Word};

use super::Effect::{Delete, Edit, Move, Permissions, Read, Write};
use super::{FileUse, FileUses, Filter, Manner, Search, fed, transfer};

/// The parameters of the file cmdlets. Where a short spelling fits several, the first counts.
const CMDLET: Options = Options::new(
    "recurse,rf,fr force filter,include= path,literalpath,lp,filepath= pattern= exclude= whatif,wi \
     destination,newname,destinationpath= value,inputobject= encoding= erroraction,ea= name= \
     itemtype,type= append totalcount,head,first,tail,last= infile= outfile= uri= method= body= depth= \
     quiet",
)
.single_dash();

/// Whether the program is one of these.
pub(super) fn describe(uses: &mut FileUses) -> bool {
    let run = uses.run;
    let is_cmdlet = run.dialect == Dialect::PowerShell && run.program.contains('-');
    if run.program == ".delete" {
        let recursive = run.args.get(1).is_some_and(|flag| flag == "true");
        uses.add(Delete, run.args.first(), recursive);
        true
    } else if run.program.starts_with("[io.") {
        dotnet(uses)
    } else if is_cmdlet {
        cmdlet(uses)
    } else {
        command(uses)
    }
}

fn cmdlet(uses: &mut FileUses) -> bool {
    let run = uses.run;
    let read = CMDLET.read(&run.args);
    let paths = paths(&read);
    match &*run.program {
        _ if read.has("whatif") || read.has("?") => {}
        "remove-item" => {
            let recursive = read.has("recurse") || has_switch(run, "s");
            let first = uses.list.len();
            if paths.is_empty() {
                piped(uses, Delete, recursive);
            }
            uses.add(
                Delete,
                paths
                    .iter()
                    .filter(|path| !is_switch(path) && !is_provider(path)),
                recursive,
            );
            if let Some(filter) = name_filter(&read) {
                for file_use in &mut uses.list[first..] {
                    file_use.filter = Some(Rc::clone(&filter));
                }
            }
        }
        "get-content" | "import-csv" | "format-hex" if paths.is_empty() => piped(uses, Read, false),
        "get-content" | "import-csv" | "format-hex" => uses.files(Read, &paths),
        "select-string" if read.has("quiet") => {}
        "select-string" => {
            let mut operands = read.operands.iter();
            let pattern = read.value("pattern").or_else(|| operands.next());
            let files: Vec<_> = read.values("path").chain(operands).collect();
            let listed = fed::from_pipe(uses.analysis.upstream(run), Read);
            let searched = match listed.filter(|_| files.is_empty()) {
                Some(listed) => uses.adopt(listed, false),
                None => uses.add(Read, files, false),
            };
            let search = Rc::new(Search {
                patterns: Vec::from_iter(pattern.map(Word::to_string)),
                any_case: true,
                ..Search::default()
            });
            for file_use in searched.iter_mut() {
                file_use.manner = Manner::Search(Rc::clone(&search));
            }
        }
        "set-content" | "add-content" | "out-file" | "tee-object" | "export-csv" | "new-item" => {
            let appends = run.program == "add-content" || read.has("append");
            let text = read.value("value").or(paths.get(1)).or(run.stdin.as_ref());
            let text = text.map(|text| text.text().to_owned());
            let file = read.value("name").or(paths.first());
            for file_use in uses.add(if appends { Edit } else { Write }, file, false) {
                file_use.text = text.clone().map(Into::into);
            }
        }
        "clear-content" => _ = uses.in_manner(Write, &paths, false, &Manner::Erase),
        "copy-item" | "move-item" | "rename-item" | "compress-archive" => {
            let named = read.value("destination").map(|to| (to, &paths[..]));
            if let Some((to, from)) = named.or(paths.split_last()) {
                let moves = matches!(&*run.program, "move-item" | "rename-item");
                transfer::copy(uses, Some(if moves { Move } else { Read }), from, to, true);
            }
        }
        "invoke-webrequest" | "invoke-restmethod" => {
            uses.files(Read, read.value("infile"));
            uses.files(Write, read.value("outfile"));
        }
        "get-childitem" | "get-item" | "test-path" | "resolve-path" | "join-path"
        | "split-path" | "set-location" | "push-location" | "write-output" | "write-host"
        | "get-filehash" | "get-acl" | "where-object" => {}
        _ => return false,
    }
    true
}

/// A call such as `[IO.File]::ReadAllText(path)`.
fn dotnet(uses: &mut FileUses) -> bool {
    let run = uses.run;
    let effect = match run.program.rsplit(':').next().unwrap_or_default() {
        "delete" => Delete,
        "move" => Move,
        method if method.starts_with("write") => Write,
        method if method.starts_with("append") => Edit,
        method if method.starts_with("read") || method.starts_with("open") || method == "copy" => {
            Read
        }
        _ => return true,
    };
    uses.add(
        effect,
        run.args.first(),
        run.program.starts_with("[io.directory]"),
    );
    true
}

fn paths(read: &Arguments) -> Vec<Word> {
    read.values("path").chain(&read.operands).cloned().collect()
}

/// A drive that holds no files, such as `Env:` or `Alias:`.
fn is_provider(path: &Word) -> bool {
    let drive = path
        .prefix()
        .split_once(':')
        .map(|(drive, _)| drive.to_ascii_lowercase());
    matches!(
        drive.as_deref(),
        Some("env" | "alias" | "variable" | "function" | "hklm" | "hkcu")
    )
}

fn name_filter(read: &Arguments) -> Option<Rc<Filter>> {
    let names: Vec<_> = read.values("filter").map(Word::text).collect();
    let glob = format!("{{{}}}", names.join(","));
    (!names.is_empty()).then(|| Rc::new(Filter::of(&["-iname", &glob])))
}

/// Adds the items that come down the pipe.
fn piped(uses: &mut FileUses, effect: super::Effect, recursive: bool) {
    const MOST_ITEMS: usize = 256;
    let upstream = uses.analysis.upstream(uses.run);
    let spelled = uses.run.stdin.as_ref();
    if let Some(listed) = fed::from_pipe(upstream, effect) {
        uses.adopt(listed, recursive);
    } else if let Some(items) = spelled.filter(|items| items.text().lines().count() <= MOST_ITEMS) {
        let lines = items.known().filter(|text| text.contains('\n'));
        let lines = lines.map(|text| text.lines().map(Word::from).collect());
        uses.add(effect, &lines.unwrap_or(vec![items.clone()]), recursive);
    } else if effect == Delete && (spelled.is_some() || !upstream.is_empty()) {
        // What is not known may be anything here.
        for file_use in uses.add(Delete, [&".".into()], recursive) {
            file_use.filter = Some(Rc::new(Filter::globs(["!.git"])));
        }
    }
}

/// The names that a plain test such as `Where-Object Name -eq x` keeps, as a glob.
fn kept_names(stage: &Invocation) -> Option<String> {
    let words = stage
        .args
        .iter()
        .filter(|_| stage.program == "where-object");
    let test: Vec<_> = words.map(|word| word.text().to_lowercase()).collect();
    let test = test.join(" ").replace(['{', '}', '\'', '"'], "");
    let [property, "-eq" | "-like", value, rest @ ..] =
        &test.split_whitespace().collect::<Vec<_>>()[..]
    else {
        return None;
    };
    match property.trim_start_matches("$_.") {
        _ if rest.contains(&"-or") || value.contains('$') => None,
        "name" => Some((*value).to_owned()),
        "extension" => Some(format!("*{value}")),
        _ => None,
    }
}

/// What `Get-ChildItem` or `Get-Item` lists, and the `later` stages of its pipe pass on.
pub(super) fn listed<'a>(
    lister: &Invocation,
    later: &[Invocation],
    effect: super::Effect,
) -> Vec<FileUse<'a>> {
    let read = CMDLET.read(&lister.args);
    let mut roots = paths(&read);
    let mut names: Vec<_> = read.values("filter").map(Word::to_string).collect();
    let deep = read.has("recurse");
    // A second operand is a filter, and so is a bare pattern under `-Recurse`.
    while let Some(name) = roots.pop_if(|last| deep && last.text().starts_with("*.")) {
        names.push(name.to_string());
    }
    if roots.is_empty() {
        roots.push(".".into());
    }
    let mut tests = vec!["-mindepth", "1"];
    if !deep {
        tests.extend(["-maxdepth", "1"]);
    }
    if !read.has("force") {
        tests.extend(["!", "-path", "*/.git", "!", "-path", "*/.git/*"]);
    }
    let glob = format!("{{{}}}", names.join(","));
    if !names.is_empty() {
        tests.extend(["-iname", &glob]);
    }
    let kept: Vec<_> = later.iter().filter_map(kept_names).collect();
    tests.extend(kept.iter().flat_map(|glob| ["-iname", glob]));
    let filter = Rc::new(Filter::of(&tests));
    let file_use = |root: Word| {
        let is_file = lister.place.path(&root).is_some_and(|path| path.is_file());
        let itself = lister.program == "get-item" || root.is_glob() || is_file;
        let mut file_use = FileUse::new(effect, root, lister.place.clone());
        file_use.filter = (!itself).then(|| Rc::clone(&filter));
        file_use
    };
    roots.into_iter().map(file_use).collect()
}

fn command(uses: &mut FileUses) -> bool {
    let run = uses.run;
    let operands = || -> Vec<_> {
        run.args
            .iter()
            .filter(|arg| !is_switch(arg))
            .cloned()
            .collect()
    };
    match (&*run.program, run.dialect) {
        ("rmdir" | "rd", Dialect::Cmd) | ("del" | "erase", Dialect::Cmd)
            if has_switch(run, "?") => {}
        ("rmdir" | "rd", _) if has_switch(run, "s") => _ = uses.add(Delete, &operands(), true),
        ("del" | "erase", Dialect::Cmd) => del(uses, &operands()),
        ("type" | "more" | "fc", Dialect::Cmd) => uses.files(Read, &operands()),
        ("findstr", _) | ("find", Dialect::Cmd) => uses.files(Read, operands().iter().skip(1)),
        ("dir" | "if" | "attrib", Dialect::Cmd) => {}
        ("copy" | "move" | "ren" | "rename", Dialect::Cmd) | ("xcopy", _) => {
            if let Some((to, from)) = operands().split_last() {
                let effect = if run.program.ends_with("copy") {
                    Read
                } else {
                    Move
                };
                transfer::copy(uses, Some(effect), from, to, true);
            }
        }
        ("robocopy", _)
            if (has_switch(run, "mir") || has_switch(run, "purge")) && !has_switch(run, "l") =>
        {
            uses.add(Delete, operands().get(1), true);
        }
        ("icacls" | "takeown", _) => {
            uses.add(
                Permissions,
                operands().first(),
                has_switch(run, "t") || has_switch(run, "r"),
            );
        }
        _ => return false,
    }
    true
}

/// `del /s` looks for its pattern in every folder below.
fn del(uses: &mut FileUses, operands: &[Word]) {
    let deep = has_switch(uses.run, "s");
    for operand in operands {
        let split = operand
            .rsplit_once('\\')
            .or_else(|| operand.rsplit_once('/'));
        let (folder, name) = split.unwrap_or((".".into(), operand.clone()));
        if deep && name.text().starts_with("*.") && name.text() != "*.*" {
            for file_use in uses.add(Delete, [&folder], false) {
                file_use.filter = Some(Rc::new(Filter::globs([name.text()])));
            }
        } else {
            let is_folder = uses
                .run
                .place
                .path(operand)
                .is_some_and(|path| path.is_dir());
            uses.add(Delete, [operand], deep || is_folder);
        }
    }
}

/// The letters of each switch in a word such as `/s/q`, or `//s` as Git Bash needs it.
fn switches(word: &Word) -> impl Iterator<Item = &str> {
    let letters = word.text().strip_prefix('/').unwrap_or_default().split('/');
    letters.filter(|letters| !letters.is_empty())
}

fn is_switch(word: &Word) -> bool {
    let is_short = |name: &str| {
        name.split(':')
            .next()
            .is_some_and(|name| name.len() == 1 && name != "*")
    };
    let is_known = |name: &str| {
        ["mir", "purge", "grant", "reset"]
            .iter()
            .any(|known| name.eq_ignore_ascii_case(known))
    };
    switches(word).next().is_some() && switches(word).all(|name| is_short(name) || is_known(name))
}

fn has_switch(run: &Invocation, name: &str) -> bool {
    let mut given = run
        .args
        .iter()
        .filter(|arg| is_switch(arg))
        .flat_map(switches);
    given.any(|given| given.eq_ignore_ascii_case(name))
}
