#include "analyzer/verify/instrument.h"

#include "analyzer/frontend/driver/arguments.h"
#include "analyzer/verify/flang_module.h"
#include "analyzer/verify/inlining.h"
#include "analyzer/verify/integers.h"
#include "analyzer/verify/runtime/protocol.h"
#include "models/base/map.h"
#include "models/base/text.h"

#include <llvm-c/DebugInfo.h>
#include <llvm-c/Target.h>
#include <string.h>

typedef struct {
    Places places;
    size_t row;
    VEC(LLVMValueRef) comparisons; /* in order, without those that end counted loops; only in Fortran */
} InstrumentedSite;

typedef struct {
    Module *m;
    const Nest *nest;
    const Rows *rows;
    Map sites;      /* by debug location */
    Map headers;    /* the blocks whose runs are counted already */
    Map integers;   /* the IntegerOps of instructions */
    bool *compared; /* for each data branch: a comparison stands at its place */
} Instrumenter;

static const InstrumentedSite *site_of(Instrumenter *in, LLVMMetadataRef location) {
    static const InstrumentedSite nowhere;
    InstrumentedSite *site = location ? map_get(&in->sites, location) : NULL;
    if (site || !location)
        return site ? site : &nowhere;
    site = ARENA_NEW(in->m->arena, InstrumentedSite);
    for (LLVMMetadataRef frame = location; frame; frame = LLVMDILocationGetInlinedAt(frame))
        VEC_PUSH(in->m->arena, site->places, module_place(in->m, frame));
    site->row = rows_owner(in->rows, in->nest->language, &site->places);
    map_put(in->m->arena, &in->sites, location, site);
    return site;
}

/* Code in a library header goes by the user's call, so any of its places may be the one. */
static bool stands_at(const InstrumentedSite *site, SourceLoc loc) {
    VEC_EACH (place, site->places)
        if (place_is(*place, loc))
            return true;
    return false;
}

static LLVMValueRef constant(const Instrumenter *in, uint64_t value) {
    return LLVMConstInt(in->m->int64, value, false);
}

static unsigned lanes_of(LLVMTypeRef type) {
    return LLVMGetTypeKind(type) == LLVMVectorTypeKind ? LLVMGetVectorSize(type) : 1;
}

static bool is_real(LLVMTypeRef type) {
    LLVMTypeKind kind = LLVMGetTypeKind(LLVMGetTypeKind(type) == LLVMVectorTypeKind ? LLVMGetElementType(type) : type);
    return (kind >= LLVMHalfTypeKind && kind <= LLVMPPC_FP128TypeKind) || kind == LLVMBFloatTypeKind;
}

/* The first row that matches counts. A library function is listed without its suffix for the type. The call that
 * recovers a complex product from NaN is not listed, as the product has been counted before it. */
static const struct {
    const char *patterns;
    int flops; /* for each lane */
} callees[] = {
    {"llvm.x86.*madd.c[ps]h*", 8},
    {"llvm.x86.*mul.c[ps]h*", 6},
    {"fma fmuladd llvm.*fmadd* llvm.*fmsub* llvm.*.vfnm* sincos", 2},
    {"sqrt cbrt hypot exp exp2 exp10 expm1 log log2 log10 log1p pow powi sin cos tan asin acos atan atan2 sinh cosh "
     "tanh "
     "asinh acosh atanh erf erfc tgamma lgamma lgamma*_r [jy][01n] fmod remainder remquo fdim "
     "cabs carg cexp clog cpow csqrt csin ccos ctan csinh ccosh ctanh casin cacos catan",
     1},
    {"llvm.x86.*add* llvm.x86.*sub* llvm.x86.*mul* llvm.x86.*div* llvm.x86.*sqrt* llvm.x86.*rcp* llvm.aarch64.*.faddp*",
     1},
    {"__div?c3", 11},
};

static uint64_t flops_of_call(Arena *arena, LLVMValueRef call, const char *name) {
    bool is_intrinsic = text_starts_with(name, "llvm.");
    unsigned count = LLVMGetNumArgOperands(call);
    LLVMTypeRef last = count ? LLVMTypeOf(LLVMGetOperand(call, count - 1)) : NULL;
    if (!count || (!is_real(last) && !is_real(LLVMTypeOf(LLVMGetOperand(call, 0))) && !is_real(LLVMTypeOf(call))))
        return 0;
    if (argument_matches(name, "llvm.vector.reduce.fadd.* llvm.vector.reduce.fmul.* llvm.aarch64.*.faddv.*"))
        return lanes_of(last) - 1;
    if (argument_matches(name, "llvm.x86.*.dpbf16ps.*"))
        return 4 * (uint64_t)lanes_of(LLVMTypeOf(call));
    if (argument_matches(name, "llvm.x86.*.dpp[sd] llvm.x86.*.dp.ps.256")) {
        uint64_t chosen =
            LLVMConstIntGetZExtValue(LLVMGetOperand(call, 2)) >> 4 & (text_ends_with(name, "pd") ? 3 : 15);
        return chosen ? (2 * (uint64_t)__builtin_popcountll(chosen) - 1) * (text_ends_with(name, "256") ? 2 : 1) : 0;
    }
    const char *start = is_intrinsic ? name + strlen("llvm.") : name;
    const char *stem = arena_strndup(arena, start, strcspn(start, "."));
    const char *plain =
        text_ends_with(stem, "f") || text_ends_with(stem, "l") ? arena_strndup(arena, stem, strlen(stem) - 1) : stem;
    unsigned lanes = is_intrinsic && !argument_matches(name, "llvm.x86.*.csh llvm.x86.*.s[sdh] llvm.x86.*.s[sdh].*")
                         ? lanes_of(LLVMTypeOf(call))
                         : 1;
    for (size_t k = 0; k < COUNT_OF(callees); k++)
        if (argument_matches(name, callees[k].patterns) || argument_matches(stem, callees[k].patterns) ||
            argument_matches(plain, callees[k].patterns))
            return (uint64_t)callees[k].flops * lanes;
    return 0;
}

/* An x86 mask and a blend are the same choice in the IR, but only a mask saves work. */
static bool may_be_masked(LLVMValueRef at) {
    LLVMUseRef use = LLVMGetFirstUse(at);
    LLVMValueRef user = use && !LLVMGetNextUse(use) ? LLVMGetUser(use) : NULL;
    if (user && LLVMIsABitCastInst(user))
        return may_be_masked(user);
    return user && LLVMIsASelectInst(user) && lanes_of(LLVMTypeOf(LLVMGetOperand(user, 0))) > 1;
}

static void count_flops(Instrumenter *in, const InstrumentedSite *site, LLVMValueRef at, uint64_t flops) {
    module_count(in->m, counter_of_row(site->row) + (may_be_masked(at) ? WORK_MASKABLE_FLOPS : WORK_UNMASKED_FLOPS),
                 constant(in, flops));
}

static void trace(Instrumenter *in, const InstrumentedSite *site, LLVMValueRef address, LLVMTypeRef type,
                  EventKind kind) {
    Module *m = in->m;
    if (LLVMTypeOf(address) != m->pointer)
        return;
    LLVMValueRef arguments[] = {address, constant(in, LLVMStoreSizeOfType(LLVMGetModuleDataLayout(m->module), type)),
                                LLVMConstInt(m->int32, EVENT_KIND_COUNT * site->row + kind, false)};
    module_call(m, "rafter_access", arguments, COUNT_OF(arguments));
}

/* A null pointer stands for the side that is not there. */
static void trace_copy(Instrumenter *in, const InstrumentedSite *site, LLVMValueRef to, LLVMValueRef from,
                       LLVMValueRef bytes) {
    Module *m = in->m;
    LLVMValueRef arguments[] = {to ? to : LLVMConstNull(m->pointer), from ? from : LLVMConstNull(m->pointer),
                                LLVMBuildZExtOrBitCast(m->builder, bytes, m->int64, ""),
                                LLVMConstInt(m->int32, site->row, false)};
    module_call(m, "rafter_copy", arguments, COUNT_OF(arguments));
}

/* What libm gives back through pointers, and the buffers of `fread` and `fwrite`. */
static void trace_library(Instrumenter *in, const InstrumentedSite *site, LLVMValueRef call, const char *name) {
    unsigned count = LLVMGetNumArgOperands(call);
    if (count == 4 && argument_matches(name, "fread fwrite")) {
        LLVMValueRef buffer = LLVMGetOperand(call, 0);
        bool reads = text_equal(name, "fread");
        trace_copy(in, site, reads ? buffer : NULL, reads ? NULL : buffer,
                   LLVMBuildMul(in->m->builder, LLVMGetOperand(call, 1), LLVMGetOperand(call, 2), ""));
    }
    bool writes_integer = argument_matches(name, "frexp frexp[fl] remquo remquo[fl] lgamma*_r");
    for (unsigned k = 1; k < count && (writes_integer || argument_matches(name, "modf modf[fl] sincos sincos[fl]"));
         k++)
        trace(in, site, LLVMGetOperand(call, k), writes_integer ? in->m->int32 : LLVMTypeOf(LLVMGetOperand(call, 0)),
              EVENT_WRITE);
}

/* An assignment is traced once it is done, as it may allocate its target. */
static void trace_fortran(Instrumenter *in, const InstrumentedSite *site, LLVMValueRef call) {
    Module *m = in->m;
    size_t hidden = counter_of_row(site->row) + WORK_HIDDEN_CALLS;
    if (flang_module_hides_work(m, call))
        module_count(m, hidden, constant(in, 1));
    if (!flang_module_assigns(call))
        return;
    LLVMPositionBuilderBefore(m->builder, LLVMGetNextInstruction(call));
    LLVMValueRef arguments[] = {LLVMGetOperand(call, 0), LLVMGetOperand(call, 1),
                                LLVMConstInt(m->int32, site->row, false), module_counter(m, hidden)};
    module_call(m, "rafter_assign", arguments, COUNT_OF(arguments));
}

static void instrument_call(Instrumenter *in, const InstrumentedSite *site, LLVMValueRef call) {
    LLVMValueRef callee = LLVMGetCalledValue(call);
    if (!LLVMIsAFunction(callee) || !LLVMIsDeclaration(callee) || text_starts_with(llvm_name(callee), "llvm.dbg."))
        return;
    Arena scratch = {0};
    const char *name = llvm_name(callee);
    bool fills = argument_matches(name, "llvm.memset.* memset");
    uint64_t flops = flops_of_call(&scratch, call, name);
    if (flops) {
        count_flops(in, site, call, flops);
    } else if ((fills || argument_matches(name, "llvm.memcpy.* llvm.memmove.* memcpy memmove")) &&
               LLVMGetNumArgOperands(call) >= 3) {
        trace_copy(in, site, LLVMGetOperand(call, 0), fills ? NULL : LLVMGetOperand(call, 1), LLVMGetOperand(call, 2));
    } else if (argument_matches(name, "llvm.masked.load.* llvm.x86.*.maskload.*")) {
        trace(in, site, LLVMGetOperand(call, 0), LLVMTypeOf(call), EVENT_READ);
    } else if (argument_matches(name, "llvm.masked.store.*")) {
        trace(in, site, LLVMGetOperand(call, 1), LLVMTypeOf(LLVMGetOperand(call, 0)), EVENT_WRITE);
    } else if (argument_matches(name, "llvm.x86.*.maskstore.*")) {
        trace(in, site, LLVMGetOperand(call, 0), LLVMTypeOf(LLVMGetOperand(call, 2)), EVENT_WRITE);
    }
    trace_library(in, site, call, name);
    trace_fortran(in, site, call);
    arena_release(&scratch);
}

static void count_trips(Instrumenter *in, LLVMValueRef branch) {
    LLVMMetadataRef start = module_loop_start(in->m, branch);
    if (!start)
        return;
    const InstrumentedSite *site = site_of(in, start);
    for (size_t s = 0; s < in->nest->sizes.count; s++) {
        const Size *size = &in->nest->sizes.items[s];
        if ((size->kind != SIZE_TRIPS && size->kind != SIZE_TRIP_CAP) || !stands_at(site, size->loc))
            continue;
        size_t first = counter_of_size(in->rows, s);
        LLVMPositionBuilderBefore(in->m->builder, branch);
        module_count(in->m, first + TRIPS_ITERATIONS, constant(in, 1));
        module_count(in->m, first + TRIPS_REPEATS,
                     LLVMIsConditional(branch) ? LLVMGetCondition(branch) : constant(in, 1));
        LLVMBasicBlockRef header = LLVMGetSuccessor(branch, 0);
        if (map_get_pair(&in->headers, header, size))
            continue;
        map_put_pair(in->m->arena, &in->headers, header, size, in);
        LLVMPositionBuilderBefore(in->m->builder, LLVMGetBasicBlockTerminator(header));
        module_count(in->m, first + TRIPS_HEADS, constant(in, 1));
    }
}

/* All of a Fortran statement has one place, so its comparisons are matched to its branches in order: all of them if
 * they are as many, or else those of reals. Where neither fits, the branch is not measured. */
static bool is_comparison_of(const Instrumenter *in, const InstrumentedSite *site, LLVMValueRef comparison,
                             size_t branch) {
    size_t branches = 0, earlier = 0, reals = 0, count = 0, index = SIZE_MAX;
    for (size_t c = 0; c < in->nest->branches.count; c++)
        if (place_is(in->nest->branches.items[c].loc, in->nest->branches.items[branch].loc)) {
            branches++;
            earlier += c < branch;
        }
    VEC_EACH (other, site->comparisons)
        reals += LLVMIsAFCmpInst(*other) != NULL;
    bool takes_all = !reals || site->comparisons.count == branches;
    VEC_EACH (other, site->comparisons) {
        bool is_taken = takes_all || LLVMIsAFCmpInst(*other);
        index = is_taken && *other == comparison ? count : index;
        count += is_taken;
    }
    return count && branches % count == 0 && earlier % count == index;
}

/* A branch on data is counted at the comparison at its place or, failing that, at the `br` or `select` there. */
static void count_outcomes(Instrumenter *in, const InstrumentedSite *site, LLVMValueRef outcome, bool is_comparison) {
    for (size_t c = 0; lanes_of(LLVMTypeOf(outcome)) == 1 && c < in->nest->branches.count; c++) {
        if (in->compared[c] != is_comparison || !stands_at(site, in->nest->branches.items[c].loc))
            continue;
        if (in->nest->language == LANGUAGE_FORTRAN && !is_comparison_of(in, site, outcome, c))
            continue;
        module_count(in->m, counter_of_branch(in->rows, in->nest, c) + BRANCH_TESTED, constant(in, 1));
        module_count(in->m, counter_of_branch(in->rows, in->nest, c) + BRANCH_TAKEN, outcome);
    }
}

static void instrument(Instrumenter *in, LLVMValueRef at) {
    const InstrumentedSite *site = site_of(in, LLVMInstructionGetDebugLoc(at));
    LLVMOpcode opcode = LLVMGetInstructionOpcode(at);
    LLVMPositionBuilderBefore(in->m->builder, LLVMIsACmpInst(at) ? LLVMGetNextInstruction(at) : at);
    const IntegerOps *ops = map_get(&in->integers, at);
    if (ops) {
        module_count(in->m, counter_of_row(site->row) + WORK_LEAST_INT_OPS,
                     constant(in, may_be_masked(at) ? 0 : ops->least));
        module_count(in->m, counter_of_row(site->row) + WORK_MOST_INT_OPS, constant(in, ops->most));
    }
    if (opcode == LLVMFAdd || opcode == LLVMFSub || opcode == LLVMFMul || opcode == LLVMFDiv || opcode == LLVMFRem)
        count_flops(in, site, at, flang_module_is_idle(at) ? 0 : lanes_of(LLVMTypeOf(at)));
    else if (opcode == LLVMLoad)
        trace(in, site, LLVMGetOperand(at, 0), LLVMTypeOf(at), EVENT_READ);
    else if (opcode == LLVMStore)
        trace(in, site, LLVMGetOperand(at, 1), LLVMTypeOf(LLVMGetOperand(at, 0)),
              module_metadata(in->m, at, "nontemporal") ? EVENT_STREAM : EVENT_WRITE);
    else if (opcode == LLVMAtomicRMW || opcode == LLVMAtomicCmpXchg)
        trace(in, site, LLVMGetOperand(at, 0), LLVMTypeOf(LLVMGetOperand(at, 1)), EVENT_WRITE);
    else if (opcode == LLVMCall || opcode == LLVMInvoke)
        instrument_call(in, site, at);
    else if (LLVMIsACmpInst(at))
        count_outcomes(in, site, at, true);
    else if (opcode == LLVMSelect || (LLVMIsABranchInst(at) && LLVMIsConditional(at)))
        count_outcomes(in, site, LLVMGetOperand(at, 0), false);
    if (LLVMIsABranchInst(at))
        count_trips(in, at);
}

bool instrument_module(Module *m, const Nest *nest, const Rows *rows, Error *err) {
    if (!inlining_run(m, err))
        return false;
    Instrumenter in = {m, nest, rows, .compared = ARENA_ARRAY(m->arena, bool, nest->branches.count)};
    VEC(LLVMValueRef) instructions = {0};
    Functions functions = inlining_reached(m);
    in.integers = integers_find(m->arena, &functions);
    VEC_EACH (function, functions)
        for (LLVMBasicBlockRef block = LLVMGetFirstBasicBlock(*function); block; block = LLVMGetNextBasicBlock(block))
            for (LLVMValueRef at = LLVMGetFirstInstruction(block); at; at = LLVMGetNextInstruction(at))
                VEC_PUSH(m->arena, instructions, at);
    VEC_EACH (at, instructions)
        for (size_t c = 0; LLVMIsACmpInst(*at) && c < nest->branches.count; c++)
            in.compared[c] =
                in.compared[c] || stands_at(site_of(&in, LLVMInstructionGetDebugLoc(*at)), nest->branches.items[c].loc);
    VEC_EACH (at, instructions)
        if (nest->language == LANGUAGE_FORTRAN && LLVMIsACmpInst(*at) && LLVMInstructionGetDebugLoc(*at) &&
            !flang_module_counts_trips(*at))
            VEC_PUSH(m->arena, ((InstrumentedSite *)site_of(&in, LLVMInstructionGetDebugLoc(*at)))->comparisons, *at);
    VEC_EACH (at, instructions)
        instrument(&in, *at);
    return true;
}
