// Where tileiras is looked for, and the environment that it needs.
#include "driver/toolchain.h"

#include <glob.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

static bool is_program(const char *path) {
    struct stat status;
    return stat(path, &status) == 0 && S_ISREG(status.st_mode) && access(path, X_OK) == 0;
}

static const char *search_path(arena *memory, const char *name) {
    const char *folders = getenv("PATH");
    char *rest = arena_format(memory, "%s", folders ? folders : "");
    for (const char *folder; (folder = strsep(&rest, ":"));) {
        const char *path = arena_format(memory, "%s/%s", *folder ? folder : ".", name);
        if (is_program(path))
            return path;
    }
    return NULL;
}

// pip puts our wheel's programs in PREFIX/bin, and NVIDIA's under PREFIX/lib.
static const char *search_wheels(arena *memory) {
    file_buffer pattern;
    FILE *out = file_buffer_open(&pattern);
    for (const char *prefix = path_installed(memory, ""); *prefix; prefix++)
        fprintf(out, strchr("*?[\\", *prefix) ? "\\%c" : "%c", *prefix);
    fputs("lib*/python3*/*-packages/nvidia/cu13/bin/tileiras", out);
    glob_t matches;
    if (glob(file_buffer_close(memory, &pattern).data, 0, NULL, &matches))
        return NULL;
    const char *path = arena_format(memory, "%s", matches.gl_pathv[0]);
    globfree(&matches);
    return path;
}

static const char *search_defaults(arena *memory) {
    const char *path = path_installed(memory, "libexec/ctile/cuda/bin/tileiras");
    if (!is_program(path))
        path = search_wheels(memory);
    return path ? path : search_path(memory, "tileiras");
}

static cache_key add_identity(cache_key key, const char *path) {
    struct stat status = {0};
    stat(path, &status);
    int64_t stamp[] = {status.st_size, status.st_mtim.tv_sec, status.st_mtim.tv_nsec};
    return cache_extend_key(cache_extend_key(key, path, strlen(path)), stamp, sizeof stamp);
}

void toolchain_advise_install(void) {
    driver_note("to install tileiras, run ./setup in ctilec's source folder; or run `pip install "
                "nvidia-cuda-tileiras~=13.5.0 nvidia-cuda-nvcc~=13.5.0 nvidia-nvvm~=13.5.0` and "
                "set CTILE_TILEIRAS "
                "to site-packages/nvidia/cu13/bin/tileiras");
}

driver_status toolchain_find(arena *memory, const char *chosen, toolchain *found) {
    const char *origin = chosen ? "--tileiras" : "CTILE_TILEIRAS";
    chosen = chosen ? chosen : getenv("CTILE_TILEIRAS");
    bool is_chosen = chosen && *chosen;
    const char *path = !is_chosen            ? search_defaults(memory)
                       : strchr(chosen, '/') ? chosen
                                             : search_path(memory, chosen);
    const char *resolved = path && is_program(path) ? path_resolve(memory, path) : NULL;
    if (!resolved) {
        if (is_chosen)
            driver_fail(DRIVER_BAD_TOOLCHAIN, "tileiras not found: %s names '%s', which is not %s",
                        origin, chosen, path && !access(path, F_OK) ? "a program" : "there");
        else
            driver_fail(DRIVER_BAD_TOOLCHAIN, "tileiras not found, beside ctilec or on PATH");
        toolchain_advise_install();
        driver_note("--arch sim builds for the simulator alone, and needs no tileiras");
        return DRIVER_BAD_TOOLCHAIN;
    }
    const char *root = path_folder(memory, path_folder(memory, resolved));
    const char *ptxas = arena_format(memory, "%s/bin/ptxas", root);
    cache_key identity = add_identity(add_identity((cache_key){0}, resolved), ptxas);
    identity = add_identity(identity, arena_format(memory, "%s/lib/libnvvm.so.4", root));
    *found = (toolchain){resolved, is_program(ptxas) ? root : NULL, identity};
    return DRIVER_OK;
}

// tileiras takes libnvvm and ptxas from these variables first, and fails without a word on those of
// another release.
process toolchain_command(arena *memory, const toolchain *tools, int time_limit) {
    process run = {.time_limit = time_limit};
    PROCESS_ADD(memory, &run.arguments, tools->tileiras);
    PROCESS_ADD(memory, &run.environment, "CUDA_HOME", "CUDA_PATH",
                tools->root ? arena_format(memory, "CUDA_ROOT=%s", tools->root) : "CUDA_ROOT");
    return run;
}
