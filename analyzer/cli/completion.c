/* `rafter completion`: scripts for bash, zsh and fish, made from the tables of commands and options.
 *
 * What can follow an option or a command is read from the way that help spells it: words in lower case are choices,
 * and FILE, FOLDER, TARGET and COMMAND stand for those things. */
#include "analyzer/cli/help.h"

#include <string.h>

/* Asked each time, since users add their own. */
#define LIST_TARGETS "targets list --format csv 2>/dev/null | tail -n +2 | cut -d, -f1"

typedef struct {
    StringList words;
    bool files, folders, targets;
} Completions;

static bool is_choice(const char *word) { return *word && !word[strspn(word, "abcdefghijklmnopqrstuvwxyz")]; }

static StringList command_names(Arena *arena) {
    StringList names = {0};
    CommandTable commands = command_table();
    VEC_EACH (command, commands)
        VEC_PUSH(arena, names, (*command)->name);
    return names;
}

static Completions candidates_in(Arena *arena, const char *spelling, const char *separators) {
    Completions candidates = {0};
    char *rest = arena_strdup(arena, spelling);
    for (const char *word; (word = strsep(&rest, separators));) {
        if (text_equal(word, "COMMAND"))
            candidates.words = command_names(arena);
        else if (is_choice(word))
            VEC_PUSH(arena, candidates.words, word);
        candidates.files |= text_starts_with(word, "FILE") || text_starts_with(word, "ARGUMENTS");
        candidates.folders |= text_ends_with(word, "FOLDER") || text_ends_with(word, "DIR");
        candidates.targets |= text_equal(word, "TARGET");
    }
    return candidates;
}

static Completions values_of(Arena *arena, const Option *option, const Command *command) {
    if (text_equal(option->name, "target"))
        return (Completions){.files = true, .targets = true};
    return candidates_in(arena, help_argument(arena, option, command), "|");
}

static Completions arguments_of(Arena *arena, const Command *command) {
    return candidates_in(arena, command->usage, "[]| ");
}

/* The command that runs when none is named goes last, where it can be the case that matches anything. */
static const Command *command_in_case_order(size_t index) {
    CommandTable commands = command_table();
    return commands.items[(index + 1) % commands.count];
}

static const char *case_label(const Command *command) {
    return command == command_table().items[0] ? "*" : command->name;
}

/* `text` for the inside of fish's single quotes. */
static const char *escaped(Arena *arena, const char *text) {
    Text out = {.arena = arena};
    for (; *text; text++)
        text_printf(&out, "%s%c", strchr("\\'", *text) ? "\\" : "", *text);
    return text_string(&out);
}

/* The assignments that the scripts for bash and zsh both act on. */
static const char *assignments(Arena *arena, Completions candidates) {
    return arena_printf(arena, "choices='%s'%s%s%s", strings_join(arena, &candidates.words, " "),
                        candidates.files ? " files=1" : "", candidates.folders ? " folders=1" : "",
                        candidates.targets ? " targets=1" : "");
}

/* Sets `options` from $command, and the candidates from $previous. Valid in bash and in zsh. */
static void write_cases(Text *out) {
    Arena *arena = out->arena;
    OptionTable table = option_table();
    text_printf(out, "    case $command in\n");
    for (size_t k = 0; k < command_table().count; k++) {
        const Command *command = command_in_case_order(k);
        StringList options = {0};
        text_printf(out, "    %s)\n        case $previous in\n", case_label(command));
        VEC_EACH (option, table) {
            if (!(option->commands & command->id))
                continue;
            StringList spellings = option_spellings(arena, option);
            VEC_PUSH(arena, options, strings_join(arena, &spellings, " "));
            if (option->argument)
                text_printf(out, "        %s) %s ;;\n", strings_join(arena, &spellings, " | "),
                            assignments(arena, values_of(arena, option, command)));
        }
        /* Where a command has actions, a target follows one of them. */
        Completions arguments = arguments_of(arena, command);
        if (arguments.targets)
            text_printf(out, "        show) files=1 targets=1 ;;\n");
        arguments.targets = false;
        text_printf(out, "        *) %s ;;\n        esac\n        options='%s'\n        ;;\n",
                    assignments(arena, arguments), strings_join(arena, &options, " "));
    }
    text_printf(out, "    esac\n");
}

static void write_bash(Text *out) {
    StringList names = command_names(out->arena);
    text_printf(out, "# Completion for rafter, in bash.\n_rafter() {\n"
                     "    local current=${COMP_WORDS[COMP_CWORD]} previous=${COMP_WORDS[COMP_CWORD - 1]}\n"
                     "    local command=${COMP_WORDS[1]} choices='' options='' files='' folders='' targets=''\n"
                     "    if [[ $current == = ]]; then current=; fi\n"
                     "    if [[ $previous == = ]]; then previous=${COMP_WORDS[COMP_CWORD - 2]}; fi\n");
    write_cases(out);
    text_printf(out,
                "    if ((COMP_CWORD == 1)); then choices='%s' files=1; fi\n"
                "    if [[ $current == -* ]]; then choices=$options files='' folders='' targets=''; fi\n"
                "    mapfile -t COMPREPLY < <(\n"
                "        compgen -W \"$choices\" -- \"$current\"\n"
                "        if [[ $targets ]]; then\n"
                "            \"$1\" %s | while read -r name; do\n"
                "                if [[ $name == \"$current\"* ]]; then printf '%%s\\n' \"$name\"; fi\n"
                "            done\n"
                "        fi\n"
                "        if [[ $files ]]; then compgen -f -- \"$current\"; fi\n"
                "        if [[ $folders ]]; then compgen -d -- \"$current\"; fi\n"
                "    )\n"
                "    if [[ $files || $folders ]]; then compopt -o filenames 2>/dev/null || true; fi\n"
                "}\ncomplete -F _rafter rafter\n",
                strings_join(out->arena, &names, " "), LIST_TARGETS);
}

static void write_zsh(Text *out) {
    StringList names = command_names(out->arena);
    text_printf(out, "#compdef rafter\n_rafter() {\n"
                     "    local previous=$words[CURRENT-1] command=$words[2]\n"
                     "    local choices='' options='' files='' folders='' targets=''\n"
                     "    if [[ $PREFIX == --*=* ]]; then previous=${PREFIX%%%%=*} && compset -P 1 '*='; fi\n");
    write_cases(out);
    text_printf(out,
                "    if ((CURRENT == 2)); then choices='%s' files=1; fi\n"
                "    if [[ $PREFIX == -* ]]; then choices=$options files='' folders='' targets=''; fi\n"
                "    compadd -- ${=choices}\n"
                "    if [[ -n $targets ]]; then compadd -- ${(f)\"$($words[1] %s)\"}; fi\n"
                "    if [[ -n $files ]]; then _files; fi\n"
                "    if [[ -n $folders ]]; then _files -/; fi\n"
                "    ((compstate[nmatches]))\n"
                "}\n"
                "if [[ $funcstack[1] == _rafter ]]; then _rafter \"$@\"; else compdef _rafter rafter; fi\n",
                strings_join(out->arena, &names, " "), LIST_TARGETS);
}

static void write_fish_rule(Text *out, const char *condition, const char *rest, Completions candidates) {
    text_printf(out, "complete -c rafter -n '%s'%s %s -a '%s%s%s'\n", condition, rest, candidates.files ? "-F" : "-f",
                strings_join(out->arena, &candidates.words, " "),
                candidates.folders ? " (__fish_complete_directories)" : "",
                candidates.targets ? " (rafter " LIST_TARGETS ")" : "");
}

static void write_fish_command(Text *out, const Command *command) {
    Arena *arena = out->arena;
    const char *condition = arena_printf(arena, "__rafter_runs %s", command->name);
    text_printf(out, "\ncomplete -c rafter -n __fish_is_first_arg -a %s -d '%s'\n", command->name,
                escaped(arena, command->summary));
    Completions arguments = arguments_of(arena, command);
    if (arguments.targets)
        write_fish_rule(out, arena_printf(arena, "%s; and __fish_prev_arg_in show", condition), "",
                        (Completions){.files = true, .targets = true});
    arguments.targets = false;
    write_fish_rule(out, arena_printf(arena, "%s; and not __fish_prev_arg_in show", condition), "", arguments);
    OptionTable table = option_table();
    VEC_EACH (option, table) {
        if (!(option->commands & command->id))
            continue;
        const char *rest =
            arena_printf(arena, "%s%s -d '%s'", option->letter ? arena_printf(arena, " -s %c", option->letter) : "",
                         option->name ? arena_printf(arena, " -l %s", option->name) : "", escaped(arena, option->help));
        if (option->argument)
            write_fish_rule(out, condition, arena_printf(arena, "%s -r", rest), values_of(arena, option, command));
        else
            text_printf(out, "complete -c rafter -n '%s'%s\n", condition, rest);
    }
}

static void write_fish(Text *out) {
    StringList names = command_names(out->arena);
    text_printf(out,
                "# Completion for rafter, in fish.\nfunction __rafter_runs\n"
                "    set -l word (commandline -opc)[2]\n"
                "    contains -- \"$word\" %s; or set word %s\n"
                "    test $word = $argv[1]\nend\n",
                strings_join(out->arena, &names, " "), command_table().items[0]->name);
    CommandTable commands = command_table();
    VEC_EACH (command, commands)
        write_fish_command(out, *command);
}

static int run_completion(Arena *arena, const Options *options, Error *err) {
    static const struct {
        const char *name;
        void (*write)(Text *out);
    } shells[] = {{"bash", write_bash}, {"zsh", write_zsh}, {"fish", write_fish}};
    for (size_t k = 0; k < COUNT_OF(shells) && options->arguments.count == 1; k++)
        if (text_equal(options->arguments.items[0], shells[k].name)) {
            Text out = {.arena = arena};
            shells[k].write(&out);
            return command_write(arena, options, &out, err);
        }
    error_set(err, NO_LOC, "`rafter completion` needs one shell that it knows");
    error_remedy(err, "write `rafter completion bash`, `zsh` or `fish`");
    return STATUS_BAD_INPUT;
}

const Command completion_command = {
    .id = COMMAND_HELP,
    .name = "completion",
    .usage = "bash|zsh|fish",
    .summary = "print a shell's completion script",
    .examples = "source <(rafter completion bash)\n",
    .run = run_completion,
};
