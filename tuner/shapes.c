// Expands lists of extents, such as N=64@..100,512@101.., into shapes.
#include "tuner/shapes.h"

#include "runner/elements.h"

// The named extent that a NAME=VALUE word gives, or -1.
static int extent_given(const ir_signature *signature, const char *word) {
    size_t length = strcspn(word, "=");
    for (int i = 0; i < signature->extents.count && word[length]; i++) {
        const char *name = signature->extents.items[i].name;
        if (strlen(name) == length && memcmp(name, word, length) == 0)
            return i;
    }
    return -1;
}

static process_words split_values(arena *memory, const char *word) {
    process_words values = {0};
    char *rest = arena_format(memory, "%s", strchr(word, '=') + 1);
    for (const char *value; (value = strsep(&rest, ","));)
        PROCESS_ADD(memory, &values, value);
    return values;
}

static driver_status add_extent(arena *memory, tuner_shape *shape, const char *name, int extent,
                                const char *value) {
    char *bounds = arena_format(memory, "%s", value);
    const char *number = strsep(&bounds, "@");
    PROCESS_ADD(memory, &shape->words, arena_format(memory, "%s=%s", name, number));
    if (!bounds)
        return DRIVER_OK;
    uint64_t measured;
    tuning_range *range = &shape->ranges[extent];
    range->extent = name;
    if (!element_parse_integer(number, 63, false, &measured) ||
        !tuning_parse_range(bounds, range) || (int64_t)measured < range->low ||
        (int64_t)measured > range->high)
        return driver_fail(DRIVER_BAD_USAGE,
                           "%s=%s is not a number within a range, as in %s=64@1..100", name, value,
                           name);
    return DRIVER_OK;
}

driver_status tuner_expand_shapes(arena *memory, const ir_signature *signature,
                                  const process_words *words, tuner_shapes *shapes) {
    process_words *lists = ARENA_ARRAY(memory, process_words, words->count);
    int count = 1;
    for (int i = 0; i < words->count; i++) {
        if (extent_given(signature, words->items[i]) >= 0)
            lists[i] = split_values(memory, words->items[i]);
        if (lists[i].count > 1 && count > 1 && lists[i].count != count)
            return driver_fail(DRIVER_BAD_USAGE,
                               "'%s' lists %d shapes, but an earlier extent lists %d",
                               words->items[i], lists[i].count, count);
        count = lists[i].count > 1 ? lists[i].count : count;
    }
    for (int index = 0; index < count; index++) {
        tuner_shape shape = {.ranges = ARENA_ARRAY(memory, tuning_range, signature->extents.count)};
        for (int i = 0; i < words->count; i++) {
            int extent = extent_given(signature, words->items[i]);
            if (!lists[i].items)
                PROCESS_ADD(memory, &shape.words, words->items[i]);
            else
                DRIVER_TRY(add_extent(memory, &shape, signature->extents.items[extent].name, extent,
                                      lists[i].items[lists[i].count > 1 ? index : 0]));
        }
        VECTOR_PUSH(memory, shapes, shape);
    }
    return DRIVER_OK;
}
