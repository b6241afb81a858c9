/* Times the whole command against `clang -O2 -c`, and measures its peak memory.
 *
 *     build/bench/command [--runs N] [FILE...] [--OPTION=VALUE...] [-- COMPILER FLAGS]
 *     build/bench/command [--runs N] --survey LIST [--OPTION=VALUE...]
 *
 * With no files it takes examples/. A survey compares the processor time of `analyze` and `check`, for a list with a
 * file and its flags on each line. Other options go to Rafter. The programs take turns, and the fastest run of each
 * counts, which keeps other load on the machine out of the ratio as far as anything can. */
#include "analyzer/report/table.h"
#include "analyzer/system/process.h"
#include "models/base/quantity.h"

#include <glob.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef struct {
    StringList files, options, flags;
    const char *survey;
    long runs;
} Plan;

typedef struct {
    double seconds, cpu_seconds, peak_bytes;
} Timing;

static Plan read_plan(Arena *arena, int argc, char **argv) {
    Plan plan = {.runs = 7};
    int at = 1;
    for (; at < argc && !text_equal(argv[at], "--"); at++) {
        StringList *list = argv[at][0] == '-' ? &plan.options : &plan.files;
        if (text_equal(argv[at], "--runs") && at + 1 < argc)
            plan.runs = strtol(argv[++at], NULL, 10);
        else if (text_equal(argv[at], "--survey") && at + 1 < argc)
            plan.survey = argv[++at];
        else
            VEC_PUSH(arena, *list, argv[at]);
    }
    for (at++; at < argc; at++)
        VEC_PUSH(arena, plan.flags, argv[at]);
    glob_t examples;
    if (!plan.files.count && glob(RAFTER_EXAMPLES "/*.{c,cpp}", GLOB_BRACE, NULL, &examples) == 0) {
        for (size_t k = 0; k < examples.gl_pathc; k++)
            VEC_PUSH(arena, plan.files, arena_strdup(arena, examples.gl_pathv[k]));
        globfree(&examples);
    }
    return plan;
}

static void append(Arena *arena, StringList *words, const StringList *more) {
    VEC_EACH (word, *more)
        VEC_PUSH(arena, *words, *word);
}

static StringList rafter_words(Arena *arena, const Plan *plan, const char *command, const char *file) {
    StringList words = {0};
    append(arena, &words, &(StringList){.items = (const char *[]){RAFTER_BINARY, command, file}, .count = 3});
    append(arena, &words, &plan->options);
    if (!strstr(strings_join(arena, &plan->options, " "), "--target"))
        VEC_PUSH(arena, words, "--target=epyc-7763");
    VEC_PUSH(arena, words, "--");
    append(arena, &words, &plan->flags);
    return words;
}

static StringList clang_words(Arena *arena, const Plan *plan, const char *file) {
    const char *start[] = {RAFTER_CLANG, "-O2", "-c", "-o", "/dev/null", file};
    StringList words = {0};
    append(arena, &words, &(StringList){.items = start, .count = COUNT_OF(start)});
    if (text_ends_with(file, ".cpp") && !plan->survey)
        VEC_PUSH(arena, words, "-std=c++20");
    append(arena, &words, &plan->flags);
    return words;
}

static bool time_once(StringList words, Timing *best) {
    Arena arena = {0};
    ProcessResult result = {.err = {"", 0}};
    Error err = {0};
    bool ok = process_run(&arena, &(ProcessRequest){.words = words}, &result, &err) && result.status == 0;
    if (!ok)
        fprintf(stderr, "failed: %s\n%s%s\n", strings_join(&arena, &words, " "), result.err.bytes, err.message);
    *best = (Timing){fmin(best->seconds, result.seconds), fmin(best->cpu_seconds, result.cpu_seconds),
                     fmax(best->peak_bytes, (double)result.peak_bytes)};
    arena_release(&arena);
    return ok;
}

static int by_value(const void *a, const void *b) {
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

static bool measure(Text *out, const Plan *plan) {
    static const char *const headings[] = {"file", "rafter", "clang -O2", "ratio", "rafter CPU", "clang CPU", "memory"};
    Arena *arena = out->arena;
    Table table = {.arena = arena, .terminal = &(Terminal){0}};
    for (size_t k = 0; k < COUNT_OF(headings); k++)
        table_column(&table, headings[k], k ? ALIGN_RIGHT : ALIGN_LEFT);
    size_t count = plan->files.count;
    double *ratios = ARENA_ARRAY(arena, double, count), peak_bytes = 0;
    for (size_t k = 0; k < count; k++) {
        const char *file = plan->files.items[k];
        Timing ours = {NAN, NAN, NAN}, theirs = ours;
        for (long run = 0; run < plan->runs; run++)
            if (!time_once(rafter_words(arena, plan, "analyze", file), &ours) ||
                !time_once(clang_words(arena, plan, file), &theirs))
                return false;
        ratios[k] = ours.seconds / theirs.seconds;
        peak_bytes = fmax(peak_bytes, ours.peak_bytes);
        table_cell(&table, INK_PLAIN, "%s", path_name(file));
        table_cell(&table, INK_PLAIN, "%s", quantity_seconds(ours.seconds).text);
        table_cell(&table, INK_PLAIN, "%s", quantity_seconds(theirs.seconds).text);
        table_cell(&table, INK_PLAIN, "%.2f", ratios[k]);
        table_cell(&table, INK_PLAIN, "%s", quantity_seconds(ours.cpu_seconds).text);
        table_cell(&table, INK_PLAIN, "%s", quantity_seconds(theirs.cpu_seconds).text);
        table_cell(&table, INK_PLAIN, "%s", quantity_bytes(ours.peak_bytes).text);
    }
    table_write(out, &table);
    qsort(ratios, count, sizeof *ratios, by_value);
    text_printf(out, "\nratio: median %.2f, worst %.2f; most memory %s\n", ratios[count / 2], ratios[count - 1],
                quantity_bytes(peak_bytes).text);
    return true;
}

/* Times `clang`, `analyze` and `check` on a line of the list. */
static bool survey_line(Arena *arena, Plan plan, char *line, Timing best[3]) {
    const char *file = strtok_r(line, " ", &line);
    for (const char *flag; (flag = strtok_r(NULL, " ", &line));)
        VEC_PUSH(arena, plan.flags, flag);
    best[0] = best[1] = best[2] = (Timing){NAN, NAN, NAN};
    for (long run = 0; run < plan.runs; run++)
        if (!time_once(clang_words(arena, &plan, file), &best[0]) ||
            !time_once(rafter_words(arena, &plan, "analyze", file), &best[1]) ||
            !time_once(rafter_words(arena, &plan, "check", file), &best[2]))
            return false;
    return true;
}

/* Prints as it goes, since it takes long. */
static bool survey(Arena *arena, const Plan *plan) {
    Bytes list;
    Error err = {0};
    if (!file_read(arena, plan->survey, 1 << 24, &list, &err))
        return fprintf(stderr, "%s: %s\n", plan->survey, err.message) < 0;
    VEC(double) ratios[2] = {0};
    size_t over[2] = {0}, failed = 0;
    double peak_bytes = 0;
    printf("clang s  analyze s  ratio    check s  ratio      memory  (! is over 3 times plus 0.5 s)\n");
    for (char *rest = arena_strdup(arena, list.bytes), *line; (line = strtok_r(rest, "\n", &rest));) {
        Timing best[3];
        if (!survey_line(arena, *plan, line, best)) {
            failed++;
            continue;
        }
        printf("%7.3f", best[0].cpu_seconds);
        for (int k = 0; k < 2; k++) {
            bool is_over = best[k + 1].cpu_seconds > 3 * best[0].cpu_seconds + 0.5;
            over[k] += is_over;
            VEC_PUSH(arena, ratios[k], best[k + 1].cpu_seconds / best[0].cpu_seconds);
            printf(" %10.3f %6.2f%c", best[k + 1].cpu_seconds, VEC_LAST(ratios[k]), is_over ? '!' : ' ');
        }
        double bytes = fmax(best[1].peak_bytes, best[2].peak_bytes);
        peak_bytes = fmax(peak_bytes, bytes);
        printf(" %9s  %s\n", quantity_bytes(bytes).text, line);
        fflush(stdout);
    }
    for (int k = 0; k < 2 && ratios[k].count; k++) {
        qsort(ratios[k].items, ratios[k].count, sizeof(double), by_value);
        printf("%s: median %.2f of %zu files, %zu over\n", k ? "check" : "analyze",
               ratios[k].items[ratios[k].count / 2], ratios[k].count, over[k]);
    }
    printf("most memory %s; %zu files failed\n", quantity_bytes(peak_bytes).text, failed);
    return !failed;
}

int main(int argc, char **argv) {
    Arena arena = {0};
    Plan plan = read_plan(&arena, argc, argv);
    Text out = {.arena = &arena};
    bool ok = plan.runs > 0 && (plan.survey ? survey(&arena, &plan) : plan.files.count && measure(&out, &plan));
    fputs(text_string(&out), stdout);
    arena_release(&arena);
    return !ok;
}
