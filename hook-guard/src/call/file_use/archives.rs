//! Programs that pack and unpack files.

use std::rc::Rc;

use hook_shell::{Options, Word};

use super::Effect::{Edit, Move, Read, Write};
use super::{FileUses, Filter, Manner};

/// Whether the program is one of these.
pub(super) fn describe(uses: &mut FileUses) -> bool {
    let run = uses.run;
    let read = |options| Options::new(options).read(&run.args);
    match &*run.program {
        "tar" | "gtar" | "bsdtar" => tar(uses),
        "zip" | "7z" | "7za" => {
            let packed = run.args.split(|arg| arg == "-x").next().unwrap_or_default();
            let zip = Options::new("m,move P,password= b,temp-path= n,suffixes= s,split-size=")
                .read(packed);
            let moves = run.program == "zip" && zip.has("move");
            let effect = if moves { Move } else { Read };
            uses.in_manner(effect, zip.operands.iter().skip(1), true, &Manner::Copy);
        }
        "unzip" => uses.fills(read("d=").value("d")),
        "gzip" | "bzip2" | "xz" => {
            let packer = read("c,stdout,k,keep,l,list,t,test S,suffix=");
            let effect = if packer.has("keep") { Read } else { Edit };
            uses.files(effect, &packer.operands);
        }
        _ => return false,
    }
    true
}

fn tar(uses: &mut FileUses) {
    const TAR: Options = Options::new(
        "c,create,r,append,u,update x,extract f,file= C,directory= exclude= exclude-vcs-ignores \
         X,exclude-from= T,files-from= I,use-compress-program= owner= group= mode= mtime= \
         transform,xform= strip-components= H,format= sort= N,newer=",
    );
    let mut args = uses.run.args.clone();
    // The old spelling, `tar czf`, has no dash.
    if let Some(first) = args
        .first_mut()
        .filter(|first| !first.text().starts_with('-'))
    {
        let letters = first.text().replace('f', "");
        let file = if first.text().contains('f') { "f" } else { "" };
        *first = format!("-{letters}{file}").into();
    }
    let read = TAR.read(&args);
    if read.has("extract") {
        uses.fills(read.value("C"));
    }
    if !read.has("create") {
        return;
    }
    uses.in_manner(Write, read.value("f"), false, &Manner::Generate);
    let effect = if read.has("remove-files") { Move } else { Read };
    // A list of exclusions in a file is taken to hold the secrets.
    let has_list = read.has("exclude-from") || read.has("exclude-vcs-ignores");
    let is_sent = !has_list && uses.is_piped_away();
    let manner = if is_sent { Manner::Send } else { Manner::Copy };
    let filter = Filter::excluding(read.values("exclude").map(Word::text)).map(Rc::new);
    for file_use in uses.in_manner(effect, &read.operands, true, &manner) {
        file_use.filter = file_use.filter.take().or(filter.clone());
        file_use.place = read
            .values("C")
            .fold(file_use.place.clone(), |place, dir| place.enter(dir));
    }
}
