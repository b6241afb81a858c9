#include "analyzer/cli/help.h"

#include <llvm/Config/llvm-config.h>
#include <string.h>

enum { COMMAND_COLUMN = 14, OPTION_COLUMN = 32 };

static void write_heading(Text *out, const Terminal *terminal, const char *heading) {
    text_printf(out, "\n%s\n", terminal_paint(out->arena, terminal, INK_BOLD, heading));
}

static void write_entry(Text *out, const Terminal *terminal, const char *term, int column, const char *meaning) {
    int gap = column - 2 - (int)strlen(term);
    text_printf(out, "  %s%s%*s%s\n", terminal_paint(out->arena, terminal, INK_CYAN, term), gap < 2 ? "\n" : "",
                gap < 2 ? column : gap, "", terminal_wrap(out->arena, meaning, column, column, terminal->columns));
}

const char *help_argument(Arena *arena, const Option *option, const Command *command) {
    if (!text_equal(option->name, "format"))
        return option->argument;
    StringList names = {0};
    for (Format format = FORMAT_TEXT; format < FORMAT_COUNT; format++)
        if (format == FORMAT_TEXT || command->formats & FORMAT_BIT(format))
            VEC_PUSH(arena, names, format_name(format));
    return strings_join(arena, &names, "|");
}

static void write_options(Text *out, const Terminal *terminal, const Command *command) {
    OptionTable table = option_table();
    VEC_EACH (option, table) {
        if (!(option->commands & command->id))
            continue;
        Text term = {.arena = out->arena};
        if (option->letter)
            text_printf(&term, "-%c%s", option->letter, option->name ? ", " : "");
        if (option->name)
            text_printf(&term, "--%s", option->name);
        if (option->argument)
            text_printf(&term, " %s", help_argument(out->arena, option, command));
        write_entry(out, terminal, text_string(&term), OPTION_COLUMN, option->help);
    }
}

static void write_examples(Text *out, const char *examples, size_t most) {
    for (const char *line = examples; line && *line && most; most--) {
        size_t length = strcspn(line, "\n");
        text_printf(out, "  %.*s\n", (int)length, line);
        line += length + (line[length] == '\n');
    }
}

static void write_overview(Text *out, const Terminal *terminal) {
    CommandTable commands = command_table();
    const Command *usual = commands.items[0];
    text_printf(
        out,
        "Rafter places every loop of C, C++, Fortran or GPU code on a machine's roofline, without running it.\n\n"
        "Usage: rafter [%s] %s\n       rafter COMMAND ...\n",
        usual->name, usual->usage);
    write_heading(out, terminal, "Commands");
    VEC_EACH (command, commands)
        write_entry(out, terminal, (*command)->name, COMMAND_COLUMN, (*command)->summary);
    write_heading(out, terminal, arena_printf(out->arena, "Options of %s", usual->name));
    write_options(out, terminal, usual);
    write_heading(out, terminal, "Examples");
    VEC_EACH (command, commands)
        write_examples(out, (*command)->examples, *command == usual ? SIZE_MAX : 1);
    text_printf(out, "\nExit status: 0 done, 1 a gate failed, 2 bad usage or input.\n");
}

void help_write(Text *out, const Terminal *terminal, const Command *command) {
    if (!command) {
        write_overview(out, terminal);
        return;
    }
    text_printf(
        out, "Usage: rafter %s %s\n\n%s\n", command->name, command->usage,
        terminal_wrap(out->arena, command->details ? command->details : command->summary, 0, 0, terminal->columns));
    write_heading(out, terminal, "Options");
    write_options(out, terminal, command);
    write_heading(out, terminal, "Examples");
    write_examples(out, command->examples, SIZE_MAX);
}

void help_write_version(Text *out) { text_printf(out, "rafter %s (LLVM %s)\n", RAFTER_VERSION, LLVM_VERSION_STRING); }

static int run_help(Arena *arena, const Options *options, Error *err) {
    const char *name = options->arguments.count ? options->arguments.items[0] : NULL;
    const Command *command = name ? command_find(name) : NULL;
    if (name && !command) {
        command_refuse(arena, name, err);
        return STATUS_BAD_INPUT;
    }
    Text out = {.arena = arena};
    Terminal terminal = command_terminal(options);
    help_write(&out, &terminal, command);
    return command_write(arena, options, &out, err);
}

const Command help_command = {
    .id = COMMAND_HELP,
    .name = "help",
    .usage = "[COMMAND]",
    .summary = "the options of a command, with examples",
    .examples = "rafter help compare\n",
    .run = run_help,
};
