#!/bin/sh
# The Unix half of git.c. Its arguments are a name for the files, and git's whole command line.
files=${0%/*}/$1
shift 2
HOME=${0%/*} git "$@" <"$files.in" >"$files.out" 2>"$files.err"
echo $? >>"$files.code"
