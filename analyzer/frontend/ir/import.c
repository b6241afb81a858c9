/* import.c: from bitcode to a unit. SROA is the only pass that runs: it turns variables into values, and leaves every
 * operation where it was written. Inlining is left to the extractor, which follows only the calls that are reached. */
#include "analyzer/frontend/ir/flang.h"
#include "analyzer/frontend/ir/scalable.h"

#include <llvm-c/BitReader.h>
#include <llvm-c/DebugInfo.h>
#include <llvm-c/Transforms/PassBuilder.h>
#include <llvm/Config/llvm-config.h>

static bool is_internal(LLVMValueRef symbol) {
    return LLVMGetLinkage(symbol) == LLVMInternalLinkage || LLVMGetLinkage(symbol) == LLVMPrivateLinkage;
}

static void declare_functions(Importer *in, LLVMModuleRef module) {
    for (LLVMValueRef theirs = LLVMGetFirstFunction(module); theirs; theirs = LLVMGetNextFunction(theirs)) {
        if (map_get(&in->symbols, theirs))
            continue;
        IrFunction *function = ARENA_NEW(in->arena, IrFunction);
        *function = (IrFunction){.symbol = arena_strdup(in->arena, llvm_name(theirs)),
                                 .is_internal = is_internal(theirs),
                                 .is_weak = LLVMGetLinkage(theirs) == LLVMExternalWeakLinkage,
                                 .resolved = function};
        debug_describe_function(in, theirs, function);
        if (in->flang)
            flang_describe_function(in, theirs, function);
        map_put(&in->scratch, &in->symbols, theirs, function);
        VEC_PUSH(in->arena, in->unit->functions, function);
    }
}

static void declare_globals(Importer *in, LLVMModuleRef module) {
    for (LLVMValueRef theirs = LLVMGetFirstGlobal(module); theirs; theirs = LLVMGetNextGlobal(theirs)) {
        IrGlobal *global = ARENA_NEW(in->arena, IrGlobal);
        *global = (IrGlobal){.symbol = arena_strdup(in->arena, llvm_name(theirs)),
                             .is_internal = is_internal(theirs),
                             .resolved = global};
        debug_describe_global(in, theirs, global);
        if (in->flang)
            flang_describe_global(in, global);
        map_put(&in->scratch, &in->symbols, theirs, global);
        VEC_PUSH(in->arena, in->unit->globals, global);
    }
}

/* `optnone` would keep SROA away from a function. */
static void prepare_function(Importer *in, LLVMValueRef function) {
    static const char no_passes[] = "optnone";
    LLVMRemoveEnumAttributeAtIndex(function, LLVMAttributeFunctionIndex,
                                   LLVMGetEnumAttributeKindForName(no_passes, sizeof no_passes - 1));
    if (in->flang)
        flang_enter_function(in, function);
    StringList aliased = debug_tag_variables(in, function);
    variables_list_uses(in, function);
    if (in->unit->is_device)
        kernels_align_copies(in, function);
    if (aliased.count)
        map_put(&in->scratch, &in->aliased, function, arena_copy(&in->scratch, &aliased, sizeof aliased));
}

static bool promote_variables(LLVMModuleRef module, Error *err) {
    LLVMPassBuilderOptionsRef options = LLVMCreatePassBuilderOptions();
    LLVMErrorRef failure = LLVMRunPasses(module, "function(sroa<preserve-cfg>)", NULL, options);
    LLVMDisposePassBuilderOptions(options);
    if (!failure)
        return true;
    char *message = LLVMGetErrorMessage(failure);
    error_set(err, NO_LOC, "LLVM could not prepare the code: %s", message);
    LLVMDisposeErrorMessage(message);
    return false;
}

/* A lone real keeps its value too, since BLAS takes its factors by reference. */
static void import_global(Importer *in, LLVMValueRef global) {
    IrGlobal *out = map_get(&in->symbols, global);
    import_initialiser(in, global, out);
    LLVMValueRef value = LLVMGetInitializer(global);
    if (value && LLVMIsAConstantFP(value))
        VEC_PUSH(in->arena, out->initials, (IrInitial){0, import_operand(in, value)});
}

static bool read_module(Importer *in, LLVMModuleRef module, Error *err) {
#if LLVM_VERSION_MAJOR < 22
    LLVMSetIsNewDbgInfoFormat(module, false);
#endif
    in->layout = LLVMGetModuleDataLayout(module);
    fix_vector_length(in, module);
    declare_functions(in, module);
    declare_globals(in, module);
    kernels_describe(in, module);
    for (LLVMValueRef function = LLVMGetFirstFunction(module); function; function = LLVMGetNextFunction(function))
        prepare_function(in, function);
    declare_functions(in, module); /* those that preparing has added */
    for (LLVMValueRef function = LLVMGetFirstFunction(module); function; function = LLVMGetNextFunction(function))
        sharing_mark_variables(in, function);
    if (!promote_variables(module, err))
        return false;
    if (in->flang)
        flang_enter_function(in, NULL);
    for (LLVMValueRef global = LLVMGetFirstGlobal(module); global; global = LLVMGetNextGlobal(global))
        import_global(in, global);
    for (LLVMValueRef theirs = LLVMGetFirstFunction(module); theirs; theirs = LLVMGetNextFunction(theirs))
        if (!LLVMIsDeclaration(theirs)) {
            IrFunction *function = map_get(&in->symbols, theirs);
            if (in->flang)
                flang_enter_function(in, theirs);
            function->body = import_body(in, theirs);
            variables_give_to_loops(in, theirs, function->body);
            const StringList *aliased = map_get(&in->aliased, theirs);
            function->body->aliased = aliased ? *aliased : (StringList){0};
            function->body->is_mergeable = !function->is_internal && LLVMGetLinkage(theirs) != LLVMExternalLinkage;
        }
    return true;
}

/* Without a handler, LLVM prints a diagnostic and exits. */
static void ignore_diagnostic(LLVMDiagnosticInfoRef diagnostic, void *context) {
    (void)diagnostic;
    (void)context;
}

IrUnit *ir_import(Arena *arena, const char *bitcode, size_t length, const FortranSource *fortran, Error *err) {
    Importer in = {.arena = arena, .context = LLVMContextCreate(), .unit = ARENA_NEW(arena, IrUnit)};
    LLVMContextSetDiagnosticHandler(in.context, ignore_diagnostic, NULL);
    LLVMMemoryBufferRef buffer = LLVMCreateMemoryBufferWithMemoryRange(bitcode, length, "bitcode", false);
    LLVMModuleRef module = NULL;
    bool ok = !LLVMParseBitcodeInContext2(in.context, buffer, &module);
    if (ok) {
        if (fortran)
            flang_begin(&in, module, fortran);
        ok = read_module(&in, module, err);
        if (fortran)
            flang_end(&in);
        LLVMDisposeModule(module);
    } else {
        error_set(err, NO_LOC, "Clang's output is not bitcode that LLVM %d can read", LLVM_VERSION_MAJOR);
        error_remedy(err, "use the Clang of that version, and no flag that changes the kind of output");
    }
    LLVMDisposeMemoryBuffer(buffer);
    LLVMContextDispose(in.context);
    arena_release(&in.scratch);
    return ok ? in.unit : NULL;
}

const IrFunctionList *ir_unit_functions(const IrUnit *unit) { return &unit->functions; }
