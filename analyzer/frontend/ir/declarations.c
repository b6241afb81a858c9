/* declarations.c: reads the dump. Each line is a scope or a symbol, and is indented under the scope that holds it:
 *
 *     Module scope: grid size=88 alignment=8
 *       u, ALLOCATABLE, PUBLIC size=72 offset=16: ObjectEntity type: REAL(8) shape: :,:
 *       step, PUBLIC (Subroutine): Subprogram (INTEGER(4) n,REAL(8) x)
 */
#include "analyzer/frontend/ir/declarations.h"

#include "models/base/text.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_NESTING = 64, INDENT = 2 };

typedef struct {
    Declarations *all;
    Arena *arena;
    DeclaredScope *open[MOST_NESTING];
    Map procedures; /* by the prefix of the scope that declares them, and their name */
} DumpReader;

/* What follows `key` in `text`; NULL if it is not there. */
static const char *after(const char *text, const char *key) {
    const char *found = strstr(text, key);
    return found ? found + strlen(key) : NULL;
}

static int64_t number_after(const char *text, const char *key) {
    return after(text, key) ? strtoll(after(text, key), NULL, 10) : 0;
}

static char *first_word(Arena *arena, const char *text) { return arena_strndup(arena, text, strcspn(text, " ,:")); }

/* Up to the first of `stops` outside parentheses, or the one that closes around it. */
static size_t balanced_length(const char *text, const char *stops) {
    size_t length = 0;
    for (int depth = 0; text[length] && (depth || !strchr(stops, text[length])); length++) {
        depth += (text[length] == '(') - (text[length] == ')');
        if (depth < 0)
            break;
    }
    return length;
}

static const char *field(Arena *arena, const char *details, const char *key) {
    const char *start = after(details, key);
    return start ? arena_strndup(arena, start, balanced_length(start, " ")) : NULL;
}

static const char *procedure_key(Arena *arena, const DeclaredScope *scope, const char *name) {
    return arena_printf(arena, "%s %s", scope->prefix, name);
}

static void open_procedure(DumpReader *reader, DeclaredScope *scope) {
    DeclaredProcedure *procedure =
        map_get_string(&reader->procedures, procedure_key(reader->arena, scope->parent, scope->name));
    if (procedure)
        procedure->scope = scope;
    scope->prefix = arena_printf(reader->arena, "%sF%s", scope->parent->prefix, scope->name);
}

static void open_program(DumpReader *reader, DeclaredScope *scope) {
    scope->name = text_lowered(reader->arena, scope->name, strlen(scope->name));
    DeclaredProcedure program = {scope->name, .scope = scope};
    map_put_string(reader->arena, &reader->all->procedures, "_QQmain",
                   arena_copy(reader->arena, &program, sizeof program));
    scope->prefix = "_QF";
}

static DeclaredScope *open_scope(DumpReader *reader, DeclaredScope *parent, const char *line) {
    if (parent && text_starts_with(line, "BlockConstruct"))
        return parent;
    const char *rest = after(line, "scope: ");
    DeclaredScope *scope = ARENA_NEW(reader->arena, DeclaredScope);
    *scope =
        (DeclaredScope){.name = rest && !strchr(first_word(reader->arena, rest), '=') ? first_word(reader->arena, rest)
                                                                                      : arena_strdup(reader->arena, ""),
                        .prefix = parent ? parent->prefix : "_Q",
                        .parent = parent,
                        .bytes = number_after(line, " size=")};
    if (!parent)
        return scope;
    if (text_starts_with(line, "Module")) {
        scope->prefix =
            arena_printf(reader->arena, "%s%c%s", parent->prefix, strchr(parent->prefix, 'M') ? 'S' : 'M', scope->name);
    } else if (text_starts_with(line, "Subprogram")) {
        open_procedure(reader, scope);
    } else if (text_starts_with(line, "MainProgram")) {
        open_program(reader, scope);
    } else if (text_starts_with(line, "DerivedType") && *scope->name) {
        scope->prefix = arena_printf(reader->arena, "%sT%s", parent->prefix, scope->name);
        scope->is_type = true;
        map_put_string(reader->arena, &parent->types, scope->name, scope);
        if (!map_get_string(&reader->all->types, scope->name))
            map_put_string(reader->arena, &reader->all->types, scope->name, scope);
    }
    return scope;
}

static void read_entity(DumpReader *reader, DeclaredScope *scope, const char *head, const char *details) {
    static const struct {
        const char *word;
        DeclaredAttribute attribute;
    } attributes[] = {{", VALUE", DECLARED_VALUE},
                      {", POINTER", DECLARED_POINTER},
                      {", TARGET", DECLARED_TARGET},
                      {", ALLOCATABLE", DECLARED_ALLOCATABLE}};
    Arena *arena = reader->arena;
    DeclaredEntity *entity = ARENA_NEW(arena, DeclaredEntity);
    *entity = (DeclaredEntity){first_word(arena, head),
                               scope,
                               .offset = number_after(head, " offset="),
                               .bytes = number_after(head, " size="),
                               .type = field(arena, details, " type: "),
                               .shape = field(arena, details, " shape: ")};
    for (size_t k = 0; k < COUNT_OF(attributes); k++)
        entity->attributes |= strstr(head, attributes[k].word) ? attributes[k].attribute : 0;
    entity->attributes |= text_starts_with(details, "ObjectEntity dummy") ? DECLARED_DUMMY : 0;
    entity->attributes |= text_starts_with(details, "ObjectEntity funcResult") ? DECLARED_RESULT : 0;
    entity->attributes |= strstr(details, " init:") ? DECLARED_INITIALISED : 0;
    VEC_PUSH(arena, scope->entities, entity);
    const char *symbol = field(arena, details, " bindName:");
    const char *kind = strstr(head, ", PARAMETER") ? "EC" : "E";
    map_put_string(arena, &reader->all->variables,
                   symbol ? symbol : arena_printf(arena, "%s%s%s", scope->prefix, kind, entity->name), entity);
}

/* The list ends the line: `(REAL(4) a,CHARACTER(*,1) b)`. */
static StringList read_dummies(Arena *arena, const char *details) {
    const char *at = details + strlen(details);
    for (int depth = 0; at > details && (depth += (at[-1] == ')') - (at[-1] == '('));)
        at--;
    StringList dummies = {0};
    while (*at && *at != ')') {
        const char *end = at + balanced_length(at, ","), *name = end;
        while (name > at && (is_word_character(name[-1]) || name[-1] == '$'))
            name--;
        if (name < end) /* an alternate return has no argument */
            VEC_PUSH(arena, dummies, arena_strndup(arena, name, (size_t)(end - name)));
        at = end + (*end == ',');
    }
    return dummies;
}

static void read_procedure(DumpReader *reader, const DeclaredScope *scope, const char *head, const char *details) {
    Arena *arena = reader->arena;
    DeclaredProcedure *procedure = ARENA_NEW(arena, DeclaredProcedure);
    *procedure = (DeclaredProcedure){.name = first_word(arena, head), .dummies = read_dummies(arena, details)};
    const char *symbol = field(arena, details, " bindName:");
    bool is_external = text_equal(scope->prefix, "_Q") || strstr(head, ", EXTERNAL");
    if (!symbol)
        symbol = is_external ? arena_printf(arena, "%s_", procedure->name)
                             : arena_printf(arena, "%sP%s", scope->prefix, procedure->name);
    map_put_string(arena, &reader->procedures, procedure_key(arena, scope, procedure->name), procedure);
    if (!strstr(details, " isInterface") || !map_get_string(&reader->all->procedures, symbol))
        map_put_string(arena, &reader->all->procedures, symbol, procedure);
}

static void read_common(DumpReader *reader, DeclaredScope *scope, const char *head, const char *details) {
    Arena *arena = reader->arena;
    const char *name = first_word(arena, head), *bound = field(arena, details, " bindName:");
    DeclaredCommon common = {.symbol = bound ? bound : *name ? arena_printf(arena, "%s_", name) : "__BLNK__"};
    for (char *rest = arena_strdup(arena, after(details, ": ") ? after(details, ": ") : ""); rest && *rest;)
        VEC_PUSH(arena, common.members, strsep(&rest, " "));
    VEC_PUSH(arena, scope->commons, common);
    if (!map_get_string(&reader->all->commons, common.symbol))
        map_put_string(arena, &reader->all->commons, common.symbol, scope);
}

/* `(a,b(3_8)) (c,d)` */
static void read_equivalences(const DumpReader *reader, const DeclaredScope *scope, const char *sets) {
    for (char *rest = arena_strdup(reader->arena, sets); rest;) {
        const char *name = strsep(&rest, " (),");
        VEC_EACH (entity, scope->entities)
            (*entity)->attributes |= text_equal((*entity)->name, name) ? DECLARED_EQUIVALENCED : 0;
    }
}

static void read_symbol(DumpReader *reader, DeclaredScope *scope, char *line) {
    char *colon = strstr(line, ": ");
    reader->all->has_implicit_calls |= text_starts_with(line, ".s.") || strstr(line, " FINAL:") ||
                                       (text_starts_with(line, "assignment(=)") && scope->is_type);
    if (!colon || *line == '.') /* the compiler's own tables */
        return;
    *colon = '\0';
    const char *details = colon + strlen(": ");
    if (text_starts_with(details, "ObjectEntity"))
        read_entity(reader, scope, line, details);
    else if (text_starts_with(details, "Subprogram "))
        read_procedure(reader, scope, line, details);
    else if (text_starts_with(details, "CommonBlockDetails"))
        read_common(reader, scope, line, details);
    else if (text_equal(line, "Equivalence Sets"))
        read_equivalences(reader, scope, details);
}

void declarations_read(Declarations *declarations, const char *dump) {
    DumpReader reader = {.all = declarations, .arena = declarations->arena};
    for (char *rest = arena_strdup(reader.arena, dump); rest;) {
        char *line = strsep(&rest, "\n");
        size_t level = strspn(line, " ") / INDENT;
        line += level * INDENT; /* the blank COMMON block's name is empty */
        DeclaredScope *around = level && level < MOST_NESTING ? reader.open[level - 1] : NULL;
        bool is_scope = isupper((unsigned char)*line) && text_starts_with(line + strcspn(line, " "), " scope:");
        if (is_scope && (around || !level))
            reader.open[level] = open_scope(&reader, around, line);
        else if (around)
            read_symbol(&reader, around, line);
    }
}

/* A variable of a BLOCK construct has `B` and a number before its own part. */
const DeclaredEntity *declarations_variable(const Declarations *declarations, const char *symbol) {
    const char *block = text_starts_with(symbol, "_Q") ? strchr(symbol, 'B') : NULL;
    if (block)
        symbol = arena_printf(declarations->arena, "%.*s%s", (int)(block - symbol), symbol,
                              block + 1 + strspn(block + 1, "0123456789"));
    return map_get_string(&declarations->variables, symbol);
}

const DeclaredEntity *declared_in(const DeclaredScope *scope, const char *name, int skipped) {
    for (; scope; scope = scope->parent)
        VEC_EACH (entity, scope->entities)
            if (text_equal((*entity)->name, name) && !skipped--)
                return *entity;
    return NULL;
}
