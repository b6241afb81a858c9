/* simd.c: the x86, NEON, SVE, Helium and Cortex-M DSP instructions that Clang does not turn into plain vector code. */
#include "analyzer/frontend/extract/mask.h"

#include <string.h>

typedef enum {
    PER_RESULT, /* one for each lane of the result */
    PER_INPUT,  /* one for each lane of the widest argument */
    FOLDING,    /* one less than that, as in a sum across a vector */
    PER_BYTE,   /* one for each byte of the result: packed lanes in a wider type */
    PER_HALF,   /* one for each two bytes of the last argument's register */
    MATRIX,     /* two for each lane of the widest argument: a 2 x k matrix times a k x 2 */
    DISTANCES,  /* a difference for each byte, and the adds that sum them */
    ONCE,
} Lanes;

/* The first row that matches counts. PRECISION_COUNT stands for the precision of the operands. */
static const struct {
    const char *patterns;
    OpClass op_class;
    Lanes lanes;
    Precision precision;
} instructions[] = {
    {"*.pclmul* *.vgf2p8* *.neon.pmul* *.neon.vmulp.* *.neon.vmullp.* *.sve.pmul* *.pmultishift* *.sve.convert.*",
     OP_MOVE, PER_RESULT, PRECISION_COUNT},
    {"*.vpdpb*", OP_FMA, PER_BYTE, PRECISION_INT8},
    {"*.neon.*mmla* *.sve.*mmla*", OP_FMA, MATRIX, PRECISION_COUNT},
    {"*.?dot.* *.usdot.* *.sudot.*", OP_FMA, PER_INPUT, PRECISION_COUNT},
    {"*.bfmlal*", OP_FMA, PER_RESULT, PRECISION_BF16},
    {"*.vpdpw* *.smlad* *.smlsd* *.smlald* *.smlsld*", OP_FMA, PER_HALF, PRECISION_INT16},
    {"*.dpbf16ps.* *.bfdot*", OP_FMA, PER_HALF, PRECISION_BF16},
    {"*.vmldava* *.vmlldava* *.vrmlldavha*", OP_FMA, PER_INPUT, PRECISION_COUNT},
    {"*.smla??", OP_FMA, ONCE, PRECISION_INT16},
    {"*.smul??", OP_MUL, ONCE, PRECISION_INT16},
    {"*.smmla *.smmlar *.smmls", OP_FMA, ONCE, PRECISION_INT32},
    {"*.vfmadd* *.vfmsub* *.vfnm* *.frecps.* *.frsqrts.* *.vrecps.* *.vrsqrts.* *.fmla?* *.fmls?* *.vcmla* *.fma.* "
     "*.vmla* *.sqrdml* *.vqrdml* *.vqdml* *.vpmadd52* *.sve.fmad.* *.sve.fmsb.* *.sve.fnm* *.sve.ml?.* *.sve.mad.* "
     "*.sve.msb.* *.sve.fcmla.* *.sve.?ml?l?.*",
     OP_FMA, PER_RESULT, PRECISION_COUNT},
    {"*.sqrt.* *.rsqrt* *.frsqrte.* *.vrsqrte.* *.exp2.* *.vsqrt* *.fsqrt.*", OP_SPECIAL, PER_RESULT, PRECISION_COUNT},
    {"*.rcp* *.div.* *.fdiv.* *.fdivr.* *.frecpe.* *.vrecpe.*", OP_DIV, PER_RESULT, PRECISION_COUNT},
    {"*.?add8 *.?sub8 *.??add8 *.??sub8", OP_ADD, PER_BYTE, PRECISION_INT8},
    {"*.?add16 *.?sub16 *.??add16 *.??sub16 *.?asx *.?sax *.??asx *.??sax *.?xtab16", OP_ADD, PER_HALF,
     PRECISION_INT16},
    {"*.?addv.* *.?addlv.* *.addv* *.addlv*", OP_ADD, FOLDING, PRECISION_COUNT},
    {"*.psad.* *.usad8 *.usada8", OP_ADD, DISTANCES, PRECISION_INT8},
    {"*.fadda.*", OP_ADD, PER_INPUT, PRECISION_COUNT},
    {"*.cvt* *.vcvt* *.fcvt* *.frint* *.vrint* *.round.* *.rndscale.* *.bfcvt* *.scalef* *.getexp* *.getmant* *.?cvtf*",
     OP_CONVERT, PER_RESULT, PRECISION_COUNT},
    {"*mul*", OP_MUL, PER_RESULT, PRECISION_COUNT},
    {"*add* *sub* *.?abd.* *.vabd* *.pavg*", OP_ADD, PER_RESULT, PRECISION_COUNT},
    {"*max*", OP_MAX, PER_RESULT, PRECISION_COUNT},
    {"*min*", OP_MIN, PER_RESULT, PRECISION_COUNT},
    {"*abs*", OP_ABS, PER_RESULT, PRECISION_COUNT},
    {"*neg* *.psign*", OP_NEGATE, PER_RESULT, PRECISION_COUNT},
    {"*cmp* *comi* *test* *.facg* *.vacg* *.fpclass*", OP_COMPARE, PER_RESULT, PRECISION_COUNT},
    {"*pack* *shuf* *perm* *blend* *movmsk* *.ps?l* *.psra* *pternlog* *.insertps *compress* *expand* *.tb?? *.tb??.* "
     "*.vtb* *shl* *shr* "
     "*shift* *xtn* *xtun* *movn* *.vsli* *.vsri* *.?sat *.?sat16 *.?xtb16 *.sel *.pkh* *.ror *.rev* *.rbit *.clz "
     "*.cls* *.pred.* *.vctp* "
     "*.v?dup* *.viwdup* *.bmi.* *.vzero* *fence *.pause *.nop *.d?b *.isb *.hint *.rdtsc* *.clflush* *mxcsr *.pmov* "
     "*.vmov* *.sve.dup* *.sve.ptrue.* *.sve.ptest.* *.sve.while* *.sve.sel.* *.sve.zip?.* *.sve.uzp?.* *.sve.trn?.* "
     "*.sve.index.* *.sve.ls?.* *.sve.asr.* *.sve.and.* *.sve.orr.* *.sve.eor.* *.sve.?unpk* *.sve.ext.* *.sve.last?.*",
     OP_MOVE, PER_RESULT, PRECISION_COUNT},
};

/* Those that may accumulate in any order. The others saturate, round, or mix lanes. */
static const char associative[] =
    "*.?dot.* *.usdot.* *.sudot.* *.vpdpb??d.* *.vpdpw??d.* *.dpbf16ps.* *.bfdot* *.?mmla.* *.usmmla.* *.bfmmla "
    "*.bfmlal* *.vfmadd.* *.fma.* *.sve.fmla.* *.sve.fmls.* *.sve.ml?.* *.smlad *.smladx *.smlald *.smlaldx *.smla?? "
    "*.sadd8 *.uadd8 *.sadd16 *.uadd16 *.?addv.* *.?addlv.* *.fadda.* *.sve.fadd.* *.sve.add.* *.x86.*.add.p?.* "
    "*.sve.fmul.* *.sve.mul.* *.x86.*.mul.p?.* *.max.p? *.max.p?.* *.min.p? *.min.p?.* *.?max.* *.?min.* *.?maxnm.* "
    "*.?minnm.* *.vmax?.* *.vmin?.*";

/* The first argument with the most lanes, or the result if there are none. */
static const IrType *widest_input(const KnownCall *call) {
    const IrType *widest = call->count ? argument_type(call, 0) : call->instruction->type;
    for (size_t k = 1; k < call->count; k++)
        if ((argument_type(call, k)->lanes > widest->lanes || widest->bits == 1) && argument_type(call, k)->bits > 1)
            widest = argument_type(call, k);
    return widest;
}

static int64_t count_lanes(const KnownCall *call, Lanes lanes) {
    const IrType *result = call->instruction->type, *input = widest_input(call);
    if (lanes == ONCE ||
        symbol_matches("llvm.x86.*.ss llvm.x86.*.sd llvm.x86.*.sh llvm.x86.*.ss.* llvm.x86.*.sd.* llvm.x86.*.sh.*",
                       call->symbol))
        return 1;
    if (lanes == DISTANCES)
        return 2 * input->bytes - (strstr(call->symbol, "usada") ? 0 : result->lanes);
    if (lanes == MATRIX)
        return 2 * (int64_t)input->lanes;
    if (lanes == PER_BYTE || lanes == PER_HALF)
        return input->bytes / (lanes == PER_HALF ? 2 : 1);
    return lanes == PER_RESULT ? result->lanes : input->lanes - (lanes == FOLDING && input->lanes > 1);
}

static size_t pointer_argument(const KnownCall *call) {
    size_t k = 0;
    while (k < call->count && argument_type(call, k)->kind != IR_POINTER)
        k++;
    return k;
}

/* Each lane goes to a place of its own, which the vector of indices decides. */
static void access_lanes(Extractor *ex, KnownCall *call, Value base, const IrType *vector, bool write) {
    IrType *element = arena_copy(&ex->scratch, vector, sizeof *vector);
    element->bytes /= element->lanes;
    element->lanes = 1;
    int lanes = vector->lanes;
    for (size_t k = 0; k < call->count; k++) /* there may be fewer indices than lanes */
        if (argument_type(call, k)->lanes > 1 && argument_type(call, k)->lanes < lanes)
            lanes = argument_type(call, k)->lanes;
    Value indices =
        emit_operation(ex, (Operation){OP_MOVE, PRECISION_INT32, .lanes = 1}, call->args + 1, call->count - 1);
    for (int lane = 0; lane < lanes; lane++) {
        const Expr *args[NEST_MAX_DEPTH];
        size_t unknown = new_unknown(ex, (UnknownFacts){.kind = UNKNOWN_GATHER, .loc = ex->loc});
        const Expr *index = expr_data(ex->pool, unknown, args, append_iterators(ex, all_open_loops(ex), args, 0));
        Value address = {.expr = expr_add(ex->pool, base.expr, expr_scale(ex->pool, index, element->bytes)),
                         .source = indices.source};
        if (write)
            access_store(ex, address, element, opaque_value(ex, indices, element), (AccessFlags){0});
        else
            call->result =
                emit_operation(ex, (Operation){OP_MOVE, element->precision, .lanes = 1},
                               (Value[]){call->result, access_load(ex, address, element, (AccessFlags){0})}, 2);
    }
}

/* The vectors that a store interleaves lie side by side. */
static void store_vectors(Extractor *ex, const KnownCall *call, Value address, bool one_lane) {
    bool is_masked = symbol_matches("*.maskstore.*", call->symbol);
    for (size_t k = is_masked ? call->count - 1 : 0; k < call->count; k++) {
        IrType *type = arena_copy(&ex->scratch, argument_type(call, k), sizeof *type);
        if (type->lanes == 1 || type->bits == 1)
            continue;
        type->bytes /= one_lane ? type->lanes : 1;
        access_store(ex, address, type, call->args[k], (AccessFlags){0});
        address.expr = expr_offset(ex->pool, address.expr, type->bytes);
    }
}

/* The vector of data, which each family puts in another place among the indices and the mask. */
static const IrType *scattered_type(const KnownCall *call) {
    size_t place = strstr(call->symbol, ".x86.") ? 3 : strstr(call->symbol, ".mve.") ? 2 : 0;
    return argument_type(call, place < call->count ? place : 0);
}

static bool call_access(Extractor *ex, KnownCall *call, Value address) {
    const IrType *result = call->instruction->type;
    bool one_lane = strstr(call->symbol, "lane") || symbol_matches("*.ld?r.* *.vld?dup.*", call->symbol);
    if (symbol_matches("*.ldmxcsr", call->symbol))
        emit_note(ex, NOTE_MODE_SET, NULL, NULL, "the floating-point mode that is set here is taken to cost nothing");
    if (symbol_matches("*mxcsr *.clflush* *prefetch* *.sve.prf*", call->symbol))
        return true;
    if (symbol_matches("*gatherpf* *scatterpf* *.ld1r?.* *.ld?f1.*", call->symbol))
        return false;
    assume_full_predicate(ex, call, true);
    if (symbol_matches("*gather*", call->symbol)) {
        access_lanes(ex, call, address, result, false);
    } else if (symbol_matches("*scatter*", call->symbol)) {
        access_lanes(ex, call, address, scattered_type(call), true);
    } else if (symbol_matches("*.maskload.* *.ldu.dq* *.neon.ld* *.sve.ld* *.vld*", call->symbol) && result->bytes) {
        IrType *loaded = arena_copy(&ex->scratch, result->field_count ? result->fields[0] : result, sizeof *loaded);
        loaded->bytes = result->bytes / (one_lane ? loaded->lanes : 1);
        loaded->lanes *= result->field_count ? (int)result->field_count : 1;
        call->result = access_load(ex, address, loaded, (AccessFlags){0});
    } else if (symbol_matches("*.maskstore.* *.neon.st* *.sve.st* *.vst*", call->symbol) &&
               widest_input(call)->lanes > 1) {
        store_vectors(ex, call, address, one_lane);
    } else {
        return false;
    }
    return true;
}

/* Of sums of products that start from nothing, the first product of each sum is a plain multiply. */
static bool call_products(Extractor *ex, KnownCall *call) {
    const IrType *input = widest_input(call);
    Precision precision = input->precision;
    int64_t products, sums;
    if (symbol_matches("*.pmadd.* *.pmaddw.* *.pmaddubs.*", call->symbol)) {
        products = input->lanes;
        sums = products / 2;
    } else if (symbol_matches("*.smuad* *.smusd*", call->symbol)) {
        precision = PRECISION_INT16;
        products = 2;
        sums = 1;
    } else if (symbol_matches("*.x86.*.dpp? *.x86.*.dp.p?.*", call->symbol) && call->count == 3) {
        sums = input->bytes / 16; /* the immediate's upper half chooses the products in each 128 bits */
        products =
            sums * __builtin_popcountll(call->instruction->operands[2].integer >> 4 & ((1 << input->lanes / sums) - 1));
    } else if (symbol_matches("*.x86.*.cph.* *.x86.*.csh", call->symbol)) { /* a lane holds a complex number */
        precision = PRECISION_FP16;
        products = strstr(call->symbol, ".csh") ? 4 : 4 * (int64_t)input->lanes;
        sums = strstr(call->symbol, "mul.") ? products / 2 : 0;
    } else {
        return false;
    }
    assume_full_predicate(ex, call, true);
    Value operands[] = {call_argument(call, 0), call_argument(call, 1), call_argument(call, 2)};
    if (sums && products)
        operands[2] =
            emit_operation(ex, (Operation){OP_MUL, precision, .lanes = sums, .is_ordered = true}, operands, 2);
    if (products > sums)
        operands[2] = emit_operation(ex, (Operation){OP_FMA, precision, .lanes = products - sums}, operands, 3);
    call->result = opaque_value(ex, operands[2], call->instruction->type);
    return true;
}

/* An operation's operands start at the data, past a predicate. Arm's accumulators come first, and the nest's last. */
static Value emit_on_data(Extractor *ex, const KnownCall *call, Operation operation) {
    size_t first = call->count > 1 && argument_type(call, 0)->bits == 1;
    const Value *data = call->args + first;
    if (call->count >= first + 3 &&
        symbol_matches("*dot* *.*mmla.* *.bfmmla *.bfmlal* *.sve.*ml?.* *.vpdp* *.dpbf16*", call->symbol))
        return emit_operation(ex, operation, (Value[]){data[1], data[2], data[0]}, 3);
    return emit_operation(ex, operation, data, call->count - first);
}

bool call_target_intrinsic(Extractor *ex, KnownCall *call) {
    const IrType *input = widest_input(call);
    if (!symbol_matches("llvm.x86.* llvm.aarch64.* llvm.arm.* asm.*", call->symbol) ||
        symbol_matches("*.sme.* *.tdp* *.tcmm* *tile*", call->symbol))
        return false;
    for (size_t k = 0; k < call->count; k++)
        if (argument_type(call, k)->kind == IR_VOID)
            return false;
    if (strstr(call->symbol, ".sve.") && call->instruction->type->kind == IR_VOID && !strstr(call->symbol, ".sve.st"))
        return false;
    size_t pointer = pointer_argument(call);
    if (pointer < call->count)
        return call->args[pointer].expr && call_access(ex, call, call->args[pointer]);
    if (symbol_matches("*gather* *scatter*", call->symbol))
        return false;
    if (call_products(ex, call) || call_predicate_test(ex, call))
        return true;
    for (size_t k = 0; k < COUNT_OF(instructions); k++) {
        if (!symbol_matches(instructions[k].patterns, call->symbol))
            continue;
        Operation operation = {instructions[k].op_class, instructions[k].precision,
                               .lanes = count_lanes(call, instructions[k].lanes)};
        if (operation.precision == PRECISION_COUNT)
            operation.precision = input->precision;
        operation.is_ordered = !symbol_matches(associative, call->symbol);
        operation.is_unsigned = symbol_matches("*.umax.* *.umin.* *.vmaxu.* *.vminu.*", call->symbol);
        operation.bits = precision_is_integer(operation.precision) ? (uint8_t)call->instruction->type->bits : 0;
        operation.is_fast = symbol_matches("*.rcp* *.rsqrt* *recpe.* *rsqrte.*", call->symbol);
        if (operation.op_class == OP_SPECIAL)
            operation.name = strstr(call->symbol, "rsqrt") ? "rsqrt" : strstr(call->symbol, "sqrt") ? "sqrt" : "exp2";
        assume_full_predicate(ex, call, operation.op_class <= OP_SPECIAL);
        call->result = opaque_value(ex, emit_on_data(ex, call, operation), call->instruction->type);
        return true;
    }
    return false;
}
