#include "analyzer/import/measured.h"
#include "tests/support/run.h"

static bool read_text(Scratch *scratch, const char *text, MeasuredList *points, Error *err) {
    return measured_read(&scratch->arena, scratch_write(scratch, "points.csv", text), points, err);
}

SCRATCH_TEST(a_table_reads_the_same_however_it_was_saved) {
    static const char *const files[] = {
        "name,flops,bytes,seconds\ntriad,2000000,32000000,0.0015\ngemm,1.5e9,4096,1.125\n",
        "triad,2e6,3.2e7,1.5e-3\ngemm,1500000000,4096,1.125",
        "\ufeffRun of 3 "
        "May;;;\r\n;;;\r\nName;FLOPs;Bytes;Seconds\r\ntriad;2000000;32000000;0,0015\r\ngemm;1,5E+09;4096;1,125\r\n;;;"
        "\r\n",
        "sep=;\nname;flops;bytes;seconds\ntriad;2.000.000;32.000.000;0,0015\ngemm;1.500.000.000;4.096;1,125\n",
        "name,flops,bytes,seconds\rtriad,\"2,000,000\",\"32,000,000\",0.0015\r\"gemm\",\"1,500,000,000\",\"4,096\",1."
        "125\r",
        "name,flops,bytes,seconds\ntriad,2000000,32000000,\"0,0015\"\ngemm,1500000000,4096,\"1,125\"\n",
        "Time (ms)\tnote\tKernel\tGFLOP\tDRAM traffic [MB]\n1.5\tok\ttriad\t0.002\t32\n1125\t\tgemm\t1.5\t0.004096\n",
        "# by hand\n name , flops , bytes , time \n triad , 2 MFLOP , 32 MB , 1.5 ms \n\n gemm , 1.5G , 4 KiB , "
        "1125ms\n",
        "name;flops;bytes;seconds\ntriad;2\u00a0000\u00a0000;32 000 "
        "000;0,0015\nname;flops;bytes;seconds\ngemm;1'500'000'000;4096;1,125\nExported today\n",
        ",name,flops,bytes,seconds,GFLOP/s\n0,triad,2e6,32e6,.0015,1.33\n1,gemm,1.5e9,4096,1.125,1.33\n",
    };
    for (size_t k = 0; k < COUNT_OF(files); k++) {
        MeasuredList points = {0};
        Error err = {0};
        if (!read_text(scratch, files[k], &points, &err))
            fail_msg("file %zu: line %d: %s", k, err.line, err.message);
        assert_int_equal(points.count, 2);
        const Measured expected[] = {{"triad", 2e6, 32e6, 0.0015, NO_LOC}, {"gemm", 1.5e9, 4096, 1.125, NO_LOC}};
        for (size_t row = 0; row < points.count && row < COUNT_OF(expected); row++) {
            assert_string_equal(points.items[row].name, expected[row].name);
            assert_near(points.items[row].flops, expected[row].flops, 1e-12);
            assert_near(points.items[row].bytes, expected[row].bytes, 1e-12);
            assert_near(points.items[row].seconds, expected[row].seconds, 1e-12);
        }
    }
}

SCRATCH_TEST(what_is_wrong_or_doubtful_is_named_at_its_line) {
    static const struct {
        const char *text, *cause;
        int line;
    } cases[] = {
        {"", "no table", 0},
        {"name,flops,bytes,seconds\n", "no rows", 0},
        {"title\nname,flops,seconds\na,1,2\n", "no column holds the bytes", 2},
        {"name,GFLOPS,bytes,seconds\na,1,2,3\n", "unit of the column `GFLOPS`", 1},
        {"name,flops,bytes,time (ticks)\na,1,2,3\n", "unit of the column `time (ticks)`", 1},
        {"name,flops,bytes,MB,seconds\na,1,2,3,4\n", "both `bytes` and `MB`", 1},
        {"name;flops;bytes;seconds\na;1;2;3\nb;1;2;1,234\n", "`1,234` is ambiguous", 3},
        {"name;flops;bytes;seconds\na;1;2;0,5\nb;1;2;0.5\n", "different decimal marks", 3},
        {"name,flops,bytes,seconds\na,1,2,0,5\n", "5 cells", 2},
        {"name,flops,bytes,seconds\r\n\r\na,1,,3\r\n", "has no bytes", 3},
        {"name,flops,bytes,seconds\na,1,2,0\n", "`0` is not a positive number", 2},
        {"name,flops,bytes,seconds\na,-1,2,3\n", "`-1` is not a positive number", 2},
        {"name,flops,bytes,seconds\na,#N/A,#N/A,#N/A\n", "`#N/A`", 2},
        {"name,flops,bytes,seconds\na,1,2,3 MB\n", "`3 MB`", 2},
        {"name,flops,bytes,seconds\na,1,2,3\n\"b,1,2,3\nc,1,2,3\n", "has no FLOPs", 4},
    };
    for (size_t k = 0; k < COUNT_OF(cases); k++) {
        Error err = {0};
        assert_false(read_text(scratch, cases[k].text, &(MeasuredList){0}, &err));
        assert_contains(err.message, cases[k].cause);
        assert_int_equal(err.line, cases[k].line);
        assert_true(err.remedy[0]);
    }
}

SCRATCH_TEST(points_reach_the_reports_of_analyze_and_compare) {
    scratch_write(scratch, "points.csv", "name,flops,bytes,seconds\ntuned,4e9,1e9,0.5\n");
    const char *line = "examples/matmul.c --set n=64 --target toy.yaml --import points.csv";
    for (const char *const *command = (const char *[]){"analyze", "compare", NULL}; *command; command++) {
        assert_contains(scratch_shell(scratch, "rafter %s %s", *command, line).out, "8.00 GFLOP/s");
        assert_contains(scratch_shell(scratch, "rafter %s %s --format svg", *command, line).out,
                        "tuned: measured at 8.00 GFLOP/s, 4 FLOP/B");
        Run run = scratch_shell(scratch, "rafter %s %s --format json", *command, line);
        assert_near(run_number(&run, "measured.0.seconds"), 0.5, 0);
    }
    Run run = scratch_shell(scratch, "iconv -t UTF-16 points.csv >wide.csv; rafter %s --import wide.csv", line);
    assert_status(run, 2);
    assert_contains(run.err, "wide.csv: error: this is not UTF-8");
}

SCRATCH_TEST(a_row_of_totals_is_no_point) {
    static const struct {
        const char *row;
        size_t points;
    } cases[] = {{"Total,30,300,3", 2}, {"Grand Total:,30,,", 2}, {",30,300,3", 2},      {"Average,15,150,1.5", 2},
                 {"Sum,30,300,3", 2},   {"sum,10,80,0.5", 3},     {"third,30,300,3", 3}, {"total energy,5,5,5", 3}};
    for (size_t k = 0; k < COUNT_OF(cases); k++) {
        MeasuredList points = {0};
        const char *text =
            arena_printf(&scratch->arena, "name,flops,bytes,seconds\na,10,100,1\nb,20,200,2\n%s\n", cases[k].row);
        assert_true(read_text(scratch, text, &points, &(Error){0}));
        assert_int_equal(points.count, cases[k].points);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        scratch_unit_test(a_table_reads_the_same_however_it_was_saved),
        scratch_unit_test(what_is_wrong_or_doubtful_is_named_at_its_line),
        scratch_unit_test(points_reach_the_reports_of_analyze_and_compare),
        scratch_unit_test(a_row_of_totals_is_no_point),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
