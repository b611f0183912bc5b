#!/bin/sh
# use.sh PREFIX EXAMPLE: builds the example in ./app with only what is under the prefix, and runs it.
set -e
rm -rf app && cp -r "$2" app
env -i PATH="$1/bin:/usr/bin:/bin" PKG_CONFIG_PATH="$1/lib/pkgconfig" CTILE_CACHE=off \
    make -s -C app
app/main
