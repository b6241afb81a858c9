/* Every command, in the order that help lists them. The first is the one that runs when none is named. */
#include "analyzer/cli/command.h"

extern const Command analyze_command, compare_command, tune_command, check_command, cc_command, lsp_command,
    verify_command, record_command, targets_command, help_command;
extern const Command manual_command, completion_command;

static const Command *const rows[] = {
    &analyze_command, &compare_command, &tune_command,    &check_command, &cc_command,     &lsp_command,
    &verify_command,  &record_command,  &targets_command, &help_command,  &manual_command, &completion_command,
};

CommandTable command_table(void) { return (CommandTable){rows, COUNT_OF(rows)}; }
