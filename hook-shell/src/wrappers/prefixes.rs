//! Programs that run the rest of their line with other rights, limits or surroundings.

use super::{Code, Launch, after_dashes, leading, leading_assignments};
use crate::{Dialect, Invocation, Options, Word};

/// A program's options, and how many operands of its own stand before the command. The option
/// whose first spelling is `help` stands for all that make it run nothing.
fn plain(program: &str) -> Option<(&'static str, usize)> {
    Some(match program {
        "nohup" | "setsid" | "busybox" | "toybox" | "unbuffer" | "chronic" | "nocorrect"
        | "noglob" | "builtin" | "winpty" | "eatmydata" | "torsocks" | "valgrind" | "catchsegv"
        | "ifne" => ("", 0),
        "command" => ("help,v,V", 0),
        "exec" => ("a=", 0),
        "nice" | "gnice" => ("n,adjustment=", 0),
        "ionice" => ("c,class= n,classdata= help,p,P,u", 0),
        "time" | "gtime" => ("f,format= o,output=", 0),
        "timeout" | "gtimeout" => ("k,kill-after= s,signal=", 1),
        "stdbuf" | "gstdbuf" => ("i,input= o,output= e,error=", 0),
        "caffeinate" => ("t= w=", 0),
        "arch" => ("", 0),
        "taskset" | "chrt" => ("help,p,pid", 1),
        "numactl" => ("N,cpunodebind= m,membind= C,physcpubind= i,interleave=", 0),
        "prlimit" | "firejail" | "dbus-run-session" | "dbus-launch" => ("", 0),
        "setpriv" => ("reuid= regid= ruid= rgid= euid= egid= groups= inh-caps=", 0),
        "systemd-inhibit" => ("what= who= why= mode=", 0),
        "unshare" => ("R,root= w,wd= S,setuid= G,setgid=", 0),
        "nsenter" => ("t,target= S,setuid= G,setgid=", 0),
        "fakeroot" => ("l,lib= s= i=", 0),
        "faketime" | "gosu" | "su-exec" | "setuidgid" | "setarch" | "envdir" => ("", 1),
        "pkexec" | "run0" => ("u,user=", 0),
        "strace" | "ltrace" => ("e= o,output= p= s= u= E= P= a= I= b= S= X= O=", 0),
        "proxychains" | "proxychains4" => ("f=", 0),
        "sshpass" => ("p= f= d= P=", 0),
        "xvfb-run" => (
            "n,server-num= s,server-args= e,error-file= f,auth-file= p= w,wait=",
            0,
        ),
        "systemd-run" => (
            "u,unit= p,property= E,setenv= uid= gid= description= slice= on-active= on-calendar=",
            0,
        ),
        "sandbox-exec" => ("f= n= p= D=", 0),
        "tini" | "dumb-init" | "rlwrap" | "ccache" | "sccache" | "rtk" => ("", 0),
        "retry" => ("t,times= d,delay=", 0),
        "entr" => ("", 0),
        "xcrun" => ("sdk= toolchain= help,f,find", 0),
        _ => return None,
    })
}

pub(super) fn launch(run: &Invocation) -> Option<Launch> {
    let args = &run.args;
    match &*run.program {
        "sudo" | "doas" | "gsudo" => sudo(args),
        "env" | "genv" | "cross-env" => env(args),
        "su" | "runuser" => su(args),
        "sg" => Launch::script(args.get(1..)?.iter().filter(|word| *word != "-c")),
        "flock" => {
            let read = leading("w,wait,timeout= E,conflict-exit-code=", args);
            match read.operands.get(1..)? {
                [flag, script] if flag == "-c" || flag == "--command" => Launch::script([script]),
                words => Launch::command(words),
            }
        }
        "watch" => {
            let read = leading("n,interval= d,differences? q,equexit= x,exec", args);
            match read.has("exec") {
                true => Launch::command(&read.operands),
                false => Launch::script(&read.operands),
            }
        }
        "script" => match Options::new("c,command=").read(args).value("c") {
            Some(script) => Launch::script([script]),
            None => Launch::command(leading("t= F=", args).operands.get(1..)?),
        },
        "at" | "batch" => Some(Launch::shell()),
        "screen" => Launch::command(&leading("S= c= e= h= p= T= t= X=", args).operands),
        "tmux" => tmux(args),
        program => {
            let (description, own) = plain(program)?;
            let read = leading(description, args);
            let runs = !read.has("help") && !read.has("version");
            Launch::command(after_dashes(read.operands.get(own..)?)).filter(|_| runs)
        }
    }
}

fn sudo(args: &[Word]) -> Option<Launch> {
    const SUDO: &str = "u,user= g,group= h,host= p,prompt= C,close-from= D,chdir= R,chroot= r,role= t,type= \
        T,command-timeout= U,other-user= a= preserve-env? s,i,shell,login \
        help,l,list,e,edit,v,validate,V,version,K,remove-timestamp";
    let read = leading(SUDO, args);
    let (env, words) = leading_assignments(&read.operands);
    let launch = match words {
        _ if read.has("help") => return None,
        [] if read.has("shell") => Launch::shell(),
        [script] if read.has("shell") => Launch::script([script])?,
        _ => Launch::command(words)?,
    };
    Some(launch.with_env(env).in_dir(read.value("chdir")))
}

fn env(args: &[Word]) -> Option<Launch> {
    let read = leading(
        "u,unset= C,chdir= S,split-string= P= a,argv0= i,ignore-environment help,version",
        args,
    );
    let dash = read.operands.first().is_some_and(|first| first == "-");
    let operands = &read.operands[usize::from(dash)..];
    let (env, words) = leading_assignments(operands);
    let mut launch = match read.value("S") {
        _ if read.has("help") => return None,
        Some(split) => {
            let rest: Vec<Word> = operands.iter().map(Word::quoted).collect();
            Launch::script([&"env".into(), split].into_iter().chain(&rest))?
        }
        None => Launch::command(words)?,
    };
    launch.clears_env = dash || read.has("i");
    launch.env.extend(
        read.values("unset")
            .map(|name| (name.text().to_owned(), Word::default())),
    );
    Some(launch.with_env(env).in_dir(read.value("chdir")))
}

fn su(args: &[Word]) -> Option<Launch> {
    const SU: &str =
        "c,command,session-command= s,shell= g,group= G,supp-group= w= u,user= l,login";
    let direct = leading(SU, args);
    if direct.has("user") {
        return Launch::command(&direct.operands);
    }
    let read = Options::new(SU).read(args);
    let launch = match read.value("command") {
        Some(script) => Launch::new(Code::Script(script.clone(), Dialect::Bash, Vec::new())),
        None => Launch::shell(),
    };
    let login = read.has("login") || read.operands.iter().any(|word| word == "-");
    Some(launch.in_dir(login.then(|| Word::variable("~")).as_ref()))
}

fn tmux(args: &[Word]) -> Option<Launch> {
    let read = leading("L= S= f=", args);
    let (verb, args) = read.operands.split_first()?;
    let read = leading("s= n= t= c= e= x= y= F= p= N=", args);
    let launch = match (verb.known()?, &read.operands[..]) {
        ("send-keys" | "send", [keys @ .., enter]) if matches!(enter.known()?, "Enter" | "C-m") => {
            Launch::script(keys.iter().filter(|key| !key.text().starts_with("C-")))
        }
        (
            "new" | "new-session" | "neww" | "new-window" | "splitw" | "split-window" | "run"
            | "run-shell",
            words,
        ) => match words {
            [script] => Launch::script([script]),
            _ => Launch::command(words),
        },
        _ => None,
    };
    Some(launch?.in_dir(read.value("c")))
}
