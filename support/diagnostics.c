// Prints errors, notes and hints, and finds near spellings.
#include "support/diagnostics.h"

#include <ctype.h>

enum { WINDOW_BYTES = 120, LEAD_BYTES = 50, TAB_WIDTH = 4, LONGEST_SPELLING = 40 };

static bool continues_character(char byte) {
    return ((unsigned char)byte & 0xc0) == 0x80;
}

// The part of the span's first line that is shown.
static source_span window_around(source_span span, source_span line) {
    const char *text = span.file->text;
    source_span window = line;
    if (line.end - line.begin <= WINDOW_BYTES)
        return window;
    if (span.begin - line.begin > LEAD_BYTES)
        window.begin = span.begin - LEAD_BYTES;
    if (line.end - window.begin > WINDOW_BYTES)
        window.end = window.begin + WINDOW_BYTES;
    while (window.begin < span.begin && continues_character(text[window.begin]))
        window.begin++;
    while (window.end > span.begin && continues_character(text[window.end]))
        window.end--;
    return window;
}

// How many columns a byte adds. East Asian characters and emoji are two wide.
static int columns_of(char byte) {
    unsigned char lead = (unsigned char)byte;
    if (lead == '\t')
        return TAB_WIDTH;
    if ((lead >= 0xe3 && lead <= 0xed) || lead == 0xf0)
        return 2;
    return !continues_character(byte);
}

static void print_excerpt(FILE *stream, source_span span, source_position position) {
    const char *text = span.file->text;
    source_span line = {span.file, span.begin - (uint32_t)(position.column - 1),
                        (uint32_t)(strchrnul(text + span.begin, '\n') - text)};
    source_span window = window_around(span, line);
    char shown[WINDOW_BYTES * TAB_WIDTH + 1], marks[WINDOW_BYTES * TAB_WIDTH + 1];
    int length = 0, indent = window.begin > line.begin ? 3 : 0, width = 0;
    for (uint32_t i = window.begin; i < window.end; i++) {
        int copies = text[i] == '\t' ? TAB_WIDTH : 1;
        memset(shown + length, iscntrl((unsigned char)text[i]) ? ' ' : text[i], (size_t)copies);
        length += copies;
        indent += i < span.begin ? columns_of(text[i]) : 0;
        width += i >= span.begin && i < span.end ? columns_of(text[i]) : 0;
    }
    memset(marks, '~', sizeof marks);
    fprintf(stream, "%5d | %s%.*s%s\n", position.line, window.begin > line.begin ? "..." : "",
            length, shown, window.end < line.end ? "..." : "");
    fprintf(stream, "      | %*s^%.*s\n", indent, "", width ? width - 1 : 0, marks);
}

static void print_message(diagnostics *report, source_span span, const char *label,
                          const char *format, va_list arguments) {
    if (report->is_muted)
        return;
    const char *text = arena_vformat(report->memory, format, arguments);
    if (!span.file) {
        fprintf(report->stream, "%s: %s\n", label, text);
        return;
    }
    source_position position = source_locate(span);
    fprintf(report->stream, "%s:%d:%d: %s: %s\n", span.file->path, position.line, position.column,
            label, text);
    print_excerpt(report->stream, span, position);
}

bool diagnostics_has_error_at(const diagnostics *report, source_span span) {
    return span.file && map_get(&report->reported, &span, sizeof span);
}

void diagnostics_error(diagnostics *report, source_span span, const char *format, ...) {
    report->error_count++;
    report->is_muted = true;
    if (report->shown_count > DIAGNOSTICS_MAX_ERRORS || diagnostics_has_error_at(report, span))
        return;
    *map_slot(report->memory, &report->reported, &span, sizeof span) = report;
    report->shown_count++;
    if (!report->stream)
        return;
    if (report->shown_count > DIAGNOSTICS_MAX_ERRORS) {
        fprintf(report->stream, "error: too many errors; stopping after %d\n",
                DIAGNOSTICS_MAX_ERRORS);
        return;
    }
    report->is_muted = false;
    va_list arguments;
    va_start(arguments, format);
    print_message(report, span, "error", format, arguments);
    va_end(arguments);
}

void diagnostics_note(diagnostics *report, source_span span, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    print_message(report, span, "note", format, arguments);
    va_end(arguments);
}

void diagnostics_hint(diagnostics *report, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    print_message(report, (source_span){0}, "      = hint", format, arguments);
    va_end(arguments);
}

static int least(int a, int b) {
    return a < b ? a : b;
}

// Counts insertions, deletions, changes and swaps of neighbours, ignoring case.
static int edit_distance(const char *a, int a_length, const char *b, int b_length) {
    int cost[LONGEST_SPELLING + 1][LONGEST_SPELLING + 1];
    for (int i = 0; i <= a_length; i++)
        for (int j = 0; j <= b_length; j++) {
            if (i == 0 || j == 0) {
                cost[i][j] = i + j;
                continue;
            }
            bool differ = tolower((unsigned char)a[i - 1]) != tolower((unsigned char)b[j - 1]);
            cost[i][j] =
                least(cost[i - 1][j - 1] + differ, least(cost[i - 1][j], cost[i][j - 1]) + 1);
            if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1])
                cost[i][j] = least(cost[i][j], cost[i - 2][j - 2] + 1);
        }
    return cost[a_length][b_length];
}

void diagnostics_offer(diagnostics_spelling *spelling, const char *candidate) {
    size_t wanted = strlen(spelling->wanted), length = strlen(candidate);
    if (wanted > LONGEST_SPELLING || length > LONGEST_SPELLING)
        return;
    int distance = edit_distance(spelling->wanted, (int)wanted, candidate, (int)length);
    bool is_near = (size_t)distance * 3 <= (wanted > length ? wanted : length);
    if (is_near && (!spelling->nearest || distance < spelling->distance)) {
        spelling->nearest = candidate;
        spelling->distance = distance;
    }
}

void diagnostics_suggest(diagnostics *report, const diagnostics_spelling *spelling) {
    if (spelling->nearest)
        diagnostics_hint(report, "did you mean '%s'?", spelling->nearest);
}
