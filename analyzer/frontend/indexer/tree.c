/* Walks the syntax tree of the user's files. */
#include "analyzer/frontend/indexer/indexer.h"

/* A local integer with a literal for its value, which is a constant if nothing changes it. */
typedef struct {
    IndexedFile *file;
    ConstantSyntax constant;
    bool changed;
} CursorCandidate;

typedef struct {
    Indexer *indexer;
    FunctionSyntax *function; /* the one being walked, or NULL */
    VEC(CursorCandidate *) candidates;
    Map candidates_by_declaration;
} CursorWalk;

static enum CXChildVisitResult visit(CXCursor cursor, CXCursor parent, CXClientData data);

static bool is_function(CXCursor cursor) {
    return cursor.kind == CXCursor_FunctionDecl || cursor.kind == CXCursor_CXXMethod ||
           cursor.kind == CXCursor_Constructor || cursor.kind == CXCursor_Destructor ||
           cursor.kind == CXCursor_ConversionFunction || cursor.kind == CXCursor_FunctionTemplate;
}

static bool is_loop(CXCursor cursor) {
    return cursor.kind == CXCursor_ForStmt || cursor.kind == CXCursor_WhileStmt || cursor.kind == CXCursor_DoStmt ||
           cursor.kind == CXCursor_CXXForRangeStmt;
}

static bool is_class_template(CXCursor cursor) {
    return cursor.kind == CXCursor_ClassTemplate || cursor.kind == CXCursor_ClassTemplatePartialSpecialization;
}

static bool belongs_to_template(CXCursor cursor) {
    for (; clang_isDeclaration(cursor.kind); cursor = clang_getCursorSemanticParent(cursor))
        if (cursor.kind == CXCursor_FunctionTemplate || is_class_template(cursor))
            return true;
    return false;
}

static bool in_system_header(CXCursor cursor) {
    return clang_Location_isInSystemHeader(clang_getCursorLocation(cursor));
}

static void note_if_bodiless(CursorWalk *walk, IndexedFile *file, CXCursor function, CXCursor mention) {
    bool is_call = mention.kind == CXCursor_CallExpr;
    if (!is_function(function) || (is_call && !clang_Cursor_isNull(clang_getCursorDefinition(function))))
        return;
    Arena *arena = walk->indexer->arena;
    Bodiless bodiless = {place_offset(clang_getCursorLocation(mention)),
                         string_keep(arena, clang_getCursorSpelling(function)), in_system_header(function)};
    VEC_PUSH(arena, file->bodiless, bodiless);
}

static void walk_function(CursorWalk *walk, IndexedFile *file, CXCursor cursor) {
    Arena *arena = walk->indexer->arena;
    FunctionSyntax function = {
        .name = string_keep(arena, clang_getCursorSpelling(cursor)),
        .whole = place_range(file, cursor),
        .name_at = place_offset(clang_getCursorLocation(cursor)),
        .is_template = belongs_to_template(cursor),
    };
    FunctionSyntax *outer = walk->function;
    walk->function = &function;
    clang_visitChildren(cursor, visit, walk);
    walk->function = outer;
    if (!outer)
        VEC_PUSH(arena, file->source->functions, function);
}

/* The bits that a positive value has in this type; 0 unless it is an integer. */
static int value_bits(CXType type) {
    enum { MOST_BITS = 63 };
    type = clang_getCanonicalType(type);
    if (type.kind == CXType_Bool)
        return 1;
    if (type.kind < CXType_Char_U || type.kind > CXType_Int128)
        return 0;
    int bits = 8 * (int)clang_Type_getSizeOf(type) - (type.kind >= CXType_Char_S);
    return bits < MOST_BITS ? bits : MOST_BITS;
}

static enum CXChildVisitResult find_name(CXCursor cursor, CXCursor parent, CXClientData found) {
    (void)parent;
    *(bool *)found = cursor.kind == CXCursor_DeclRefExpr;
    return *(bool *)found ? CXChildVisit_Break : CXChildVisit_Recurse;
}

static bool is_literal(const IndexedFile *file, CXCursor value, Range range) {
    bool has_name = false;
    clang_visitChildren(value, find_name, &has_name);
    return !has_name && value.kind != CXCursor_DeclRefExpr && !map_get(&file->macro_ends, (void *)(range.start + 1));
}

static bool is_compile_time_integer(CXCursor value) {
    CXEvalResult result = clang_Cursor_Evaluate(value);
    bool is_integer = result && clang_EvalResult_getKind(result) == CXEval_Int;
    if (result)
        clang_EvalResult_dispose(result);
    return is_integer;
}

static void note_variable(CursorWalk *walk, IndexedFile *file, CXCursor variable) {
    Arena *arena = walk->indexer->arena;
    CXType type = clang_getCanonicalType(clang_getCursorType(variable));
    CXCursor value = clang_Cursor_getVarDeclInitializer(variable);
    if (value.kind == CXCursor_InitListExpr)
        value = children_of(value).first;
    ConstantSyntax constant = {.kind = CONSTANT_VARIABLE,
                               .is_local = walk->function,
                               .is_mutable = !clang_isConstQualifiedType(type),
                               .value_bits = value_bits(type)};
    if (!constant.value_bits || clang_Cursor_isNull(value) || (constant.is_mutable && !constant.is_local))
        return;
    constant.name = string_keep(arena, clang_getCursorSpelling(variable));
    constant.value = place_range(file, value);
    if (constant.value.start <= place_offset(clang_getCursorLocation(variable)) || !is_compile_time_integer(variable))
        return;
    if (!constant.is_mutable)
        VEC_PUSH(arena, file->source->constants, constant);
    else if (is_literal(file, value, constant.value)) {
        CursorCandidate *candidate = ARENA_NEW(arena, CursorCandidate);
        *candidate = (CursorCandidate){file, constant, false};
        VEC_PUSH(arena, walk->candidates, candidate);
        map_put(arena, &walk->candidates_by_declaration, variable.data[0], candidate);
    }
}

static void note_parameter(CursorWalk *walk, IndexedFile *file, CXCursor parameter) {
    Arena *arena = walk->indexer->arena;
    CXType type = clang_getCanonicalType(clang_getCursorType(parameter));
    long long bytes =
        type.kind == CXType_ConstantArray && !walk->function->is_template ? clang_Type_getSizeOf(type) : 0;
    if (bytes > 0)
        VEC_PUSH(arena, file->source->array_parameters,
                 (ArrayParameter){string_keep(arena, clang_getCursorSpelling(parameter)),
                                  place_offset(clang_getCursorLocation(parameter)), bytes});
}

static void note_enumerator(CursorWalk *walk, IndexedFile *file, CXCursor enumerator) {
    enum { INT_BITS = 31 };
    Arena *arena = walk->indexer->arena;
    Range whole = place_range(file, enumerator);
    if (map_get(&file->macro_ends, (void *)(whole.start + 1)))
        return;
    CXCursor value = children_of(enumerator).last;
    ConstantSyntax constant = {
        .kind = CONSTANT_ENUMERATOR,
        .name = string_keep(arena, clang_getCursorSpelling(enumerator)),
        .is_local = walk->function,
        .value = clang_isExpression(value.kind) ? place_range(file, value) : (Range){whole.end, whole.end},
        .value_bits = INT_BITS,
    };
    VEC_PUSH(arena, file->source->constants, constant);
}

/* Reading a variable is an implicit cast, which libclang does not expose. Any other use may change it. */
static void note_use(CursorWalk *walk, CXCursor use, CXCursor parent) {
    CursorCandidate *candidate = map_get(&walk->candidates_by_declaration, clang_getCursorReferenced(use).data[0]);
    if (candidate && parent.kind != CXCursor_UnexposedExpr)
        candidate->changed = true;
}

static void note_expression(CursorWalk *walk, IndexedFile *file, CXCursor expression, CXCursor parent) {
    index_access(walk->indexer, file, expression);
    if (expression.kind == CXCursor_DeclRefExpr)
        note_use(walk, expression, parent);
    if (expression.kind != CXCursor_CallExpr)
        return;
    CXCursor callee = clang_getCursorReferenced(expression);
    note_if_bodiless(walk, file, callee, expression);
    bool is_template = !clang_Cursor_isNull(clang_getSpecializedCursorTemplate(callee));
    if (!in_system_header(callee) || (is_template && callee.kind == CXCursor_FunctionDecl))
        walk->function->has_call = true;
}

/* A statement with attributes, such as a loop under `#pragma unroll`, is unexposed and starts at the pragma. */
static void note_extent(CursorWalk *walk, IndexedFile *file, CXCursor cursor, CXCursor parent) {
    Arena *arena = walk->indexer->arena;
    bool is_scope = cursor.kind == CXCursor_Namespace || cursor.kind == CXCursor_LinkageSpec;
    if (cursor.kind == CXCursor_CompoundStmt)
        VEC_PUSH(arena, file->blocks, place_range(file, cursor));
    if (cursor.kind == CXCursor_CompoundStmt && parent.kind != CXCursor_CompoundStmt &&
        parent.kind != CXCursor_UnexposedStmt)
        return;
    if ((clang_isStatement(cursor.kind) && cursor.kind != CXCursor_UnexposedStmt) ||
        (clang_isExpression(cursor.kind) && clang_isStatement(parent.kind)) ||
        (clang_isDeclaration(cursor.kind) && !walk->function && !is_scope && !is_function(parent)))
        VEC_PUSH(arena, file->statements, place_statement(file, cursor));
}

static enum CXChildVisitResult visit(CXCursor cursor, CXCursor parent, CXClientData data) {
    CursorWalk *walk = data;
    if (cursor.kind == CXCursor_MacroDefinition) {
        index_macro_definition(walk->indexer, cursor);
        return CXChildVisit_Continue;
    }
    IndexedFile *file = place_file(walk->indexer, clang_getCursorLocation(cursor));
    if (!file)
        return CXChildVisit_Continue;
    if (cursor.kind == CXCursor_MacroExpansion)
        index_macro_use(walk->indexer, file, cursor);
    note_extent(walk, file, cursor, parent);
    if (is_function(cursor) && clang_isCursorDefinition(cursor)) {
        walk_function(walk, file, cursor);
        return CXChildVisit_Continue;
    }
    note_if_bodiless(walk, file, cursor, cursor);
    if (cursor.kind == CXCursor_VarDecl)
        note_variable(walk, file, cursor);
    else if (cursor.kind == CXCursor_ParmDecl && walk->function)
        note_parameter(walk, file, cursor);
    else if (cursor.kind == CXCursor_EnumConstantDecl)
        note_enumerator(walk, file, cursor);
    else if (is_loop(cursor))
        index_loop(walk->indexer, file, cursor);
    if (!walk->function)
        return cursor.kind == CXCursor_InitListExpr ? CXChildVisit_Continue : CXChildVisit_Recurse;
    if (clang_isExpression(cursor.kind))
        note_expression(walk, file, cursor, parent);
    walk->function->has_loop = walk->function->has_loop || is_loop(cursor) || cursor.kind == CXCursor_GotoStmt;
    return CXChildVisit_Recurse;
}

void index_tree(Indexer *indexer) {
    CursorWalk walk = {.indexer = indexer};
    clang_visitChildren(clang_getTranslationUnitCursor(indexer->unit), visit, &walk);
    VEC_EACH (candidate, walk.candidates)
        if (!(*candidate)->changed)
            VEC_PUSH(indexer->arena, (*candidate)->file->source->constants, (*candidate)->constant);
}
