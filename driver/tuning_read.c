// Parses a tuning file. docs/tuning.md describes the format.
#include <ctype.h>
#include <errno.h>
#include <stdlib.h>

#include "driver/tuning.h"

enum { MAX_RULES = 4096, MAX_WORDS = 128 };

const char *const tuning_hint_names[] = {"worker_warps", "occupancy", "ctas",
                                         "swizzle",      "latency",   "no_tma",
                                         "persistent",   "reverse",   NULL};

static const struct {
    int least, most; // both zero if it takes no number
    bool doubles;    // takes only powers of two
} hint_limits[TUNING_HINT_COUNT] = {
    [TUNING_WORKER_WARPS] = {4, 8, true}, [TUNING_OCCUPANCY] = {1, 32, false},
    [TUNING_CTAS] = {1, 16, true},        [TUNING_SWIZZLE] = {1, 1024, false},
    [TUNING_LATENCY] = {1, 10, false},    [TUNING_REVERSE] = {0, IR_MAX_GRID_RANK - 1, false},
};

typedef struct {
    diagnostics *report;
    source_span rest, word;
    char *text; // a copy of the word; empty at the end
    int count;
} scanner;

#define REFUSE(words, ...) (diagnostics_error((words)->report, (words)->word, __VA_ARGS__), false)

// Words are parted by spaces, and a colon is a word by itself. A comment ends them.
static bool next_word(scanner *words) {
    const char *text = words->rest.file->text;
    uint32_t begin = words->rest.begin;
    while (begin < words->rest.end && isspace((unsigned char)text[begin]))
        begin++;
    uint32_t end = begin;
    while (end < words->rest.end && !isspace((unsigned char)text[end]) && text[end] != '#' &&
           (end == begin || (text[end] != ':' && text[begin] != ':')))
        end++;
    words->word = (source_span){words->rest.file, begin, end};
    words->text = end > begin ? arena_copy(words->report->memory, text + begin, end - begin) : "";
    words->rest.begin = end;
    words->count++;
    return end > begin;
}

static bool is_word(const scanner *words, const char *text) {
    return strcmp(words->text, text) == 0;
}

// Gives what follows the digits, or NULL if there are none or too many.
static const char *parse_count(const char *text, int64_t *count) {
    if (!isdigit((unsigned char)*text))
        return NULL;
    char *end;
    errno = 0;
    *count = strtoll(text, &end, 10);
    return errno ? NULL : end;
}

bool tuning_parse_range(const char *text, tuning_range *range) {
    range->low = 0;
    range->high = INT64_MAX;
    const char *rest = *text == '.' ? text : parse_count(text, &range->low);
    if (rest && !*rest)
        range->high = range->low;
    else if (rest && strncmp(rest, "..", 2) == 0)
        rest = rest[2] ? parse_count(rest + 2, &range->high) : "";
    return rest && !*rest && range->low <= range->high;
}

static bool parse_hint_number(scanner *words, tuning_hint hint, const char *text, int *value) {
    int least = hint_limits[hint].least, most = hint_limits[hint].most;
    int64_t number = 1;
    if (!most && *text)
        return REFUSE(words, "%s takes no number", tuning_hint_names[hint]);
    const char *rest = *text ? parse_count(text + 1, &number) : NULL;
    if (most && (!rest || strcmp(rest, ")") != 0 || number < least || number > most ||
                 (hint_limits[hint].doubles && __builtin_popcountll(number) != 1)))
        return REFUSE(words, "expected %s(n), with n %sfrom %d to %d", tuning_hint_names[hint],
                      hint_limits[hint].doubles ? "a power of two " : "", least, most);
    if (*value && hint != TUNING_REVERSE)
        return REFUSE(words, "%s is given twice", tuning_hint_names[hint]);
    *value |= hint == TUNING_REVERSE ? 1 << number : (int)number;
    return true;
}

static bool parse_hint(scanner *words, tuning_settings *settings) {
    size_t length = strcspn(words->text, "(");
    diagnostics_spelling spelling = {.wanted =
                                         arena_copy(words->report->memory, words->text, length)};
    for (tuning_hint hint = 0; hint < TUNING_HINT_COUNT; hint++) {
        if (strcmp(spelling.wanted, tuning_hint_names[hint]) == 0)
            return parse_hint_number(words, hint, words->text + length, &settings->hints[hint]);
        diagnostics_offer(&spelling, tuning_hint_names[hint]);
    }
    diagnostics_error(words->report, words->word, "expected NAME=VALUE or a hint");
    diagnostics_suggest(words->report, &spelling);
    return false;
}

// Cuts the word at its '=', and gives the value. NULL unless there is text on both sides.
static const char *split_word(scanner *words) {
    char *equals = strchr(words->text, '=');
    if (!equals || equals == words->text || !equals[1])
        return NULL;
    *equals = '\0';
    return equals + 1;
}

static bool parse_settings(scanner *words, tuning_settings *settings) {
    while (next_word(words)) {
        if (words->count > MAX_WORDS)
            return REFUSE(words, "a rule may have at most %d words", MAX_WORDS);
        const char *value = split_word(words);
        if (!value) {
            if (!parse_hint(words, settings))
                return false;
            continue;
        }
        VECTOR_EACH (choice, settings->choices)
            if (is_word(words, choice->site))
                return REFUSE(words, "%.80s is given twice", choice->site);
        VECTOR_PUSH(words->report->memory, &settings->choices, (sema_choice){words->text, value});
    }
    return true;
}

bool tuning_parse_settings(source_span span, diagnostics *report, tuning_settings *settings) {
    return parse_settings(&(scanner){report, .rest = span}, settings);
}

static bool parse_target(scanner *words, int *architecture) {
    int64_t number = TUNING_SIMULATOR;
    if (!next_word(words) || !is_word(words, "sim")) {
        const char *rest =
            strncmp(words->text, "sm_", 3) == 0 ? parse_count(words->text + 3, &number) : NULL;
        if (!rest || *rest || number < 80 || number > 999)
            return REFUSE(words, "expected a target, such as sm_90, after the kernel's name");
    }
    *architecture = (int)number;
    return true;
}

static bool parse_rule(scanner *words, tuning_rule *rule) {
    *rule = (tuning_rule){.kernel = words->text, .span = words->word};
    if (!parse_target(words, &rule->architecture))
        return false;
    while (next_word(words) && !is_word(words, ":")) {
        if (words->count > MAX_WORDS)
            return REFUSE(words, "a rule may have at most %d words", MAX_WORDS);
        const char *value = split_word(words);
        tuning_range range = {.extent = words->text};
        if (!value || !tuning_parse_range(value, &range))
            return REFUSE(words, "expected ':', or an extent's range, as in N=64 or N=1..64");
        VECTOR_EACH (earlier, rule->ranges)
            if (is_word(words, earlier->extent))
                return REFUSE(words, "%.80s is given twice", earlier->extent);
        VECTOR_PUSH(words->report->memory, &rule->ranges, range);
    }
    if (!is_word(words, ":"))
        return REFUSE(words, "expected ':' and the rule's settings");
    if (!parse_settings(words, &rule->settings))
        return false;
    rule->span.end = words->word.end;
    return true;
}

static bool parse_version(scanner *words) {
    if (!is_word(words, "ctile-tuning"))
        return REFUSE(words, "this is not a tuning file, which starts with 'ctile-tuning 1'");
    if (!next_word(words) || !is_word(words, "1"))
        return REFUSE(words, "this release reads tuning files of version 1, not '%.20s'",
                      words->text);
    return !next_word(words) || REFUSE(words, "expected the end of the line");
}

// A kernel may be named `end` too.
static bool is_closing_line(scanner words) {
    return is_word(&words, "end") && !next_word(&words);
}

typedef enum { BEFORE_VERSION, AMONG_RULES, AFTER_END } file_part;

// False if there is no sense in reading on.
static bool parse_line(source_span line, diagnostics *report, tuning_file *file, file_part *part) {
    scanner words = {report, .rest = line};
    tuning_rule rule;
    if (!next_word(&words))
        return true;
    if (*part == BEFORE_VERSION) {
        *part = AMONG_RULES;
        return parse_version(&words);
    }
    if (*part == AFTER_END)
        return REFUSE(&words, "only comments may follow 'end'");
    if (memchr(line.file->text + line.begin, '\0', line.end - line.begin))
        return REFUSE(&words, "the tuning file is damaged: this line has a zero byte");
    if (is_closing_line(words)) {
        *part = AFTER_END;
        file->end = line.begin;
    } else if (file->rules.count == MAX_RULES) {
        return REFUSE(&words, "a tuning file may have at most %d rules", MAX_RULES);
    } else if (parse_rule(&words, &rule)) {
        VECTOR_PUSH(report->memory, &file->rules, rule);
    }
    return report->error_count < DIAGNOSTICS_MAX_ERRORS;
}

driver_status tuning_parse(const source_file *source, diagnostics *report, tuning_file *file) {
    *file = (tuning_file){.source = source};
    int earlier_errors = report->error_count;
    file_part part = BEFORE_VERSION;
    for (int i = 0; i < source->line_starts.count; i++) {
        const uint32_t *start = &source->line_starts.items[i];
        source_span line = {source, *start,
                            i + 1 < source->line_starts.count ? start[1] - 1 : source->size};
        if (!parse_line(line, report, file, &part))
            return DRIVER_BAD_INPUT;
    }
    if (part != AFTER_END)
        diagnostics_error(
            report, (source_span){source, source->size, source->size}, "the tuning file is %s",
            part == BEFORE_VERSION ? "empty" : "cut short: its last line must be 'end'");
    return report->error_count > earlier_errors ? DRIVER_BAD_INPUT : DRIVER_OK;
}

driver_status tuning_read(const char *path, diagnostics *report, tuning_file *file) {
    const source_file *source = source_read(report->memory, path);
    if (!source)
        return driver_fail(DRIVER_BAD_INPUT, "cannot read the tuning file '%s': %m", path);
    return tuning_parse(source, report, file);
}
