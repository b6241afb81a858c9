/* record_file.h: the file that `rafter record` writes and `--sizes` reads. docs/record.md has its format. */
#pragma once

#include "analyzer/setting.h"
#include "models/base/text.h"

/* Appends the file's settings, all FROM_RECORD. False, with `err` set, if it is malformed or of a later version. */
bool record_file_read(Arena *arena, const char *path, SettingList *settings, Error *err);

/* Those for one function must follow each other. `arguments` are the program's, for the heading. */
void record_file_write(Text *out, const SettingList *settings, const StringList *arguments);
