#include "analyzer/verify/module.h"

#include "analyzer/verify/runtime/protocol.h"
#include "models/base/text.h"

#include <llvm-c/BitReader.h>
#include <llvm-c/BitWriter.h>
#include <llvm-c/Comdat.h>
#include <llvm-c/DebugInfo.h>
#include <llvm-c/Linker.h>
#include <llvm-c/Transforms/PassBuilder.h>
#include <string.h>

/* Near 1, so that repeated scaling neither overflows nor dwindles; below it, so that `change > tolerance` can hold. */
static const double real_argument = 0.999;

static unsigned attribute_kind(const char *name) { return LLVMGetEnumAttributeKindForName(name, strlen(name)); }

LLVMAttributeRef module_attribute(const Module *m, const char *name) {
    return LLVMCreateEnumAttribute(m->context, attribute_kind(name), 0);
}

static void keep_complaint(LLVMDiagnosticInfoRef diagnostic, void *context) {
    Module *m = context;
    char *text = LLVMGetDiagInfoDescription(diagnostic);
    m->complaint = arena_strdup(m->arena, text);
    LLVMDisposeMessage(text);
}

static LLVMModuleRef parse(Module *m, Bytes bitcode) {
    LLVMMemoryBufferRef buffer = LLVMCreateMemoryBufferWithMemoryRange(bitcode.bytes, bitcode.length, "bitcode", false);
    LLVMModuleRef module = NULL;
    bool failed = LLVMParseBitcodeInContext2(m->context, buffer, &module);
    LLVMDisposeMemoryBuffer(buffer);
    return failed ? NULL : module;
}

bool module_link(Arena *arena, Module *m, const Bytes *units, size_t count, const char *symbol, Error *err) {
    *m = (Module){.arena = arena, .context = LLVMContextCreate(), .complaint = "the function is not in its file"};
    LLVMContextSetDiagnosticHandler(m->context, keep_complaint, m);
    m->builder = LLVMCreateBuilderInContext(m->context);
    m->pointer = LLVMPointerTypeInContext(m->context, 0);
    m->int32 = LLVMInt32TypeInContext(m->context);
    m->int64 = LLVMInt64TypeInContext(m->context);
    m->module = parse(m, units[0]);
    m->function = m->module && symbol ? LLVMGetNamedFunction(m->module, symbol) : NULL;
    bool ok = m->function || (m->module && !symbol);
    if (m->function && LLVMGetLinkage(m->function) != LLVMInternalLinkage)
        LLVMSetLinkage(m->function, LLVMExternalLinkage);
    for (size_t u = 1; ok && u < count; u++) {
        LLVMModuleRef other = parse(m, units[u]);
        ok = other && !LLVMLinkModules2(m->module, other);
    }
    if (ok)
        return true;
    error_set(err, NO_LOC, "the files do not make one program: %s", m->complaint);
    return error_remedy(err, "name only the files that the %s needs", symbol ? "function" : "program");
}

void module_dispose(Module *m) {
    if (m->module)
        LLVMDisposeModule(m->module);
    LLVMDisposeBuilder(m->builder);
    LLVMContextDispose(m->context);
}

static LLVMValueRef call_returning(Module *m, LLVMTypeRef result, const char *name, LLVMValueRef *arguments,
                                   unsigned count) {
    LLVMTypeRef *parameters = ARENA_ARRAY(m->arena, LLVMTypeRef, count);
    for (unsigned k = 0; k < count; k++)
        parameters[k] = LLVMTypeOf(arguments[k]);
    LLVMTypeRef type = LLVMFunctionType(result, parameters, count, false);
    LLVMValueRef callee = LLVMGetNamedFunction(m->module, name);
    return LLVMBuildCall2(m->builder, type, callee ? callee : LLVMAddFunction(m->module, name, type), arguments, count,
                          "");
}

void module_call(Module *m, const char *name, LLVMValueRef *arguments, unsigned count) {
    call_returning(m, LLVMVoidTypeInContext(m->context), name, arguments, count);
}

LLVMValueRef module_define(Module *m, const char *name, LLVMValueRef value) {
    LLVMValueRef global = LLVMAddGlobal(m->module, LLVMTypeOf(value), name);
    LLVMSetInitializer(global, value);
    return global;
}

void module_define_counters(Module *m, size_t count) {
    module_define(m, "rafter_counters", LLVMConstNull(LLVMArrayType2(m->int64, count)));
}

LLVMValueRef module_counter(Module *m, size_t counter) {
    LLVMValueRef index = LLVMConstInt(m->int64, counter, false);
    return LLVMBuildGEP2(m->builder, m->int64, LLVMGetNamedGlobal(m->module, "rafter_counters"), &index, 1, "");
}

void module_count(Module *m, size_t counter, LLVMValueRef amount) {
    LLVMValueRef place = module_counter(m, counter), before = LLVMBuildLoad2(m->builder, m->int64, place, "");
    LLVMBuildStore(m->builder,
                   LLVMBuildAdd(m->builder, before, LLVMBuildZExtOrBitCast(m->builder, amount, m->int64, ""), ""),
                   place);
}

const char *module_file(const Module *m, LLVMMetadataRef scope) {
    LLVMMetadataRef file = LLVMDIScopeGetFile(scope);
    unsigned length = 0;
    const char *name = file ? LLVMDIFileGetFilename(file, &length) : "";
    return arena_strndup(m->arena, name, length);
}

SourceLoc module_place(const Module *m, LLVMMetadataRef location) {
    return (SourceLoc){module_file(m, LLVMDILocationGetScope(location)), (int)LLVMDILocationGetLine(location),
                       (int)LLVMDILocationGetColumn(location)};
}

LLVMValueRef module_metadata(const Module *m, LLVMValueRef instruction, const char *kind) {
    return LLVMGetMetadata(instruction, LLVMGetMDKindIDInContext(m->context, kind, (unsigned)strlen(kind)));
}

LLVMMetadataRef module_loop_start(const Module *m, LLVMValueRef branch) {
    LLVMValueRef loop = module_metadata(m, branch, "llvm.loop");
    LLVMValueRef start = loop && LLVMGetMDNodeNumOperands(loop) > 1 ? LLVMGetOperand(loop, 1) : NULL;
    bool is_place = start && LLVMGetMetadataKind(LLVMValueAsMetadata(start)) == LLVMDILocationMetadataKind;
    return is_place ? LLVMValueAsMetadata(start) : NULL;
}

static LLVMValueRef argument_place(Module *m, unsigned index) {
    LLVMValueRef offset = LLVMConstInt(m->int64, index, false);
    return LLVMBuildGEP2(m->builder, m->int64, LLVMGetNamedGlobal(m->module, "rafter_arguments"), &offset, 1, "");
}

static bool travels_in_slot(LLVMTypeRef type) {
    return LLVMGetTypeKind(type) == LLVMPointerTypeKind ||
           (LLVMGetTypeKind(type) == LLVMIntegerTypeKind && LLVMGetIntTypeWidth(type) <= 8 * RUN_ARGUMENT_BYTES);
}

static void mark_calls(Module *m) {
    LLVMValueRef first = LLVMGetFirstInstruction(LLVMGetEntryBasicBlock(m->function));
    while (LLVMIsAAllocaInst(first))
        first = LLVMGetNextInstruction(first);
    LLVMPositionBuilderBefore(m->builder, first);
    LLVMSetCurrentDebugLocation2(m->builder, NULL);
    for (unsigned k = 0; k < LLVMCountParams(m->function); k++)
        if (travels_in_slot(LLVMTypeOf(LLVMGetParam(m->function, k))))
            LLVMBuildStore(m->builder, LLVMGetParam(m->function, k), argument_place(m, k));
    module_call(m, "rafter_enter", NULL, 0);
    for (LLVMBasicBlockRef block = LLVMGetFirstBasicBlock(m->function); block; block = LLVMGetNextBasicBlock(block)) {
        LLVMValueRef last = LLVMGetBasicBlockTerminator(block);
        if (!LLVMIsAReturnInst(last) && !LLVMIsAResumeInst(last))
            continue;
        LLVMPositionBuilderBefore(m->builder, last);
        module_call(m, "rafter_leave", NULL, 0);
    }
}

static LLVMValueRef begin_function(Module *m, const char *name, LLVMTypeRef result) {
    LLVMValueRef function = LLVMAddFunction(m->module, name, LLVMFunctionType(result, NULL, 0, false));
    LLVMPositionBuilderAtEnd(m->builder, LLVMAppendBasicBlockInContext(m->context, function, ""));
    LLVMSetCurrentDebugLocation2(m->builder, NULL);
    return function;
}

/* The function is called through a volatile pointer, so that nothing about its arguments can be folded into it. */
static void add_main(Module *m) {
    LLVMValueRef own_main = LLVMGetNamedFunction(m->module, "main");
    if (own_main)
        LLVMSetValueName2(own_main, "main.unused", strlen("main.unused"));
    LLVMValueRef caller = begin_function(m, "rafter_call", LLVMVoidTypeInContext(m->context));
    unsigned count = LLVMCountParams(m->function);
    LLVMValueRef *arguments = ARENA_ARRAY(m->arena, LLVMValueRef, count);
    for (unsigned k = 0; k < count; k++) {
        LLVMTypeRef type = LLVMTypeOf(LLVMGetParam(m->function, k));
        bool is_real = LLVMGetTypeKind(type) <= LLVMPPC_FP128TypeKind;
        arguments[k] = travels_in_slot(type) ? LLVMBuildLoad2(m->builder, type, argument_place(m, k), "")
                       : is_real             ? LLVMConstReal(type, real_argument)
                                             : LLVMConstNull(type);
    }
    LLVMValueRef callee = LLVMBuildLoad2(m->builder, m->pointer, module_define(m, "rafter_function", m->function), "");
    LLVMSetVolatile(callee, true);
    LLVMValueRef call = LLVMBuildCall2(m->builder, LLVMGlobalGetValueType(m->function), callee, arguments, count, "");
    LLVMSetInstructionCallConv(call, LLVMGetFunctionCallConv(m->function));
    for (unsigned index = 1; index <= count; index++) {
        unsigned attribute_count = LLVMGetAttributeCountAtIndex(m->function, index);
        LLVMAttributeRef *attributes = ARENA_ARRAY(m->arena, LLVMAttributeRef, attribute_count);
        LLVMGetAttributesAtIndex(m->function, index, attributes);
        for (unsigned a = 0; a < attribute_count; a++)
            LLVMAddCallSiteAttribute(call, index, attributes[a]);
    }
    LLVMBuildRetVoid(m->builder);
    begin_function(m, "main", m->int32);
    LLVMBuildRet(m->builder, call_returning(m, m->int32, "rafter_generate", &caller, 1));
}

/* What the program's entry does not reach is then dropped, and need not be there to link. */
static void make_internal(LLVMValueRef symbol) {
    const char *name = llvm_name(symbol);
    if (LLVMIsDeclaration(symbol) || LLVMGetLinkage(symbol) == LLVMAvailableExternallyLinkage ||
        text_equal(name, "main") || text_starts_with(name, "rafter_") || text_starts_with(name, "llvm."))
        return;
    LLVMSetLinkage(symbol, LLVMInternalLinkage);
    LLVMSetVisibility(symbol, LLVMDefaultVisibility);
    LLVMSetComdat(symbol, NULL);
}

void module_drop_unreached(Module *m) {
    static const char *const keepers[] = {"llvm.used", "llvm.compiler.used"};
    for (size_t k = 0; k < COUNT_OF(keepers); k++)
        if (LLVMGetNamedGlobal(m->module, keepers[k]))
            LLVMDeleteGlobal(LLVMGetNamedGlobal(m->module, keepers[k]));
    for (LLVMValueRef function = LLVMGetFirstFunction(m->module); function; function = LLVMGetNextFunction(function))
        make_internal(function);
    for (LLVMValueRef global = LLVMGetFirstGlobal(m->module); global; global = LLVMGetNextGlobal(global))
        make_internal(global);
}

void module_add_hooks(Module *m, const StringList *globals, bool from_main) {
    static const char *const obstacles[] = {"alwaysinline", "memory", "speculatable"};
    for (size_t k = 0; k < COUNT_OF(obstacles); k++)
        LLVMRemoveEnumAttributeAtIndex(m->function, LLVMAttributeFunctionIndex, attribute_kind(obstacles[k]));
    LLVMAddAttributeAtIndex(m->function, LLVMAttributeFunctionIndex, module_attribute(m, "noinline"));
    module_define(m, "rafter_arguments", LLVMConstNull(LLVMArrayType2(m->int64, RUN_MAX_ARGUMENTS)));
    LLVMValueRef *addresses = ARENA_ARRAY(m->arena, LLVMValueRef, globals->count);
    for (size_t g = 0; g < globals->count; g++) {
        LLVMValueRef global = LLVMGetNamedGlobal(m->module, globals->items[g]);
        addresses[g] = global && !LLVMIsThreadLocal(global) ? global : LLVMConstNull(m->pointer);
    }
    module_define(m, "rafter_globals", LLVMConstArray2(m->pointer, addresses, globals->count));
    mark_calls(m);
    if (!from_main)
        add_main(m);
    module_drop_unreached(m);
}

bool module_run_passes(Module *m, const char *passes, Error *err) {
    LLVMPassBuilderOptionsRef options = LLVMCreatePassBuilderOptions();
    LLVMErrorRef failure = LLVMRunPasses(m->module, passes, NULL, options);
    LLVMDisposePassBuilderOptions(options);
    char *message = failure ? LLVMGetErrorMessage(failure) : NULL;
    if (!message)
        return true;
    error_set(err, NO_LOC, "LLVM could not prepare the code: %s", message);
    LLVMDisposeErrorMessage(message);
    return false;
}

bool module_promote(Module *m, Error *err) {
    for (LLVMValueRef function = LLVMGetFirstFunction(m->module); function; function = LLVMGetNextFunction(function))
        LLVMRemoveEnumAttributeAtIndex(function, LLVMAttributeFunctionIndex, attribute_kind("optnone"));
    return module_run_passes(m, "globaldce,function(sroa<preserve-cfg>)", err);
}

bool module_write(Module *m, const char *path, Error *err) {
    LLVMStripModuleDebugInfo(m->module);
    return !LLVMWriteBitcodeToFile(m->module, path) ||
           error_set(err, (SourceLoc){.file = path}, "cannot write this file");
}
