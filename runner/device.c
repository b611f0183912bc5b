// Chooses the GPU or the simulator, and turns libctile's errors into exit statuses.
#include "runner/device.h"

#include <stdlib.h>

#include "runtime/device.h"

driver_status runner_check(ctile_status status) {
    if (status == CTILE_OK)
        return DRIVER_OK;
    bool is_input = status == CTILE_ERROR_ARGUMENT || status == CTILE_ERROR_KERNEL;
    return driver_fail(is_input ? DRIVER_BAD_INPUT : DRIVER_BAD_TOOLCHAIN, "%s",
                       ctile_last_error());
}

static ctile_status open_device(const char *name, int *architecture) {
    ctile_place place = {0};
    ctile_status status = ctile_select_device(name);
    if (!status)
        status = ctile_current_device()->locate(NULL, 0, &place);
    *architecture = place.architecture;
    return status || strcmp(name, "sim") == 0 ? status : ctile_check_age(&place);
}

driver_status runner_open_device(const char *name, const pipeline_options *options,
                                 int *architecture) {
    if (!name)
        name = options->simulator_only ? "sim" : getenv("CTILE_DEVICE");
    if (!name || !*name) {
        // A GPU that is full or busy is an error, and no reason to run somewhere else.
        ctile_status status = open_device("gpu", architecture);
        return runner_check(status == CTILE_ERROR_NO_DEVICE ? open_device("sim", architecture)
                                                            : status);
    }
    if (strcmp(name, "gpu") != 0 && strcmp(name, "sim") != 0)
        return driver_fail(DRIVER_BAD_USAGE, "unknown device '%s'; choose gpu or sim", name);
    return runner_check(open_device(name, architecture));
}

void runner_target(int architecture, pipeline_options *options) {
    options->simulator_only = architecture == TUNING_SIMULATOR;
    options->architecture_count = 1;
    if (!options->simulator_only)
        options->architectures[0] = architecture;
}
