# The same job in awk, as a script would do it: a CSV file for each event of kernel text, in the
# folder `out`. It neither sorts nor quotes, and it trusts task names more than it should.
/^#/ { next }
match($0, /-[0-9]+ +(\([ 0-9-]+\) +)?\[[0-9]+\] +/) {
    comm = substr($0, 1, RSTART - 1)
    sub(/^ +/, "", comm)
    ids = split(substr($0, RSTART + 1, RLENGTH - 1), id, /[^0-9]+/)
    words = split(substr($0, RSTART + RLENGTH), word, " ")
    at = word[1] ~ /:$/ ? 1 : 2
    time = substr(word[at], 1, length(word[at]) - 1)
    event = substr(word[at + 1], 1, length(word[at + 1]) - 1)
    if (event !~ /^[a-z0-9_]+$/)
        next

    keys = ""
    row = time "," comm "," id[1] "," id[ids - 1] "," NR "," (at == 2 ? word[1] : "")
    for (i = at + 2; i <= words; i++) {
        equals = index(word[i], "=")
        row = row (equals || i == at + 2 ? "," : " ") substr(word[i], equals + 1)
        if (equals && !(event in file))
            keys = keys "," substr(word[i], 1, equals - 1)
    }
    if (!(event in file)) {
        file[event] = out "/" event ".csv"
        print "Time,__comm,__pid,__cpu,__line,__flags" keys > file[event]
    }
    print row > file[event]
}
