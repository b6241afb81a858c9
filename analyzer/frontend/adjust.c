/* The second compilation of a unit, with edits that the first one and the index show to be needed. */
#include "analyzer/frontend/unit.h"

#include "analyzer/frontend/edits.h"
#include "analyzer/frontend/flang/flang.h"
#include "analyzer/frontend/foresight.h"
#include "analyzer/frontend/markers.h"
#include "analyzer/frontend/names.h"
#include "models/base/text.h"

#include <inttypes.h>
#include <string.h>

typedef struct {
    Arena *arena;
    TranslationUnit *unit;
    const IrFunction *only_for;
    Compilation compilation;
    SourceEditList edits;
} Adjustment;

static bool is_asked_for(Arena *arena, const TranslationUnit *unit, const FunctionSyntax *function) {
    VEC_EACH (wanted, unit->request->functions)
        if (unit_same_name(unit, function_name_bare(arena, *wanted), function->name))
            return true;
    return unit->request->entry &&
           unit_same_name(unit, function_name_bare(arena, unit->request->entry), function->name);
}

/* Constants */

/* Whether a function that was asked for has an argument of this name. */
static bool is_wanted_argument(Arena *arena, const TranslationUnit *unit, const char *name) {
    VEC_EACH (source, unit->sources.files)
        VEC_EACH (function, (*source)->functions) {
            if (!is_asked_for(arena, unit, function))
                continue;
            const char *head = (*source)->text + function->name_at;
            char *rest = arena_strndup(arena, head, strcspn(head, (*source)->language == LANGUAGE_FORTRAN ? ")" : "{"));
            while (rest)
                if (unit_same_name(unit, strsep(&rest, " \t\r\n(),*&[]="), name))
                    return true;
        }
    return false;
}

/* A local constant follows the settings of its own function. When only some functions are wanted, a helper's constant
 * counts too, unless the name is that of their argument; a driver's variables do not. */
static const Setting *setting_for(const Adjustment *adjustment, const SourceText *source, const char *name,
                                  const FunctionSyntax *owner, bool is_mutable) {
    const TranslationUnit *unit = adjustment->unit;
    const IrFunction *only_for = adjustment->only_for;
    if (!owner)
        return unit_find_size(unit, name, only_for ? only_for->name : NULL, only_for ? only_for->loc : NO_LOC);
    const Setting *setting = unit_find_size(unit, name, owner->name, source_loc(source, owner->name_at));
    if (!setting || setting->function || !unit->request->functions.count ||
        is_asked_for(adjustment->arena, unit, owner))
        return setting;
    bool is_own_comment = setting->from == FROM_COMMENT && setting != unit_find_size(unit, name, NULL, NO_LOC);
    bool is_unrelated =
        is_mutable || text_equal(owner->name, "main") || is_wanted_argument(adjustment->arena, unit, name);
    return is_unrelated && !is_own_comment ? NULL : setting;
}

static bool set_constant(Adjustment *adjustment, const SourceText *source, const ConstantSyntax *constant, Error *err) {
    Arena *arena = adjustment->arena;
    const FunctionSyntax *owner = constant->is_local ? source_function_around(source, constant->value.start) : NULL;
    const Setting *setting = setting_for(adjustment, source, constant->name, owner, constant->is_mutable);
    if (!setting)
        return true;
    SourceLoc loc = source_loc(source, constant->value.start);
    if (setting->size >> constant->value_bits) {
        error_set(err, loc, "%" PRId64 " does not fit the type of `%s`", setting->size, constant->name);
        return error_remedy(err, "give it at most %" PRId64, ((int64_t)1 << constant->value_bits) - 1);
    }
    if (source->language == LANGUAGE_FORTRAN && constant->kind != CONSTANT_MACRO)
        fortran_edit_constant(arena, source, constant, setting->size, &adjustment->edits);
    else
        VEC_PUSH(arena, adjustment->edits, edit_set_constant(arena, source, constant, setting->size));
    VEC_PUSH(arena, adjustment->unit->constants, (SetConstant){constant->name, setting->size, loc, owner});
    return true;
}

static bool defines_macro(const char *flag, const char *name) {
    return text_starts_with(flag, "-D") && text_starts_with(flag + 2, name) && strchr("=", flag[2 + strlen(name)]);
}

/* Returns whether any changed. */
static bool set_macros_in_flags(Adjustment *adjustment) {
    Arena *arena = adjustment->arena;
    StringList flags = {0};
    bool changed = false;
    VEC_EACH (flag, adjustment->compilation.flags) {
        const char *name =
            text_starts_with(*flag, "-D") ? arena_strndup(arena, *flag + 2, strcspn(*flag + 2, "=")) : NULL;
        const Setting *setting = name ? setting_for(adjustment, NULL, name, NULL, false) : NULL;
        VEC_PUSH(arena, flags, setting ? arena_printf(arena, "-D%s=%" PRId64, name, setting->size) : *flag);
        if (setting)
            VEC_PUSH(arena, adjustment->unit->constants, (SetConstant){.name = name, .value = setting->size});
        changed = changed || setting;
    }
    adjustment->compilation.flags = flags;
    return changed;
}

/* The unit's own sources come first, and then those of each module that it uses; NULL past the last. */
static const SourceSet *constants_from(const TranslationUnit *unit, size_t index) {
    const ModuleFileList *modules = &unit->as_written.modules;
    return !index ? &unit->sources : index <= modules->count ? &modules->items[index - 1]->sources : NULL;
}

static bool set_constants(Adjustment *adjustment, Error *err) {
    for (size_t k = 0; constants_from(adjustment->unit, k); k++)
        VEC_EACH (source, constants_from(adjustment->unit, k)->files)
            VEC_EACH (constant, (*source)->constants)
                if ((!k || !constant->is_local) && !set_constant(adjustment, *source, constant, err))
                    return false;
    return true;
}

static bool is_shared_constant(const TranslationUnit *unit, const char *name) {
    for (size_t k = 0; constants_from(unit, k); k++)
        VEC_EACH (source, constants_from(unit, k)->files)
            VEC_EACH (constant, (*source)->constants)
                if (!constant->is_local && unit_same_name(unit, constant->name, name))
                    return true;
    VEC_EACH (flag, unit->as_written.flags)
        if (defines_macro(*flag, name))
            return true;
    return false;
}

bool unit_needs_own_copy(const TranslationUnit *unit, const IrFunction *function) {
    VEC_EACH (scoped, unit->settings) {
        const Setting *setting = &scoped->setting;
        if (setting->kind == SETTING_SIZE && !unit_setting_holds(unit, scoped, NULL, NO_LOC) &&
            unit_find_size(unit, setting->name, function->name, function->loc) == setting &&
            is_shared_constant(unit, setting->name))
            return true;
    }
    return false;
}

/* Templates */

static bool has_function_template(const TranslationUnit *unit, const char *bare_name) {
    VEC_EACH (source, unit->sources.files)
        VEC_EACH (function, (*source)->functions)
            if (function->is_template && text_equal(function->name, bare_name))
                return true;
    return false;
}

static bool has_class_template(Arena *arena, const TranslationUnit *unit, const char *bare_name) {
    const char *spellings[] = {arena_printf(arena, "class %s", bare_name), arena_printf(arena, "struct %s", bare_name)};
    VEC_EACH (source, unit->sources.files)
        for (size_t k = 0; k < COUNT_OF(spellings); k++)
            for (const char *at = (*source)->text; (at = strstr(at, spellings[k])); at++)
                if (strchr(" \t\r\n{:", at[strlen(spellings[k])]))
                    return true;
    return false;
}

bool unit_has_template(Arena *arena, const TranslationUnit *unit, const char *name) {
    const char *bare_name = function_name_bare(arena, name);
    return unit->as_written.driver && unit->as_written.driver->has_templates &&
           (has_function_template(unit, bare_name) || has_class_template(arena, unit, bare_name));
}

static bool is_compiled(const TranslationUnit *unit, const char *name) {
    VEC_EACH (function, *ir_unit_functions(unit->ir))
        if ((*function)->body && function_name_matches((*function)->language, (*function)->name, name))
            return true;
    return false;
}

/* `--function 'f<float>'` asks for the instance too. */
static void instantiate(Adjustment *adjustment) {
    Arena *arena = adjustment->arena;
    const TranslationUnit *unit = adjustment->unit;
    StringList names = {0};
    VEC_EACH (name, unit->request->instantiate)
        strings_add_once(arena, &names, *name);
    VEC_EACH (name, unit->request->functions)
        if (strchr(*name, '<') && !strings_contain(&names, *name) &&
            (adjustment->only_for || !is_compiled(unit, *name)))
            VEC_PUSH(arena, names, *name);
    for (size_t k = 0; k < names.count; k++)
        if (unit_has_template(arena, unit, names.items[k])) {
            bool is_class = !has_function_template(unit, function_name_bare(arena, names.items[k]));
            VEC_PUSH(arena, adjustment->edits, edit_instantiate(arena, unit->main, names.items[k], is_class, k));
        }
}

/* Unused functions */

static const char *line_key(Arena *arena, const TranslationUnit *unit, SourceLoc loc) {
    const SourceText *source = sources_find(&unit->sources, loc.file);
    return arena_printf(arena, "%s:%d", source ? source->path : loc.file, loc.line);
}

/* From a file and a line to a function that the IR defines there. */
static Map compiled_lines(Arena *arena, const TranslationUnit *unit) {
    Map lines = {0}, library_files = {0};
    VEC_EACH (path, unit->sources.system_headers)
        map_put_string(arena, &library_files, *path, *path);
    VEC_EACH (function, *ir_unit_functions(unit->ir)) {
        SourceLoc loc = (*function)->loc;
        if (!(*function)->body || !loc.file || map_get_string(&library_files, loc.file))
            continue;
        map_put_string(arena, &lines, line_key(arena, unit, loc), *function);
    }
    return lines;
}

static const IrFunction *compiled_as(Arena *arena, const TranslationUnit *unit, const Map *lines,
                                     const SourceText *source, const FunctionSyntax *function) {
    return map_get_string(lines, line_key(arena, unit, source_reported_loc(source, function->name_at)));
}

/* Headers are full of helpers that nobody asked about, so theirs are kept only by name. A function whose constants
 * were set may lose its last call, so then all are kept, whether they were compiled before or not. */
static void keep_unused(Adjustment *adjustment, bool keep_all) {
    Arena *arena = adjustment->arena;
    const TranslationUnit *unit = adjustment->unit;
    /* Kernels and Fortran's procedures are compiled whether they are used or not. */
    if (unit->as_written.driver->is_device || unit->as_written.driver->family == LANGUAGE_FORTRAN)
        return;
    Map lines = compiled_lines(arena, unit);
    VEC_EACH (source, unit->sources.files)
        VEC_EACH (function, (*source)->functions) {
            bool is_wanted = unit->request->functions.count
                                 ? is_asked_for(arena, unit, function)
                                 : *source == unit->main && (function->has_loop || function->has_call);
            if (is_wanted && !function->is_template &&
                (keep_all || !compiled_as(arena, unit, &lines, *source, function)))
                VEC_PUSH(arena, adjustment->edits, edit_keep_function(*source, function));
        }
}

static bool is_written_as_kernel(const SourceText *source, const FunctionSyntax *function) {
    for (size_t end = function->name_at; end > 0 && !strchr(";{}", source->text[end - 1]); end--) {
        const char *rest = source->text + end - 1;
        if (text_starts_with(rest, "__global__") || text_starts_with(rest, "kernel void"))
            return true;
    }
    return false;
}

static void note_uncompiled(Arena *arena, TranslationUnit *unit) {
    Map lines = compiled_lines(arena, unit);
    VEC_EACH (function, unit->main->functions) {
        bool has_work =
            unit->as_written.driver->is_device ? is_written_as_kernel(unit->main, function) : function->has_loop;
        if (!has_work || compiled_as(arena, unit, &lines, unit->main, function))
            continue;
        Note note = note_about(NOTE_NOT_EXTRACTED, function->name, source_loc(unit->main, function->name_at),
                               arena_printf(arena, "`%s` is not analysed: nothing uses it at run time", function->name),
                               "call it from a function that is not `static` or `inline`");
        if (function->is_template) {
            note.message =
                arena_printf(arena, "the template `%s` is not analysed: nothing instantiates it", function->name);
            note.remedy = arena_printf(arena, "--instantiate '%s<...>'", function->name);
        }
        VEC_PUSH(arena, unit->notes, note);
    }
}

static bool compile_edited(const Adjustment *adjustment, size_t edit_count, bool with_markers, Compiled *result) {
    Arena *arena = adjustment->arena;
    const TranslationUnit *unit = adjustment->unit;
    Compilation compilation = adjustment->compilation;
    SourceEditList edits = {0};
    for (size_t k = 0; k < edit_count; k++)
        VEC_PUSH(arena, edits, adjustment->edits.items[k]);
    if (with_markers)
        markers_add(arena, &unit->sources, unit->main, &compilation, &edits);
    if (with_markers && edits.count == edit_count)
        return false;
    edits_apply(arena, &adjustment->unit->sources, &edits, &compilation);
    if (!compilation.driver->compile(arena, &compilation, NULL, result))
        return false;
    unit_take_bitcode(arena, adjustment->unit, &compilation, result);
    return true;
}

static void fail(Arena *arena, TranslationUnit *unit, const Error *err, const char *details) {
    unit_add_error(arena, unit, err, details, true);
    unit->ir = NULL;
    unit->result.bitcode = NULL;
}

static bool compile_marked(const Adjustment *adjustment, size_t needed, bool must_compile, Compiled *result) {
    const TranslationUnit *unit = adjustment->unit;
    size_t all = adjustment->edits.count;
    bool is_marked = !all && !must_compile && unit->foreseen &&
                     foresight_holds(adjustment->arena, unit->foreseen, &unit->sources, unit->main);
    if (!(openmp_has_threads(adjustment->compilation.openmp) || adjustment->compilation.openacc) ||
        !(is_marked || compile_edited(adjustment, all, true, result) ||
          (all > needed && compile_edited(adjustment, needed, true, result))))
        return false;
    if (!adjustment->only_for)
        VEC_EACH (source, adjustment->unit->sources.files)
            VEC_EACH (directive, (*source)->directives)
                directive->is_marked = marker_fits(adjustment->arena, directive, adjustment->compilation.openmp);
    return true;
}

/* If the file no longer compiles with OpenMP's markers, or with its unused functions kept, it is compiled without them,
 * and a note says so. */
void unit_adjust(Arena *arena, TranslationUnit *unit, const IrFunction *only_for) {
    Adjustment adjustment = {.arena = arena, .unit = unit, .only_for = only_for, .compilation = unit->as_written};
    Error err = {0};
    unit->constants = (__typeof__(unit->constants)){0};
    bool flags_changed = set_macros_in_flags(&adjustment);
    if (!set_constants(&adjustment, &err)) {
        fail(arena, unit, &err, NULL);
        return;
    }
    instantiate(&adjustment);
    size_t needed = adjustment.edits.count;
    bool must_compile = needed || flags_changed || fortran_has_conditional_lines(&unit->sources);
    if (!only_for) {
        SourceEditList edits = {arena_copy(arena, adjustment.edits.items, needed * sizeof *edits.items), needed,
                                needed};
        unit->result.unmarked = adjustment.compilation;
        edits_apply(arena, &unit->sources, &edits, &unit->result.unmarked);
    }
    keep_unused(&adjustment, must_compile);
    Compiled result = {0};
    bool done =
        compile_marked(&adjustment, needed, must_compile, &result) ||
        (adjustment.edits.count > needed && compile_edited(&adjustment, adjustment.edits.count, false, &result));
    if (!done && (must_compile || unit->foreseen) && !compile_edited(&adjustment, needed, false, &result)) {
        error_remedy(&result.error, "the file compiles as it is written: check the %s",
                     unit->constants.count ? "values given for its constants" : "template arguments given");
        fail(arena, unit, &result.error, result.details);
    }
    if (unit->ir && !only_for && !unit->request->functions.count)
        note_uncompiled(arena, unit);
}
