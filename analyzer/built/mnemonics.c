#include "analyzer/built/mnemonics.h"

#include "analyzer/frontend/driver/arguments.h"
#include "models/base/text.h"

#include <string.h>

static const char *last_operand(const char *operands) {
    const char *last = operands;
    int depth = 0;
    for (const char *at = operands; *at; at++) {
        depth += (*at == '(') - (*at == ')');
        last = *at == ',' && !depth ? at + 1 : last;
    }
    return last + strspn(last, " \t");
}

static void read_x86_flow(const char *mnemonic, const char *operands, MachineInstruction *instruction) {
    instruction->flow = argument_matches(mnemonic, "call*")       ? FLOW_CALLS
                        : argument_matches(mnemonic, "jmp* ret*") ? FLOW_LEAVES
                                                                  : FLOW_BRANCHES;
    instruction->destination = operands + (*operands == '*');
}

void mnemonics_read_x86(const char *mnemonic, const char *operands, MachineInstruction *instruction) {
    if (mnemonic[0] == 'j' || argument_matches(mnemonic, "call* ret*")) {
        read_x86_flow(mnemonic, operands, instruction);
        return;
    }
    int bits = strstr(operands, "%zmm") ? 512 : strstr(operands, "%ymm") ? 256 : strstr(operands, "%xmm") ? 128 : 0;
    mnemonic += bits && mnemonic[0] == 'v';
    if (strchr(operands, '(') && !argument_matches(mnemonic, "lea* nop* prefetch*")) {
        bool is_written = strchr(last_operand(operands), '(') && !argument_matches(mnemonic, "cmp* test* *div? mul?");
        instruction->stores = is_written;
        instruction->loads = !is_written || !(bits || text_starts_with(mnemonic, "mov"));
    }
    instruction->chooses = argument_matches(mnemonic, "cmov* *blend* max[sp][sd] min[sp][sd]");
    if (!bits)
        return;
    bool is_packed = argument_matches(mnemonic, "*p[sdh]"),
         is_spill = strstr(operands, "(%rsp)") || strstr(operands, "%rip");
    instruction->fuses = argument_matches(mnemonic, "fmadd* fmsub* fnmadd* fnmsub*");
    instruction->gathers = strstr(mnemonic, "gather");
    bool adds = instruction->fuses || argument_matches(mnemonic, "add[sp][sdh] sub[sp][sdh]");
    int element_bits = text_ends_with(mnemonic, "d") ? 64 : text_ends_with(mnemonic, "s") ? 32 : 16;
    instruction->adds = !adds ? 0 : is_packed ? bits / element_bits : 1;
    bool computes =
        (is_packed && (adds || argument_matches(mnemonic, "mul* div* sqrt* min* max* cmp* cvt*"))) ||
        argument_matches(mnemonic, "padd* psub* pmul* pmadd* pmin* pmax* pavg* pdp* psad* psl?[wdq] psr?[wdq] pcmp*");
    bool moves = (instruction->loads || instruction->stores) && !is_spill &&
                 argument_matches(mnemonic, "mov[au]p[sd] movdq* movnt* *maskmov* *gather* *scatter*");
    instruction->vector_bits = computes || moves ? bits : 0;
}

/* 0 for scalars, and for one lane of a vector. */
static int arm_vector_bits(const char *operands, int scalable_bits, int *element_bits) {
    const char *first = operands + strspn(operands, "{ "), *shape = first + 1 + strspn(first + 1, "0123456789");
    if (shape == first + 1 || (*first != 'q' && (*shape != '.' || !strchr("vz", *first))))
        return 0;
    if (*first == 'q')
        return 128;
    size_t digits = strspn(shape + 1, "0123456789");
    char letter = shape[1 + digits];
    *element_bits = letter == 'd' ? 64 : letter == 's' ? 32 : letter == 'h' ? 16 : 8;
    int lanes = 0;
    for (size_t k = 0; k < digits && k < 2; k++)
        lanes = 10 * lanes + shape[1 + k] - '0';
    return *first == 'z' ? scalable_bits : lanes * *element_bits;
}

void mnemonics_read_arm(const char *mnemonic, const char *operands, int scalable_bits,
                        MachineInstruction *instruction) {
    if (argument_matches(mnemonic, "b bl br blr ret b.* b[eghlmnpv][eiqst] bl[os] bcc bcs bpl bvc cbz cbnz tbz tbnz")) {
        instruction->flow = argument_matches(mnemonic, "bl blr")     ? FLOW_CALLS
                            : argument_matches(mnemonic, "b br ret") ? FLOW_LEAVES
                                                                     : FLOW_BRANCHES;
        instruction->destination = last_operand(operands);
        return;
    }
    int element_bits = 0, bits = arm_vector_bits(operands, scalable_bits, &element_bits);
    int moved = argument_matches(mnemonic, "ldp stp ldnp stnp") ? 2 : 1;
    instruction->loads = text_starts_with(mnemonic, "ld") ? moved : 0;
    instruction->stores = text_starts_with(mnemonic, "st") ? moved : 0;
    instruction->fuses = argument_matches(mnemonic, "fmadd fmsub fnmadd fnmsub fmla fmls fnmla fnmls fmad fmsb");
    instruction->chooses = argument_matches(mnemonic, "csel fcsel csinc bsl bit bif");
    instruction->gathers = instruction->loads && strchr(operands, '[') && strchr(strchr(operands, '['), 'z');
    if (instruction->fuses || argument_matches(mnemonic, "fadd fsub fsubr"))
        instruction->adds = element_bits && bits ? bits / element_bits : 1;
    bool is_plumbing = argument_matches(mnemonic, "mov* dup* ins fmov eor ext zip* uzp*") || strstr(operands, "[sp");
    instruction->vector_bits = is_plumbing ? 0 : bits;
}
