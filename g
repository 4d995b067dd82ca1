#!/bin/sh
FC=1.5 exec /tmp/s/b "$@"
