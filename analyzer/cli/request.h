/* request.h: between the command line and the pipeline, for the commands that read source files. */
#pragma once

#include "analyzer/cli/command.h"
#include "analyzer/pipeline.h"
#include "analyzer/report/view.h"

/* The target is the first given, and the steps are those of every --with in turn. */
PipelineRequest request_from_options(Arena *arena, const Options *options);

View request_view(const Options *options);
/* Adds the points of every --import to `view`. False, with `err` set, if a file is bad or the format has no place for
 * them. */
bool request_import(Arena *arena, const Options *options, View *view, Error *err);

/* False, with `err` set, if no file was named. */
bool request_has_files(const Options *options, const PipelineRequest *request, Error *err);

/* Prints the front end's notes and errors. Returns STATUS_BAD_INPUT if there were any. */
Status request_print_errors(Arena *arena, const Options *options, const Frontend *frontend);

/* False, with `err` set, if a file has code for a GPU. */
bool request_can_run(const Options *options, const Frontend *frontend, Error *err);
