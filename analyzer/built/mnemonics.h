/* mnemonics.h: what one instruction does, as GCC and Clang print it. These fill in all but its place and its loop. */
#pragma once

#include "analyzer/built/assembly.h"

/* In AT&T's syntax. */
void mnemonics_read_x86(const char *mnemonic, const char *operands, MachineInstruction *instruction);
void mnemonics_read_arm(const char *mnemonic, const char *operands, int scalable_bits, MachineInstruction *instruction);
