/* Every option, in the order that help lists them. */
#include "analyzer/cli/options.h"

#include "analyzer/config/record_file.h"
#include "analyzer/setting.h"
#include "models/base/text.h"
#include "models/base/units.h"
#include "models/sizes/launches.h"

static bool add_settings(Arena *arena, SettingKind kind, const char *value, Options *options, Error *err) {
    return settings_parse(arena, value, (Setting){.kind = kind, .from = FROM_FLAG}, &options->analysis.settings, err);
}

static bool parse_set(Arena *arena, const Option *option, const char *value, Options *options, Error *err) {
    (void)option;
    return add_settings(arena, SETTING_SIZE, value, options, err);
}

static bool parse_trips(Arena *arena, const Option *option, const char *value, Options *options, Error *err) {
    (void)option;
    return add_settings(arena, SETTING_TRIPS, value, options, err);
}

static bool parse_taken(Arena *arena, const Option *option, const char *value, Options *options, Error *err) {
    (void)option;
    return add_settings(arena, SETTING_TAKEN, value, options, err);
}

static bool parse_calls(Arena *arena, const Option *option, const char *value, Options *options, Error *err) {
    (void)option;
    return add_settings(arena, SETTING_CALLS, value, options, err);
}

static bool parse_gather(Arena *arena, const Option *option, const char *value, Options *options, Error *err) {
    (void)option;
    return add_settings(arena, SETTING_GATHER, value, options, err);
}

static bool parse_launch(Arena *arena, const Option *option, const char *value, Options *options, Error *err) {
    return launch_setting_parse(arena, launch_key(option->name), value, (Setting){.from = FROM_FLAG},
                                &options->analysis.settings, err);
}

static bool parse_sizes(Arena *arena, const Option *option, const char *value, Options *options, Error *err) {
    (void)option;
    VEC_PUSH(arena, options->records, value);
    return record_file_read(arena, value, &options->analysis.settings, err);
}

static bool parse_compiler_flag(Arena *arena, const Option *option, const char *value, Options *options, Error *err) {
    (void)err;
    VEC_PUSH(arena, options->compiler_flags, arena_printf(arena, "-%c%s", option->letter, value));
    return true;
}

static bool parse_threads(Arena *arena, const Option *option, const char *value, Options *options, Error *err) {
    if (!text_equal(value, "all"))
        return option_count(arena, option, value, options, err);
    options->analysis.threads = THREADS_ALL;
    return true;
}

static bool parse_schedule(Arena *arena, const Option *option, const char *value, Options *options, Error *err) {
    int index = option_choice_index(arena, option, value, err);
    options->analysis.schedule = index == 0 ? SCHEDULE_WRITTEN : SCHEDULE_BEST;
    return index >= 0;
}

static bool parse_roofs(Arena *arena, const Option *option, const char *value, Options *options, Error *err) {
    int index = option_choice_index(arena, option, value, err);
    options->analysis.nominal_roofs = index == 1;
    return index >= 0;
}

static bool parse_clock(Arena *arena, const Option *option, const char *value, Options *options, Error *err) {
    (void)arena, (void)option;
    const double slowest_hz = 1e4;
    if (!units_parse(value, DIMENSION_FREQUENCY, NO_LOC, &options->analysis.clock_hz, err))
        return false;
    if (options->analysis.clock_hz >= slowest_hz)
        return true;
    error_set(err, NO_LOC, "`%s` is too slow to be a processor's clock", value);
    return error_remedy(err, "give its unit, as in 2.4GHz or 168MHz");
}

static bool parse_limit(const Option *option, const char *value, Dimension dimension, double *limit, Error *err) {
    if (!units_parse(value, dimension, NO_LOC, limit, err))
        return false;
    if (*limit > 0)
        return true;
    error_set(err, NO_LOC, "`--%s` cannot be 0", option->name);
    return error_remedy(err, "give the most that you will allow");
}

static bool parse_time_limit(Arena *arena, const Option *option, const char *value, Options *options, Error *err) {
    (void)arena;
    return parse_limit(option, value, DIMENSION_SECONDS, &options->verify.most_seconds, err);
}

static bool parse_memory_limit(Arena *arena, const Option *option, const char *value, Options *options, Error *err) {
    (void)arena;
    return parse_limit(option, value, DIMENSION_BYTES, &options->verify.most_memory_bytes, err);
}

static bool parse_warning(Arena *arena, const Option *option, const char *value, Options *options, Error *err) {
    return rule_options_apply(arena, &options->rules, option->argument ? value : "error", err);
}

static bool parse_tolerance(Arena *arena, const Option *option, const char *value, Options *options, Error *err) {
    options->tolerance_given = true;
    if (!option_amount(arena, option, value, options, err))
        return false;
    if (options->tolerance < 1 || text_ends_with(value, "%"))
        return true;
    error_set(err, NO_LOC, "`%s` could be a percentage or a factor", value);
    return error_remedy(err, "write a percentage, such as `%s%%`", value);
}

static bool parse_debounce(Arena *arena, const Option *option, const char *value, Options *options, Error *err) {
    options->debounce_given = true;
    return option_amount(arena, option, value, options, err);
}

static bool parse_format(Arena *arena, const Option *option, const char *value, Options *options, Error *err) {
    options->format_given = true;
    return option_choice(arena, option, value, options, err);
}

enum {
    VARIANTS = COMMAND_ANALYZE | COMMAND_COMPARE | COMMAND_TUNE,
    READERS = VARIANTS | COMMAND_CHECK | COMMAND_VERIFY, /* they take files */
    MODELLERS = READERS | COMMAND_CC | COMMAND_LSP,
    RUNNERS = COMMAND_VERIFY | COMMAND_RECORD,
    WRITERS = READERS | COMMAND_RECORD | COMMAND_CC | COMMAND_TARGETS,
    EVERY_COMMAND = MODELLERS | COMMAND_RECORD | COMMAND_TARGETS | COMMAND_HELP,
};

#define AT(field) offsetof(Options, field)

static const Option rows[] = {
    /* The code */
    {"build", 'p', "BUILD_DIR", READERS | COMMAND_RECORD | COMMAND_LSP, option_text, AT(build),
     "take flags, and files if none are named, from its compile_commands.json"},
    {"function", 0, "NAME", READERS, option_list, AT(functions), "only this function; may be repeated"},
    {"entry", 0, "NAME", COMMAND_ANALYZE | COMMAND_CHECK, option_text, AT(entry),
     "the function whose time is broken down by nest (default: main)"},
    {"instantiate", 0, "'f<float>'", READERS, option_list, AT(instantiate),
     "instantiate a template that the files do not use"},
    {"set", 0, "[FUNCTION:]NAME=N,...", MODELLERS | COMMAND_RECORD, parse_set, 0,
     "sizes, by their names in the source: n=4096, m=1e6, k=2^20"},
    {"trips", 0, "[FILE:]LINE=N", MODELLERS, parse_trips, 0, "the mean trip count of a loop that depends on data"},
    {"taken", 0, "[FILE:]LINE=SHARE", MODELLERS, parse_taken, 0, "how often a branch on data is taken, from 0 to 1"},
    {"calls", 0, "[FILE:]LINE=NAME", MODELLERS, parse_calls, 0, "the function that a call through a pointer reaches"},
    {"gather", 0, "[FILE:]LINE=PATTERN", MODELLERS, parse_gather, 0,
     "where a gather lands: ordered, random, or within N elements of a moving point"},
    {"sizes", 0, "FILE", MODELLERS, parse_sizes, 0,
     "take all of these from `rafter record`, scaled to what --set gives"},
    {"grid", 0, "X[,Y[,Z]]", MODELLERS, parse_launch, 0,
     "a GPU kernel's blocks, as numbers or over sizes: '(n+255)/256'"},
    {"block", 0, "X[,Y[,Z]]", MODELLERS, parse_launch, 0, "the threads in each of them"},
    {"shared", 0, "BYTES", MODELLERS, parse_launch, 0, "the dynamic shared memory of each"},
    {"registers", 0, "N", MODELLERS, parse_launch, 0,
     "for each thread, as `ptxas -v` prints them (default: estimated)"},
    {NULL, 'I', "FOLDER", READERS | COMMAND_RECORD, parse_compiler_flag, 0, "search this folder for headers"},
    {NULL, 'D', "NAME[=VALUE]", READERS | COMMAND_RECORD, parse_compiler_flag, 0,
     "define a macro; other compiler flags go after `--`"},

    /* The machine */
    {"target", 0, "NAME|FILE.yaml|host", MODELLERS, option_list, AT(targets),
     "the machine; `rafter targets` lists them (default: that of .rafter.yaml, or host)"},
    {"threads", 0, "N|all", MODELLERS, parse_threads, AT(analysis.threads),
     "cores that share each nest (default: one, or all under OpenMP)"},
    {"ranks", 0, "N", MODELLERS, option_count, AT(analysis.ranks),
     "copies of the problem that share caches and bandwidth, as under MPI"},
    {"numa", 0, "local|interleaved|remote", MODELLERS, option_choice, AT(analysis.numa),
     "where the data lies (default: local)"},
    {"roofs", 0, "measured|nominal", MODELLERS | COMMAND_TARGETS, parse_roofs, 0,
     "measured roofs where the target has them (default), or the data sheet's"},
    {"clock", 0, "FREQUENCY", MODELLERS, parse_clock, 0, "the processor's clock, such as 216MHz"},
    {"compiler", 0, "NAME", MODELLERS & ~COMMAND_VERIFY, option_text, AT(compiler),
     "expected times are for this compiler and the flags given: gcc, clang, or a program of either family"},
    {"warm", 0, NULL, MODELLERS, option_flag, AT(analysis.warm),
     "the steady state of a function that is called again and again"},
    {"seconds", 0, "N", COMMAND_TARGETS, option_amount, AT(probe_seconds), "how long `probe` measures (default: 15)"},
    {"explain", 0, NULL, COMMAND_TARGETS, option_flag, AT(explain), "list every figure with its basis and source"},

    /* Variants */
    {"schedule", 0, "written|best", MODELLERS, parse_schedule, 0,
     "loops as written (default on CPUs), or with their best tiling (default on accelerators)"},
    {"with", 0, "'STEP; STEP'", VARIANTS, option_list, AT(with),
     "as if rewritten: tile, order, skew, unroll, fuse, drop, type, compute, sparse, place, pad, stream, split, "
     "transpose"},
    {"sweep", 0, "NAME=VALUES", COMMAND_COMPARE, option_list, AT(sweeps),
     "a size, macro or name in a step: n=64..8192 doubles, n=100..500:50 steps, T=16,24,32 lists"},
    {"price", 0, "TARGET=AMOUNT,...", COMMAND_COMPARE, option_list, AT(prices),
     "what an hour of each target costs; adds a column of costs"},
    {"variant", 0, "'LABEL: OPTIONS'", COMMAND_COMPARE, option_list, AT(variants),
     "one pairing of --function, --target, --with and other options; may be repeated"},
    {"top", 0, "N", COMMAND_TUNE, option_count, AT(top), "how many of the best variants to show (default: 5)"},

    /* Warnings */
    {NULL, 'W', "all|RULE|no-RULE", COMMAND_CHECK | COMMAND_CC | COMMAND_LSP, parse_warning, 0,
     "-Wall shows what is held back; -Wno-RULE switches a rule off"},
    {"werror", 0, NULL, COMMAND_CHECK, parse_warning, 0, "fail on any warning that does not rest on assumed sizes"},
    {"baseline", 0, "FILE", COMMAND_CHECK, option_text, AT(baseline),
     "fail on a finding that is not in this baseline, or on traffic that grew"},
    {"write-baseline", 0, "FILE", COMMAND_CHECK, option_text, AT(write_baseline),
     "accept the present findings and traffic; needs a named target"},
    {"tolerance", 0, "PERCENT%", COMMAND_CHECK, parse_tolerance, AT(tolerance),
     "how much a loop's traffic may grow over the baseline (default: 5%)"},
    {"results", 0, "FOLDER", COMMAND_CC, option_text, AT(results), "also save each file's results here, for --merge"},
    {"merge", 0, NULL, COMMAND_CHECK, option_flag, AT(merge),
     "the arguments are saved results (JSON files, or folders of `cc --results`)"},
    {"timeout", 0, "SECONDS", COMMAND_CHECK | COMMAND_CC | COMMAND_LSP, option_amount, AT(timeout_seconds),
     "for each file (default: 300, and 60 for `cc` and `lsp`)"},
    {"debounce", 0, "MILLISECONDS", COMMAND_LSP, parse_debounce, AT(debounce_ms),
     "the pause in typing after which a file is analysed (default: 200)"},
    {"stdio", 0, NULL, COMMAND_LSP, option_flag, AT(stdio), "changes nothing; some editors pass it"},
    {"clientProcessId", 0, "N", COMMAND_LSP, option_text, AT(client_process), "changes nothing; some editors pass it"},

    /* Running the code */
    {"inputs", 0, "auto|generated|main", COMMAND_VERIFY, option_choice, AT(verify.inputs),
     "call the function on generated arguments, or from the files' own `main`"},
    {"argument", 0, "WORD", RUNNERS, option_list, AT(verify.program_arguments), "pass this to `main`; may be repeated"},
    {"link", 0, "FLAG", RUNNERS, option_list, AT(verify.link_flags),
     "link with this, as in --link=-lblas; may be repeated"},
    {"time-limit", 0, "SECONDS", RUNNERS, parse_time_limit, 0, "end the run after this long (default: 120)"},
    {"memory-limit", 0, "SIZE", RUNNERS, parse_memory_limit, 0,
     "the most memory that the run may take (default: 4GiB)"},

    /* The results */
    {"emit-patch", 0, NULL, VARIANTS, option_flag, AT(emit_patch),
     "in place of a report, the rewrite as a unified diff of the source"},
    {"explain", 0, NULL, VARIANTS, option_flag, AT(explain), "show the working"},
    {"full", 0, NULL, COMMAND_ANALYZE, option_flag, AT(full), "after a program's profile, show every function"},
    {"curve", 0, NULL, COMMAND_ANALYZE, option_flag, AT(curve),
     "traffic against cache size, beside the least possible"},
    {"per", 0, "SIZE", VARIANTS, option_text, AT(per),
     "figures per sample, point or token: `n`, `n*m`, `(n-2)^3`, a number, or `iteration`"},
    {"import", 0, "FILE.csv", VARIANTS, option_list, AT(imports),
     "add points measured elsewhere: name, FLOPs, bytes, seconds"},
    {"energy", 0, NULL, VARIANTS, option_flag, AT(energy), "add the energy roofline to SVG and HTML"},
    {"format", 0, "text|json|csv|sarif|html|svg|yaml", WRITERS, parse_format, AT(format),
     "default: text, or what the ending of -o implies"},
    {"output", 'o', "FILE", WRITERS, option_text, AT(output), "write the results to this file"},
    {"color", 0, "auto|always|never", WRITERS, option_choice, AT(color),
     "default: only on a terminal, and not if NO_COLOR is set"},
    {"jobs", 'j', "N", READERS | COMMAND_RECORD, option_count, AT(jobs),
     "threads for Rafter itself (default: one for each core)"},
    {"help", 'h', NULL, EVERY_COMMAND, option_flag, AT(help), "show this help"},
    {"version", 0, NULL, EVERY_COMMAND, option_flag, AT(version), "show the version"},
};

OptionTable option_table(void) { return (OptionTable){rows, COUNT_OF(rows)}; }

StringList option_spellings(Arena *arena, const Option *option) {
    StringList spellings = {0};
    if (option->letter)
        VEC_PUSH(arena, spellings, arena_printf(arena, "-%c", option->letter));
    if (option->name)
        VEC_PUSH(arena, spellings, arena_printf(arena, "--%s", option->name));
    return spellings;
}
