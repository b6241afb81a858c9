/* The sizes that a program reads from its input, and the settings that name what follows from them. */
#include "tests/support/run.h"

#define AS_JSON(...) RAFTER(scratch, "p.c", "--target", "toy.yaml", "--format", "json", __VA_ARGS__)
#define OF_MAIN(...) AS_JSON("--function", "main", __VA_ARGS__)

static void write_main(Scratch *scratch, const char *body) {
    scratch_write(scratch, "p.c",
                  arena_printf(&scratch->arena,
                               "#include <stdio.h>\n#include <stdlib.h>\n#include <string.h>\n#include <unistd.h>\n"
                               "double a[1000000]; struct { int n; } p; int global = 100, counts[4];\n"
                               "static int option(int c, char **v, const char *word, int preset) {"
                               " for (int k = 1; k + 1 < c; k++) if (!strcmp(v[k], word)) return atoi(v[k + 1]);"
                               " return preset; }\n"
                               "int main(int argc, char **argv) {\n%s\n}\n",
                               body));
}

static void write_parser(Scratch *scratch, const char *parser) {
    write_main(scratch,
               arena_printf(&scratch->arena, "int n = 100, c;\n%s\nfor (int i = 0; i < n; i++) a[i] += 1;", parser));
}

static void assert_flops(Run run, double flops) {
    assert_status(run, 0);
    assert_near(run_number(&run, "functions.0.flops"), flops, 0);
}

static const char with_getopt[] = "while ((c = getopt(argc, argv, \"n:\")) != -1) if (c == 'n') n = atoi(optarg);";

SCRATCH_TEST(a_parsed_variable_is_one_size_with_its_default) {
    static const char *const parsers[] = {
        "if (argc > 1) n = atoi(argv[1]);",
        "if (argc > 1) { n = atoi(argv[1]); if (n < 10) n = 10; }",
        "if (getenv(\"N\")) n = atoi(getenv(\"N\"));",
        "for (int k = 1; k < argc; k++) if (!strcmp(argv[k], \"-n\")) n = atoi(argv[++k]);",
        "for (int k = 1; k < argc; k += 2) if (argv[k][1] == 'n') n = strtol(argv[k + 1], 0, 10);",
        "n = option(argc, argv, \"-n\", 100);",
        "while ((c = getopt(argc, argv, \"n:\")) != -1) if (c == 'n') n = atoi(optarg); else exit(1);",
        with_getopt,
    };
    for (size_t k = 0; k < COUNT_OF(parsers); k++) {
        write_parser(scratch, parsers[k]);
        Run run = OF_MAIN("--set", "argc=1");
        assert_flops(run, 100);
        assert_string_equal(run_string(&run, "functions.0.sizes.n.from"), "assumed");
        assert_flops(OF_MAIN("--set", "n=3000"), 3000);
    }
}

SCRATCH_TEST(an_option_that_ends_the_program_is_not_given) {
    static const char *const parsers[] = {
        ("while ((c = getopt(argc, argv, \"n:h\")) != -1) switch (c) { case 'n': n = atoi(optarg); break;"
         " case 'h': puts(\"usage\"); return 0; default: return 1; }"),
        "while ((c = getopt(argc, argv, \"h\")) != -1) if (c == 'h') exit(0);",
        "for (int k = 1; k < argc; k++) if (!strcmp(argv[k], \"-h\") || !strcmp(argv[k], \"-?\")) return 0;",
        "for (int k = 1; k < argc; k++) if (argv[k][1] == 'h') return 0;",
        "if (argc > 1 && !strcmp(argv[1], \"-h\")) return 0;",
    };
    for (size_t k = 0; k < COUNT_OF(parsers); k++) {
        write_parser(scratch, parsers[k]);
        Run run = OF_MAIN("--set", "argc=3");
        assert_flops(run, 100);
        assert_string_equal(run_string(&run, "functions.0.certainty"), "assumed");
    }
    write_parser(scratch, "if (a[0] > 0) return 0;");
    assert_flops(AS_JSON("--function", "main"), 50);
}

SCRATCH_TEST(a_constant_that_overrides_the_input_is_no_default) {
    write_parser(scratch, "n = atoi(argv[1]); if (argc > 2) n = 5;");
    assert_flops(OF_MAIN("--set", "n=3000,argc=3"), 5);
}

SCRATCH_TEST(an_option_is_recorded_and_can_be_set) {
    write_parser(scratch, with_getopt);
    Run run = RAFTER(scratch, "record", "p.c", "--argument=-n", "--argument=20", "-o", "p.yaml");
    assert_status(run, 0);
    assert_flops(OF_MAIN("--sizes", "p.yaml"), 20);
    assert_flops(OF_MAIN("--sizes", "p.yaml", "--set", "n=200"), 200);
}

SCRATCH_TEST(a_second_input_into_one_place_is_another_size) {
    static const char *const places[][2] = {{"p.n = 100;", "p.n"}, {"", "p.n"}, {"", "global"}};
    for (size_t k = 0; k < COUNT_OF(places); k++) {
        const char *n = places[k][1];
        write_main(scratch, arena_printf(&scratch->arena,
                                         "%s %s = atoi(argv[1]); for (int i = 0; i < %s; i++) a[i] *= 2;\n"
                                         "%s = atoi(argv[2]); for (int i = 0; i < %s; i++) a[i] += 2;",
                                         places[k][0], n, n, n, n));
        Run run = OF_MAIN("--set", arena_printf(&scratch->arena, "%s=50", n));
        assert_string_equal(run_string(&run, "functions.0.certainty"), "assumed");
        assert_flops(OF_MAIN("--set", arena_printf(&scratch->arena, "%s=50,%s@9=7", n, n)), 57);
    }
}

SCRATCH_TEST(settings_hold_for_what_follows_from_input_and_tables) {
    write_main(scratch, "p.n = atoi(argv[1]); for (int k = 0; k < 4; k++) counts[k] = 10 * k;\n"
                        "for (int i = 0; i < p.n; i++) a[i] *= 2;\n"
                        "for (int t = 0; t < 2; t++) for (int i = 0; i < counts[2]; i++) a[i] += 2;\n"
                        "if (counts[1] > 5)\n"
                        "    for (int i = 0; i < 1000; i++) a[i] += 2;\n"
                        "int length = counts[3]; for (int i = 0; i < length; i++) a[i] += 2;");
    assert_flops(OF_MAIN("--set", "p.n=1"), 1 + 40 + 1000 + 30);
    assert_flops(OF_MAIN("--trips", "9=7,10=3"), 7 + 6 + 1000 + 30);
    assert_flops(OF_MAIN("--set", "p.n=1,length=5", "--taken", "11=0.25"), 1 + 40 + 250 + 5);
    Run run = OF_MAIN("--trips", "12=5");
    assert_status(run, 2);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        scratch_unit_test(a_parsed_variable_is_one_size_with_its_default),
        scratch_unit_test(an_option_that_ends_the_program_is_not_given),
        scratch_unit_test(a_constant_that_overrides_the_input_is_no_default),
        scratch_unit_test(an_option_is_recorded_and_can_be_set),
        scratch_unit_test(a_second_input_into_one_place_is_another_size),
        scratch_unit_test(settings_hold_for_what_follows_from_input_and_tables),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
