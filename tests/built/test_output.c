/* Reading what compilers print. */
#include "analyzer/built/assembly.h"
#include "analyzer/built/remarks.h"
#include "tests/support/test.h"

TEST(x86_instructions_have_their_places_widths_and_loops) {
    Arena arena = {0};
    Assembly read =
        assembly_read(&arena,
                      "\t.file 1 \"/src\" \"sub/k.c\"\nf.constprop.0:\n\txorl %eax, %eax\n.L3:\n\t.loc 1 4 9\n"
                      "\tvfmadd231pd (%rsi,%rax,8), %ymm1, %ymm0 # a comment\n\tvmovupd %ymm0, (%rdi,%rax)\n"
                      "\tvaddsd %xmm2, %xmm3, %xmm3\n\tjne .L3\n\tcall exp@PLT\n"
                      "\t.ident \"GCC: (Debian 12.2.0-14) 12.2.0\"\n",
                      false, 0);
    const MachineInstruction *at = read.instructions.items;
    assert_int_equal(read.instructions.count, 6);
    assert_string_equal(read.version, "12.2.0");
    assert_string_equal(at[1].function, "f");
    assert_true(loc_equal(at[1].loc, (SourceLoc){"k.c", 4, 9}));
    assert_true(at[1].fuses && at[1].adds == 4 && at[1].loads == 1 && at[1].vector_bits == 256);
    assert_true(at[2].stores == 1 && at[2].loads == 0);
    assert_true(at[3].adds == 1 && at[3].vector_bits == 0);
    assert_true(read.loops.count == 1 && read.loops.items[0].first == 1 && read.loops.items[0].end == 5);
    assert_int_equal(at[5].flow, FLOW_CALLS);
    arena_release(&arena);
}

TEST(arm_has_pairs_and_scalable_vectors) {
    Arena arena = {0};
    Assembly read = assembly_read(&arena,
                                  ".LBB0_2:\n\tldp q0, q1, [x1], #32\n\tfmla v0.4s, v1.4s, v2.4s // a comment\n"
                                  "\tfadd z0.d, z0.d, z1.d\n\tfadd d0, d0, d1\n\tb.ne .LBB0_2\n",
                                  true, 512);
    const MachineInstruction *at = read.instructions.items;
    assert_true(at[0].loads == 2 && at[0].vector_bits == 128);
    assert_true(at[1].fuses && at[1].adds == 4);
    assert_true(at[2].vector_bits == 512 && at[2].adds == 8);
    assert_true(at[3].vector_bits == 0 && at[3].adds == 1);
    assert_int_equal(read.loops.count, 1);
    arena_release(&arena);
}

TEST(remarks_give_verdicts_and_reasons) {
    Arena arena = {0};
    VectorRemarks read =
        remarks_read(&arena, "a:b/k.c:3:5: remark: vectorized loop (vectorization width: 4)\n"
                             "In file included from k.c:1:\n"
                             "k.c:7:5: remark: loop not vectorized: cannot identify array bounds\n"
                             "k.c:9:2: missed: not vectorized: number of iterations cannot be computed.");
    assert_int_equal(read.count, 3);
    assert_true(read.items[0].is_vectorised && loc_equal(read.items[0].loc, (SourceLoc){"k.c", 3, 5}));
    assert_int_equal(read.items[1].refusal, REFUSAL_ALIASING);
    assert_int_equal(read.items[2].refusal, REFUSAL_BOUND);
    arena_release(&arena);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(x86_instructions_have_their_places_widths_and_loops),
        cmocka_unit_test(arm_has_pairs_and_scalable_vectors),
        cmocka_unit_test(remarks_give_verdicts_and_reasons),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
