//! Programs that copy, move or send files.

use std::rc::Rc;

use hook_project::secret_files::is_template;
use hook_shell::{Arguments, Options, Word};

use super::Effect::{Delete, Move, Read, Write};
use super::{ANY_NAME, Effect, FileUses, Filter, Manner};

/// Whether the program is one of these.
pub(super) fn describe(uses: &mut FileUses) -> bool {
    let run = uses.run;
    let read = |options| Options::new(options).read(&run.args);
    match &*run.program {
        "cp" | "gcp" | "mv" | "gmv" | "install" | "ln" => {
            let read = read(
                "t,target-directory= S,suffix= m,mode= o,owner= g,group= n,no-clobber,b,backup \
                 T,no-target-directory sparse= no-preserve= strip-program=",
            );
            let effect = match &*run.program {
                "mv" | "gmv" => Some(Move),
                "ln" => None,
                _ => Some(Read),
            };
            let into = read.value("t").map(|dir| (dir, &read.operands[..]));
            if let Some((to, from)) = into
                .or(read.operands.split_last())
                .filter(|(_, from)| !from.is_empty())
            {
                // `ln -sfn` puts a new link in the place of a link to a folder.
                let is_link = || {
                    run.place
                        .entry(to)
                        .is_some_and(|path| path.is_symlink() && path.is_dir())
                };
                let takes_link =
                    read.has("n") || read.has("T") || read.has("h") || read.has("no-dereference");
                if effect.is_none() && takes_link && is_link() {
                    uses.files(Delete, [to]);
                    return true;
                }
                let replaces =
                    !read.has("n") && (effect.is_some() || read.has("f") || read.has("force"));
                copy(uses, effect, from, to, replaces);
            }
        }
        "rsync" => rsync(uses),
        "scp" | "rclone" | "gsutil" | "azcopy" => send(
            uses,
            &read(
                "i= F= o= P= J= l= c= S= D= X= exclude= include= filter= config= transfers= \
                checkers= bwlimit= max-age= min-age= log-file= log-level=",
            ),
            0,
        ),
        "aws" | "gcloud" | "docker" | "podman" | "kubectl" if !uses.wraps => {
            let read = read(
                "exclude= n,namespace= c,container= profile= region= acl= include= \
                endpoint-url= storage-class= content-type= cache-control= metadata= sse-kms-key-id= \
                context= kubeconfig= project= zone=",
            );
            let copies = |word: &Word| matches!(word.known(), Some("cp" | "sync" | "mv" | "scp"));
            let verb = read.operands.iter().take(2).position(copies);
            let Some(verb) = verb.filter(|_| !read.has("dryrun")) else {
                return false;
            };
            send(uses, &read, verb + 1);
        }
        "curl" => curl(uses),
        "wget" => {
            let wget = read("O,output-document= P,directory-prefix= post-file,body-file=");
            uses.fills(wget.value("P"));
            uses.files(Read, wget.values("post-file"));
            uses.files(Write, wget.value("O"));
        }
        _ => return false,
    }
    true
}

/// A copy, a move or, with no effect on `from`, a link.
pub(super) fn copy(
    uses: &mut FileUses,
    effect: Option<Effect>,
    from: &[Word],
    to: &Word,
    replaces: bool,
) {
    let place = &uses.run.place;
    let into_folder = to.text().ends_with('/') || place.path(to).is_some_and(|path| path.is_dir());
    for source in from {
        if let Some(effect) = effect {
            let manner = match effect {
                Move => Manner::MoveTo(to.clone()),
                _ => Manner::Copy,
            };
            uses.in_manner(effect, [source], true, &manner);
        }
        let destinations = match (to.known(), place.expand(source)) {
            (Some(folder), Some(sources)) if into_folder => {
                let name = |source: &Word| {
                    let name = source
                        .text()
                        .trim_end_matches('/')
                        .rsplit(['/', '\\'])
                        .next();
                    let name = name.filter(|name| *name != ".").unwrap_or(ANY_NAME);
                    Word::from(format!("{folder}/{name}"))
                };
                let named = sources.into_iter().map(|source| (name(&source), source));
                named.collect()
            }
            _ => vec![(to.clone(), source.clone())],
        };
        let manner = if source == "/dev/null" {
            Manner::Erase
        } else if effect.is_none() || is_template(source.text()) {
            Manner::Generate
        } else {
            Manner::Copy
        };
        for (file, source) in destinations {
            if replaces || !uses.exists(&file) {
                for file_use in uses.in_manner(Write, [&file], false, &manner) {
                    file_use.source = Some(source.clone());
                }
            }
        }
    }
}

/// The path in `host:path` or `s3://bucket/key`.
fn remote_path(word: &Word) -> Option<Word> {
    let (host, path) = word.split_once(':')?;
    let is_drive = host.text().len() == 1 && path.text().starts_with(['/', '\\']);
    (!is_drive && !host.text().contains('/')).then_some(path)
}

fn send(uses: &mut FileUses, read: &Arguments, skipped: usize) {
    let Some((to, from)) = read.operands.get(skipped..).and_then(<[_]>::split_last) else {
        return;
    };
    let filter = Filter::excluding(read.values("exclude").map(Word::text)).map(Rc::new);
    // A list of exclusions in a file is taken to hold the secrets.
    let manner = match remote_path(to).is_some() && !read.has("exclude-from") {
        true => Manner::Send,
        false => Manner::Copy,
    };
    for source in from {
        let remote = remote_path(source);
        for file_use in uses.in_manner(Read, [remote.as_ref().unwrap_or(source)], true, &manner) {
            (file_use.remote, file_use.filter) =
                (file_use.remote || remote.is_some(), filter.clone());
        }
    }
    if remote_path(to).is_none() {
        copy(uses, None, from, to, true);
        if from.iter().any(|source| source.text().ends_with('/')) {
            uses.fills(Some(to));
        }
    }
}

fn rsync(uses: &mut FileUses) {
    const RSYNC: Options = Options::new(
        "n,dry-run,list-only e,rsh= exclude= include= exclude-from,files-from,f,filter= chmod= chown= port= \
         rsync-path= link-dest= backup-dir= password-file= log-file= bwlimit= timeout= contimeout= \
         max-size= min-size= max-delete= include-from= compare-dest= copy-dest= partial-dir= T,temp-dir= \
         suffix= info= debug= out-format= modify-window= B,block-size= compress-level= usermap= groupmap= \
         iconv= address= M,remote-option= skip-compress= checksum-choice= log-file-format=",
    )
    .no_abbreviations();
    let read = RSYNC.read(&uses.run.args);
    let Some((to, from)) = read.operands.split_last().filter(|_| !read.has("dry-run")) else {
        return;
    };
    send(uses, &read, 0);
    if read.has("remove-source-files") {
        uses.in_manner(Move, from, true, &Manner::MoveTo(to.clone()));
    }
    if !read
        .options()
        .any(|(name, _)| name == "del" || name.starts_with("delete"))
    {
        return;
    }
    let remote = remote_path(to);
    let folder = remote.as_ref().unwrap_or(to);
    for source in from {
        // Without a final slash, the folder itself is mirrored inside the destination.
        let mirror = match (source.text().rsplit(['/', ':']).next(), folder.known()) {
            (Some(name), Some(folder)) if !matches!(name, "" | ".") && !source.is_glob() => {
                Word::from(format!("{folder}/{name}"))
            }
            (_, Some(folder)) => Word::from(format!(
                "{}/",
                if folder.is_empty() {
                    "~"
                } else {
                    folder.trim_end_matches('/')
                }
            )),
            _ => folder.clone(),
        };
        for file_use in uses.add(Delete, [&mirror], true) {
            file_use.remote |= remote.is_some();
        }
    }
}

fn curl(uses: &mut FileUses) {
    const CURL: Options = Options::new(
        "d,data,data-binary,data-ascii,data-urlencode,json,F,form,H,header= T,upload-file= o,output= \
         X,request= u,user= A= w= E,cert= key= data-raw=",
    )
    .no_abbreviations();
    let read = CURL.read(&uses.run.args);
    for data in read.values("data") {
        let file = data.split_once('@').or_else(|| data.split_once('<'));
        let file = file
            .filter(|(name, _)| name.text().is_empty() || !name.text().contains([' ', '"', ':']));
        uses.files(
            Read,
            &file.map(|(_, file)| file.split_once(';').map_or(file, |(file, _)| file)),
        );
    }
    let local: Vec<_> = read
        .operands
        .iter()
        .filter_map(|url| url.strip_prefix("file://"))
        .collect();
    uses.files(Read, read.values("T").chain(&local));
    uses.files(Write, read.values("o"));
}
