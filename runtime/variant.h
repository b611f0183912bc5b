// The last stage of a request.
#ifndef RUNTIME_VARIANT_H
#define RUNTIME_VARIANT_H

#include "runtime/request.h"

// Launches the first variant whose tests hold and whose scratch can be had, and gives its name.
ctile_status ctile_run_variant(const ctile_request *request, const char **name);

#endif
