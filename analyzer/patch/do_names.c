/* The variables of new loops over tiles: their names, and their declarations. */
#include "analyzer/frontend/driver/arguments.h"
#include "analyzer/patch/do_band.h"

#include <ctype.h>
#include <string.h>

/* What other procedures of the file call their own does not count. */
static bool is_taken(const DoTree *tree, const SourceSet *sources, const StringList *taken, const char *name) {
    VEC_EACH (other, *taken)
        if (language_same_name(LANGUAGE_FORTRAN, *other, name))
            return true;
    VEC_EACH (source, sources->files)
        if (*source != tree->source && do_mentions((*source)->text, name))
            return true;
    VEC_EACH (line, tree->source->fortran->preprocessor)
        if (do_mentions(source_copy(tree->arena, tree->source, *line), name))
            return true;
    const FunctionSyntax *procedure = source_function_around(tree->source, tree->range.start);
    return procedure && do_mentions(source_copy(tree->arena, tree->source, procedure->whole), name);
}

const char *do_tile_name(const DoTree *tree, const SourceSet *sources, const StringList *taken, const char *variable) {
    bool is_upper_case = true;
    for (const char *c = variable; *c; c++)
        is_upper_case &= !islower((unsigned char)*c);
    const char *stem = arena_printf(tree->arena, "%s_%s", variable, is_upper_case ? "TILE" : "tile"), *name = stem;
    for (int suffix = 2; is_taken(tree, sources, taken, name); suffix++)
        name = arena_printf(tree->arena, "%s%d", stem, suffix);
    return name;
}

/* Past `integer`, `integer(8)` or `integer*8`, if the statement declares variables of such a type; else 0. */
static size_t integer_type_end(const FortranStatement *statement) {
    const char *code = statement->code;
    size_t end = strlen("integer");
    StatementKind kind = statement_head(statement).kind;
    if (!text_starts_with(code, "integer") || (kind != STATEMENT_OTHER && kind != STATEMENT_PARAMETERS))
        return 0;
    return code[end] == '('   ? statement_skip_brackets(statement, end)
           : code[end] == '*' ? end + 1 + strspn(code + end + 1, "0123456789")
                              : end;
}

static bool declares(Arena *arena, const FortranStatement *statement, size_t at, const char *name) {
    const char *colons = strstr(statement->code, "::");
    for (at = colons ? (size_t)(colons - statement->code) + strlen("::") : at; at < statement->length;
         at = statement_find(statement, at, ",") + 1)
        if (language_same_name(LANGUAGE_FORTRAN, statement_name(arena, statement, at), name))
            return true;
    return false;
}

/* The statement that a new declaration follows, and how that starts. */
typedef struct {
    const FortranStatement *after;
    const char *type;
} DoDeclaration;

/* The last declaration of the variable before the loop, outside types, interfaces and blocks that have ended. Where
 * there is none, the new one follows those statements that have to come first. */
static DoDeclaration find_declaration(const DoTree *tree, const LoopSyntax *loop, Range procedure) {
    Arena *arena = tree->arena;
    VEC(DoDeclaration) scopes = {0};
    VEC_PUSH(arena, scopes, (DoDeclaration){0});
    bool is_leading = true, has_implicit = false;
    VEC_EACH (statement, tree->source->fortran->statements) {
        if (!range_holds((Range){procedure.start, loop->whole.start}, statement->whole.start))
            continue;
        StatementHead head = statement_head(statement);
        const char *code = statement->code + head.start;
        bool is_other = head.kind == STATEMENT_OTHER;
        bool is_implicit = head.kind == STATEMENT_INCLUDE || (is_other && text_starts_with(code, "implicit"));
        has_implicit |= is_implicit && !text_starts_with(code, "implicitnone");
        is_leading &= is_implicit || head.kind == STATEMENT_USE || head.kind == STATEMENT_PROCEDURE ||
                      argument_matches(code, "use,intrinsic* import* parameter(*");
        size_t type_end = integer_type_end(statement);
        if (head.kind == STATEMENT_INTERFACE ||
            (is_other && argument_matches(code, "block type[,:a-z]*") && !text_starts_with(code, "typeis(")))
            VEC_PUSH(arena, scopes, (DoDeclaration){0});
        else if (head.kind == STATEMENT_END_INTERFACE || (is_other && argument_matches(code, "endblock* endtype*")))
            scopes.count -= scopes.count > 1;
        else if (is_leading)
            scopes.items[0].after = statement;
        else if (type_end && declares(arena, statement, type_end, loop->variable))
            VEC_LAST(scopes) = (DoDeclaration){
                statement, arena_printf(arena, "%s%s", do_spelled(arena, tree->source, statement, 0, type_end),
                                        strstr(code, "::") ? " ::" : "")};
    }
    while (scopes.count > 1 && !VEC_LAST(scopes).type)
        scopes.count--;
    DoDeclaration found = VEC_LAST(scopes);
    if (!found.type && has_implicit)
        found.type = arena_printf(arena, "%s%s))", do_keyword(tree, "integer(kind("), loop->variable);
    found.type = found.type ? found.type : do_keyword(tree, "integer");
    return found;
}

/* Whether a branch of the preprocessor that is open at the start of `range` ends within it. */
static bool leaves_branch(const SourceText *source, Range range) {
    int depth = 0;
    VEC_EACH (line, source->fortran->preprocessor) {
        const char *word = source->text + line->start + 1;
        word += strspn(word, " \t");
        if (!range_holds(range, line->start))
            continue;
        depth += text_starts_with(word, "if") - text_starts_with(word, "endif");
        if (depth < 0 || (!depth && text_starts_with(word, "el")))
            return true;
    }
    return false;
}

bool do_declare(const DoTree *tree, const LoopSyntax *loop, const char *name, PatchEditList *edits, Error *err) {
    Arena *arena = tree->arena;
    const SourceText *source = tree->source;
    const FunctionSyntax *procedure = source_function_around(source, loop->whole.start);
    DoDeclaration found = procedure ? find_declaration(tree, loop, procedure->whole) : (DoDeclaration){0};
    int line = found.after ? source_loc(source, found.after->whole.end - 1).line : 0;
    Range range = {source_line(source, line).start, source_line(source, line + 1).start};
    if (!found.after || found.after[1].whole.start < range.end ||
        leaves_branch(source, (Range){range.end, loop->whole.start}))
        return patch_refuse(
            err, source_loc(source, loop->whole.start),
            "`%s` needs a declaration beside that of `%s`, which must be in this file, end its line, and "
            "not be under an `#if` of its own",
            name, loop->variable);
    const FortranStatement *model = found.after + (statement_head(found.after).kind == STATEMENT_PROCEDURE);
    const char *text =
        do_statement_write(tree, do_indent(arena, source, model), arena_printf(arena, "%s %s", found.type, name));
    VEC_EACH (edit, *edits)
        if (edit->source == source && edit->range.start == range.start) {
            edit->text = arena_printf(arena, "%s%s", edit->text, text);
            return true;
        }
    VEC_PUSH(arena, *edits,
             (PatchEdit){source, range, arena_printf(arena, "%s%s", source_copy(arena, source, range), text)});
    return true;
}
