#include "analyzer/built/assembly.h"

#include "analyzer/built/mnemonics.h"
#include "analyzer/system/file.h"
#include "models/base/map.h"
#include "models/base/text.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

typedef struct {
    Arena *arena;
    Assembly result;
    bool is_arm;
    int scalable_bits;
    Map files;  /* from a number, plus 1 */
    Map labels; /* to the index of the next instruction, plus 1 */
    SourceLoc loc;
    const char *function;
} AssemblyReader;

/* Turns the assembler's string after the quote at `at` into plain text, in place. Returns what follows it. */
static char *unquote(char *at) {
    char *out = ++at;
    while (*at && *at != '"') {
        bool is_escaped = *at == '\\' && at[1];
        at += is_escaped;
        if (is_escaped && strspn(at, "01234567") >= 3) {
            *out++ = (char)((at[0] - '0') << 6 | (at[1] - '0') << 3 | (at[2] - '0'));
            at += 3;
        } else {
            *out++ = *at++;
        }
    }
    at += *at == '"';
    *out = '\0';
    return at;
}

/* `.file 1 "name"`, or with a folder before the name. */
static void read_file(AssemblyReader *reader, char *rest) {
    char *at = NULL;
    size_t number = strtoul(rest, &at, 10);
    for (char *quote = at == rest ? NULL : strchr(at, '"'); quote; quote = strchr(at, '"')) {
        at = unquote(quote);
        map_put(reader->arena, &reader->files, (void *)(number + 1), path_name(quote + 1));
    }
}

static void read_place(AssemblyReader *reader, char *rest) {
    size_t number = strtoul(rest, &rest, 10);
    reader->loc.file = map_get(&reader->files, (void *)(number + 1));
    reader->loc.line = (int)strtol(rest, &rest, 10);
    reader->loc.column = (int)strtol(rest, NULL, 10);
}

/* "GCC: (Debian 12.2.0-14) 12.2.0", or "Debian clang version 19.1.7 (3)". */
static void read_version(AssemblyReader *reader, const char *rest) {
    const char *named = strstr(rest, "version "), *bracket = strstr(rest, ") ");
    const char *start = named ? named + strlen("version ") : bracket ? bracket + strlen(") ") : "";
    size_t length = strspn(start, "0123456789.");
    reader->result.version = length ? arena_strndup(reader->arena, start, length) : reader->result.version;
}

/* A branch back closes a loop, which is tight if control goes straight through it or skips forward. */
static void close_loop(AssemblyReader *reader, const char *label) {
    Assembly *result = &reader->result;
    size_t first = (size_t)map_get_string(&reader->labels, label), end = result->instructions.count;
    if (!first--)
        return;
    TightLoop *last = result->loops.count ? &VEC_LAST(result->loops) : NULL;
    if (last && last->end > first && last->first >= first)
        return;
    for (size_t k = end - 1; k-- > first;)
        if (result->instructions.items[k].flow == FLOW_LEAVES)
            return;
    if (last && last->end > first) { /* that branch only left this loop, for the head of an outer one */
        for (size_t k = last->first; k < last->end; k++)
            result->instructions.items[k].loop = 0;
        result->loops.count--;
    }
    VEC_PUSH(reader->arena, result->loops, (TightLoop){first, end});
    for (size_t k = first; k < end; k++)
        result->instructions.items[k].loop = result->loops.count;
}

static void read_instruction(AssemblyReader *reader, const char *mnemonic, const char *operands) {
    MachineInstruction instruction = {reader->loc, reader->function, .flow = FLOW_ON};
    if (reader->is_arm)
        mnemonics_read_arm(mnemonic, operands, reader->scalable_bits, &instruction);
    else
        mnemonics_read_x86(mnemonic, operands, &instruction);
    VEC_PUSH(reader->arena, reader->result.instructions, instruction);
    if (instruction.flow == FLOW_BRANCHES || instruction.flow == FLOW_LEAVES)
        close_loop(reader, instruction.destination);
}

static void read_label(AssemblyReader *reader, char *name) {
    if (name[0] == '.') {
        map_put_string(reader->arena, &reader->labels, name, (void *)(reader->result.instructions.count + 1));
        return;
    }
    name[strcspn(name, ".")] = '\0';
    reader->function = name;
}

static void read_line(AssemblyReader *reader, char *line) {
    line += strspn(line, " \t");
    size_t length = strcspn(line, " \t");
    char *rest = line + length + strspn(line + length, " \t");
    line[length] = '\0';
    if (length && line[length - 1] == ':') {
        line[length - 1] = '\0';
        read_label(reader, line);
    } else if (text_equal(line, ".loc")) {
        read_place(reader, rest);
    } else if (text_equal(line, ".file")) {
        read_file(reader, rest);
    } else if (text_equal(line, ".ident")) {
        read_version(reader, rest);
    } else if (isalpha((unsigned char)line[0])) {
        char *end = reader->is_arm ? strstr(rest, "//") : strchr(rest, '#');
        end = end ? end : rest + strlen(rest);
        while (end > rest && isspace((unsigned char)end[-1]))
            end--;
        *end = '\0';
        read_instruction(reader, line, rest);
    }
}

Assembly assembly_read(Arena *arena, const char *text, bool is_arm, int scalable_bits) {
    AssemblyReader reader = {arena, .is_arm = is_arm, .scalable_bits = scalable_bits};
    for (char *rest = arena_strdup(arena, text); rest;)
        read_line(&reader, strsep(&rest, "\n"));
    return reader.result;
}
