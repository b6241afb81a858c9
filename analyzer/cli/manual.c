/* `rafter manual`: the man page, made from the tables of commands and options. */
#include "analyzer/cli/command.h"

#include <string.h>

static const char introduction[] =
    "Rafter reads C, C++ and Fortran source and, without running it, places every loop on the roofline of a machine. "
    "For each "
    "loop it gives the operations, the footprint, the traffic at each level of memory, what limits its speed, and a "
    "time. What it cannot derive it assumes or leaves out, and says so at the line.";

typedef struct {
    const char *term, *meaning;
} Definition;

static const Definition statuses[] = {
    {"0", "Done."},
    {"1", "A gate failed: --werror, --baseline, or a mismatch found by verify."},
    {"2", "Bad usage or input, also when only one of many files could not be read."},
    {0},
};

static const Definition variables[] = {
    {"NO_COLOR", "If set, output has no colour unless --color always is given."},
    {"XDG_CONFIG_HOME", "Takes the place of ~/.config."},
    {"TMPDIR", "Where scratch files go."},
    {0},
};

static const Definition files[] = {
    {".rafter.yaml", "A project's settings. The nearest one above each source file applies."},
    {"~/.config/rafter/targets/NAME.yaml", "The target NAME. host.yaml is the result of rafter targets probe."},
    {0},
};

/* As one line of text, in which nothing is a request and every dash and quote can be pasted into a shell. */
static void write_line(Text *out, const char *text) {
    static const char *const escapes[][2] = {{"\\", "\\e"},  {"-", "\\-"},   {"'", "\\(aq"},
                                             {"`", "\\(ga"}, {"^", "\\(ha"}, {"~", "\\(ti"}};
    text_printf(out, "%s", text[0] == '.' ? "\\&" : "");
    for (; *text && *text != '\n'; text++) {
        size_t k = 0;
        while (k < COUNT_OF(escapes) && escapes[k][0][0] != *text)
            k++;
        if (k < COUNT_OF(escapes))
            text_printf(out, "%s", escapes[k][1]);
        else
            text_append(out, text, 1);
    }
    text_printf(out, "\n");
}

static void write_lines(Text *out, const char *text) {
    while (*text) {
        write_line(out, text);
        text += strcspn(text, "\n");
        text += *text == '\n';
    }
}

static void write_definition(Text *out, Definition definition) {
    text_printf(out, ".TP\n.B\n");
    write_line(out, definition.term);
    write_lines(out, definition.meaning);
}

static void write_definitions(Text *out, const char *heading, const Definition *definitions) {
    text_printf(out, ".SH %s\n", heading);
    for (; definitions->term; definitions++)
        write_definition(out, *definitions);
}

static void write_options(Text *out) {
    Arena *arena = out->arena;
    OptionTable options = option_table();
    CommandTable commands = command_table();
    text_printf(out, ".SH OPTIONS\n");
    VEC_EACH (option, options) {
        StringList takers = {0};
        VEC_EACH (command, commands)
            if (option->commands & (*command)->id)
                VEC_PUSH(arena, takers, (*command)->name);
        if (!takers.count)
            continue;
        StringList spellings = option_spellings(arena, option);
        const char *term = arena_printf(arena, "%s %s", strings_join(arena, &spellings, ", "),
                                        option->argument ? option->argument : "");
        write_definition(out, (Definition){term, option->help});
        if (takers.count < commands.count)
            text_printf(out, ".br\nFor: %s\n", strings_join(arena, &takers, ", "));
    }
}

static void write_page(Text *out) {
    CommandTable commands = command_table();
    text_printf(out, ".TH RAFTER 1 \"\" \"Rafter %s\" \"User Commands\"\n.nh\n.ad l\n", RAFTER_VERSION);
    text_printf(out, ".SH NAME\nrafter \\- static roofline analyzer for C, C++ and Fortran\n.SH SYNOPSIS\n");
    VEC_EACH (command, commands) {
        text_printf(out, command == commands.items ? ".B rafter [%s]\n" : ".br\n.B rafter %s\n", (*command)->name);
        write_lines(out, (*command)->usage);
    }
    text_printf(out, ".SH DESCRIPTION\n%s\n.SH COMMANDS\n", introduction);
    VEC_EACH (command, commands)
        write_definition(
            out, (Definition){(*command)->name, (*command)->details ? (*command)->details : (*command)->summary});
    write_options(out);
    write_definitions(out, "EXIT STATUS", statuses);
    write_definitions(out, "ENVIRONMENT", variables);
    write_definitions(out, "FILES", files);
    text_printf(out, ".SH EXAMPLES\n.EX\n");
    VEC_EACH (command, commands)
        write_lines(out, (*command)->examples ? (*command)->examples : "");
    text_printf(out,
                ".EE\n.SH SEE ALSO\nThe full manual is in share/doc/rafter, under the prefix that Rafter is in.\n");
}

static int run_manual(Arena *arena, const Options *options, Error *err) {
    if (options->arguments.count) {
        error_set(err, NO_LOC, "`rafter manual` takes no arguments");
        error_remedy(err, "for one command, write `rafter help %s`", options->arguments.items[0]);
        return STATUS_BAD_INPUT;
    }
    Text out = {.arena = arena};
    write_page(&out);
    return command_write(arena, options, &out, err);
}

const Command manual_command = {
    .id = COMMAND_HELP,
    .name = "manual",
    .usage = "",
    .summary = "print the man page",
    .examples = "rafter manual | man -l -\n",
    .run = run_manual,
};
