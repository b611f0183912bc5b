# Turns a program's --help into its manual page. Set `name`, `version` and `programs`.
function escaped(text) {
    gsub(/\\/, "\\e", text)
    gsub(/-/, "\\-", text)
    return "\\&" text
}

!summary && /^[A-Z]/ && !/^Usage:/ { summary = tolower(substr($0, 1, 1)) substr($0, 2) }
/^Usage:/ { sub(/^Usage: */, ""); usage = escaped($0); next }
!summary && /^ / { sub(/^ +/, ""); usage = usage "\n.br\n" escaped($0); next }
/^[A-Z][A-Za-z ]*:$/ { sub(/:$/, ""); body = body ".SH " toupper($0) "\n"; next }
/^$/ { body = body ".PP\n"; next }
/^  [^ ]/ && match(substr($0, 3), /  +/) {
    body = body ".TP\n\\fB" escaped(substr($0, 3, RSTART - 1)) "\\fR\n"
    $0 = substr($0, 2 + RSTART + RLENGTH)
}
{ sub(/^ +/, ""); body = body escaped($0) "\n" }

END {
    sub(/\.( .*)?$/, "", summary)
    print ".TH " toupper(name) " 1 \"\" \"ctilec " version "\""
    print ".SH NAME\n" name " \\- " escaped(summary)
    print ".SH SYNOPSIS\n" usage
    printf ".SH DESCRIPTION\n%s.SH SEE ALSO\n", body
    count = split(programs, others)
    for (i = 1; i <= count; i++)
        if (others[i] != name)
            print ".BR " others[i] " (1),"
    print "and the manual in share/doc/ctile."
}
