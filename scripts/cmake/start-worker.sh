#!/bin/sh
# Starts the worker of this name on the C library that was installed with it.
self=$(readlink -f "$0")
home=${self%/*}/../lib/gpukit/${self##*/}
exec "$home/ld.so" --library-path "$home" --argv0 "$0" "$home/${self##*/}" "$@"
