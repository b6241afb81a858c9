/* rafter lsp: the language server. */
#include "analyzer/cli/request.h"
#include "analyzer/lsp/server.h"

#include <unistd.h>

static const double default_debounce_ms = 200, default_timeout_seconds = 60;

static bool check_usage(const Options *options, Error *err) {
    if (options->arguments.count) {
        error_set(err, NO_LOC, "`rafter lsp` takes no files: the editor names them");
        return error_remedy(err, "`rafter check %s` gives the same warnings at a terminal",
                            options->arguments.items[0]);
    }
    return options->targets.count < 2 ||
           error_set(err, NO_LOC, "`rafter lsp` takes one target, and %zu were named", options->targets.count);
}

static int run_lsp(Arena *arena, const Options *options, Error *err) {
    if (!check_usage(options, err))
        return STATUS_BAD_INPUT;
    if (terminal_is_interactive(STDIN_FILENO))
        command_print_note(options, "this is for an editor to run; it waits for messages until Ctrl-D");
    ServerOptions server = {
        .request = request_from_options(arena, options),
        .rules = options->rules,
        .build = options->build,
        .version = RAFTER_VERSION,
        .debounce_seconds = (options->debounce_given ? options->debounce_ms : default_debounce_ms) / 1e3,
        .timeout_seconds = options->timeout_seconds > 0 ? options->timeout_seconds : default_timeout_seconds,
    };
    server.request.source.allow_unmatched = true;
    server.request.source.timeout_seconds = 2 * server.timeout_seconds;
    server.request.analysis.formulas = true;
    /* The protocol asks for status 1 after an exit with no shutdown. */
    return server_run(&server) ? STATUS_DONE : STATUS_GATE_FAILED;
}

const Command lsp_command = {
    .id = COMMAND_LSP,
    .name = "lsp",
    .usage = "[OPTIONS] [-- COMPILER FLAGS]",
    .summary = "language server on standard input and output",
    .details =
        "Gives an editor the warnings of `rafter check` as you type, each nest's place on the roofline as an "
        "inlay hint, the working as a hover, and rewrites as code actions. It runs beside clangd or fortls. Each file "
        "takes its flags from the nearest compile_commands.json and .rafter.yaml. Nothing in the project is "
        "ever run.",
    .examples = "rafter lsp\n"
                "rafter lsp --target epyc-7763 -p build/release -Wall\n",
    .run = run_lsp,
};
