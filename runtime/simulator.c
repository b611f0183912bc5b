// Loads the simulator on request. libctile carries the simulator's shared library as data, so a
// program finds it wherever it is copied to, and links with nothing that only the simulator needs.
#include <dlfcn.h>
#include <errno.h>
#include <limits.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "runtime/device.h"
#include "runtime/error.h"

static const unsigned char library_bytes[] = {
#embed "simulator.so"
};

static const ctile_device *simulator;
static char failure[512];

static bool write_library(int file) {
    for (size_t done = 0; done < sizeof library_bytes;) {
        ssize_t written = write(file, library_bytes + done, sizeof library_bytes - done);
        if (written < 0)
            return false;
        done += written;
    }
    return true;
}

static void load_simulator(void) {
    // The file stays open, since dlopen would take a later one of the same number for it. Its name
    // avoids /proc/self, which a debugger would read as its own.
    int file = memfd_create("libctile-sim.so", MFD_CLOEXEC);
    char folder[PATH_MAX], path[PATH_MAX + 16];
    if (file < 0 || !write_library(file) || !realpath("/proc/self/fd", folder)) {
        snprintf(failure, sizeof failure, "%s", strerror(errno));
        return;
    }
    snprintf(path, sizeof path, "%s/%d", folder, file);
    void *library = dlopen(path, RTLD_NOW | RTLD_LOCAL);
    typeof(ctile_simulator_open) *open = library ? dlsym(library, "ctile_simulator_open") : NULL;
    if (open)
        simulator = open(CTILE_ABI_VERSION, ctile_fail);
    snprintf(failure, sizeof failure, "%s", open ? "its ABI version differs" : dlerror());
}

const ctile_device *ctile_simulator_device(void) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, load_simulator);
    if (!simulator)
        ctile_fail(CTILE_ERROR_NO_DEVICE, "cannot load the simulator: %s", failure);
    return simulator;
}
