# Adds `shift` whole seconds to each stamp of an ftrace text.
match($0, /[ 0-9][ 0-9][ 0-9][ 0-9][0-9]\.[0-9]+: /) {
    printf "%s%5d%s\n", substr($0, 1, RSTART - 1), substr($0, RSTART, 5) + shift, substr($0, RSTART + 5)
}
