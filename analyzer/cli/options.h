/* options.h: the command line as data. One table, in option_table.c, drives both parsing and help: a new option is a
 * field here and a row there. */
#pragma once

#include "analyzer/advice/rules.h"
#include "analyzer/frontend/input.h"
#include "analyzer/system/terminal.h"
#include "analyzer/verify/options.h"
#include "models/analysis.h"

/* As bits, so that an option can name the commands that take it. */
typedef enum {
    COMMAND_ANALYZE = 1 << 0,
    COMMAND_COMPARE = 1 << 1,
    COMMAND_TUNE = 1 << 2,
    COMMAND_CHECK = 1 << 3,
    COMMAND_CC = 1 << 4,
    COMMAND_LSP = 1 << 5,
    COMMAND_VERIFY = 1 << 6,
    COMMAND_TARGETS = 1 << 7,
    COMMAND_HELP = 1 << 8,
    COMMAND_RECORD = 1 << 9,
} CommandId;

typedef enum {
    FORMAT_TEXT,
    FORMAT_JSON,
    FORMAT_CSV,
    FORMAT_SARIF,
    FORMAT_HTML,
    FORMAT_SVG,
    FORMAT_YAML,
    FORMAT_COUNT
} Format;
#define FORMAT_BIT(format) (1U << (format))

typedef struct Command Command;

/* Zeroed, these are the defaults. Strings are borrowed from the command line. */
typedef struct { // NOLINT(clang-analyzer-optin.performance.Padding): there is one, and its fields go by subject
    const Command *command;
    StringList arguments;      /* the words that are no options: files, or `show NAME` */
    StringList compiler_flags; /* -I and -D, then all that follows `--`; for `cc`, the compiler and its arguments */
    bool help, version;

    /* What to analyse */
    const char *build;         /* -p */
    InputFileList files;       /* what `arguments` and `build` stand for, once files_find has run */
    InputFileList build_files; /* all that `build` compiles, likewise */
    const char *entry, *compiler;
    StringList functions, instantiate, records;
    AnalysisOptions analysis; /* its settings are --set and its kin, and the records', in order */
    StringList targets, with;
    StringList sweeps, variants, prices;
    int jobs, top;
    double probe_seconds;

    /* Warnings */
    RuleOptions rules;
    const char *baseline, *write_baseline, *results;
    bool merge, tolerance_given;
    double tolerance, timeout_seconds;

    /* The language server */
    double debounce_ms;
    bool debounce_given, stdio;
    const char *client_process;

    VerifyOptions verify;

    /* What to show */
    Format format; /* as given, or else as the ending of `output` implies */
    bool format_given;
    const char *output, *per;
    StringList imports;
    bool explain, full, curve, energy, emit_patch;
    ColorChoice color;
} Options;

typedef struct Option Option;

/* Stores `value`, which is NULL for an option that takes none. False, with `err` set, if it is not valid. */
typedef bool OptionParser(Arena *arena, const Option *option, const char *value, Options *options, Error *err);

struct Option {       // NOLINT(clang-analyzer-optin.performance.Padding): the order is that in which a row reads best
    const char *name; /* `--name`; NULL if it has only a letter */
    char letter;      /* `-x VALUE` or `-xVALUE`; or 0 */
    const char *argument; /* for help; NULL if it takes none. For option_choice, the choices in their enum's order */
    unsigned commands;    /* CommandId bits */
    OptionParser *parse;
    size_t field; /* for the general parsers below: where in Options the value goes */
    const char *help;
};

typedef struct {
    const Option *items;
    size_t count;
} OptionTable;
OptionTable option_table(void);
/* `-o` and `--output`, whichever it has. */
StringList option_spellings(Arena *arena, const Option *option);

OptionParser option_flag;   /* sets a bool */
OptionParser option_text;   /* a const char *; the last one given wins */
OptionParser option_list;   /* appends to a StringList */
OptionParser option_count;  /* an int of at least 1 */
OptionParser option_amount; /* a double that is not negative; `5%` is 0.05 */
OptionParser option_choice; /* an enum, from an `argument` such as "auto|always|never" */

/* The index of `value` among the choices in the option's `argument`; -1, with `err` set, if it is none of them. */
int option_choice_index(Arena *arena, const Option *option, const char *value, Error *err);

/* Adds `words` to `options`, whose `command` is set. False, with `err` set, at the first mistake. */
bool options_parse(Arena *arena, const StringList *words, Options *options, Error *err);

const char *format_name(Format format);
