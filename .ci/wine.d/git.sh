#!/usr/bin/env bash
# The Unix half of git.c. Its arguments are a name for the files, and git's whole command line.
files=${0%/*}/$1
drive=${0%/*/*}
shift 2
# Git would take a drive that is left in a path for the name of a host.
export HOME=${0%/*} GIT_ALLOW_PROTOCOL=file

arguments=()
for argument; do
    if [[ $argument == C:* ]]; then
        argument=${argument//\\//}
        argument=$drive${argument#C:}
    fi
    arguments+=("$argument")
done
# In the input a path is quoted, and `\134` is a backslash.
if [ -s "$files.in" ]; then
    sed -i "/^\"C:/ { s|C:|$drive|; s|\\\\134|/|g; }" "$files.in"
fi

git "${arguments[@]}" <"$files.in" >"$files.out" 2>"$files.err"
code=$?

# Only a relative link from a worktree to its repository means the same to both systems.
if [[ $code == 0 && $* == *'worktree add'* ]]; then
    for back_link in .git/worktrees/*/gitdir; do
        link=$(<"$back_link")
        echo "gitdir: $(realpath --relative-to="${link%/*}" "${back_link%/*}")" >"$link"
    done
fi
echo "$code" >>"$files.code"
