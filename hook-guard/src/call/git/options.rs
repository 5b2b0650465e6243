//! The options of git's subcommands.
//!
//! Each list holds the options that take a value, so that no value is mistaken for an operand, and
//! the switches that a rule asks for, so that they are found under any spelling or abbreviation.

use hook_shell::Options;

pub(super) fn of(subcommand: &str) -> Options {
    Options::new(match subcommand {
        "add" | "stage" => {
            "n,dry-run A,all,no-ignore-removal u,update f,force p,patch,i,interactive \
             N,intent-to-add chmod= pathspec-from-file="
        }
        "am" => {
            "n,no-verify quoted-cr= whitespace= directory= exclude= include= C= p= patch-format= \
             resolvemsg= empty= S?"
        }
        "apply" => {
            "R,reverse check stat cached exclude= include= p= C= whitespace= directory= \
             build-fake-ancestor="
        }
        "blame" => "ignore-rev= ignore-revs-file= S= contents= L= C? M?",
        "branch" => {
            "d,delete f,force r,remotes m,move c,copy t,track? u,set-upstream-to= contains= \
             no-contains= merged= no-merged= sort= points-at= format="
        }
        "checkout" => {
            "f,force p,patch m,merge b= B= orphan= t,track? conflict= recurse-submodules? \
             no-overwrite-ignore pathspec-from-file="
        }
        "checkout-index" => "f,force a,all prefix= stage=",
        "cherry-pick" | "revert" => {
            "n,no-commit m,mainline= cleanup= strategy= X,strategy-option= empty= S?"
        }
        "clean" => "f,force n,dry-run i,interactive e,exclude=",
        "clone" => {
            "b,branch= o,origin= c,config= j,jobs= u,upload-pack= depth= filter= template= \
             reference= reference-if-able= shallow-since= shallow-exclude= separate-git-dir= \
             ref-format= server-option= bundle-uri="
        }
        "commit" => {
            "n,no-verify a,all dry-run p,patch,interactive i,include m,message= F,file= author= \
             date= c,reedit-message= C,reuse-message= fixup= squash= trailer= t,template= cleanup= \
             S? u? pathspec-from-file="
        }
        "config" => "f,file= blob= t,type= default= comment= value=",
        "diff" | "log" | "show" => {
            "p,u,patch stat,name-only,name-status,quiet S= G= I= O= L= n,max-count= grep= author= \
             committer= since= until= diff-filter="
        }
        "fetch" | "pull" => {
            "f,force dry-run no-verify no-verify-signatures s,strategy= X,strategy-option= \
             cleanup= upload-pack= j,jobs= depth= deepen= shallow-since= shallow-exclude= refmap= \
             o,server-option= negotiation-tip= filter= S? r,rebase?"
        }
        "filter-repo" => "dry-run,analyze",
        "gc" => "prune?",
        "grep" => {
            "no-index no-exclude-standard e= f= A,after-context= B,before-context= C,context= \
             m,max-count= max-depth= threads= O?"
        }
        "hash-object" => "t= path=",
        "merge" => {
            "no-verify no-verify-signatures m,message= F,file= s,strategy= X,strategy-option= \
             cleanup= into-name= S?"
        }
        "mv" | "rm" => "f,force n,dry-run cached pathspec-from-file=",
        "prune" | "reflog" => "n,dry-run expire= expire-unreachable=",
        "push" | "send-pack" => {
            "f,force force-with-lease? force-if-includes follow-tags d,delete n,dry-run mirror \
             all,branches tags prune no-verify o,push-option= repo= remote= receive-pack,exec= \
             recurse-submodules="
        }
        "read-tree" => "reset n,dry-run index-output= prefix= exclude-per-directory=",
        "rebase" => {
            "no-verify onto= x,exec= s,strategy= X,strategy-option= C= whitespace= empty= S? r?"
        }
        "reset" => "hard soft merge recurse-submodules? pathspec-from-file=",
        "restore" => {
            "S,staged W,worktree p,patch s,source= conflict= recurse-submodules? \
             pathspec-from-file="
        }
        "stash" => {
            "a,all u,include-untracked k,keep-index p,patch S,staged m,message= pathspec-from-file="
        }
        "submodule" => "f,force recursive b,branch= j,jobs= depth= reference= name= filter=",
        "switch" => {
            "f,force,discard-changes c,create= C,force-create= orphan= t,track? conflict= \
             recurse-submodules? no-overwrite-ignore"
        }
        "tag" => {
            "d,delete m,message= F,file= trailer= cleanup= u,local-user= contains= no-contains= \
             merged= no-merged= sort= points-at= format="
        }
        "update-ref" => "m=",
        "worktree" => "f,force b= B= reason= expire=",
        _ => "",
    })
}
