#!/bin/sh
# Fuzzes under ASan and UBSan: run.sh SECONDS [TARGET...]. Run `make` first. Inputs that fail are
# saved in build/fuzz/findings, and each target's corpus stays for its next run.
set -eu
cd "$(dirname "$0")/../.."
seconds=$1
shift
[ $# -gt 0 ] || set -- source bytecode npy tuning
mkdir -p build/fuzz/findings

for target; do
    make --silent --jobs="$(nproc)" BUILD=build/fuzz CC=clang-22 "build/fuzz/fuzzers/$target" \
        CFLAGS='-O1 -g -fsanitize=fuzzer-no-link,address,undefined -fno-sanitize-recover=all'
    corpus=build/fuzz/corpus/$target
    .toolchain/bin/python -B test/fuzz/seeds.py "$target" "$corpus"
    "build/fuzz/fuzzers/$target" "$corpus" -seed="${SEED:-1}" -max_total_time="$seconds" \
        -max_len=4096 -timeout=25 -rss_limit_mb=2048 -close_fd_mask=3 -verbosity=0 \
        -print_final_stats=1 -artifact_prefix="build/fuzz/findings/$target-"
done
