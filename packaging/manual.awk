# Turns a program's --help into its manual page. Set `name`, `version` and `programs`.
function escaped(text) {
    gsub(/\\/, "\\e", text)
    gsub(/-/, "\\-", text)
    return "\\&" text
}

/^Usage:/ { sub(/^Usage: */, ""); usage = escaped($0); next }
!prose && /^ / { sub(/^ +/, ""); usage = usage "\n.br\n" escaped($0); next }
/^[A-Z][A-Za-z ]*:$/ { sub(/:$/, ""); body = body ".SH " toupper($0) "\n"; in_list = 0; next }
/^[^ ]/ { prose = prose $0 " " }
/^$/ || (in_list && /^[^ ]/) { body = body ".PP\n"; in_list = 0 }
/^$/ { next }
/^(  [^ ]|      --)/ {
    sub(/^ +/, "")
    end = match($0, /  +/) ? RSTART : length($0) + 1
    body = body ".TP\n\\fB" escaped(substr($0, 1, end - 1)) "\\fR\n"
    $0 = substr($0, end)
    in_list = 1
}
{ sub(/^ +/, ""); body = body escaped($0) "\n" }

END {
    summary = tolower(substr(prose, 1, 1)) substr(prose, 2, index(prose, ". ") - 2)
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
