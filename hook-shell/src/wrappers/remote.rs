//! Programs that run a command on another machine or in a container.

use super::{Launch, after_dashes, leading, leading_exact};
use crate::{Invocation, Options, Word};

pub(super) fn launch(run: &Invocation) -> Option<Launch> {
    let args = &run.args[..];
    let launch = match &*run.program {
        "ssh" | "autossh" => ssh(args),
        "docker" | "podman" | "nerdctl" | "finch" => docker(args),
        "docker-compose" | "podman-compose" => compose(args),
        "kubectl" | "oc" => kubectl(args),
        "wsl" => wsl(args),
        "chroot" => match leading("userspec= groups=", args).operands.get(1..)? {
            [] => Some(Launch::shell()),
            words => Launch::command(words),
        },
        "lxc" | "incus" | "multipass" if args.first()? == "exec" => {
            Launch::command(past_dashes(args)?)
        }
        "minikube" | "colima" if args.first()? == "ssh" => Launch::script(after_dashes(&args[1..])),
        "limactl" if args.first()? == "shell" => Launch::command(after_dashes(args.get(2..)?)),
        "distrobox" | "gh" if args.iter().any(|word| word == "enter" || word == "ssh") => {
            Launch::script(past_dashes(args)?)
        }
        "devcontainer" | "ddev" if args.first()? == "exec" => Launch::command(
            &leading_exact("workspace-folder= config= s,service= d,dir=", &args[1..]).operands,
        ),
        "vagrant" if args.first()? == "ssh" => option_script("c,command=", args),
        "fly" | "flyctl" if args.first()? == "ssh" => option_script("C,command=", args),
        "gcloud" if args.iter().any(|word| word == "ssh") => option_script("command=", args),
        "aws" if args.iter().any(|word| word == "execute-command") => {
            option_script("command=", args)
        }
        "heroku" if args.first()? == "run" => Launch::script(
            &Options::new("a,app= r,remote= s,size= e,env=")
                .read(&args[1..])
                .operands,
        ),
        "ansible" => {
            let read = Options::new("m,module-name= a,args=").read(args);
            let runs = |module: &Word| {
                let name = module.text().rsplit('.').next();
                matches!(name, Some("shell" | "command" | "raw"))
            };
            Launch::script(read.value("a").filter(|_| read.value("m").is_none_or(runs)))
        }
        "adb" => match leading("s= t= H= P=", args).operands.split_first()? {
            (verb, words) if verb == "shell" => Launch::script(words),
            _ => None,
        },
        _ => None,
    };
    launch.map(Launch::remote)
}

fn past_dashes(args: &[Word]) -> Option<&[Word]> {
    args.get(args.iter().position(|word| word == "--")? + 1..)
}

fn option_script(description: &'static str, args: &[Word]) -> Option<Launch> {
    Launch::script(
        Options::new(description)
            .no_abbreviations()
            .read(args)
            .value("command"),
    )
}

fn ssh(args: &[Word]) -> Option<Launch> {
    const SSH: &str =
        "B= b= c= D= E= e= F= I= i= J= L= l= M m= O= o= P= p= Q= R= S= W= w= help,N,G,V";
    let before = leading(SSH, args);
    // Options may follow the host too.
    let after = leading(SSH, before.operands.get(1..)?);
    let runs = !before.has("help") && !after.has("help");
    runs.then(|| Launch::script(&after.operands).unwrap_or_else(Launch::shell))
}

fn docker(args: &[Word]) -> Option<Launch> {
    let read = leading_exact(
        "H,host= c,context= l,log-level= config= tlscacert= tlscert= tlskey=",
        args,
    );
    let (verb, args) = read.operands.split_first()?;
    match verb.known()? {
        "compose" => compose(args),
        "container" => container(
            args.get(1..)
                .filter(|_| args[0] == "exec" || args[0] == "run")?,
        ),
        "exec" | "run" => container(args),
        _ => None,
    }
}

fn compose(args: &[Word]) -> Option<Launch> {
    const COMPOSE: &str =
        "f,file= p,project-name= profile= env-file= project-directory= ansi= progress= parallel=";
    let read = leading_exact(COMPOSE, args);
    let (verb, args) = read.operands.split_first()?;
    container(args).filter(|_| verb == "exec" || verb == "run")
}

/// What follows `exec` or `run`: options, the container or image, and the command.
fn container(args: &[Word]) -> Option<Launch> {
    const VALUES: &str = "e,env= w,workdir= u,user= v,volume= p,publish= l,label= m,memory= h,hostname= a,attach= \
        c,cpu-shares= entrypoint= env-file= name= network,net= mount= platform= cpus= gpus= device= restart= pull= \
        add-host= cap-add= cap-drop= security-opt= shm-size= ulimit= tmpfs= volumes-from= link= dns= expose= pid= ipc= \
        userns= uts= group-add= log-driver= log-opt= runtime= stop-signal= stop-timeout= health-cmd= health-interval= \
        health-retries= health-timeout= memory-swap= cpuset-cpus= pids-limit= sysctl= cidfile= detach-keys= index= \
        network-alias= ip= label-file= cgroupns=";
    let read = leading_exact(VALUES, args);
    let entrypoint = read.value("entrypoint").filter(|word| !word.is_empty());
    let words = entrypoint
        .into_iter()
        .chain(after_dashes(read.operands.get(1..)?));
    let words: Vec<Word> = words.cloned().collect();
    // Leading options go to the image's own entry point, which is not known.
    words
        .first()
        .filter(|name| !name.text().starts_with('-') && !read.has("help"))?;
    Some(
        Launch::command(&words)?
            .with_env(read.values("env"))
            .in_dir(read.value("workdir")),
    )
}

fn kubectl(args: &[Word]) -> Option<Launch> {
    const KUBECTL: &str = "n,namespace= c,container= context= kubeconfig= cluster= user= s,server= as= token= f,filename=";
    let read = Options::new(KUBECTL).no_abbreviations().read(args);
    let start = match read.operands.first()?.known()? {
        "exec" | "rsh" => read.double_dash.unwrap_or(2),
        "run" | "debug" => read.double_dash?,
        _ => return None,
    };
    Launch::command(read.operands.get(start..)?)
}

fn wsl(args: &[Word]) -> Option<Launch> {
    let read = leading_exact("d,distribution= u,user= cd= shell-type= e,exec", args);
    let manages = read
        .options()
        .any(|(name, _)| !matches!(name, "d" | "u" | "cd" | "shell-type" | "e"));
    let launch =
        match read.has("exec") || read.operands.iter().any(|word| word.text().contains(' ')) {
            _ if manages => None,
            true => Launch::command(&read.operands),
            false => Launch::script(&read.operands),
        };
    Some(launch?.in_dir(read.value("cd")))
}
