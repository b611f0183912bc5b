// An entry is the file FOLDER/SHARD/KEY: a checksum, then the contents. It appears by a rename.
// Each shard keeps to its share of the size limit by dropping the entries used longest ago.
#include "driver/cache.h"

#include <dirent.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

#include "support/vector.h"

enum { SHARD_COUNT = 16, DEFAULT_MEGABYTES = 512, KEY_DIGITS = 32 };

typedef struct {
    const char *name;
    struct timespec used;
    off_t size;
} entry;

cache_key cache_extend_key(cache_key earlier, const void *bytes, size_t size) {
    XXH128_hash_t added = XXH3_128bits(bytes, size);
    uint64_t both[] = {earlier.low, earlier.high, added.low64, added.high64};
    XXH128_hash_t hash = XXH3_128bits(both, sizeof both);
    return (cache_key){hash.low64, hash.high64};
}

// NULL when the cache is off.
static const char *cache_folder(arena *memory) {
    const char *chosen = getenv("CTILE_CACHE"), *caches = getenv("XDG_CACHE_HOME");
    const char *home = getenv("HOME");
    if (chosen && *chosen)
        return strcmp(chosen, "off") == 0 ? NULL : chosen;
    if (caches && *caches)
        return arena_format(memory, "%s/ctile", caches);
    return home && *home ? arena_format(memory, "%s/.cache/ctile", home) : NULL;
}

static double shard_limit(void) {
    const char *chosen = getenv("CTILE_CACHE_MB");
    double megabytes = chosen ? strtod(chosen, NULL) : 0;
    return (megabytes > 0 ? megabytes : DEFAULT_MEGABYTES) * (1 << 20) / SHARD_COUNT;
}

static char *key_name(arena *memory, cache_key key) {
    return arena_format(memory, "%016" PRIx64 "%016" PRIx64, key.high, key.low);
}

static char *entry_path(arena *memory, const char *folder, cache_key key) {
    const char *name = key_name(memory, key);
    return arena_format(memory, "%s/%c/%s", folder, name[0], name);
}

// Whatever else the user keeps in the folder is left alone.
static bool is_ours(const char *name) {
    const char *rest = name + strspn(name, "0123456789abcdef");
    return (rest == name + KEY_DIGITS && (!*rest || strcmp(rest, ".tilebc") == 0)) ||
           strncmp(name, ".ctile-", strlen(".ctile-")) == 0;
}

static int newest_first(const void *left, const void *right) {
    const struct timespec *a = &((const entry *)left)->used, *b = &((const entry *)right)->used;
    if (a->tv_sec != b->tv_sec)
        return a->tv_sec < b->tv_sec ? 1 : -1;
    return (a->tv_nsec < b->tv_nsec) - (a->tv_nsec > b->tv_nsec);
}

// The newest entry stays, however large.
static void trim_shard(arena *memory, const char *shard) {
    DIR *folder = opendir(shard);
    if (!folder)
        return;
    VECTOR(entry) entries = {0};
    for (struct dirent *found; (found = readdir(folder));) {
        struct stat status;
        if (is_ours(found->d_name) && fstatat(dirfd(folder), found->d_name, &status, 0) == 0) {
            const char *name = arena_copy(memory, found->d_name, strlen(found->d_name));
            VECTOR_PUSH(memory, &entries, (entry){name, status.st_mtim, status.st_size});
        }
    }
    if (entries.count)
        qsort(entries.items, (size_t)entries.count, sizeof(entry), newest_first);
    double room = shard_limit();
    for (int i = 0; i < entries.count; i++) {
        room -= (double)entries.items[i].size;
        if (room < 0 && i > 0)
            unlinkat(dirfd(folder), entries.items[i].name, 0);
    }
    closedir(folder);
}

static bool publish(arena *memory, const char *path, file_bytes contents) {
    const char *shard = path_folder(memory, path);
    const char *fresh =
        file_make_folders(memory, shard) ? file_write_beside(memory, path, contents) : NULL;
    if (!fresh)
        return false;
    if (rename(fresh, path)) {
        unlink(fresh);
        return false;
    }
    trim_shard(memory, shard);
    return true;
}

bool cache_find(arena *memory, cache_key key, file_bytes *contents) {
    const char *folder = cache_folder(memory);
    const char *path = folder ? entry_path(memory, folder, key) : NULL;
    file_bytes file;
    if (!path || !file_read(memory, path, &file) || file.size < sizeof key)
        return false;
    file_bytes found = {(const char *)file.data + sizeof key, file.size - sizeof key};
    cache_key checksum = cache_extend_key(key, found.data, found.size);
    if (memcmp(file.data, &checksum, sizeof checksum) != 0)
        return false;
    utimensat(AT_FDCWD, path, NULL, 0);
    *contents = found;
    return true;
}

void cache_store(arena *memory, cache_key key, file_bytes contents) {
    const char *folder = cache_folder(memory);
    if (!folder)
        return;
    arena *scratch = arena_create(memory);
    cache_key checksum = cache_extend_key(key, contents.data, contents.size);
    char *file = arena_allocate(scratch, sizeof checksum + contents.size);
    memcpy(mempcpy(file, &checksum, sizeof checksum), contents.data, contents.size);
    publish(scratch, entry_path(scratch, folder, key),
            (file_bytes){file, sizeof checksum + contents.size});
    arena_destroy(scratch);
}

const char *cache_keep_reproducer(arena *memory, file_bytes bytecode) {
    const char *name =
        key_name(memory, cache_extend_key((cache_key){0}, bytecode.data, bytecode.size));
    const char *folder = cache_folder(memory);
    const char *path = folder ? arena_format(memory, "%s/failed/%s.tilebc", folder, name) : NULL;
    if (path && publish(memory, path, bytecode))
        return path;
    char *own_folder = arena_format(memory, "%s/ctile-failed-XXXXXX", path_temporary_folder());
    if (!mkdtemp(own_folder))
        return NULL;
    path = arena_format(memory, "%s/%s.tilebc", own_folder, name);
    if (publish(memory, path, bytecode))
        return path;
    rmdir(own_folder);
    return NULL;
}
