/* server.h: the language server.
 *
 *     server.c    waits for the client, the workers and the clock
 *     methods.c   acts on each message              queries.c   answers hovers, hints and code actions
 *     schedule.c  says when a document is analysed  study/      the analysis itself, run in a child process
 *     document/   the text of an open file, and the marks in it
 *
 * The server keeps only each document's text and marks. It obeys its command line, and takes no settings from the
 * client, which may have read them from someone else's repository. */
#pragma once

#include "analyzer/lsp/study/options.h"

/* Serves on standard input and output until the client says `exit`, or goes. Returns whether it had asked for a
 * shutdown first. The process must have no other thread. */
bool server_run(const ServerOptions *options);
