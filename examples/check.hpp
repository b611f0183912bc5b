// Ends a C++ example when a call fails. Every library here gives 0 for success.
#pragma once

#include <ctile.h>

#include <cstdio>
#include <cstdlib>

#define CHECK(call)                                                                                \
    do {                                                                                           \
        if (int status = static_cast<int>(call)) {                                                 \
            std::fprintf(stderr, "%s gave %d. %s\n", #call, status, ctile_last_error());           \
            std::exit(1);                                                                          \
        }                                                                                          \
    } while (0)
