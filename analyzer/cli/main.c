#include "analyzer/cli/files.h"
#include "analyzer/cli/help.h"
#include "analyzer/system/file.h"

#include <signal.h>
#include <stdio.h>
#include <string.h>

/* Takes the command's name off the front of `words`. A word that is no file, and does not look like one, was meant to
 * be a command. */
static bool choose_command(Arena *arena, StringList *words, Options *options, bool *named, Error *err) {
    const char *first = words->items[0];
    const Command *command = command_find(first);
    *named = command != NULL;
    options->command = command ? command : command_table().items[0];
    if (command)
        *words = (StringList){.items = words->items + 1, .count = words->count - 1};
    return command || first[0] == '-' || strpbrk(first, "./") || file_exists(first) ||
           command_refuse(arena, first, err);
}

/* Saves the user from a long run whose results have nowhere to go, and from a slip that would cost a source file. */
static bool check_output(Arena *arena, const Options *options, Error *err) {
    if (!options->output)
        return true;
    StringList sources = {0};
    VEC_EACH (file, options->files)
        VEC_PUSH(arena, sources, file->path);
    const StringList *inputs[] = {&sources, &options->arguments, &options->imports, &options->targets,
                                  &options->records};
    for (size_t k = 0; k < COUNT_OF(inputs); k++)
        VEC_EACH (input, *inputs[k])
            if (file_same(*input, options->output))
                return command_refuse_output(options, err);
    return file_check_writable(arena, options->output, err);
}

static int run(Arena *arena, StringList words, Options *options, Error *err) {
    Text out = {.arena = arena};
    if (!words.count) {
        help_write(&out, &(Terminal){.columns = 100}, NULL);
        fputs(text_string(&out), stderr);
        return STATUS_BAD_INPUT;
    }
    bool named = false;
    if (!choose_command(arena, &words, options, &named, err) || !options_parse(arena, &words, options, err))
        return STATUS_BAD_INPUT;
    if (!options->help && !options->version)
        return files_find(arena, options, err) && check_output(arena, options, err)
                   ? options->command->run(arena, options, err)
                   : STATUS_BAD_INPUT;
    options->output = NULL;
    Terminal terminal = command_terminal(options);
    if (options->help)
        help_write(&out, &terminal, named ? options->command : NULL);
    else
        help_write_version(&out);
    return command_write(arena, options, &out, err);
}

int main(int argc, char **argv) {
    /* A closed pipe or a file size limit then fails the write, which can tidy up, and does not kill the process. */
    signal(SIGPIPE, SIG_IGN);
    signal(SIGXFSZ, SIG_IGN);

    Arena arena = {0};
    StringList words = {0};
    for (int k = 1; k < argc; k++)
        VEC_PUSH(&arena, words, argv[k]);
    Options options = {0};
    Error err = {0};
    int status = run(&arena, words, &options, &err);
    if (error_is_set(&err))
        command_print_error(&options, &err);
    arena_release(&arena);
    return status;
}
